"""The API of data sets, their recordings and their labels."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.annotation.progress import count_labels, next_recording
from kinesics_web.datasets import discarding, erasing, exporting, merging, organising, signal_views, videos
from kinesics_web.datasets import serializers as shapes
from kinesics_web.datasets.models import Dataset, Export, Label, Recording
from kinesics_web.datasets.serializers import RecordingSerializer
from kinesics_web.projects.models import Role
from kinesics_web.projects.trash import move_to_trash
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.api import read
from kinesics_web.shell.files import send_file

BYTES = {(200, "application/octet-stream"): bytes}


class AnyAccept(DefaultContentNegotiation):
    """For views that answer with a file, and with JSON only to refuse."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class InDataset(ChildViewSet):
    parent_model = Dataset
    parent_field = "dataset"


class OneRow(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, MemberViewSet):
    content_negotiation_class = AnyAccept

    def perform_update(self, serializer: Any) -> None:
        for name, value in serializer.validated_data.items():
            setattr(serializer.instance, name, value)
        organising.save_named(serializer.instance, list(serializer.validated_data))


class ProjectDatasets(mixins.ListModelMixin, mixins.CreateModelMixin, ChildViewSet):
    """A project's data sets."""

    queryset = Dataset.objects.none()
    serializer_class = shapes.DatasetSerializer

    def perform_create(self, serializer: Any) -> None:
        serializer.save(project=self.parent)


class Datasets(OneRow):
    """A data set. Deleting moves it to the trash."""

    queryset = Dataset.objects.none()
    serializer_class = shapes.DatasetSerializer

    def perform_destroy(self, instance: Dataset) -> None:
        move_to_trash(instance)

    @action(detail=True, serializer_class=shapes.DatasetSummarySerializer)
    def summary(self, request: Request, pk: int) -> Response:
        """Its progress, splits and label counts, and the recording to work on next."""
        dataset, user = self.get_object(), request.user
        following = next_recording(dataset, user)
        more = {"labels": count_labels(dataset, user), "next_recording": following and following.pk}
        return Response(self.get_serializer(organising.describe_dataset(dataset, user) | more).data)

    @action(detail=True, methods=["post"], url_path="hold-out", serializer_class=shapes.HoldOutSerializer)
    def hold_out(self, request: Request, pk: int) -> Response:
        """Fill the test split from the complete recordings, by whole participants where there are enough."""
        dataset = self.get_object()
        share = read(shapes.HoldOutSerializer, request.data)["percent"] / 100
        return Response({"outcome": organising.hold_out(dataset, share, request.user)})

    @action(detail=True, methods=["post"], serializer_class=shapes.DatasetErasureSerializer)
    def erase(self, request: Request, pk: int) -> Response:
        """Erase a participant for good: their recordings, labels and videos, and every file that held any of these.

        The data set may be in the trash.
        """
        dataset = erasing.fetch_to_erase(request.user, pk)
        participant = read(shapes.DatasetErasureSerializer, request.data)["participant"]
        return Response({"recordings": erasing.erase_participant(dataset, participant)})


class DatasetRecordings(mixins.ListModelMixin, InDataset):
    queryset = Recording.objects.none()
    serializer_class = shapes.ListedRecordingSerializer

    @extend_schema(parameters=[shapes.RecordingsQuery])
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """A data set's recordings. To add some, make an upload."""
        rows = organising.find_recordings(self.parent, request.user, **read(shapes.RecordingsQuery, request.GET))
        page = self.paginate_queryset(rows.defer("channels", "layout", "ranges", "notes"))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @action(detail=False, methods=["post"], serializer_class=shapes.RecordingsChangeSerializer)
    def change(self, request: Request, dataset_id: int) -> Response:
        """Set the split or participant of many recordings, mark them complete, or move them to the trash."""
        asked = read(shapes.RecordingsChangeSerializer, request.data)
        changed = organising.change_recordings(
            self.parent, asked["recordings"], asked["change"], asked["value"], request.user
        )
        return Response({"changed": changed})


