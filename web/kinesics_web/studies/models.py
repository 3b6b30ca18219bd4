from typing import Any
from uuid import uuid4

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from kinesics_web.projects.models import InProject, Project, Trashable
from kinesics_web.shell.files import StoredFile
from kinesics_web.shell.links import new_slug
from kinesics_web.studies.recruiting import make_code


def new_code() -> str:
    return make_code(uuid4())


class StudyKind(models.TextChoices):
    ELICITATION = "elicitation"
    IDENTIFICATION = "identification"
    IMPORTED = "imported"  # run elsewhere, so it has answers but no design and no link


class StudyState(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    CLOSED = "closed"  # nobody new starts, and those who have started can finish


class Study(Trashable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    kind = models.CharField(max_length=20, choices=StudyKind, default=StudyKind.IMPORTED)
    state = models.CharField(max_length=10, choices=StudyState, default=StudyState.CLOSED)
    slug = models.CharField(max_length=32, default=new_slug, db_index=True, editable=False)
    source = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="identifications")
    revision = models.PositiveIntegerField(default=0)  # counts saves of the design, so that a stale tab is refused
    quota = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), MaxValueValidator(100_000)]
    )
    lapse_minutes = models.PositiveIntegerField(
        default=30, validators=[MinValueValidator(5), MaxValueValidator(10_080)]
    )
    shared_computer = models.BooleanField(default=False)
    recruiting = models.JSONField(default=dict)  # a `recruiting.Recruiting`
    started = models.PositiveIntegerField(default=0)  # numbers the pseudonyms, so an erased one is never given again

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/studies/{self.pk}/"

    @property
    def public_path(self) -> str:
        return f"/s/{self.slug}/"


class Version(InProject):
    """A design as it was saved. It never changes, and a participant stays on the one that they started with."""

    project_path = "study__project"

    id = models.UUIDField(primary_key=True, default=uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    design = models.JSONField()  # a `design.Design`
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_version_per_number")]


class Media(InProject):
    """A picture or a video that a design shows."""

    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="media")
    name = models.CharField(max_length=40)  # as designs name it: from its content, with the ending of its real type
    file = StoredFile()
    size = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_file_per_name")]


class Referent(InProject):
    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="referents")
    name = models.CharField(max_length=200)
    position = models.PositiveIntegerField(default=0)
    category = models.CharField(max_length=100, blank=True)  # no two referents of a category may share a gesture
    pair = models.CharField(max_length=100, blank=True)  # opposites, such as on and off, share this
    action = models.CharField(max_length=10, blank=True, choices=[("starting", "Starting"), ("ending", "Ending")])
    retired = models.BooleanField(default=False)  # only earlier versions ask for it

    class Meta:
        ordering = ["position", "pk"]


class ParticipantState(models.TextChoices):
    ANSWERING = "answering"
    COMPLETED = "completed"
    SCREENED_OUT = "screened_out"
    FAILED_CHECK = "failed_check"


class Decision(models.TextChoices):
    UNDECIDED = "undecided"
    APPROVED = "approved"
    REJECTED = "rejected"


class Participant(InProject):
    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    uid = models.UUIDField(default=uuid4, db_index=True, editable=False)  # the same in every backup
    name = models.CharField(max_length=200)  # a pseudonym such as P12, never a worker id
    excluded = models.BooleanField(default=False)  # left out of coding and analysis, and holds no place
    attributes = models.JSONField(default=dict)  # question -> answer, for comparing groups
    simulated = models.BooleanField(default=False)
    code = models.CharField(max_length=10, default=new_code)  # shown at the end, where the service has none
    decision = models.CharField(max_length=10, choices=Decision, default=Decision.UNDECIDED)
    flags = models.JSONField(default=list)  # [{"kind", "reason"}]

    version = models.ForeignKey(Version, models.RESTRICT, null=True, related_name="participants")
    state = models.CharField(max_length=20, choices=ParticipantState, default=ParticipantState.COMPLETED)
    order = models.JSONField(default=list)  # places in the design's referents, or in its gestures
    square = models.CharField(max_length=16, blank=True)  # which Latin square, since an edit can change it
    row = models.PositiveIntegerField(null=True)
    step = models.PositiveIntegerField(default=0)  # the page that they are on
    turn = models.PositiveIntegerField(default=0)  # how many answers they have sent
    tries = models.PositiveIntegerField(default=0)  # failed tries at the quiz
    misses = models.PositiveIntegerField(default=0)  # failed attention checks
    allows_clips = models.BooleanField(default=False)
    over_quota = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)
    reserved_until = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]

    def get_absolute_url(self) -> str:
        return f"/participants/{self.pk}/"

    @property
    def seconds(self) -> float:
        return (self.seen_at - self.started_at).total_seconds()

    @property
    def has_lapsed(self) -> bool:
        is_unfinished = self.state == ParticipantState.ANSWERING
        return is_unfinished and self.reserved_until is not None and self.reserved_until <= timezone.now()


class WorkerId(models.Model):
    """Who a participant is at the recruiting service. Kept apart, so that nothing shows it by accident."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="worker")
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    value = models.CharField(max_length=128)
    folded = models.CharField(max_length=128)  # people who type their id change its case
    extras = models.JSONField(default=dict)  # the service's other parameters, such as a submission's id

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "folded"], name="one_participant_per_worker")]


class Answer(InProject):
    """One page as it was sent."""

    project_path = "participant__study__project"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="answers")
    turn = models.PositiveIntegerField()
    nonce = models.CharField(max_length=64, blank=True)  # tells a repeated request from a second tab's answer
    kind = models.CharField(max_length=20)
    title = models.TextField(blank=True)
    value = models.JSONField(default=dict)
    seconds = models.FloatField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["participant", "turn"], name="one_answer_per_turn")]

    @property
    def texts(self) -> list[str]:
        return list_texts(self.value)


def list_texts(answer: dict[str, Any]) -> list[str]:
    if "proposals" in answer:
        return [proposal["text"] for proposal in answer["proposals"]]
    return [answer["text"]] if answer.get("text") else []


class Proposal(InProject):
    project_path = "participant__study__project"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="proposals")
    referent = models.ForeignKey(Referent, models.CASCADE, related_name="proposals")
    number = models.PositiveIntegerField(default=1)  # among this participant's proposals for the referent
    text = models.TextField(blank=True)
    ratings = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "referent", "number"], name="one_proposal")]


class Clip(InProject):
    """A camera clip. It is stored as soon as it is filmed, and joins its proposal when the page is sent."""

    project_path = "participant__study__project"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="clips")
    proposal = models.OneToOneField(Proposal, models.CASCADE, null=True, related_name="clip")
    turn = models.PositiveIntegerField()
    number = models.PositiveIntegerField()
    file = StoredFile()
    ending = models.CharField(max_length=4)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "turn", "number"], name="one_clip")]

    def get_absolute_url(self) -> str:
        return f"/api/clips/{self.pk}/"
