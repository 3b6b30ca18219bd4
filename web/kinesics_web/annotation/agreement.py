"""The report on blind work: how far each person is, and how far they agree."""

from collections import defaultdict
from itertools import combinations

from django.db.models import Count, Q, QuerySet

from kinesics_ml.labels.consensus import Agreement, compare
from kinesics_ml.labels.event import Event
from kinesics_web.accounts.models import User
from kinesics_web.annotation import blind, models
from kinesics_web.annotation.models import Sheet, Stage, name_author
from kinesics_web.annotation.sheets import withheld_from
from kinesics_web.annotation.values import Shape
from kinesics_web.datasets.models import Dataset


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


def report_agreement(dataset: Dataset, user: User) -> BlindReport:
    finished = blind.finished_sheets(dataset).exclude(recording__in=withheld_from(user))
    work = _read_marks(finished)
    annotators = _count_work(dataset)
    members = {person.name for person in annotators}
    ready = set(blind.ready_to_settle(dataset, user).values_list("pk", flat=True))
    assignments = blind.blind_sheets(dataset).exclude(recording__in=withheld_from(user)).order_by("recording")
    rows = assignments.values_list("recording", "recording__name", "recording__duration_us", "recording__rate")
    counts = {"assigned": Count("pk"), "unsettled": Count("pk", filter=~Q(stage=Stage.SETTLED))}

    overall, pairs, recordings = Agreement(), defaultdict(list), []
    for pk, name, duration_us, rate, assigned, unsettled in rows.annotate(**counts):
        row = {"assigned": assigned, "finished": len(work[pk]), "settled": not unsettled, "ready": pk in ready}
        if len(work[pk]) > 1:
            parts = []
            for first, second in combinations(sorted(work[pk]), 2):
                parts.append(pair := compare(work[pk][first], work[pk][second], duration_us, rate))
                if {first, second} <= members:  # a crowd has thousands of pairs, each with next to nothing in common
                    pairs[first, second].append(pair)
            overall.add(here := _add_up(parts))
            row |= _scores(here)
        recordings.append(RecordingAgreement(id=pk, name=name, **row))

    return BlindReport(
        overall=AgreementScores(**_scores(overall)),
        f1_by_label=overall.f1_by_label,
        pairs=[_describe_pair(names, parts) for names, parts in sorted(pairs.items())],
        annotators=annotators,
        recordings=sorted(recordings, key=lambda row: (not row.ready, row.settled, 1 if row.f1 is None else row.f1)),
    )


def _read_marks(sheets: QuerySet[Sheet]) -> defaultdict[int, dict[str, list[Event]]]:
    """As `blind.read_work`, with only what agreement rests on, which takes a fifth of the time."""
    work: defaultdict[int, dict[str, list[Event]]] = defaultdict(dict)
    marks: dict[int, list[Event]] = {}
    for pk, recording, username, crowd in sheets.values_list("pk", "recording", "annotator__username", "crowd"):
        marks[pk] = work[recording][name_author(pk, username, crowd)] = []
    rows = models.Event.objects.filter(sheet__in=sheets).order_by("start_us", "end_us", "key")
    for sheet, label, start_us, end_us in rows.values_list("sheet", "label__name", "start_us", "end_us"):
        if sheet in marks:  # else it was handed in just now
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


def _describe_pair(names: tuple[str, str], parts: list[Agreement]) -> PairAgreement:
    total = _add_up(parts)
    scores = _scores(total) | {"kappa": total.cohen_kappa}
    return PairAgreement(annotators=names, recordings=len(parts), **scores)


def _count_work(dataset: Dataset) -> list[AnnotatorProgress]:
    people = blind.blind_sheets(dataset).exclude(annotator=None).order_by("annotator__username")
    counts = people.values_list("annotator", "annotator__username").annotate(
        assigned=Count("pk"),
        finished=Count("pk", filter=~Q(stage=Stage.OPEN)),
        untouched=Count("pk", filter=Q(revision=0)),
    )
    return [AnnotatorProgress(**dict(zip(AnnotatorProgress.model_fields, row, strict=True))) for row in counts]
