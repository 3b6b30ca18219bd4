"""How far participants agree, with intervals from leaving out one person at a time.

Arrays here have one row for the whole study and then one for each person left out, so that a statistic and its
jackknife are the same expression.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.elicitation.answers import BLOCK_CELLS, Answers, codes_of, tally
from kinesics_ml.elicitation.intervals import SHARE, SIGNED, Estimate, Floats, average, divide, jackknife
from kinesics_ml.elicitation.proposals import Proposal


@dataclass(frozen=True)
class Measures:
    ar: Estimate  # Vatavu and Wobbrock 2015
    kappa: Estimate  # Fleiss; one referent uses the study's chance agreement
    set_ar: Estimate  # over codes, so that compounds with a code in common agree in part
    a: Estimate  # Wobbrock 2005
    max_consensus: Estimate
    consensus_distinct: Estimate

    def to_json(self) -> dict[str, Any]:
        return {key: part for f in fields(self) for key, part in getattr(self, f.name).to_json(f.name).items()}


@dataclass(frozen=True)
class ReferentAgreement:
    name: str
    n: int  # people with a valid proposal
    measures: Measures
    signs: list[tuple[str, int]]  # with how many people gave each, most first


@dataclass(frozen=True)
class SignAgreement:
    sign: str
    n: int
    specific: Estimate


@dataclass(frozen=True)
class Agreement:
    participants: int
    overall: Measures
    chance: Estimate
    alpha: Estimate
    referents: list[ReferentAgreement]
    signs: list[SignAgreement]  # most frequent first

    def to_json(self) -> dict[str, Any]:
        return {
            "participants": self.participants,
            **self.overall.to_json(),
            **self.chance.to_json("chance"),
            **self.alpha.to_json("alpha"),
            "referents": [
                {"name": r.name, "n": r.n, **r.measures.to_json(), "signs": dict(r.signs)} for r in self.referents
            ],
            "signs": [{"sign": s.sign, "n": s.n, **s.specific.to_json("specific")} for s in self.signs],
        }


def measure_agreement(proposals: Sequence[Proposal], referents: Sequence[str] = ()) -> Agreement:
    answers = Answers.gather(proposals, referents)
    sizes = answers.sizes
    rates = agreement_rates(answers)
    chance = chance_agreement(answers)
    popular, repeated = _consensus(answers)
    by_referent = {
        "ar": rates,
        "kappa": divide(rates - chance[:, None], 1 - chance[:, None]),
        "set_ar": agreement_rates(Answers.gather(proposals, answers.referents, codes_of)),
        "a": divide(answers.similarity, sizes**2),
        "max_consensus": popular,
        "consensus_distinct": repeated,
    }

    def estimate(values: dict[str, Floats]) -> Measures:
        return Measures(**{name: jackknife(v, SIGNED if name == "kappa" else SHARE) for name, v in values.items()})

    return Agreement(
        participants=len(answers.people),
        overall=estimate({name: average(np.where(sizes >= 2, v, np.nan)) for name, v in by_referent.items()}),
        chance=jackknife(chance),
        alpha=jackknife(_alpha(answers), SIGNED),
        referents=[
            ReferentAgreement(
                name, int(sizes[0, at]), estimate({key: v[:, at] for key, v in by_referent.items()}), _rank(answers, at)
            )
            for at, name in enumerate(answers.referents)
        ],
        signs=sorted(_specific_agreement(answers), key=lambda sign: (-sign.n, sign.sign)),
    )


def agreement_rates(answers: Answers) -> Floats:
    """(1 + people, referents)"""
    return divide(answers.similarity - answers.sizes, answers.sizes * (answers.sizes - 1))


def chance_agreement(answers: Answers) -> Floats:
    """How far two answers to referents drawn at random agree. With single signs, that is Fleiss's Σ π_k²."""
    weights = np.nan_to_num(divide(np.ones(1), answers.sizes))
    return divide(answers.pool(weights), (answers.sizes > 0).sum(axis=1) ** 2)


def _alpha(answers: Answers) -> Floats:
    sizes, paired = answers.sizes, (answers.sizes >= 2).astype(float)
    total = (sizes * paired).sum(axis=1)
    observed = np.nansum(paired * divide(sizes**2 - answers.similarity, sizes - 1), axis=1)
    expected = total**2 - answers.pool(paired)
    return 1 - divide((total - 1) * observed, np.where(expected < 1e-3, 0, expected))  # rounding, if all are alike


def _consensus(answers: Answers) -> tuple[Floats, Floats]:
    """Max-consensus and the consensus-distinct ratio."""
    person, referent, _ = answers.mentions
    count = _look_up_counts(answers)
    top = np.zeros(len(answers.referents))
    np.maximum.at(top, referent, count)

    def without(chosen: NDArray[np.bool], lost: NDArray[np.bool]) -> Floats:
        """How many of a referent's `chosen` signs remain, when a person takes the `lost` ones away."""
        whole = np.round(np.bincount(referent, chosen / count, len(answers.referents)))
        return whole - tally(1 + person, referent, answers.sizes.shape, lost.astype(float)).toarray()

    leading = count == top[referent]
    most = top - ((without(leading, leading) == 0) & (top > 0))
    return divide(most, answers.sizes), divide(without(count >= 2, count == 2), without(count >= 1, count == 1))


def _specific_agreement(answers: Answers) -> Iterator[SignAgreement]:
    person, referent, sign = answers.mentions
    count, size = _look_up_counts(answers), answers.sizes[0]
    shape = (1 + len(answers.people), len(answers.signs))
    given = np.bincount(sign, minlength=shape[1])
    agreeing, possible = np.bincount(sign, count - 1, shape[1]), np.bincount(sign, size[referent] - 1, shape[1])
    for at in np.flatnonzero(agreeing == 0):  # the long tail, which no resampling can move from zero
        yield SignAgreement(
            answers.signs[at], int(given[at]), Estimate(0.0, 0.0, 0.0) if possible[at] else Estimate(None)
        )

    lost_agreeing = tally(1 + person, sign, shape, 2 * (count - 1)).tocsc()
    lost_possible = tally(1 + person, sign, shape, size[referent] - 2).tocsc()
    shared, step = np.flatnonzero(agreeing), max(1, BLOCK_CELLS // shape[0])
    for start in range(0, len(shared), step):
        block = shared[start : start + step]
        values = divide(
            agreeing[block] - lost_agreeing[:, block].toarray(),
            possible[block] - lost_possible[:, block].toarray() - (size - answers.sizes) @ answers.counts[:, block],
        )
        for at, column in zip(block, values.T, strict=True):
            yield SignAgreement(answers.signs[at], int(given[at]), jackknife(column))


def _look_up_counts(answers: Answers) -> Floats:
    """For each mention, how many people gave that sign for that referent."""
    _, referent, sign = answers.mentions
    return answers.counts[referent, sign] if len(sign) else np.zeros(0)


def _rank(answers: Answers, referent: int) -> list[tuple[str, int]]:
    row = answers.counts[[referent]]
    counted = ((answers.signs[sign], int(count)) for sign, count in zip(row.indices, row.data, strict=True))
    return sorted(counted, key=lambda pair: (-pair[1], pair[0]))
