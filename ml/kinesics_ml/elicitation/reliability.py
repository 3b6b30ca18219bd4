"""How far coders agree. The proposals are the sample here, so the jackknife leaves out one proposal at a time."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from kinesics_ml.elicitation.answers import number, tally
from kinesics_ml.elicitation.intervals import SIGNED, Estimate, Floats, divide, jackknife


@dataclass(frozen=True)
class CoderPair:
    first: str
    second: str
    units: int
    agreement: Estimate
    kappa: Estimate  # Cohen


@dataclass(frozen=True)
class Reliability:
    units: int  # that at least two coders rated
    agreement: Estimate  # the share of pairs of ratings that are equal
    kappa: Estimate  # Fleiss, with Gwet's handling of missing ratings
    alpha: Estimate  # Krippendorff, nominal
    pairs: list[CoderPair]


def measure_reliability(units: Sequence[Mapping[str, Hashable]]) -> Reliability:
    """Each unit gives the value that each of its coders chose."""
    units = [unit for unit in units if unit]
    values, value = number(rating for unit in units for rating in unit.values())
    size = np.array([len(unit) for unit in units], dtype=float)
    counts = tally(np.repeat(np.arange(len(units)), size.astype(int)), value, (len(units), len(values)))
    squares = (counts * counts).sum(axis=1)
    paired = (size >= 2).astype(float)

    def pool(weights: Floats) -> Floats:
        totals = weights @ counts
        return totals @ totals - np.append(0, 2 * weights * (counts @ totals) - weights**2 * squares)

    agreement = divide(_sum(np.nan_to_num(divide(squares - size, size * (size - 1)))), _sum(paired))
    chance = divide(pool(1 / size), _sum(np.ones(len(units))) ** 2)
    total = _sum(size * paired)
    observed = _sum(np.nan_to_num(divide(size**2 - squares, size - 1)))
    coders = sorted({coder for unit in units for coder in unit})
    pairs = (_compare_coders(units, first, second) for first, second in combinations(coders, 2))
    return Reliability(
        units=int(paired.sum()),
        agreement=jackknife(agreement),
        kappa=jackknife(divide(agreement - chance, 1 - chance), SIGNED),
        alpha=jackknife(1 - divide((total - 1) * observed, total**2 - pool(paired)), SIGNED),
        pairs=[pair for pair in pairs if pair.units],
    )


def _compare_coders(units: Iterable[Mapping[str, Hashable]], first: str, second: str) -> CoderPair:
    values, ratings = number(
        unit[coder] for unit in units if first in unit and second in unit for coder in (first, second)
    )
    one, other = ratings[::2], ratings[1::2]
    ones, others = np.bincount(one, minlength=len(values)), np.bincount(other, minlength=len(values))
    same = (one == other).astype(float)
    size = _sum(np.ones(len(one)))
    agreement = divide(_sum(same), size)
    chance = divide(ones @ others - np.append(0, others[one] + ones[other] - same), size**2)
    return CoderPair(
        first, second, len(one), jackknife(agreement), jackknife(divide(agreement - chance, 1 - chance), SIGNED)
    )


def _sum(values: Floats) -> Floats:
    """Of all the units, and then without each."""
    return values.sum() - np.append(0, values)
