import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.db.models import F, Q

from kinesics_web.accounts.models import User
from kinesics_web.datasets.models import Dataset, Label, Recording
from kinesics_web.projects.erasures import record_erasures
from kinesics_web.projects.models import InProject, Trashable
from kinesics_web.shell.links import new_slug
from kinesics_web.studies.recruiting import make_code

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


def _between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Campaign(Trashable):
    """A public link through which people from a recruiting service annotate some of a data set's recordings."""

    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="campaigns")
    slug = models.CharField(max_length=16, unique=True, default=new_slug, editable=False)
    is_open = models.BooleanField("open to new people", default=False)
    instructions = models.TextField(max_length=20_000, help_text="What each label means, and where it starts and ends.")
    recruiting = models.JSONField(default=dict)
    recordings = models.ManyToManyField(Recording, related_name="+")
    practice = models.ForeignKey(Recording, models.SET_NULL, null=True, blank=True, related_name="+")
    gold = models.ManyToManyField(Recording, blank=True, related_name="+")
    per_recording = models.PositiveSmallIntegerField("people per recording", default=3, validators=_between(1, 20))
    per_person = models.PositiveSmallIntegerField("recordings per person", default=5, validators=_between(1, 500))
    gold_per_person = models.PositiveSmallIntegerField(default=1, validators=_between(1, 50))
    pass_mark = models.FloatField(default=0.6, validators=_between(0, 1), help_text="The event F1 to reach on gold.")

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/campaigns/{self.pk}/"

    @property
    def public_path(self) -> str:
        return f"/s/annotate/{self.slug}/"

    # A recording in the trash lies in another data set. It stays listed, so that it is back when it is restored.

    @property
    def usable_gold(self) -> models.QuerySet[Recording]:
        return self.gold.filter(dataset=self.dataset_id)

    @property
    def usable_practice(self) -> Recording | None:
        return Recording.objects.filter(pk=self.practice_id or 0, dataset=self.dataset_id).first()


class CrowdAnnotator(InProject):
    """Someone who came through a campaign's link. They have no account, and are no member of the project."""

    project_path = "campaign__dataset__project"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="people")
    uid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    worker_id = models.CharField(max_length=128, blank=True)
    extras = models.JSONField(default=dict)
    score = models.FloatField(null=True)  # event F1 on the gold recordings so far
    passes = models.BooleanField(default=False)
    verdict = models.BooleanField(null=True)  # an editor's word on whether their work counts, which overrules `passes`
    started_at = models.DateTimeField(auto_now_add=True)
    seen_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "worker_id"], condition=~Q(worker_id=""), name="one_annotator_per_worker"
            )
        ]

    def __str__(self) -> str:
        return name_author(0, None, self.pk)

    @transaction.atomic
    def erase(self) -> None:
        record_erasures([self.uid])
        self.delete()

    @property
    def code(self) -> str:
        return make_code(self.uid)

    @property
    def counts(self) -> bool:
        return self.passes if self.verdict is None else self.verdict


class Sheet(InProject):
    """One set of labels on a recording: the shared one, or one person's own. Who may see it is in `sheets`."""

    project_path = "recording__dataset__project"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="sheets")
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.SHARED)
    annotator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    crowd = models.ForeignKey(CrowdAnnotator, models.CASCADE, null=True, related_name="sheets")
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
            models.UniqueConstraint(fields=["recording", "crowd"], name="one_sheet_per_crowd_annotator"),
        ]

    @property
    def is_shared(self) -> bool:
        return self.purpose == Purpose.SHARED

    @property
    def author(self) -> str:
        return name_author(self.pk, self.annotator.username if self.annotator else None, self.crowd_id)


def name_author(sheet: int, username: str | None, crowd: int | None) -> str:
    """The history keeps this name, so it holds no id from the crowd's service."""
    return username or (f"Crowd {crowd}" if crowd else f"Sheet {sheet}")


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
    voters = models.TextField(blank=True)  # who marked it, if it comes from blind annotators and not from a model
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
