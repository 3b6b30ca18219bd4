"""What each figure shows, apart from how it is drawn: a page and a file draw the same chart."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kinesics_ml.elicitation.analysis import Analysis
from kinesics_ml.elicitation.intervals import Estimate
from kinesics_ml.elicitation.patterns import COMPLEXITIES

MAX_BARS = 25
MAX_KINDS = 6  # as many colours as stay distinct for colour-blind readers


@dataclass(frozen=True)
class IntervalChart:
    title: str
    axis: str
    series: tuple[str, ...]
    rows: Sequence[tuple[str, Sequence[Estimate]]]  # an estimate for each series

    @property
    def limits(self) -> tuple[float, float]:
        """Always takes in zero, so that lengths compare."""
        ends = [end for _, row in self.rows for e in row for end in (e.value, e.low, e.high) if end is not None]
        return min([0, *ends]), max([0.1, *ends])


@dataclass(frozen=True)
class BarChart:
    title: str
    axis: str
    series: tuple[str, ...]
    rows: Sequence[tuple[str, Sequence[int]]]  # stacked, a count for each series
    as_shares: bool = False

    @property
    def limits(self) -> tuple[float, float]:
        return 0, 1 if self.as_shares else max([1, *(sum(counts) for _, counts in self.rows)])


Chart = IntervalChart | BarChart


def chart_agreement(analysis: Analysis) -> IntervalChart:
    agreement = analysis.agreement
    rows = [*((r.name, r.measures) for r in agreement.referents), ("All referents", agreement.overall)]
    return IntervalChart(
        "Agreement by referent", "Agreement, with 95% intervals", ("AR", "κ"), [(n, (m.ar, m.kappa)) for n, m in rows]
    )


def chart_signs(analysis: Analysis) -> IntervalChart:
    rows = [(analysis.describe_sign(s.sign), (s.specific,)) for s in analysis.agreement.signs[:MAX_BARS]]
    return IntervalChart(
        "Agreement on the commonest signs", "Specific agreement, with 95% intervals", ("Specific agreement",), rows
    )


def chart_index(analysis: Analysis) -> BarChart:
    rows = [(analysis.codebook.describe(gesture), (count,)) for gesture, count in analysis.index[:MAX_BARS]]
    return BarChart("The commonest gestures", "Times proposed", ("Times proposed",), rows)


def chart_areas(analysis: Analysis) -> BarChart:
    totals = sum(analysis.areas.values(), Counter())
    kinds = [area for area, _ in totals.most_common()]
    shown = kinds if len(kinds) <= MAX_KINDS else [*kinds[: MAX_KINDS - 1], "the rest"]
    counts = {
        name: Counter({**counted, "the rest": sum(n for area, n in counted.items() if area not in shown)})
        for name, counted in analysis.areas.items()
    }
    return _stack("Area by referent", "Share of gestures", shown, counts)


def chart_complexity(analysis: Analysis) -> BarChart:
    totals = sum(analysis.complexity.values(), Counter())
    return _stack(
        "Complexity by referent", "Share of proposals", [c for c in COMPLEXITIES if totals[c]], analysis.complexity
    )


def chart_valence(analysis: Analysis) -> BarChart:
    counts, notes = analysis.valence.counts, {"start": " (starts)", "end": " (ends)"}
    ordered = sorted(analysis.referents, key=lambda referent: ("start", "end", "").index(referent.phase))
    rows = [
        (r.name + notes.get(r.phase, ""), (counts[r.name]["positive"], counts[r.name]["negative"])) for r in ordered
    ]
    series = ("positive or high arousal", "negative or low arousal")
    return BarChart("Valence by referent", "Gestures", series, rows if any(counts.values()) else [])


def chart_ratings(analysis: Analysis) -> IntervalChart:
    rows = [(name, [rated[name] for rated in analysis.ratings.values()]) for name in analysis.names]
    return IntervalChart(
        "Ratings by referent",
        "Mean rating, with 95% intervals",
        tuple(analysis.ratings),
        rows if analysis.ratings else [],
    )


def _stack(title: str, axis: str, kinds: Sequence[str], counts: Mapping[str, Counter[str]]) -> BarChart:
    labelled = [*counts.items(), ("All referents", sum(counts.values(), Counter()))]
    rows = [(name, [counted[kind] for kind in kinds]) for name, counted in labelled]
    return BarChart(title, axis, tuple(kinds), rows if kinds else [], as_shares=True)


# A chart without rows has nothing to show: no code has an area, say.
CHARTS: dict[str, Callable[[Analysis], Chart]] = {
    "agreement": chart_agreement,
    "signs": chart_signs,
    "index": chart_index,
    "areas": chart_areas,
    "complexity": chart_complexity,
    "valence": chart_valence,
    "ratings": chart_ratings,
}
