"""A study's answers as sparse arrays, and the Jaccard sums that agreement is made of.

An answer is everything that one person proposed for one referent: a set of signs, or of codes. Two answers agree
by the Jaccard index of their sets, which is 1 or 0 when each holds one sign.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import scipy
from numpy.typing import NDArray

from kinesics_ml.elicitation.intervals import Floats
from kinesics_ml.elicitation.proposals import Coding, Proposal

Integers = NDArray[np.int64]
Sparse = Any  # a scipy.sparse.csr_array; naming it here would load it when the site starts
Key = TypeVar("Key", bound=Hashable)
BLOCK_CELLS = 2_000_000  # of any array that is built a block at a time


def signs_of(coding: Coding) -> Iterable[str]:
    return (coding.sign,)


def codes_of(coding: Coding) -> Iterable[str]:
    return coding.codes


@dataclass(frozen=True)
class Answers:
    people: list[str]
    referents: list[str]
    signs: list[str]
    sets: Sparse  # (distinct sets, signs)
    person: Integers  # (answers,)
    referent: Integers  # (answers,)
    given: Integers  # (answers,) a row of `sets`

    @classmethod
    def gather(
        cls,
        proposals: Iterable[Proposal],
        referents: Sequence[str] = (),
        of: Callable[[Coding], Iterable[str]] = signs_of,
    ) -> "Answers":
        """Leaves out uncoded and invalid proposals. `referents` fixes their order."""
        found: dict[tuple[str, str], set[str]] = {}
        for proposal in proposals:
            if proposal.coding and proposal.coding.gestures:
                found.setdefault((proposal.participant, proposal.referent), set()).update(of(proposal.coding))
        people, person = number(participant for participant, _ in found)
        names, referent = number([*referents, *(name for _, name in found)])
        sets, given = number(map(frozenset, found.values()))
        signs, columns = number(sign for members in sets for sign in sorted(members))
        rows = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
        matrix = tally(rows, columns, (len(sets), len(signs)))
        return cls(people, names, signs, matrix, person, referent[len(referents) :], given)

    @cached_property
    def answered(self) -> Floats:
        """(people, referents)"""
        return tally(self.person, self.referent, (len(self.people), len(self.referents))).toarray()

    @cached_property
    def sizes(self) -> Floats:
        """(1 + people, referents): the number of answers, with everybody and then without each person."""
        return self.answered.sum(axis=0) - np.vstack([np.zeros(len(self.referents)), self.answered])

    @cached_property
    def similarity(self) -> Floats:
        """(1 + people, referents): the Jaccard index summed over ordered pairs of answers, each with itself too."""
        sums = np.zeros(self.sizes.shape)
        for referent in range(len(self.referents)):
            rows = np.flatnonzero(self.referent == referent)
            distinct, which, counts = np.unique(self.given[rows], return_inverse=True, return_counts=True)
            with_all = sum_jaccard(counts[None].astype(float), self.sets[distinct])[0, which]
            sums[:, referent] = with_all.sum()
            sums[1 + self.person[rows], referent] -= 2 * with_all - 1
        return sums

    @cached_property
    def mentions(self) -> tuple[Integers, Integers, Integers]:
        """The person, referent and sign of every sign in every answer."""
        rows, signs = self.sets[self.given].nonzero()
        return self.person[rows], self.referent[rows], signs

    @cached_property
    def counts(self) -> Sparse:
        """(referents, signs): how many people gave each."""
        return tally(self.mentions[1], self.mentions[2], (len(self.referents), len(self.signs)))

    def pool(self, weights: Floats) -> Floats:
        """(1 + people,): the Jaccard index summed over all ordered pairs of answers, to any referents.

        `weights` (1 + people, referents) weighs each answer by its referent. Leaving a person out takes their pairs
        with everybody from the whole sum, and gives back the pairs among their own answers, which went twice.
        """
        counts, with_referents, own = self._pooled
        whole = ((weights @ (counts @ with_referents.T)) * weights).sum(axis=1)
        weight = weights[1 + self.person, self.referent]  # (answers,)
        with_all = np.zeros(len(weight))
        for referent, row in enumerate(with_referents):
            with_all += weights[1 + self.person, referent] * row[self.given]
        with_own = own @ (weight @ own) if self.sets.nnz == self.sets.shape[0] else jaccard(own, own) @ weight
        whole[1:] -= np.bincount(self.person, weight * (2 * with_all - with_own), len(self.people))
        return whole

    @cached_property
    def _pooled(self) -> tuple[Sparse, Floats, Sparse]:
        counts = tally(self.referent, self.given, (len(self.referents), self.sets.shape[0]))
        rows, signs = self.sets[self.given].nonzero()
        distinct, columns = np.unique(self.person[rows] * len(self.signs) + signs, return_inverse=True)
        by_person = tally(rows, columns, (len(self.given), len(distinct)))  # no two people share a column
        return counts, sum_jaccard(counts.toarray(), self.sets), by_person


def number(keys: Iterable[Key]) -> tuple[list[Key], Integers]:
    """The distinct keys in order of appearance, and each key's place among them."""
    places: dict[Key, int] = {}
    numbers = np.array([places.setdefault(key, len(places)) for key in keys], dtype=np.int64)
    return list(places), numbers


def tally(rows: Integers, columns: Integers, shape: tuple[int, int], weights: Floats | None = None) -> Sparse:
    return scipy.sparse.csr_array((np.ones(len(rows)) if weights is None else weights, (rows, columns)), shape=shape)


def jaccard(some: Sparse, others: Sparse) -> Sparse:
    """Between the rows of two tables of set members."""
    shared = (some @ others.T).tocsr()
    union = (
        np.repeat(np.diff(some.indptr), np.diff(shared.indptr)) + np.diff(others.indptr)[shared.indices] - shared.data
    )
    shared.data /= union
    return shared


def sum_jaccard(weights: Floats, sets: Sparse) -> Floats:
    """`weights` (any, sets) times the sets' Jaccard matrix, which is never held whole."""
    if sets.nnz == sets.shape[0]:
        return weights  # distinct single signs share nothing
    step = max(1, BLOCK_CELLS // sets.shape[0])
    return np.vstack([jaccard(sets[at : at + step], sets) @ weights.T for at in range(0, sets.shape[0], step)]).T
