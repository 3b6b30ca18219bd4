"""Whether agreement differs between two referents, or between two groups of people.

Both resample people. Tests that count pairs (V_rd, V_b) treat pairs that share a person as independent, and find
differences that are not there (Tsandilas, TOCHI 2018).
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from kinesics_ml.elicitation.agreement import agreement_rates
from kinesics_ml.elicitation.answers import BLOCK_CELLS, Answers, sum_jaccard, tally
from kinesics_ml.elicitation.intervals import SIGNED, Estimate, Floats, average, divide, jackknife, jackknife_p
from kinesics_ml.elicitation.proposals import Proposal
from kinesics_ml.errors import InputError

RESAMPLES = 2000
SMALLEST_GROUP = 3  # a resample of two people is too often one person twice


@dataclass(frozen=True)
class Difference:
    first: Estimate  # agreement rates
    second: Estimate
    difference: Estimate

    @property
    def is_clear(self) -> bool:
        low, high = self.difference.low, self.difference.high
        return low is not None and high is not None and (low > 0 or high < 0)


@dataclass(frozen=True)
class ReferentComparison:
    rates: Difference
    p: float | None
    coagreement: Estimate


@dataclass(frozen=True)
class GroupComparison:
    sizes: tuple[int, int]
    overall: Difference
    referents: dict[str, Difference]


def compare_referents(proposals: Sequence[Proposal], first: str, second: str) -> ReferentComparison:
    if first == second:
        raise InputError("Choose two different referents.")
    answers = Answers.gather((p for p in proposals if p.referent in (first, second)), (first, second))
    for name, size in zip(answers.referents, answers.sizes[0], strict=True):
        if size < 2:
            raise InputError(f"“{name}” has fewer than two coded proposals, so it has no agreement rate.")
    one, other = agreement_rates(answers).T
    rates = Difference(jackknife(one), jackknife(other), jackknife(one - other, SIGNED))
    return ReferentComparison(rates, jackknife_p(one - other), _coagreement(answers))


def _coagreement(answers: Answers) -> Estimate:
    """Among the people who answered both referents."""
    given = np.full((len(answers.people), 2), -1)
    given[answers.person, answers.referent] = answers.given
    _, which, counts = np.unique(given[(given >= 0).all(axis=1)], axis=0, return_inverse=True, return_counts=True)
    agreeing = (counts * (counts - 1)).sum() - np.append(0, 2 * (counts[which] - 1))
    size = len(which) - np.append(0, np.ones(len(which)))
    return jackknife(divide(agreeing, size * (size - 1)))


def compare_groups(
    proposals: Sequence[Proposal], first: Collection[str], second: Collection[str], seed: int = 0
) -> GroupComparison:
    """`first` and `second` are participants. Percentile intervals from a bootstrap within each group."""
    first, second = set(first), set(second)
    if first & second:
        raise InputError("Some participants are in both groups. Choose groups that do not overlap.")
    referents = list(dict.fromkeys(proposal.referent for proposal in proposals))
    groups = [Answers.gather((p for p in proposals if p.participant in group), referents) for group in (first, second)]
    sizes = len(groups[0].people), len(groups[1].people)
    if min(sizes) < SMALLEST_GROUP:
        raise InputError(
            f"Each group needs {SMALLEST_GROUP} people with coded proposals. These have {sizes[0]} and {sizes[1]}."
        )
    random = np.random.default_rng(seed)
    one, other = (_resample_rates(answers, random) for answers in groups)
    both = np.isfinite(one - other)  # the means must cover the same referents
    return GroupComparison(
        sizes,
        _subtract(average(np.where(both, one, np.nan)), average(np.where(both, other, np.nan))),
        {name: _subtract(one[:, at], other[:, at]) for at, name in enumerate(referents)},
    )


def _resample_rates(answers: Answers, random: np.random.Generator) -> Floats:
    """(1 + resamples, referents). Somebody drawn twice is not paired with themselves, which would inflate agreement."""
    people = len(answers.people)
    step = max(1, BLOCK_CELLS // people)
    blocks = [_weigh_rates(answers, np.ones((1, people)))]
    for done in range(0, RESAMPLES, step):
        drawn = random.multinomial(people, np.full(people, 1 / people), min(step, RESAMPLES - done))
        blocks.append(_weigh_rates(answers, np.asfortranarray(drawn, dtype=float)))
    return np.vstack(blocks)


def _weigh_rates(answers: Answers, drawn: Floats) -> Floats:
    """`drawn` (resamples, people) counts how often each person is in."""
    selves = drawn**2 @ answers.answered
    sums = np.zeros(selves.shape)
    for referent in range(len(answers.referents)):
        rows = np.flatnonzero(answers.referent == referent)
        distinct, which = np.unique(answers.given[rows], return_inverse=True)
        counts = drawn @ tally(answers.person[rows], which, (len(answers.people), len(distinct)))
        sums[:, referent] = (sum_jaccard(counts, answers.sets[distinct]) * counts).sum(axis=1)
    return divide(sums - selves, (drawn @ answers.answered) ** 2 - selves)


def _subtract(one: Floats, other: Floats) -> Difference:
    return Difference(_percentiles(one), _percentiles(other), _percentiles(one - other))


def _percentiles(values: Floats) -> Estimate:
    if not np.isfinite(values[0]):
        return Estimate(None)
    if np.isfinite(values).mean() < 0.8:  # too few answers for most resamples to hold a pair
        return Estimate(float(values[0]))
    low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return Estimate(float(values[0]), float(low), float(high))
