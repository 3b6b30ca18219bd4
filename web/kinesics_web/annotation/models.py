from django.db import models
from django.db.models import F, Q

from kinesics_web.accounts.models import User
from kinesics_web.datasets.models import Label, Recording
from kinesics_web.projects.models import InProject

KEY_LENGTH = 40


class Purpose(models.TextChoices):
    SHARED = "shared"  # what the team edits together, and what training and export use
    BLIND = "blind"
    GOLD = "gold"
    PRACTICE = "practice"


class Stage(models.TextChoices):
    OPEN = "open"
    HANDED_IN = "handed_in"
    SETTLED = "settled"


class Sheet(InProject):
    """One set of labels on a recording: the shared one, or one person's own. Who may see it is in `sheets`."""

    project_path = "recording__dataset__project"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="sheets")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.SHARED)
    annotator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.OPEN)
    revision = models.PositiveIntegerField(default=0)

    # Kept up by `items.write_changes`, so that a list of thousands of recordings counts nothing.
    event_count = models.PositiveIntegerField(default=0)
    step_count = models.PositiveIntegerField(default=0)
    covered_us = models.PositiveBigIntegerField(default=0)
    waiting = models.PositiveIntegerField(default=0)  # undecided suggestions
    priority = models.FloatField(default=0)  # the mistakes to expect among them

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["recording"], condition=Q(purpose="shared"), name="one_shared_sheet"),
            models.UniqueConstraint(fields=["recording", "annotator"], name="one_sheet_per_annotator"),
        ]

    @property
    def is_shared(self) -> bool:
        return self.purpose == Purpose.SHARED


class Span(models.Model):
    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=KEY_LENGTH)  # chosen by the client, which may be offline
    version = models.CharField(max_length=KEY_LENGTH)  # the key of the edit that last changed it
    start_us = models.PositiveBigIntegerField()
    end_us = models.PositiveBigIntegerField()

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["sheet", "key"], name="one_%(class)s_per_key"),
            models.CheckConstraint(condition=Q(start_us__lt=F("end_us")), name="%(class)s_span"),
        ]


class Event(Span):
    label = models.ForeignKey(Label, models.RESTRICT, related_name="+")
    nucleus_us = models.PositiveBigIntegerField(null=True)
    comment = models.TextField(blank=True)
    author = models.CharField(max_length=200, blank=True)
    origin = models.CharField(max_length=10, default="drawn")
    model = models.CharField(max_length=200, blank=True)
    confidence = models.FloatField(null=True)
    threshold = models.FloatField(null=True)  # if it was accepted unseen, with all others above this confidence


class Suggestion(Span):
    label = models.ForeignKey(Label, models.CASCADE, related_name="+")
    nucleus_us = models.PositiveBigIntegerField(null=True)
    model = models.CharField(max_length=200, blank=True)
    confidence = models.FloatField()
    alternatives = models.JSONField(default=list)  # [[label id, probability], ...]
    disputes = models.CharField(max_length=KEY_LENGTH, blank=True)  # the key of an event that it calls something else
    decision = models.CharField(max_length=10, default="open")


class Stretch(Span):
    """Time that someone has marked complete: in it, what has no event is background."""


class Step(models.Model):
    """One gesture of a recording whose gestures are known only by their order."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="+")
    version = models.CharField(max_length=KEY_LENGTH)
    position = models.PositiveIntegerField()
    label = models.ForeignKey(Label, models.RESTRICT, related_name="+")


class Edit(models.Model):
    """A line of a sheet's history."""

    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="edits", db_index=False)
    key = models.CharField(max_length=KEY_LENGTH)
    revision = models.PositiveIntegerField()
    author = models.CharField(max_length=200)
    action = models.CharField(max_length=100)
    format = models.PositiveSmallIntegerField(default=1)
    changes = models.JSONField()  # [{"kind", "id", "before", "after"}, ...], with values as the API gives them
    made_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-revision"]
        constraints = [
            models.UniqueConstraint(fields=["sheet", "key"], name="an_edit_is_saved_once"),
            models.UniqueConstraint(fields=["sheet", "revision"], name="one_edit_per_revision"),
        ]
