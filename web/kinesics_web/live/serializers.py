"""How devices, events and captures look in the API and on the sockets."""

import math
from typing import Any

from django.db.models import F
from rest_framework import serializers

from kinesics_web.datasets.models import Dataset
from kinesics_web.live import devices
from kinesics_web.live.history import HISTORY_SECONDS
from kinesics_web.live.models import Capture, Detection, Device, Share
from kinesics_web.training.models import TrainedModel

MAX_GESTURES = 5000  # in one capture


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class StreamTime(Number):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=1e11, help_text="Unix seconds on the stream's clock.", **options)


class OwnRow(serializers.IntegerField):
    """The id of a model or data set in the project of the row being changed, or else of the context."""

    def __init__(self, model: type[TrainedModel] | type[Dataset], **options: Any) -> None:
        super().__init__(**options)
        self.model = model

    def to_internal_value(self, data: Any) -> Any:
        project = self.parent.instance.project_id if self.parent.instance else self.context["project"]
        rows = self.model.objects.filter(project=project, deleted_at=None)
        if row := rows.filter(pk=super().to_internal_value(data)).first():
            return row
        raise serializers.ValidationError(f"This project has no such {self.model._meta.verbose_name}.")

    def get_attribute(self, instance: Any) -> Any:
        return getattr(instance, f"{self.source}_id")


class DeviceStatusSerializer(serializers.Serializer):
    rate = serializers.FloatField(required=False, help_text="Samples a second, by the device's clock.")
    received = serializers.IntegerField(required=False)
    lost = serializers.IntegerField(required=False)
    restarts = serializers.IntegerField(required=False, help_text="How often the device's clock jumped.")
    latency = serializers.FloatField(required=False, allow_null=True, help_text="From the device to the prediction.")
    faults = serializers.DictField(child=serializers.CharField(), required=False)


class DeviceSerializer(serializers.ModelSerializer):
    model = OwnRow(TrainedModel, allow_null=True, required=False)
    sensitivity = Number(min_value=0, max_value=1, required=False)
    armed_seconds = Number(min_value=0.5, max_value=600, required=False)
    online = serializers.BooleanField(read_only=True)
    has_token = serializers.SerializerMethodField()
    status = DeviceStatusSerializer(read_only=True)
    time = serializers.SerializerMethodField(help_text="The stream's time now.")

    class Meta:
        model = Device
        fields = [
            *("id", "project", "name", "wearer", "model", "sensitivity", "trigger", "armed_seconds", "has_token"),
            *("online", "heard_at", "time", "stream", "status", "problem"),
        ]
        read_only_fields = ["project"]

    def get_has_token(self, device: Device) -> bool:
        return device.digest is not None

    def get_time(self, device: Device) -> float:
        return devices.stream_time(device)


class DeviceTokenSerializer(serializers.Serializer):
    token = serializers.CharField(help_text="Shown once.")
    address = serializers.CharField(help_text="The WebSocket that the device streams to.")
    page = serializers.URLField(help_text="Lets a phone or headset stream as this device without signing in.")


class DeviceShareSerializer(serializers.ModelSerializer):
    link = serializers.URLField(read_only=True, required=False, help_text="Shown once, when the link is made.")

    class Meta:
        model = Share
        fields = ["id", "note", "created_at", "link"]


class DetectionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Detection
        fields = [
            *("device", "number", "label", "command", "outcome", "confidence"),
            *("start", "end", "announced", "offset", "false_alarm"),
        ]


class StreamSpanSerializer(serializers.Serializer):
    start = StreamTime()
    end = StreamTime()

    def validate(self, span: dict[str, Any]) -> dict[str, Any]:
        if missing := set(self.fields) - set(span):  # a PATCH makes every field optional
            raise serializers.ValidationError(f"The {min(missing)} is missing.")
        if span["end"] <= span["start"]:
            raise serializers.ValidationError("The end must come after the start.")
        return span


