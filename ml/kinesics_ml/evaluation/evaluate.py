"""Score a model on labelled recordings."""

from collections.abc import Callable, Sequence

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.metrics import Exam, can_examine, drop_rest_labels, is_trial, summarise
from kinesics_ml.evaluation.report import Report
from kinesics_ml.labels.event import to_microseconds
from kinesics_ml.models.model import Model
from kinesics_ml.recordings.dataset import Entry


def evaluate(model: Model, entries: Sequence[Entry], *, progress: Callable[[float], object] | None = None) -> Report:
    exams = []
    for done, entry in enumerate(map(drop_rest_labels, entries)):
        if progress:
            progress(done / len(entries))
        if can_examine(entry):
            exams.append(_examine(model, entry))
    if not exams:
        raise InputError(
            "There is nothing to score: no recording here is reviewed and has only labels that people drew."
        )
    return summarise(exams, left_out=len(entries) - len(exams))


def _examine(model: Model, entry: Entry) -> Exam:
    recording = entry.load()
    duration_us = to_microseconds(recording.duration)
    trial = entry.coverage is None and is_trial(duration_us, len(entry.order or entry.events))
    try:
        predicted = tuple(model.annotate(recording))
    except InputError as error:
        raise InputError(f"{entry.name}: {error}") from error
    verdict = model.classify(recording) if trial else None
    return Exam(entry.name, duration_us, entry.events, predicted, entry.order, entry.coverage, verdict)
