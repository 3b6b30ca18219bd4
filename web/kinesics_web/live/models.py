from django.db import models

from kinesics_web.projects.models import InProject, Project
from kinesics_web.training.models import TrainedModel


class Device(InProject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="devices")
    name = models.CharField(max_length=200)
    digest = models.CharField(max_length=64, unique=True, editable=False)  # of its token
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, blank=True, related_name="devices")

    class Meta:
        ordering = ["pk"]

    def get_absolute_url(self) -> str:
        return f"/devices/{self.pk}/"
