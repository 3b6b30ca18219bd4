from django.db import models

from kinesics_web.datasets.models import Dataset, Split
from kinesics_web.jobs.models import Job
from kinesics_web.projects.models import InProject, Project, Trashable
from kinesics_web.shell.files import StoredFile


class TrainedModel(Trashable):
    """A model, from the moment its training is queued. It has a card and an archive once that is done."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="models")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="models")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    live = models.BooleanField(default=False)  # causal, so that it can run on a stream
    card = models.JSONField(default=dict)
    archive = StoredFile(blank=True)  # the model's folder, zipped
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # its teacher, or its base
    held_out = models.CharField(max_length=200, blank=True)  # a participant who is its test set instead of the split
    suggests = models.BooleanField(default=False)  # for the data set's new recordings, if it is the newest that does
    learnt_from = models.JSONField(default=list)  # recordings' ids: moved to the test split later, they do not count
    score = models.FloatField(null=True)  # the reports' headlines, so that a list need not load them
    test_score = models.FloatField(null=True)
    test_report = models.JSONField(null=True)
    pseudo_labels = StoredFile(blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "model"

    def get_absolute_url(self) -> str:
        return f"/models/{self.pk}/"

    @property
    def ready(self) -> bool:
        return bool(self.archive)


class Score(InProject):
    """A model's report on other recordings than its own test split."""

    project_path = "model__project"

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="scores")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="scores")
    split = models.CharField(max_length=12, choices=Split)
    participant = models.CharField(max_length=200, blank=True)  # empty for everyone
    report = models.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["model", "dataset", "split", "participant"], name="one_score_per_exam")
        ]

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.dataset.name, self.split, self.participant]))

    @property
    def part(self) -> str:
        """Its name where "validation" or "test" may stand."""
        return f"score-{self.pk}"
