from django.db import models

from kinesics_web.projects.models import InProject, Project, Trashable


class Dataset(Trashable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")

    class Meta:
        ordering = ["-pk"]
        verbose_name = "data set"

    def get_absolute_url(self) -> str:
        return f"/datasets/{self.pk}/"


class Label(InProject):
    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=200)
    colour = models.PositiveSmallIntegerField()  # an index into the label palette
    command = models.CharField(max_length=500, blank=True)  # the referent that the gesture was chosen for

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_label_per_name")]


class Split(models.TextChoices):
    TRAIN = "train"
    UNLABELLED = "unlabelled"
    CALIBRATION = "calibration"
    TEST = "test"


class Recording(InProject):
    project_path = "dataset__project"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="recordings")
    name = models.CharField(max_length=200)
    participant = models.CharField(max_length=200, blank=True)
    split = models.CharField(max_length=12, choices=Split, default=Split.UNLABELLED)
    channels = models.JSONField()
    layout = models.JSONField()
    rate = models.FloatField()
    frames = models.PositiveBigIntegerField()
    duration_us = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="one_recording_per_name")]

    def get_absolute_url(self) -> str:
        return f"/recordings/{self.pk}/"
