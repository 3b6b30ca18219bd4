from django.db import models

from kinesics_web.projects.models import InProject, Project, Trashable


class Study(Trashable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return f"/studies/{self.pk}/"


class Referent(InProject):
    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="referents")
    name = models.CharField(max_length=200)
    position = models.PositiveIntegerField(default=0)
    category = models.CharField(max_length=100, blank=True)  # no two referents of a category may share a gesture
    pair = models.CharField(max_length=100, blank=True)  # opposites, such as on and off, share this
    action = models.CharField(max_length=10, blank=True, choices=[("starting", "Starting"), ("ending", "Ending")])

    class Meta:
        ordering = ["position", "pk"]


class Participant(InProject):
    project_path = "study__project"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    name = models.CharField(max_length=200)  # a pseudonym such as P12, never a worker id
    excluded = models.BooleanField(default=False)  # by the researcher: left out of coding and analysis
    attributes = models.JSONField(default=dict)  # question -> answer, for comparing groups


class Proposal(InProject):
    project_path = "participant__study__project"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="proposals")
    referent = models.ForeignKey(Referent, models.CASCADE, related_name="proposals")
    number = models.PositiveIntegerField(default=1)  # among this participant's proposals for the referent
    text = models.TextField(blank=True)
    ratings = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "referent", "number"], name="one_proposal")]
