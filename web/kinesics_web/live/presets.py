"""The gesture sets that guided recording offers."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from kinesics_web.accounts.models import User
from kinesics_web.datasets.models import Label
from kinesics_web.projects import access
from kinesics_web.projects.models import Project
from kinesics_web.studies.models import Study

FACE_COMMANDS = {  # §5.1
    "smile": ["AU12"],
    "open mouth": ["AU27"],
    "lip movement": ["AU15", "AU17"],
    "lift eyebrows": ["AU1", "AU2"],
    "frown": ["AU4"],
    "close eyes firmly": ["AU43"],
    "right wink": ["AU46"],
    "eyes left": ["AU61"],
}


def list_presets(project: Project, user: User, names: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The paper's set, each study's and each data set's labels; or, given `names`, a set of those alone."""
    from kinesics_web.analysis.gesture_sets import list_gestures

    if names:
        return [_preset("", list(map(_gesture, names)))]
    presets = [_preset("The eight gestures of Face Commands", [_gesture(name) for name in FACE_COMMANDS])]
    for study in access.visible(user, Study).filter(project=project, codebook__isnull=False):
        gestures = [
            {"name": gesture.name, "command": ", ".join(gesture.referents)[:500], "codes": list(gesture.facs)}
            for gesture in list_gestures(study)
        ]
        if gestures:
            presets.append(_preset(f"The gesture set of the study “{study.name}”", gestures))
    labels = Label.objects.filter(dataset__project=project, dataset__deleted_at=None).select_related("dataset")
    for dataset, rows in groupby(labels.order_by("-dataset", "pk"), lambda label: label.dataset):
        gestures = [_gesture(label.name, label.command) for label in rows]
        presets.append(_preset(f"The labels of the data set “{dataset.name}”", gestures, dataset.pk))
    return presets


def _preset(name: str, gestures: list[dict[str, Any]], dataset: int | None = None) -> dict[str, Any]:
    return {"name": name, "dataset": dataset, "gestures": gestures}


def _gesture(name: str, command: str = "") -> dict[str, Any]:
    from kinesics_ml.elicitation.wording import read_wording

    codes = FACE_COMMANDS.get(name) or read_wording(name.replace("_", " ")).codes
    return {"name": name, "command": command, "codes": list(codes)}
