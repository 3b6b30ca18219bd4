"""The demo project's device."""

from kinesics_web.accounts.models import User
from kinesics_web.live.devices import create_device
from kinesics_web.live.models import Device
from kinesics_web.projects.models import Project
from kinesics_web.training.models import TrainedModel


def add_demo_device(project: Project, user: User, trained_model: TrainedModel) -> Device:
    """The model may still be training: it joins the stream when it is done."""
    return create_device(project, "Simulated eyewear", model=trained_model, wearer="p1")
