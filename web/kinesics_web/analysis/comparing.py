"""The charts that compare two referents, or two groups of people."""

from collections.abc import Sequence

from kinesics_ml.elicitation.charts import IntervalChart
from kinesics_ml.elicitation.comparisons import GroupComparison, ReferentComparison

AXIS = "Agreement rate, with 95% intervals"


def chart_referents(found: ReferentComparison, first: str, second: str) -> IntervalChart:
    rows = [
        (first, [found.rates.first]),
        (second, [found.rates.second]),
        ("Difference", [found.rates.difference]),
        ("Coagreement", [found.coagreement]),
    ]
    return IntervalChart("Two referents", AXIS, ("AR",), rows)


def chart_groups(found: GroupComparison, referents: Sequence[str], first: str, second: str) -> IntervalChart:
    compared = [(name, found.referents[name]) for name in referents if name in found.referents]
    rows = [(name, (d.first, d.second, d.difference)) for name, d in (*compared, ("All referents", found.overall))]
    series = (f"{first} ({found.sizes[0]} people)", f"{second or 'Everybody else'} ({found.sizes[1]} people)")
    return IntervalChart("Two groups", AXIS, (*series, "Difference"), rows)
