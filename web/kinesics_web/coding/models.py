from django.db import models

from kinesics_ml.elicitation.codebook import BUILT_IN, MAX_CODE_LENGTH, VALENCES
from kinesics_web.accounts.models import User
from kinesics_web.projects.models import InProject
from kinesics_web.studies.models import Proposal, Study

BASES = {**BUILT_IN, "own": "Your own"}


class Codebook(InProject):
    project_path = "study__project"

    study = models.OneToOneField(Study, models.CASCADE, related_name="codebook")
    base = models.CharField(max_length=20, choices=BASES)  # what it started from


class Code(InProject):
    """A merge only points one code at another. Codings keep the code that was chosen, so it can be undone."""

    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="codes")
    code = models.CharField(max_length=MAX_CODE_LENGTH)
    name = models.CharField(max_length=200, blank=True)
    area = models.CharField(max_length=50, blank=True)
    valence = models.CharField(max_length=10, blank=True, choices={name: name.title() for name in VALENCES})
    opposite = models.CharField(max_length=MAX_CODE_LENGTH, blank=True, help_text="A code that pairs with this one.")
    facs = models.CharField(max_length=200, blank=True, help_text="The standard FACS codes that mean it, spaced.")
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "code"], name="one_code_per_spelling")]

    def __str__(self) -> str:
        return f"{self.code} {self.name}".strip()


class FinishedCoder(InProject):
    """Someone who coded, and then chose to see everybody's codings. They give no more second opinions."""

    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="finished_coders")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="finished_once")]


class Source(models.TextChoices):
    PERSON = "person"
    IMPORTED = "imported"
    MODEL = "model"
    SETTLED = "settled"  # the last word on a disagreement; not a coder, so it has no part in reliability


class Combination(models.TextChoices):
    TOGETHER = "together"
    SEQUENCE = "sequence"


class Frequency(models.TextChoices):
    ONCE = "once"
    HELD = "held"
    REPEATED = "repeated"


class Coding(InProject):
    """One coder's reading of one proposal."""

    project_path = "proposal__participant__study__project"

    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="codings")
    source = models.CharField(max_length=10, choices=Source)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    coder = models.CharField(max_length=200)  # a name to show, which outlives the account
    gestures = models.TextField(blank=True)  # ids of codes: "1+2 12" is two gestures, and "" is an invalid proposal
    combination = models.CharField(max_length=10, blank=True, choices=Combination)
    frequency = models.CharField(max_length=10, blank=True, choices=Frequency, default=Frequency.ONCE)
    suggested = models.BooleanField(default=False)  # a suggestion that was accepted as it was

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["proposal", "source", "coder"], name="one_coding_per_coder"),
            models.UniqueConstraint(fields=["proposal"], condition=models.Q(source="settled"), name="one_last_word"),
        ]
