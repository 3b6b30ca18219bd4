from django.db import models

from kinesics_web.jobs.models import Job
from kinesics_web.projects.models import InProject
from kinesics_web.shell.files import StoredFile
from kinesics_web.studies.models import Referent


class Pin(InProject):
    """The researcher's own choice of gesture for a referent. The rest of the gesture set is chosen around it."""

    project_path = "referent__study__project"

    referent = models.OneToOneField(Referent, models.CASCADE, related_name="pin")
    gesture = models.TextField()  # ids of codes, joined by "+"


class WaitingTable(InProject):
    """A study's table, from its upload until the job that imports it has ended."""

    project_path = "job__project"

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    file = StoredFile()
