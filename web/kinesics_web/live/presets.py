"""The gesture sets that guided recording offers."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404

from kinesics_web.accounts.models import User
from kinesics_web.coding.models import Coding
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


def list_presets(project: Project, user: User, name: Sequence[str] = (), study: int = 0) -> list[dict[str, Any]]:
    """The paper's set, each study's and each data set's labels; or one set, of these names or of this study.

    A study's gestures take its whole analysis, so they come only when it is asked for.
    """
    from kinesics_web.analysis.gesture_sets import list_gestures

    if name:
        return [_preset("", list(map(_gesture, name)))]
    studies = access.visible(user, Study).filter(project=project, codebook__isnull=False)
    if study:
        asked = get_object_or_404(studies, pk=study)
        chosen = [
            {"name": gesture.name, "command": ", ".join(gesture.referents)[:500], "codes": list(gesture.facs)}
            for gesture in list_gestures(asked)
        ]
        return [_study_preset(asked, chosen)]
    presets = [_preset("The eight gestures of Face Commands", [_gesture(name) for name in FACE_COMMANDS])]
    coded = Coding.objects.filter(proposal__participant__study=OuterRef("pk"))
    presets += [_study_preset(each, []) for each in studies.filter(Exists(coded))]
    labels = Label.objects.filter(dataset__project=project, dataset__deleted_at=None).select_related("dataset")
    for dataset, rows in groupby(labels.order_by("-dataset", "pk"), lambda label: label.dataset):
        gestures = [_gesture(label.name, label.command) for label in rows]
        presets.append(_preset(f"The labels of the data set “{dataset.name}”", gestures, dataset.pk))
    seen: Counter[str] = Counter()
    for preset in presets:  # people choose by name
        seen[title := preset["name"]] += 1
        preset["name"] += f" ({seen[title]})" * (seen[title] > 1)
    return presets


def _preset(name: str, gestures: list[dict[str, Any]], dataset: int | None = None) -> dict[str, Any]:
    return {"name": name, "dataset": dataset, "study": None, "gestures": gestures}


def _study_preset(study: Study, gestures: list[dict[str, Any]]) -> dict[str, Any]:
    return _preset(f"The gesture set of the study “{study.name}”", gestures) | {"study": study.pk}


def _gesture(name: str, command: str = "") -> dict[str, Any]:
    from kinesics_ml.elicitation.wording import read_wording

    codes = FACE_COMMANDS.get(name) or read_wording(name.replace("_", " ")).codes
    return {"name": name, "command": command, "codes": list(codes)}
