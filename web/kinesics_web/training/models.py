from django.db import models

from kinesics_web.datasets.models import Dataset
from kinesics_web.jobs.models import Job
from kinesics_web.projects.models import Project, Trashable
from kinesics_web.shell.files import StoredFile


class TrainedModel(Trashable):
    """A model, from the moment its training is queued. It has a card and an archive once that is done."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="models")
    dataset = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="models")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    live = models.BooleanField(default=False)  # causal, so that it can run on a stream
    card = models.JSONField(default=dict)
    archive = StoredFile(blank=True)  # the model's folder, zipped

    class Meta:
        ordering = ["-pk"]
        verbose_name = "model"

    def get_absolute_url(self) -> str:
        return f"/models/{self.pk}/"
