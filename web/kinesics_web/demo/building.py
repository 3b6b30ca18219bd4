"""The demo project. Everything in it comes from our simulators."""

from django.db import transaction

from kinesics_web.accounts.models import User
from kinesics_web.projects.members import create_project
from kinesics_web.projects.models import Project

DESCRIPTION = "Every answer and recording here is simulated, so its numbers say nothing about real people or sensors."
EFFORT = 0.04  # simulated gestures are easy, and both models must be ready within a minute


def build_demo(user: User) -> Project:
    from kinesics_ml.recordings.simulation import eyewear_dataset, hand_dataset
    from kinesics_ml.training.settings import Settings
    from kinesics_web.coding.demo import code_demo_study
    from kinesics_web.datasets.storing import store_dataset
    from kinesics_web.live.demo import add_demo_device
    from kinesics_web.studies.demo import add_demo_study
    from kinesics_web.training.starting import start_training

    hands, eyewear = hand_dataset(), eyewear_dataset()
    with transaction.atomic():
        project = create_project(user, "Demo", DESCRIPTION, simulated=True)
        code_demo_study(add_demo_study(project, user), user)
        settings = Settings(effort=EFFORT, rounds=0)
        start_training(store_dataset(project, hands, user), user, settings, name="Hand annotator")
        settings = Settings(effort=EFFORT, rounds=0, live=True)
        [recogniser] = start_training(store_dataset(project, eyewear, user), user, settings, name="Eyewear recogniser")
        add_demo_device(project, user, recogniser)
    return project
