from django.db import models
from django.db.models import QuerySet

from kinesics_web.accounts.models import User
from kinesics_web.jobs.models import Job
from kinesics_web.projects.models import InProject, Project, Trashable
from kinesics_web.shell.files import StoredFile


class Dataset(Trashable):
    """One that is `taken_from` another holds recordings that were deleted from it: see `discarding`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    taken_from = models.ForeignKey("self", models.CASCADE, null=True, editable=False, related_name="bins")

    class Meta:
        ordering = ["-pk"]
        verbose_name = "data set"

    def get_absolute_url(self) -> str:
        return f"/datasets/{self.pk}/"

    @property
    def noun(self) -> str:
        return "recordings" if self.taken_from_id else super().noun

    def restore(self) -> Trashable:
        from kinesics_web.datasets.discarding import put_back

        return put_back(self, self.taken_from) if self.taken_from else super().restore()

    @property
    def recordings_with_trash(self) -> QuerySet["Recording"]:
        return Recording.objects.filter(dataset__in=[self.pk, *self.bins.values_list("pk", flat=True)])


class Label(InProject):
    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=200)
    colour = models.PositiveSmallIntegerField()  # an index into the label palette
    command = models.CharField(max_length=500, blank=True)  # the referent that the gesture was chosen for

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_label_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def hue(self) -> int:
        """For the class label-N. The palette repeats."""
        return self.colour % 16


class Split(models.TextChoices):
    TRAIN = "train"
    UNLABELLED = "unlabelled"
    CALIBRATION = "calibration"
    TEST = "test"


class Recording(InProject):
    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="recordings")
    name = models.CharField(max_length=200)
    participant = models.CharField(max_length=200, blank=True)
    split = models.CharField(max_length=12, choices=Split, default=Split.UNLABELLED)
    channels = models.JSONField()
    layout = models.JSONField()
    rate = models.FloatField()
    frames = models.PositiveBigIntegerField()
    duration_us = models.PositiveBigIntegerField()
    samples = StoredFile(default="")  # see kinesics_ml.recordings.sample_file
    ranges = models.JSONField(default=list)  # for each channel [lowest, highest], or null
    notes = models.JSONField(default=list)  # sentences on what is odd about it
    clock_origin = models.FloatField(default=0)  # with the next, a kinesics_ml.labels.marks.Clock
    clock_tick = models.FloatField(default=1)
    video = StoredFile(blank=True)
    video_name = models.CharField(max_length=250, blank=True)
    video_offset_us = models.BigIntegerField(default=0)  # the video's time at the first sample

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_recording_per_name")]

    def get_absolute_url(self) -> str:
        return f"/recordings/{self.pk}/"

    @property
    def duration(self) -> float:
        return self.duration_us / 1e6


class Upload(InProject):
    """Files that were handed in together, and what the user said of them all."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="uploads")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    participant = models.CharField(max_length=200, blank=True)
    split = models.CharField(max_length=12, choices=Split, blank=True)
    complete = models.BooleanField(default=False)  # in the labelled recordings, what has no label is background
    reading = models.JSONField(default=dict)  # a kinesics_ml.recordings.readers.reading.Reading
    target = models.ForeignKey(Recording, models.SET_NULL, null=True, blank=True, related_name="+")  # of its labels
    started = models.BooleanField(default=False)  # no more files can be added
    surveyed = models.BooleanField(default=False)  # its zips are unpacked, and each file has its kind
    summary = models.TextField(blank=True)  # of what became of its files
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/uploads/{self.pk}/"


class FileKind(models.TextChoices):
    RECORDING = "recording"
    LABELS = "labels"
    VIDEO = "video"
    ARCHIVE = "archive", "Zip"
    TABLE = "table"
    OTHER = "other"


class FileState(models.TextChoices):
    WAITING = "waiting"
    QUESTION = "question", "Needs an answer"
    FAILED = "failed", "Not imported"
    DUPLICATE = "duplicate", "Already here"
    SKIPPED = "skipped"
    IMPORTED = "imported"


class UploadedFile(InProject):
    """A file as it was handed in or unpacked, byte for byte, and what became of it."""

    project_path = "upload__dataset__project"

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    path = models.TextField()
    original = StoredFile()
    size = models.PositiveBigIntegerField()
    digest = models.CharField(max_length=64, db_index=True)
    kind = models.CharField(max_length=10, choices=FileKind, default=FileKind.OTHER)
    state = models.CharField(max_length=10, choices=FileState, default=FileState.WAITING)
    message = models.TextField(blank=True)  # the question, the fault or the outcome
    problems = models.JSONField(default=list)  # what was left out, each with its file and line
    problem_count = models.PositiveIntegerField(default=0)
    listing = models.JSONField(default=dict)  # a recording's name, split and so on; the recordings that labels went to
    reading = models.JSONField(null=True)  # the user's corrections; null until they make some
    understood = models.JSONField(default=dict)
    columns_key = models.CharField(max_length=64, blank=True)  # the same for files with the same columns
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="sources")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["upload", "path"], name="one_file_per_path")]

    def get_absolute_url(self) -> str:
        return f"/uploaded-files/{self.pk}/"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class SavedReading(InProject):
    """Corrections that apply to every later file with the same columns."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="readings")
    columns_key = models.CharField(max_length=64)
    example = models.CharField(max_length=250)  # the file that they were made for
    reading = models.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "columns_key"], name="one_reading_per_columns")]

    @property
    def summary(self) -> str:
        return "; ".join(
            f"{name.replace('_', ' ')} {', '.join(map(str, value)) if isinstance(value, list) else value or 'none'}"
            for name, value in sorted(self.reading.items())
            if name != "version"
        )


class Export(InProject):
    """A zip for one person alone, since it leaves out the labels that are withheld from them."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="exports")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    format = models.CharField(max_length=20)
    file = StoredFile()
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/api/dataset-exports/{self.pk}/file/"
