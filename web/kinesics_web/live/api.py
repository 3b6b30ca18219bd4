from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.live import captures, devices, presets
from kinesics_web.live import serializers as shapes
from kinesics_web.live.models import Capture, Detection, Device, Share
from kinesics_web.projects.models import Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import id_field, read
from kinesics_web.shell.links import public_link


class GestureSetQuery(serializers.Serializer):
    name = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=200,
        default=list,
        help_text="Gives only a set of these.",
    )
    study = id_field(required=False, help_text="Gives only this study's set, with its gestures.")


class ProjectDevices(mixins.ListModelMixin, mixins.CreateModelMixin, ChildViewSet):
    """A project's devices. A new one has no token until you ask for one."""

    queryset = Device.objects.none()
    serializer_class = shapes.DeviceSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        return {"project": getattr(self, "parent", None)}

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = devices.create_device(self.parent, **serializer.validated_data)

    @extend_schema(parameters=[GestureSetQuery], responses=shapes.GesturePresetSerializer(many=True))
    @action(detail=False, url_path="gesture-sets", pagination_class=None, read_role=Role.EDITOR)
    def gesture_sets(self, request: Request, project_id: int) -> Response:
        """The gesture sets that guided recording offers."""
        found = presets.list_presets(self.parent, self.user, **read(GestureSetQuery, request.query_params))
        return Response(shapes.GesturePresetSerializer(found, many=True).data)


class Devices(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """A device. Changes reach its stream while it runs. Deleting it keeps the recordings that it made."""

    queryset = Device.objects.none()
    serializer_class = shapes.DeviceSerializer

    def perform_update(self, serializer: Any) -> None:
        devices.change_device(serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: Device) -> None:
        devices.delete_device(instance)

    @extend_schema(request=None, responses=shapes.DeviceTokenSerializer)
    @action(detail=True, methods=["post"])
    def token(self, request: Request, pk: int) -> Response:
        """Make a new token. The old one stops working, and its socket is closed."""
        token = devices.renew_token(self.get_object())
        address = public_link(request, "/ws/stream/").replace("http", "ws", 1)
        return Response({"token": token, "address": address, "page": public_link(request, f"/s/live/device/#{token}")})

    @extend_schema(responses={204: None})
    @token.mapping.delete
    def revoke_token(self, request: Request, pk: int) -> Response:
        """Revoke the token."""
        devices.revoke_token(self.get_object())
        return Response(status=204)

    @extend_schema(request=shapes.DeviceCueSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def cue(self, request: Request, pk: int) -> Response:
        """Tell the device which gestures its wearer is asked to make, and when. The simulator makes them."""
        devices.send_cue(self.get_object(), **read(shapes.DeviceCueSerializer, request.data))
        return Response(status=204)

    @extend_schema(request=shapes.CorrectionSerializer, responses={201: shapes.CaptureSerializer})
    @action(detail=True, methods=["post"], write_role=Role.ANNOTATOR)
    def corrections(self, request: Request, pk: int) -> Response:
        """Mark a false alarm or a miss. Its samples join the model's data set, for the next training."""
        device, user = self.get_object(), self.user
        correction = read(shapes.CorrectionSerializer, request.data)
        if "missed" in correction:
            capture = captures.mark_miss(device, user, correction["missed"])
        else:
            capture = captures.mark_false_alarm(device, user, correction["false_alarm"])
        return Response(shapes.CaptureSerializer(capture).data, status=201)


class OfDevice(ChildViewSet):
    parent_model = Device
    parent_field = "device"


class EventFilter(serializers.Serializer):
    after = serializers.IntegerField(min_value=0, default=0, help_text="Only events with a higher number.")


@extend_schema(parameters=[EventFilter])
class DeviceEvents(mixins.ListModelMixin, OfDevice):
    """What the device's model announced in the last 30 days, oldest first."""

    queryset = Detection.objects.none()
    serializer_class = shapes.DetectionSerializer

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(number__gt=read(EventFilter, self.request.query_params)["after"])


class DeviceShares(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, OfDevice):
    """Links that let anyone watch the dashboard. Deleting one closes it for those who are watching."""

    queryset = Share.objects.none()
    serializer_class = shapes.DeviceShareSerializer
    read_role = Role.EDITOR

    def perform_create(self, serializer: Any) -> None:
        serializer.instance, path = devices.share_device(self.parent, **serializer.validated_data)
        serializer.instance.link = public_link(self.request, path)


class DeviceCaptures(mixins.ListModelMixin, OfDevice):
    """Stretches of the stream that are being saved."""

    queryset = Capture.objects.none()
    serializer_class = shapes.CaptureSerializer

    @extend_schema(request=shapes.NewCaptureSerializer, responses={201: shapes.CaptureSerializer})
    def create(self, request: Request, device_id: int) -> Response:
        """Start saving the stream."""
        given = shapes.NewCaptureSerializer(data=request.data, context={"project": self.parent.project_id})
        given.is_valid(raise_exception=True)
        capture = captures.start_capture(self.parent, self.user, **given.validated_data)
        return Response(shapes.CaptureSerializer(capture).data, status=201)


class Captures(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    """A stretch of a stream that is being saved. Label it before you stop it. Deleting discards it."""

    queryset = Capture.objects.none()
    serializer_class = shapes.CaptureSerializer

    def perform_update(self, serializer: Any) -> None:
        captures.change_capture(serializer.instance, **serializer.validated_data)

    def perform_destroy(self, instance: Capture) -> None:
        captures.discard_capture(instance)

    @extend_schema(request=shapes.CaptureEndSerializer)
    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: int) -> Response:
        """End it. Its `job` then makes it a recording."""
        capture = self.get_object()
        captures.stop_capture(capture, **read(shapes.CaptureEndSerializer, request.data))
        return Response(shapes.CaptureSerializer(capture).data)

    @extend_schema(request=shapes.CaptureVideoSerializer, responses={204: None})
    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser])
    def video(self, request: Request, pk: int) -> Response:
        """Add a film, with the stream's time at its first frame."""
        captures.add_video(self.get_object(), **read(shapes.CaptureVideoSerializer, request.data))
        return Response(status=204)
