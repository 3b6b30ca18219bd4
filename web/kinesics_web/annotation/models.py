from django.db import models

from kinesics_web.accounts.models import User
from kinesics_web.datasets.models import Label, Recording
from kinesics_web.projects.models import InProject


class Event(InProject):
    project_path = "recording__dataset__project"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="events")
    label = models.ForeignKey(Label, models.RESTRICT, related_name="events")
    start_us = models.PositiveBigIntegerField()
    end_us = models.PositiveBigIntegerField()
    nucleus_us = models.PositiveBigIntegerField(null=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(start_us__lt=models.F("end_us")), name="event_span")]
