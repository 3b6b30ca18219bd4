"""Changing a study's gesture set, and handing it on to a data set or an identification study."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from kinesics_ml.elicitation.proposals import Gesture
from kinesics_ml.errors import InputError
from kinesics_web.analysis.models import Pin
from kinesics_web.analysis.results import load_results
from kinesics_web.annotation.labels import ensure_labels
from kinesics_web.coding.codebooks import Codes
from kinesics_web.datasets.models import Dataset, Label
from kinesics_web.studies.identification import create_identification_study
from kinesics_web.studies.models import Referent, Study


@dataclass(frozen=True)
class ChosenGesture:
    name: str
    facs: tuple[str, ...]  # what it means in standard FACS, where the codebook says
    referents: list[str]


def list_gestures(study: Study) -> list[ChosenGesture]:
    """Each gesture of the set once. `study` comes from `access`."""
    analysis = load_results(study).analysis
    found: dict[str, ChosenGesture] = {}
    for choice in analysis.gesture_set:
        if choice.gesture:
            name = analysis.codebook.describe(choice.gesture)[:200]
            facs = tuple(standard for code in choice.gesture for standard in analysis.codebook[code].facs)
            found.setdefault(name, ChosenGesture(name, facs, [])).referents.append(choice.referent.name)
    return list(found.values())


def find_referent(study: Study, name: str) -> Referent:
    referent = study.referents.filter(name=name).first()
    if referent is None:
        raise InputError(f"The study has no referent “{name}”.")
    return referent


def pin_gesture(study: Study, referent: str, gesture: Gesture | None) -> None:
    """None leaves the choice to the scores again."""
    row = find_referent(study, referent)
    if gesture:
        Pin.objects.update_or_create(referent=row, defaults={"gesture": Codes(study).write([gesture])})
    else:
        Pin.objects.filter(referent=row).delete()


def require_imported(study: Study) -> None:
    if study.kind != "imported":
        raise InputError("This study's categories and pairs are part of its design. Change them there.")


def make_labels(study: Study, dataset: Dataset | None = None) -> Dataset:
    """In a new data set, unless given one."""
    gestures = _require_gestures(study)
    with transaction.atomic():
        dataset = dataset or Dataset.objects.create(project=study.project, name=f"{study.name[:190]} gestures")
        ids = ensure_labels(dataset, [gesture.name for gesture in gestures])
        labels = [Label(pk=ids[gesture.name], command=", ".join(gesture.referents)[:500]) for gesture in gestures]
        Label.objects.bulk_update(labels, ["command"])
    return dataset


def make_identification_study(study: Study, user: Any) -> Study:
    referents = {referent.name: referent for referent in study.referents.all()}
    shown = [(referents[name], gesture.name) for gesture in _require_gestures(study) for name in gesture.referents]
    return create_identification_study(study, user, sorted(shown, key=lambda pair: pair[0].position))


def _require_gestures(study: Study) -> list[ChosenGesture]:
    gestures = list_gestures(study)
    if not gestures:
        raise InputError("The gesture set is empty. Code some proposals first.")
    return gestures
