from django.db import models
from django.utils import timezone

from kinesics_web.accounts.models import User
from kinesics_web.projects.models import InProject, Project


class Queue(models.TextChoices):
    """Each has its own worker, so that an import does not wait behind a training."""

    SHORT = "short"
    TRAINING = "training"


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Job(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    started_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    title = models.CharField(max_length=300)
    task = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue)

    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)  # every write names it, so a replaced worker can write nothing
    losses = models.PositiveIntegerField(default=0)  # how often its worker died
    cancel_requested = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    message = models.TextField(blank=True)
    log = models.TextField(blank=True)
    details = models.JSONField(default=dict)  # what the task shows while it runs, and its result
    error = models.TextField(blank=True)
    result_url = models.CharField(max_length=300, blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    heard_at = models.DateTimeField(default=timezone.now)  # the last heartbeat or, while queued, the last notice sent
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/jobs/{self.pk}/"

    @property
    def ended(self) -> bool:
        return self.state not in (JobState.QUEUED, JobState.RUNNING)

    @property
    def seconds_taken(self) -> float | None:
        return (self.ended_at - self.started_at).total_seconds() if self.ended_at and self.started_at else None
