"""Identification studies: show a gesture, ask for its referent."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from django.db import transaction
from pydantic import BaseModel, Field

from kinesics_ml.errors import InputError
from kinesics_ml.tables import write_csv
from kinesics_web.accounts.models import User
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.shell.parsing import parse
from kinesics_web.studies.creating import create_draft, read_starter
from kinesics_web.studies.design import Design
from kinesics_web.studies.models import Answer, Referent, Study, StudyKind
from kinesics_web.studies.versions import save_design


class IdentifiedGesture(BaseModel):
    gesture: str
    right: list[int] = Field(description="The right answers, as places in `referents`.")
    counts: list[int] = Field(description="Its row of the confusion matrix: how many chose each of `referents`.")
    answers: int
    accuracy: float
    interval: tuple[float, float] = Field(description="Wilson, 95%.")
    chance: float


class IdentificationResults(BaseModel):
    participants: int
    answers: int
    accuracy: float | None = Field(description="The mean of people's shares of right answers.")
    interval: tuple[float, float] | None = Field(description="95%, leaving out one person at a time.")
    chance: float | None
    referents: list[str]
    gestures: list[IdentifiedGesture]


def create_identification_study(source: Study, user: User, gestures: Sequence[tuple[Referent, str]]) -> Study:
    """A gesture that serves several referents is shown once, and any of them is a right answer."""
    project = access.fetch(user, Study, source.pk, Role.EDITOR).project
    if not gestures:
        raise InputError("The gesture set is empty. Give at least one referent a gesture first.")
    served = defaultdict(list)
    for referent, description in gestures:
        served[description].append(referent.name[:180])
    chosen = {referent.pk for referent, _ in gestures}
    options = [each for each in source.referents.all() if each.pk in chosen or not each.retired]
    document = read_starter("identification") | {
        "referents": [{"name": each.name[:180], "category": each.category} for each in options],
        "gestures": [{"description": description, "referents": names} for description, names in served.items()],
    }
    design = parse(Design, document)
    with transaction.atomic():
        study = create_draft(project, f"{source.name[:180]}: identification", StudyKind.IDENTIFICATION, source=source)
        save_design(study, design)
    return study


def measure_identification(study: Study) -> IdentificationResults:
    import numpy as np

    from kinesics_ml.elicitation.intervals import jackknife, wilson

    if study.kind != StudyKind.IDENTIFICATION:
        raise InputError("Only an identification study has these results.")
    answers = Answer.objects.filter(participant__study=study, participant__excluded=False, kind="gesture")
    referents = dict(study.referents.values_list("pk", "name"))
    place_of = {pk: place for place, pk in enumerate(referents)}
    by_person: dict[int, list[Any]] = defaultdict(list)
    # A gesture that was reworded, or given another picture or other right answers, is another row.
    by_gesture: dict[tuple[tuple[int, ...], str, str], list[Any]] = defaultdict(list)
    for person, title, value in answers.values_list("participant_id", "title", "value"):
        by_person[person].append(value)
        by_gesture[tuple(sorted(place_of[pk] for pk in value["right"])), title, value["media"]].append(value)

    gestures = []
    for (right, title, _), values in sorted(by_gesture.items()):
        counts = Counter(value["referent"] for value in values)
        correct = sum(value["correct"] for value in values)
        gestures.append(
            IdentifiedGesture(
                gesture=title,
                right=list(right),
                counts=[counts[pk] for pk in referents],
                answers=len(values),
                accuracy=correct / len(values),
                interval=wilson(correct, len(values)),
                chance=_find_chance(values),
            )
        )
    shares = np.array([fmean(value["correct"] for value in values) for values in by_person.values()])
    interval = None
    if len(shares) > 1:
        estimate = jackknife(np.r_[shares.mean(), (shares.sum() - shares) / (len(shares) - 1)])
        interval = None if estimate.low is None or estimate.high is None else (estimate.low, estimate.high)
    return IdentificationResults(
        participants=len(shares),
        answers=sum(gesture.answers for gesture in gestures),
        accuracy=shares.mean() if by_person else None,
        interval=interval,
        chance=fmean(map(_find_chance, by_person.values())) if by_person else None,
        referents=list(referents.values()),
        gestures=gestures,
    )


def export_confusion(results: IdentificationResults) -> bytes:
    header = ["gesture", "stands for", "answers", "accuracy", "low", "high", "chance", *results.referents]
    rows: list[list[Any]] = []
    for each in results.gestures:
        right = "; ".join(results.referents[place] for place in each.right)
        rows.append([each.gesture, right, each.answers, each.accuracy, *each.interval, each.chance, *each.counts])
    return write_csv(header, rows)


def _find_chance(values: list[Any]) -> float:
    return fmean(len(value["right"]) / value["options"] for value in values)
