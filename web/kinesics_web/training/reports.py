"""A model's reports, arranged for reading."""

import re
from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from django.db.models import QuerySet

from kinesics_ml.labels.event import to_seconds
from kinesics_web.annotation.sheets import withheld_from
from kinesics_web.datasets.models import Recording
from kinesics_web.training.models import Score, TrainedModel

NONE = "none"
Report = dict[str, Any]


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    form: str
    meaning: str

    def show(self, value: float | None) -> str:
        return "–" if value is None else self.form.format(value)


METRICS = (
    Metric("trial_accuracy", "Trial accuracy", "{:.1%}", "Cut trials that got the right label."),
    Metric("sequence_accuracy", "Sequence accuracy", "{:.1%}", "100% means no gesture wrong, missed or added."),
    Metric("precision", "Precision", "{:.1%}", "Of what it finds, the share that is right."),
    Metric("recall", "Recall", "{:.1%}", "Of the true gestures, the share that it finds."),
    Metric("detection_rate", "Detection rate", "{:.1%}", "Gestures that it covers by more than half."),
    Metric("false_positive_rate", "False-positive rate", "{:.1%}", "Its other findings, for each true gesture."),
    Metric("nucleus_error", "Nucleus error", "{:.2f}", "How far off centre, in gesture lengths."),
    Metric("false_alarms_per_hour", "False alarms", "{:.0f}/h", "In an hour without gestures."),
    Metric("median_delay", "Delay", "{:.2f} s", "From a gesture's end until it is announced."),
)


def list_scores(trained: TrainedModel) -> QuerySet[Score]:
    return trained.scores.filter(dataset__deleted_at=None).select_related("dataset")


def find_score(trained: TrainedModel, split: str) -> Score | None:
    named = re.fullmatch(r"score-([0-9]{1,18})", split)
    return list_scores(trained).filter(pk=named[1]).first() if named else None


def report_of(trained: TrainedModel, split: str) -> Report | None:
    return trained.test_report if split == "test" else trained.card.get("validation")


def without_outcomes(report: Report | None) -> Report | None:
    return report and {name: value for name, value in report.items() if name != "outcomes"}


def describe_report(trained: TrainedModel, split: str) -> dict[str, Any] | None:
    other = find_score(trained, split)
    if not (report := other.report if other else report_of(trained, split)):
        return None
    confusion, colours = report["confusion"], label_colours(trained)
    names = [*sorted({*confusion, *(name for row in confusion.values() for name in row)} - {NONE}), NONE]
    rows = []
    for true in names:
        counts = confusion.get(true, {})
        total = sum(counts.values()) or 1
        cells = [(name, counts.get(name, 0), -(-4 * counts.get(name, 0) // total)) for name in names]
        rows.append((true, cells))
    return {
        "split": split,
        "other": other,
        "report": report,
        "metrics": [(metric, metric.show(report[metric.key])) for metric in METRICS if report[metric.key] is not None],
        "labels": [{**score, "colour": colours.get(score["label"])} for score in report["by_label"]],
        "names": names,
        "matrix": rows,
    }


def label_colours(trained: TrainedModel) -> dict[str, int]:
    return {label.name: label.hue for label in trained.dataset.labels.all()} if trained.dataset else {}


def list_outcomes(trained: TrainedModel, user: Any, split: str, true: str, predicted: str) -> list[dict[str, Any]]:
    """The events in one cell of the confusion matrix, except in recordings that the user is annotating blind."""
    other = find_score(trained, split)
    report = other.report if other else report_of(trained, split)
    recordings = Recording.objects.filter(dataset=(other or trained).dataset_id, dataset__deleted_at=None)
    ids = dict(recordings.exclude(pk__in=withheld_from(user)).values_list("name", "pk"))
    return [
        {
            "recording": ids[outcome["recording"]],
            "name": outcome["recording"],
            "start": to_seconds(outcome["start_us"]),
            "end": to_seconds(outcome["end_us"]),
            "confidence": outcome["confidence"],
        }
        for outcome in (report or {}).get("outcomes", ())
        if (outcome["true"], outcome["predicted"]) == (true, predicted) and outcome["recording"] in ids
    ]


def compare_models(models: list[TrainedModel]) -> dict[str, list[dict[str, Any]]]:
    """A table for each kind of report that one of them has."""
    exams = {split.capitalize(): [report_of(m, split) or {} for m in models] for split in ("validation", "test")}
    for score in Score.objects.filter(model__in=models, dataset__deleted_at=None).select_related("dataset"):
        exams.setdefault(str(score), [{}] * len(models))[[m.pk for m in models].index(score.model_id)] = score.report
    return {title: _compare(reports) for title, reports in exams.items()}


def _compare(reports: list[Report]) -> list[dict[str, Any]]:
    """A row for each metric, and for each label's F1, with a cell for each model."""
    scores = [{score["label"]: score["f1"] for score in report.get("by_label", ())} for report in reports]
    measured = [(metric, [report.get(metric.key) for report in reports]) for metric in METRICS]
    for label in sorted({label for own in scores for label in own}):
        measured.append((Metric("", f"F1 of {label}", "{:.2f}", ""), [own.get(label) for own in scores]))
    return [
        {
            "name": metric.name,
            "cells": [metric.show(value) for value in values],
            "mean": metric.show(mean(known)) + (f" ± {metric.show(stdev(known))}" if len(known) > 1 else ""),
        }
        for metric, values in measured
        if (known := [value for value in values if value is not None])
    ]
