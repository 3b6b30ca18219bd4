"""Times here are stream times: Unix seconds, reckoned from the device's own clock (see `timeline`)."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from kinesics_web.accounts.models import User
from kinesics_web.datasets.models import Dataset, Recording, Split
from kinesics_web.jobs.models import Job
from kinesics_web.projects.models import InProject, Project
from kinesics_web.shell.files import StoredFile
from kinesics_web.training.models import TrainedModel

SILENCE = timedelta(seconds=6)  # without a word from the process that holds a device's socket, that process is dead


class Device(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="devices")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True, null=True, editable=False)  # of its token
    wearer = models.CharField(max_length=200, blank=True)  # the participant that its recordings get
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, blank=True, related_name="devices")
    sensitivity = models.FloatField(default=0.5)
    trigger = models.CharField(max_length=200, blank=True)
    armed_seconds = models.FloatField(default=5)
    revision = models.PositiveBigIntegerField(default=0, editable=False)  # rises with each change that viewers show

    # Written by the process that holds the device's socket, and only while `connection` is still its own.
    connection = models.CharField(max_length=32, blank=True, editable=False)
    heard_at = models.DateTimeField(null=True, editable=False)
    connected = models.BooleanField(default=False, editable=False)
    stream = models.JSONField(null=True, editable=False)  # a protocol.Format
    timeline = models.JSONField(default=dict, editable=False)  # as far as the device was acknowledged
    status = models.JSONField(default=dict, editable=False)
    problem = models.TextField(blank=True, editable=False)
    detected = models.PositiveBigIntegerField(default=0, editable=False)  # the number of its last detection

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(condition=models.Q(sensitivity__range=(0, 1)), name="sensitivity_from_0_to_1")
        ]

    def get_absolute_url(self) -> str:
        return f"/devices/{self.pk}/"

    @property
    def online(self) -> bool:
        return self.connected and self.heard_at is not None and timezone.now() - self.heard_at < SILENCE

    @property
    def usable_model(self) -> TrainedModel | None:
        return self.model if self.model and not self.model.deleted_at else None


class Share(InProject):
    """A link that lets anyone watch one device."""

    project_path = "device__project"

    device = models.ForeignKey(Device, models.CASCADE, related_name="shares")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    note = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


class Outcome(models.TextChoices):
    COMMAND = "command"
    TRIGGER = "trigger"
    UNARMED = "unarmed"
    LATE = "late"


class Detection(InProject):
    """An event that a model announced on a device's stream."""

    project_path = "device__project"

    device = models.ForeignKey(Device, models.CASCADE, related_name="detections")
    number = models.PositiveBigIntegerField()
    label = models.TextField()
    command = models.TextField(blank=True)
    outcome = models.CharField(max_length=8, choices=Outcome)
    confidence = models.FloatField()
    start = models.FloatField()
    end = models.FloatField()
    announced = models.FloatField(db_index=True)
    offset = models.FloatField()  # stream time less the device's own
    false_alarm = models.BooleanField(default=False)
    background = models.ForeignKey(Recording, models.SET_NULL, null=True, related_name="+")  # made of it for that

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["device", "number"], name="one_detection_per_number")]


class Capture(InProject):
    """A stretch of a stream on its way to become a recording. It is deleted once it is one."""

    project_path = "device__project"

    device = models.ForeignKey(Device, models.CASCADE, related_name="captures")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="captures")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=180)
    participant = models.CharField(max_length=200, blank=True)
    split = models.CharField(max_length=12, choices=Split, default=Split.UNLABELLED)
    stream = models.JSONField()
    start = models.FloatField()
    end = models.FloatField(null=True)  # None while it runs
    stored_until = models.FloatField(default=0)  # all samples up to this time are in its chunks
    events = models.JSONField(default=list)  # {"label", "start", "end"}
    order = models.JSONField(default=list)  # labels, where only their order is known
    coverage = models.JSONField(default=list)  # {"start", "end"}
    missed = models.TextField(blank=True)  # a gesture that was made somewhere in it, and that the model missed
    false_alarm = models.ForeignKey(Detection, models.CASCADE, null=True, related_name="+")  # that it was made for
    video = StoredFile(blank=True)
    video_name = models.CharField(max_length=200, blank=True)
    video_start = models.FloatField(null=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["device"], condition=models.Q(end=None), name="one_running_capture")
        ]


class Chunk(models.Model):
    """About a second of a capture. It is in the database so that it commits together with the acknowledgement."""

    capture = models.ForeignKey(Capture, models.CASCADE, related_name="chunks")
    times = models.BinaryField()  # little-endian float64 (samples,)
    values = models.BinaryField()  # little-endian float32 (samples, channels)

    class Meta:
        ordering = ["pk"]
