"""The report on blind work: how far each person is, and how far they agree."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from django.db.models import Count, Q

from kinesics_ml.labels.consensus import Agreement, compare
from kinesics_ml.labels.event import Event
from kinesics_web.accounts.models import User
from kinesics_web.annotation import blind, models
from kinesics_web.annotation.models import Stage, name_author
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


class Version(NamedTuple):
    """All that the comparison of a finished sheet depends on, besides the labels' names."""

    author: str
    sheet: int
    revision: int
    duration_us: int
    rate: float


Pairs = dict[tuple[str, str], Agreement]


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
    work: defaultdict[int, list[Version]] = defaultdict(list)
    fields = ("pk", "revision", "recording__duration_us", "recording__rate")
    for recording, username, crowd, pk, *rest in finished.values_list(
        "recording", "annotator__username", "crowd", *fields
    ):
        work[recording].append(Version(name_author(pk, username, crowd), pk, *rest))
    compared = _compare_pairs(dataset, work)
    annotators = _count_work(dataset)
    members = {person.name for person in annotators}
    ready = set(blind.ready_to_settle(dataset, user).order_by().values_list("pk", flat=True))
    assignments = blind.blind_sheets(dataset).exclude(recording__in=withheld_from(user)).order_by("recording")
    rows = assignments.values_list("recording", "recording__name")
    counts = {"assigned": Count("pk"), "unsettled": Count("pk", filter=~Q(stage=Stage.SETTLED))}

    pairs: defaultdict[tuple[str, str], list[Agreement]] = defaultdict(list)
    of_crowd: list[Agreement] = []
    recordings = []
    for pk, name, assigned, unsettled in rows.annotate(**counts):
        row = {"assigned": assigned, "finished": len(work[pk]), "settled": not unsettled, "ready": pk in ready}
        here = compared.get(pk, {})
        for names, pair in here.items():
            # A crowd has thousands of pairs, each with next to nothing in common.
            (pairs[names] if members.issuperset(names) else of_crowd).append(pair)
        recordings.append(Compared({"id": pk, "name": name, **row}, _add_up(list(here.values())) if here else None))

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


def _compare_pairs(dataset: Dataset, work: dict[int, list[Version]]) -> dict[int, Pairs]:
    """By recording. Settling returns here after each one, so only work that has changed is read and compared again."""
    kept = _kept_pairs(dataset.pk, dataset.created_at, tuple(dataset.labels.values_list("pk", "name")))
    keys = {pk: tuple(sorted(versions)) for pk, versions in work.items() if len(versions) > 1}
    found = {pk: pairs for pk, key in keys.items() if (pairs := kept.get(key))}
    fresh = {pk: key for pk, key in keys.items() if pk not in found}
    marks = _read_marks([version.sheet for key in fresh.values() for version in key])
    for pk, key in fresh.items():
        found[pk] = {
            (one.author, two.author): compare(marks[one.sheet], marks[two.sheet], one.duration_us, one.rate)
            for one, two in combinations(key, 2)
        }
    kept.clear()
    kept.update({keys[pk]: pairs for pk, pairs in found.items()})
    return found


@lru_cache(maxsize=2)
def _kept_pairs(*_: Hashable) -> dict[tuple[Version, ...], Pairs]:
    return {}


def _read_marks(sheets: list[int]) -> defaultdict[int, list[Event]]:
    """As `blind.read_work`, with only what agreement rests on, which takes a fifth of the time."""
    marks = defaultdict(list)
    for batch in in_batches(sheets):
        rows = models.Event.objects.filter(sheet__in=batch).order_by()
        for start_us, end_us, label, sheet in sorted(rows.values_list("start_us", "end_us", "label__name", "sheet")):
            marks[sheet].append(Event(label, start_us, end_us))
    return marks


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
