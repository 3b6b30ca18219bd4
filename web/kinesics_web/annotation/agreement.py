"""The report on blind work: how far each person is, and how far they agree."""

from collections import defaultdict
from itertools import combinations
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet

from kinesics_ml.labels.consensus import Agreement, compare
from kinesics_ml.labels.event import Event
from kinesics_web.accounts.models import User
from kinesics_web.annotation import blind, models
from kinesics_web.annotation.models import Sheet, Stage, name_author
from kinesics_web.annotation.sheets import withheld_from
from kinesics_web.annotation.values import Shape
from kinesics_web.datasets.models import Dataset
from kinesics_web.shell.batches import in_batches


class AgreementScores(Shape):
    """Null where there is nothing to compare. The differences are medians over matched events, in seconds."""

    f1: float | None = None
    kappa: float | None = None
    start_difference: float | None = None
    end_difference: float | None = None


class PairAgreement(AgreementScores):
    annotators: tuple[str, str]
    recordings: int


class RecordingAgreement(AgreementScores):
    id: int
    name: str
    assigned: int
    finished: int
    settled: bool
    ready: bool


class AnnotatorProgress(Shape):
    id: int
    name: str
    assigned: int
    finished: int
    untouched: int


class BlindReport(Shape):
    """It leaves out the recordings that you have yet to hand in yourself. κ is Cohen's for a pair, else Fleiss'."""

    overall: AgreementScores
    f1_by_label: dict[str, float]
    pairs: list[PairAgreement]
    annotators: list[AnnotatorProgress]
    recordings: list[RecordingAgreement]


class Compared(NamedTuple):
    """One recording's blind work. Scoring thousands takes a while, so a page describes only those that it shows."""

    counts: dict[str, Any]
    agreement: Agreement | None

    def describe(self) -> RecordingAgreement:
        return RecordingAgreement.model_validate(self.counts | (_scores(self.agreement) if self.agreement else {}))

    def urgency(self) -> tuple[bool, bool, float]:
        f1 = self.agreement.f1 if self.agreement else None
        return not self.counts["ready"], self.counts["settled"], 1 if f1 is None else f1


def report_agreement(dataset: Dataset, user: User) -> BlindReport:
    report, recordings = compare_work(dataset, user)
    return report.model_copy(update={"recordings": [each.describe() for each in recordings]})


def compare_work(dataset: Dataset, user: User) -> tuple[BlindReport, list[Compared]]:
    """The report without its recordings, and those, the ones to settle first."""
    finished = blind.finished_sheets(dataset).exclude(recording__in=withheld_from(user))
    work = _read_marks(finished)
    annotators = _count_work(dataset)
    members = {person.name for person in annotators}
    ready = set(blind.ready_to_settle(dataset, user).order_by().values_list("pk", flat=True))
    assignments = blind.blind_sheets(dataset).exclude(recording__in=withheld_from(user)).order_by("recording")
    rows = assignments.values_list("recording", "recording__name", "recording__duration_us", "recording__rate")
    counts = {"assigned": Count("pk"), "unsettled": Count("pk", filter=~Q(stage=Stage.SETTLED))}

    pairs: defaultdict[tuple[str, str], list[Agreement]] = defaultdict(list)
    of_crowd: list[Agreement] = []
    recordings = []
    for pk, name, duration_us, rate, assigned, unsettled in rows.annotate(**counts):
        row = {"assigned": assigned, "finished": len(work[pk]), "settled": not unsettled, "ready": pk in ready}
        parts = []
        for first, second in combinations(sorted(work[pk]), 2):
            parts.append(pair := compare(work[pk][first], work[pk][second], duration_us, rate))
            # A crowd has thousands of pairs, each with next to nothing in common.
            (pairs[first, second] if {first, second} <= members else of_crowd).append(pair)
        recordings.append(Compared({"id": pk, "name": name, **row}, _add_up(parts) if parts else None))

    totals = {names: _add_up(parts) for names, parts in sorted(pairs.items())}
    overall = _add_up([*totals.values(), *of_crowd])
    report = BlindReport(
        overall=AgreementScores(**_scores(overall)),
        f1_by_label=overall.f1_by_label,
        pairs=[_describe_pair(names, total, len(pairs[names])) for names, total in totals.items()],
        annotators=annotators,
        recordings=[],
    )
    return report, sorted(recordings, key=Compared.urgency)


def _read_marks(sheets: QuerySet[Sheet]) -> defaultdict[int, dict[str, list[Event]]]:
    """As `blind.read_work`, with only what agreement rests on: work that has no counterpart stays empty."""
    work: defaultdict[int, dict[str, list[Event]]] = defaultdict(dict)
    marks: dict[int, list[Event]] = {}
    listed = list(sheets.values_list("pk", "recording", "annotator__username", "crowd"))
    for pk, recording, username, crowd in listed:
        marks[pk] = work[recording][name_author(pk, username, crowd)] = []
    for batch in in_batches(pk for pk, recording, *_ in listed if len(work[recording]) > 1):
        rows = models.Event.objects.filter(sheet__in=batch).order_by()
        for start_us, end_us, label, sheet in sorted(rows.values_list("start_us", "end_us", "label__name", "sheet")):
            marks[sheet].append(Event(label, start_us, end_us))
    return work


def _scores(agreement: Agreement) -> dict[str, float | None]:
    edges = {"start_difference": agreement.start_difference, "end_difference": agreement.end_difference}
    return {"f1": agreement.f1, "kappa": agreement.fleiss_kappa, **edges}


def _add_up(parts: list[Agreement]) -> Agreement:
    if len(parts) == 1:
        return parts[0]
    total = Agreement()
    for part in parts:
        total.add(part)
    return total


def _describe_pair(names: tuple[str, str], total: Agreement, recordings: int) -> PairAgreement:
    scores = _scores(total) | {"kappa": total.cohen_kappa}
    return PairAgreement(annotators=names, recordings=recordings, **scores)


def _count_work(dataset: Dataset) -> list[AnnotatorProgress]:
    people = blind.blind_sheets(dataset).exclude(annotator=None).order_by("annotator__username")
    counts = people.values_list("annotator", "annotator__username").annotate(
        assigned=Count("pk"),
        finished=Count("pk", filter=~Q(stage=Stage.OPEN)),
        untouched=Count("pk", filter=Q(revision=0)),
    )
    return [AnnotatorProgress(**dict(zip(AnnotatorProgress.model_fields, row, strict=True))) for row in counts]