class StreamGestureSerializer(StreamSpanSerializer):
    label = serializers.CharField(max_length=200)  # type: ignore[assignment]


class DeviceCueSerializer(serializers.Serializer):
    gestures = serializers.ListField(child=StreamGestureSerializer(), max_length=MAX_GESTURES)
    until = StreamTime()


class NamedGestureSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    command = serializers.CharField(max_length=500, allow_blank=True, required=False)
    codes = serializers.ListField(child=serializers.CharField(), read_only=True, help_text="FACS, for its picture.")


class GesturePresetSerializer(serializers.Serializer):
    name = serializers.CharField()
    dataset = serializers.IntegerField(allow_null=True, help_text="If these are a data set's labels.")
    study = serializers.IntegerField(allow_null=True, help_text="If this is a study's set. Ask for its gestures by it.")
    gestures = NamedGestureSerializer(many=True)


class CaptureSerializer(serializers.ModelSerializer):
    events = serializers.ListField(child=StreamGestureSerializer(), max_length=MAX_GESTURES, required=False)
    order = serializers.ListField(child=serializers.CharField(max_length=200), max_length=MAX_GESTURES, required=False)
    coverage = serializers.ListField(
        child=StreamSpanSerializer(),
        max_length=MAX_GESTURES,
        required=False,
        help_text="The stretches in which every gesture is in `events`.",
    )

    class Meta:
        model = Capture
        fields = [
            *("id", "device", "dataset", "name", "participant", "split", "start", "end", "stored_until"),
            *("events", "order", "coverage", "job"),
        ]
        read_only_fields = ["device", "dataset", "start", "end", "stored_until", "job"]


class NewCaptureSerializer(serializers.ModelSerializer):
    dataset = OwnRow(Dataset, required=False)
    dataset_name = serializers.CharField(max_length=200, required=False, help_text="Made if there is none.")
    seconds_back = Number(min_value=0, max_value=HISTORY_SECONDS - 5, required=False, help_text="Start in the past.")
    gestures = serializers.ListField(
        child=NamedGestureSerializer(), max_length=200, required=False, help_text="Labels to add to the data set."
    )

    class Meta:
        model = Capture
        fields = ["dataset", "dataset_name", "name", "participant", "split", "seconds_back", "gestures"]
        extra_kwargs = {"name": {"required": False}}


class CaptureEndSerializer(serializers.Serializer):
    end = StreamTime(required=False)


class CaptureVideoSerializer(serializers.Serializer):
    file = serializers.FileField(max_length=200)
    start = StreamTime()


class CorrectionSerializer(serializers.Serializer):
    false_alarm = serializers.IntegerField(required=False, min_value=0, help_text="The number of the event.")
    missed = serializers.CharField(required=False, help_text="The gesture that was just made.")

    def validate(self, correction: dict[str, Any]) -> dict[str, Any]:
        if len(correction) != 1:
            raise serializers.ValidationError("Give either false_alarm or missed.")
        return correction


def describe_devices(rows: list[Device], *, public: bool = False) -> list[dict[str, Any]]:
    """What a dashboard shows. The rows come with their models."""
    labels = devices.describe_labels([model for row in rows if (model := row.usable_model)])
    running = Capture.objects.filter(device__in=rows, end=None).values("device", "id", "name", "start")
    captures = {} if public else {capture["device"]: capture for capture in running}
    newest = Detection.objects.filter(device__in=rows, number=F("device__detected"))
    last = {event["device"]: event for event in DetectionSerializer(newest, many=True).data}
    described = []
    for row, fields in zip(rows, DeviceSerializer(rows, many=True).data, strict=True):
        model = row.usable_model
        shown = {name: value for name, value in fields.items() if not (public and name in ("wearer", "has_token"))}
        shown |= {"model": model and model.pk, "labels": labels[model.pk] if model else []}
        described.append({**shown, "capture": captures.get(row.pk), "last": last.get(row.pk)})
    return described
