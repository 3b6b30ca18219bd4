from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from kinesics_ml.recordings.readers.reading import Reading
from kinesics_web.annotation.progress import Progress
from kinesics_web.datasets import organising
from kinesics_web.datasets.exporting import EXPORT_FORMATS, LABEL_FORMATS
from kinesics_web.datasets.models import Dataset, Export, Label, Recording, SavedReading, Split, Upload, UploadedFile
from kinesics_web.datasets.videos import MAX_OFFSET_SECONDS

MAX_ID = 2**31


class DatasetSerializer(serializers.ModelSerializer):
    class Meta:
        model = Dataset
        fields = ["id", "project", "name", "created_at"]
        read_only_fields = ["project"]


class LabelSerializer(serializers.ModelSerializer):
    colour = serializers.IntegerField(required=False, min_value=0, max_value=32767, help_text="A place in the palette.")

    class Meta:
        model = Label
        fields = ["id", "dataset", "name", "colour", "command"]
        read_only_fields = ["dataset"]
        validators: list[Any] = []


class LabelMergeSerializer(serializers.Serializer):
    into = serializers.IntegerField(min_value=1, max_value=MAX_ID)


class LabelCountSerializer(serializers.Serializer):
    label = LabelSerializer()  # type: ignore[assignment]
    gestures = serializers.IntegerField()
    seconds = serializers.FloatField()
    mean_seconds = serializers.FloatField(allow_null=True)


class DatasetSummarySerializer(serializers.Serializer):
    recordings = serializers.IntegerField()
    participants = serializers.IntegerField()
    seconds = serializers.FloatField()
    reviewed_seconds = serializers.FloatField()
    gestures = serializers.IntegerField()
    splits = serializers.DictField(child=serializers.IntegerField())
    progress = serializers.DictField(child=serializers.IntegerField())
    labels = LabelCountSerializer(many=True)
    next_recording = serializers.IntegerField(allow_null=True)


class RecordingVideoSerializer(serializers.Serializer):
    url = serializers.CharField(read_only=True)
    file = serializers.FileField(write_only=True, required=False, help_text="Leave it out to change only the offset.")
    offset = serializers.FloatField(
        default=0,
        min_value=-MAX_OFFSET_SECONDS,
        max_value=MAX_OFFSET_SECONDS,
        help_text="The video's time at the recording's first sample.",
    )


class RecordingSerializer(serializers.ModelSerializer):
    duration = serializers.FloatField(read_only=True)
    video = serializers.SerializerMethodField()

    class Meta:
        model = Recording
        read_only_fields = ["dataset", "frames", "rate", "channels", "layout", "ranges", "notes"]
        fields = ["id", "name", "participant", "split", "duration", *read_only_fields, "video"]
        validators: list[Any] = []

    @extend_schema_field(RecordingVideoSerializer(allow_null=True))
    def get_video(self, recording: Recording) -> dict[str, Any] | None:
        url = f"/api/recordings/{recording.pk}/video/"
        return {"url": url, "offset": recording.video_offset_us / 1e6} if recording.video else None


class ListedRecordingSerializer(serializers.ModelSerializer):
    duration = serializers.FloatField(read_only=True)
    progress = serializers.ChoiceField(Progress.choices, read_only=True)
    gestures = serializers.IntegerField(read_only=True)
    suggestions = serializers.IntegerField(source="waiting", read_only=True)

    class Meta:
        model = Recording
        fields = [
            "id",
            "name",
            "participant",
            "split",
            "frames",
            "rate",
            "duration",
            "progress",
            "gestures",
            "suggestions",
        ]


class RecordingsQuery(serializers.Serializer):
    q = serializers.CharField(required=False, allow_blank=True, max_length=200, help_text="In the name or participant.")
    split = serializers.ChoiceField(Split.choices, required=False, allow_blank=True)
    progress = serializers.ChoiceField(Progress.choices, required=False, allow_blank=True)
    label = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)  # type: ignore[assignment]
    order = serializers.ChoiceField(list(organising.ORDERS.items()), required=False, allow_blank=True)


class RecordingsChangeSerializer(serializers.Serializer):
    recordings = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=MAX_ID), write_only=True)
    change = serializers.ChoiceField(["split", "participant", "complete", "delete"], write_only=True)
    value = serializers.CharField(default="", allow_blank=True, max_length=200, write_only=True)
    changed = serializers.IntegerField(read_only=True)


class HoldOutSerializer(serializers.Serializer):
    percent = serializers.IntegerField(default=20, min_value=1, max_value=90, write_only=True)
    outcome = serializers.CharField(read_only=True)


class DatasetErasureSerializer(serializers.Serializer):
    participant = serializers.CharField(max_length=200, write_only=True)
    recordings = serializers.IntegerField(read_only=True, help_text="How many were deleted.")


class LabelExportQuery(serializers.Serializer):
    format = serializers.ChoiceField(list(LABEL_FORMATS.items()), default="csv")


class DatasetExportOrderSerializer(serializers.Serializer):
    contents = serializers.ChoiceField(list(EXPORT_FORMATS.items()), default="folder", write_only=True)
    job = serializers.IntegerField(read_only=True, help_text="When it is done, its details name the export.")


class DatasetExportSerializer(serializers.ModelSerializer):
    contents = serializers.CharField(source="format")
    url = serializers.CharField(source="get_absolute_url")

    class Meta:
        model = Export
        fields = ["id", "dataset", "contents", "size", "created_at", "url"]


class ReadingField(serializers.JSONField):
    def __init__(self, **kwargs: Any) -> None:
        fields = ", ".join(name for name in Reading.model_fields if name != "version")
        super().__init__(**{"help_text": f"Corrections, as an object with any of: {fields}.", **kwargs})

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        return Reading.parse(super().to_internal_value(data)).as_json()


class NewFilesSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), write_only=True, required=False)
    paths = serializers.ListField(
        child=serializers.CharField(), write_only=True, required=False, help_text="One for each file, with its folders."
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        files, paths = data.pop("files", []), data.pop("paths", [])
        if paths and len(paths) != len(files):
            raise serializers.ValidationError("Give one path for each file, or none.")
        if len(set(paths := paths or [file.name for file in files])) < len(files):
            raise serializers.ValidationError("Two files have the same name. Give their paths.")
        return data | {"files": list(zip(paths, files, strict=True))}


class UploadSerializer(NewFilesSerializer, serializers.ModelSerializer):
    reading = ReadingField(required=False)
    target = serializers.IntegerField(
        source="target_id",
        required=False,
        allow_null=True,
        min_value=1,
        max_value=MAX_ID,
        help_text="The recording that the annotation files or the video are for, whatever their names.",
    )

    class Meta:
        model = Upload
        read_only_fields = ["dataset", "created_at", "started", "job", "summary"]
        fields = ["id", *read_only_fields, "files", "paths", "participant", "split", "complete", "reading", "target"]


class UploadedFileSerializer(serializers.ModelSerializer):
    sha256 = serializers.CharField(source="digest")

    class Meta:
        model = UploadedFile
        fields = ["id", "upload", "path", "size", "sha256", "kind", "state", "message", "problems", "problem_count"]
        fields += ["reading", "understood", "recording"]


class RereadingSerializer(serializers.Serializer):
    reading = ReadingField(default=dict)
    reuse = serializers.BooleanField(default=False, help_text="Also for other files with these columns, now and later.")


class SavedReadingSerializer(serializers.ModelSerializer):
    class Meta:
        model = SavedReading
        fields = ["id", "example", "reading"]