class Recordings(OneRow):
    """A recording. Its samples never change. Deleting moves it to the trash, with its labels."""

    queryset = Recording.objects.none()
    serializer_class = RecordingSerializer

    def perform_destroy(self, instance: Recording) -> None:
        discarding.discard_recordings(instance.dataset, [instance.pk])

    @extend_schema(parameters=[signal_views.SignalQuery], responses=BYTES)
    @action(detail=True)
    def signal(self, request: Request, pk: int) -> HttpResponseBase:
        """A window at a resolution, little-endian.

        uint32 points, channels, level and 0; float64 times; float32 lows, channel by channel; and, if the level is
        above 0, the highs. Level 0 is the samples themselves. NaN is a missing value or a dropout.
        """
        return signal_views.send_signal(request, self.get_object())

    @extend_schema(parameters=[signal_views.FramesQuery], responses=BYTES)
    @action(detail=True)
    def frames(self, request: Request, pk: int) -> HttpResponseBase:
        """Every sample of a window, in the form of `signal` at level 0."""
        return signal_views.send_frames(request, self.get_object())

    @extend_schema(parameters=[shapes.LabelExportQuery], responses=BYTES)
    @action(detail=True)
    def export(self, request: Request, pk: int) -> HttpResponseBase:
        """Its settled labels as an annotation file."""
        recording = self.get_object()
        return exporting.send_labels(recording, read(shapes.LabelExportQuery, request.GET)["format"], request.user)

    @extend_schema(responses=BYTES)
    @action(detail=True)
    def video(self, request: Request, pk: int) -> HttpResponseBase:
        """Its video, or the range of it that is asked for."""
        return videos.send_video(request, self.get_object())

    @extend_schema(request=shapes.RecordingVideoSerializer, responses=RecordingSerializer)
    @video.mapping.put
    def put_video(self, request: Request, pk: int) -> Response:
        """Attach a video, or change its offset."""
        recording = self.get_object()
        asked = read(shapes.RecordingVideoSerializer, request.data)
        videos.change_video(recording, asked.get("file"), asked["offset"])
        return Response(RecordingSerializer(recording).data)

    @extend_schema(responses={204: None})
    @video.mapping.delete
    def delete_video(self, request: Request, pk: int) -> Response:
        """Remove its video."""
        videos.remove_video(self.get_object())
        return Response(status=204)


class DatasetLabels(mixins.ListModelMixin, mixins.CreateModelMixin, InDataset):
    """A data set's labels."""

    queryset = Label.objects.none()
    serializer_class = shapes.LabelSerializer

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = organising.add_label(self.parent, **serializer.validated_data)


class Labels(OneRow):
    """A label. It can be deleted only while nothing is labelled with it."""

    queryset = Label.objects.none()
    serializer_class = shapes.LabelSerializer

    def perform_destroy(self, instance: Label) -> None:
        organising.delete_label(instance)

    @extend_schema(responses={204: None})
    @action(detail=True, methods=["post"], serializer_class=shapes.LabelMergeSerializer)
    def merge(self, request: Request, pk: int) -> Response:
        """Give everything that has this label another one."""
        label = self.get_object()
        merging.merge_labels(label, read(shapes.LabelMergeSerializer, request.data)["into"], str(request.user))
        return Response(status=204)


class DatasetExports(mixins.ListModelMixin, InDataset):
    """Your own exports of a data set: the latest of each kind."""

    queryset = Export.objects.none()
    serializer_class = shapes.DatasetExportSerializer
    write_role = Role.VIEWER

    def get_queryset(self) -> QuerySet[Export]:
        return super().get_queryset().filter(user=self.request.user.pk)

    @extend_schema(request=shapes.DatasetExportOrderSerializer, responses={202: shapes.DatasetExportOrderSerializer})
    def create(self, request: Request, dataset_id: int) -> Response:
        """Start a job that zips the data set, or only its labels."""
        contents = read(shapes.DatasetExportOrderSerializer, request.data)["contents"]
        return Response({"job": exporting.start_export(self.parent, contents, request.user).pk}, status=202)


class Exports(MemberViewSet):
    queryset = Export.objects.none()
    content_negotiation_class = AnyAccept

    def get_queryset(self) -> QuerySet[Export]:
        return super().get_queryset().filter(user=self.request.user.pk)

    @extend_schema(responses=BYTES)
    @action(detail=True)
    def file(self, request: Request, pk: int) -> HttpResponseBase:
        """The zip of one of your own exports."""
        export = self.get_object()
        ending = "" if export.format == "folder" else f" {export.format}"
        return send_file(request, export.file, f"{export.dataset.name}{ending}.zip")
