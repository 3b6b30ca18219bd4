"""What kinds of gesture people proposed: the analyses of Masai et al., §3.2.3 and §3.2.4."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy

from kinesics_ml.elicitation.codebook import VALENCES, Codebook
from kinesics_ml.elicitation.proposals import Coding, Gesture, Proposal, Referent, order_codes

MIN_TOTAL = 10  # §3.2.4: a candidate was proposed this often in the whole study,
MIN_FOR_REFERENT = 3  # and this often for its referent
COMPLEXITIES = ("single", "held", "repeated", "together", "sequence", "one gesture", "several gestures")

GestureCounts = Mapping[str, Counter[Gesture]]  # by referent


@dataclass(frozen=True)
class Candidate:
    gesture: Gesture
    n: int  # N_ik
    of_referent: int  # N_i
    of_gesture: int  # N_k

    @property
    def score(self) -> Fraction:
        """Eq. 1. Exact, so that a tie is a tie."""
        return Fraction(self.n**2, self.of_referent * self.of_gesture)

    @property
    def rate(self) -> Fraction:
        return Fraction(self.n, self.of_referent)

    @property
    def is_frequent(self) -> bool:
        return self.of_gesture >= MIN_TOTAL and self.n >= MIN_FOR_REFERENT


@dataclass(frozen=True)
class TTest:
    """Student's, on the number of gestures of one valence for each starting and each ending referent."""

    valence: str
    starting: float  # means
    ending: float
    t: float | None
    df: int
    p: float | None


@dataclass(frozen=True)
class Valence:
    counts: dict[str, Counter[str]]  # by referent
    ratios: dict[str, float | None]  # positive to negative, for the phases "start" and "end"
    tests: list[TTest]  # none unless there are two referents of each phase


def count_gestures(proposals: Iterable[Proposal], referents: Iterable[str]) -> dict[str, Counter[Gesture]]:
    """A gesture that is repeated within a proposal counts once."""
    counts: dict[str, Counter[Gesture]] = {name: Counter() for name in referents}
    for (referent, coding), times in Counter((p.referent, p.coding) for p in proposals).items():
        for gesture in dict.fromkeys(map(order_codes, coding.gestures if coding else ())):
            counts[referent][gesture] += times
    return counts


def index_gestures(counts: GestureCounts) -> list[tuple[Gesture, int]]:
    """Table 4."""
    totals: Counter[Gesture] = Counter()
    for counted in counts.values():
        totals.update(counted)
    return sorted(totals.items(), key=lambda pair: (-pair[1], pair[0]))


def score_candidates(counts: GestureCounts) -> dict[str, list[Candidate]]:
    """Table 5: each referent's gestures, best first. Those below the paper's thresholds follow, by their number."""
    totals = dict(index_gestures(counts))

    def rank(candidate: Candidate) -> tuple[int, int, float, Gesture]:
        frequent = candidate.is_frequent
        return not frequent, 0 if frequent else -candidate.n, -float(candidate.score), candidate.gesture

    scored = {}
    for referent, counted in counts.items():
        size = counted.total()
        scored[referent] = sorted((Candidate(g, n, size, totals[g]) for g, n in counted.items()), key=rank)
    return scored


def round_half_up(value: Fraction, places: int = 2) -> float:
    """As the paper's tables do."""
    return math.floor(value * 10**places + Fraction(1, 2)) / 10**places


def count_areas(counts: GestureCounts, codebook: Codebook) -> dict[str, Counter[str]]:
    """Fig. 2."""
    return _group(counts, codebook.find_area)


def count_complexity(proposals: Iterable[Proposal], referents: Iterable[str]) -> dict[str, Counter[str]]:
    """Fig. 3, by proposal. The paper's single-site motions are "single" and "held".

    "one gesture" and "several gestures" are imported codings whose table did not give the flow.
    """
    counts: dict[str, Counter[str]] = {name: Counter() for name in referents}
    for proposal in proposals:
        if proposal.coding and proposal.coding.gestures:
            counts[proposal.referent][_find_complexity(proposal.coding)] += 1
    return counts


def _find_complexity(coding: Coding) -> str:
    if len(coding.gestures) > 1:
        return coding.combination or "several gestures"
    return {"once": "single", "": "one gesture"}.get(coding.frequency, coding.frequency)


def compare_valence(counts: GestureCounts, referents: Sequence[Referent], codebook: Codebook) -> Valence:
    """Fig. 4 and its t-tests. Referents with no coded proposal yet are left out of the tests."""
    valences = _group(counts, codebook.find_valence)
    phases = {
        phase: [valences[referent.name] for referent in referents if referent.phase == phase and counts[referent.name]]
        for phase in ("start", "end")
    }
    ratios = {}
    for phase, members in phases.items():
        total = sum(members, Counter())
        ratios[phase] = total["positive"] / total["negative"] if total["negative"] else None
    testable = min(map(len, phases.values())) >= 2 and any(valences.values())
    tests = [
        _test(v, *([member[v] for member in members] for members in phases.values())) for v in VALENCES if testable
    ]
    return Valence(valences, ratios, tests)


def _test(valence: str, starting: list[int], ending: list[int]) -> TTest:
    df = len(starting) + len(ending) - 2
    means = float(np.mean(starting)), float(np.mean(ending))
    pooled = (np.var(starting) * len(starting) + np.var(ending) * len(ending)) / df
    if not pooled:
        return TTest(valence, *means, None, df, None)
    t = (means[0] - means[1]) / math.sqrt(pooled * (1 / len(starting) + 1 / len(ending)))
    return TTest(valence, *means, t, df, float(2 * scipy.special.stdtr(df, -abs(t))))


def _group(counts: GestureCounts, find_kind: Callable[[Gesture], str]) -> dict[str, Counter[str]]:
    kinds = {gesture: find_kind(gesture) for gesture in set().union(*counts.values())}
    grouped: dict[str, Counter[str]] = {referent: Counter() for referent in counts}
    for referent, counted in counts.items():
        for gesture, times in counted.items():
            if kinds[gesture]:
                grouped[referent][kinds[gesture]] += times
    return grouped
