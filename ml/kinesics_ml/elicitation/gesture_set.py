"""Choosing one gesture for each referent (Masai et al., §3.3)."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy

from kinesics_ml.elicitation.codebook import Codebook, are_opposite_names
from kinesics_ml.elicitation.patterns import Candidate
from kinesics_ml.elicitation.proposals import Gesture, Referent

SHORTLIST = 3  # Table 5 lists three for each referent; only these may be chosen to complete a pair
MAX_OPTIONS = 12  # how far down its list a referent may go to avoid a conflict


@dataclass(frozen=True)
class Choice:
    referent: Referent
    gesture: Gesture | None  # None where nothing was proposed, or everything is taken
    is_pinned: bool  # chosen by the researcher
    candidate: Candidate | None  # None for a pinned gesture that nobody proposed here
    runners_up: list[Candidate]
    ties: list[Candidate]  # that score the same as the chosen one
    conflicts: list[str]  # referents of its category with the same gesture; only pins can cause one
    is_paired: bool | None  # None for a referent with no pair
    reason: str


def choose_gesture_set(
    referents: Sequence[Referent],
    candidates: Mapping[str, Sequence[Candidate]],
    codebook: Codebook,
    pinned: Mapping[str, Gesture] | None = None,
) -> list[Choice]:
    """No gesture serves two referents of a category. Referents with no category form one category.

    Then, in this order: as many referents as possible get a gesture; one that passes the paper's thresholds; as
    many pairs as possible get paired gestures; and the scores sum highest, a pair of opposites counting double.
    """
    pinned = pinned or {}
    pairs = _list_pairs(referents)
    chosen = _assign(referents, pairs, candidates, codebook, pinned)
    partners = {**dict(pairs), **{second: first for first, second in pairs}}
    choices = []
    for referent in referents:
        name, ranked = referent.name, candidates[referent.name]
        gesture, theirs = chosen.get(name), chosen.get(partners.get(name, ""))
        rivals = {
            r.name: chosen[r.name]
            for r in referents
            if r != referent and r.category == referent.category and r.name in chosen
        }
        candidate = next((c for c in ranked if c.gesture == gesture), None)
        others = [c for c in ranked if c is not candidate]
        paired = bool(gesture and theirs and are_paired(gesture, theirs, codebook)) if name in partners else None
        choices.append(
            Choice(
                referent,
                gesture,
                is_pinned=name in pinned,
                candidate=candidate,
                runners_up=others[:SHORTLIST],
                ties=[c for c in others if candidate and _is_tie(c, candidate)],
                conflicts=[rival for rival, taken in rivals.items() if taken == gesture],
                is_paired=paired,
                reason="Your choice."
                if name in pinned
                else _explain(candidate, ranked, rivals, partners.get(name), codebook),
            )
        )
    return choices


def are_paired(one: Gesture, other: Gesture, codebook: Codebook) -> bool:
    """Opposites, or two gestures of one area (§3.2.6). The same gesture pairs with itself, as a toggle."""
    area = codebook.find_area(one)
    return one == other or codebook.are_opposite(one, other) or (area != "" and area == codebook.find_area(other))


def guess_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """For a table that does not say which referents are opposites."""
    pairs: list[tuple[str, str]] = []
    free = list(names)
    while free:
        first = free.pop(0)
        if second := next((name for name in free if are_opposite_names(first, name)), None):
            free.remove(second)
            pairs.append((first, second))
    return pairs


def _list_pairs(referents: Sequence[Referent]) -> list[tuple[str, str]]:
    names = {referent.name for referent in referents}
    return sorted({(min(r.name, r.pair), max(r.name, r.pair)) for r in referents if r.pair in names - {r.name}})


def _is_tie(one: Candidate, other: Candidate) -> bool:
    return one.score == other.score and one.is_frequent == other.is_frequent


def _shortlist(ranked: Sequence[Candidate]) -> list[Candidate]:
    """The best three, and any that tie with the third."""
    return [c for at, c in enumerate(ranked[:MAX_OPTIONS]) if at < SHORTLIST or _is_tie(c, ranked[SHORTLIST - 1])]


def _assign(
    referents: Sequence[Referent],
    pairs: Sequence[tuple[str, str]],
    candidates: Mapping[str, Sequence[Candidate]],
    codebook: Codebook,
    pinned: Mapping[str, Gesture],
) -> dict[str, Gesture]:
    """An integer program with one variable for each option of a referent, and one for each paired two of them."""
    # Scores are at most 1, so one step of a higher aim outweighs anything that the lower ones can add up to.
    for_pair = 2.0 * len(referents) + 1
    for_frequent = for_pair * (len(pairs) + 1)
    for_any = 4 * for_frequent

    taken = {(r.category, pinned[r.name]) for r in referents if r.name in pinned}
    gains: dict[tuple[str, Gesture], float] = dict.fromkeys(pinned.items(), for_any)
    worth: dict[tuple[str, Gesture], float] = defaultdict(float)
    limits: dict[Hashable, list[int]] = defaultdict(list)  # at most one of each list
    for referent in referents:
        ranked = () if referent.name in pinned else candidates[referent.name]
        for candidate in [c for c in ranked if (referent.category, c.gesture) not in taken][:MAX_OPTIONS]:
            option = (referent.name, candidate.gesture)
            limits[referent.name].append(len(gains))
            limits[referent.category, candidate.gesture].append(len(gains))
            # Below the thresholds the score would favour a gesture that one person proposed once.
            worth[option] = float(
                candidate.score if candidate.is_frequent else 0.99 * candidate.rate + 0.01 * candidate.score
            )
            gains[option] = for_any + for_frequent * candidate.is_frequent + worth[option]
    if not gains:
        return {}

    places = {option: at for at, option in enumerate(gains)}
    objective = list(gains.values())
    links: dict[tuple[Hashable, int], list[int]] = defaultdict(list)  # pair variables that need an option
    for pair in pairs:
        lists = [
            [pinned[name]] if name in pinned else [c.gesture for c in _shortlist(candidates[name])] for name in pair
        ]
        for one, other in product(*lists):
            options = (pair[0], one), (pair[1], other)
            if all(option in places for option in options) and are_paired(one, other, codebook):
                for option in options:
                    links[pair, places[option]].append(len(objective))
                objective.append(for_pair + codebook.are_opposite(one, other) * sum(worth[o] for o in options))

    rows = [dict.fromkeys(members, 1) for members in limits.values()]
    rows += [{**dict.fromkeys(members, 1), option: -1} for (_, option), members in links.items()]
    cells = np.array(
        [(at, column, sign) for at, row in enumerate(rows) for column, sign in row.items()], dtype=np.int32
    ).reshape(-1, 3)
    matrix = scipy.sparse.csr_array((cells[:, 2], (cells[:, 0], cells[:, 1])), shape=(len(rows), len(objective)))
    result = scipy.optimize.milp(
        -np.array(objective),
        integrality=1,
        bounds=(0, 1),
        constraints=scipy.optimize.LinearConstraint(matrix, ub=[1] * len(limits) + [0] * len(links)),
        options={"mip_rel_gap": 0},
    )
    return {name: gesture for (name, gesture), at in places.items() if result.x[at] > 0.5}


def _explain(
    chosen: Candidate | None,
    ranked: Sequence[Candidate],
    rivals: Mapping[str, Gesture],
    partner: str | None,
    codebook: Codebook,
) -> str:
    if chosen is None:
        return "Every gesture proposed for it is taken in its category." if ranked else "No proposal is coded yet."
    if _is_tie(chosen, ranked[0]):
        return (
            "The best score."
            if chosen.is_frequent
            else "The most proposed, though too rare for the paper's thresholds."
        )
    best = codebook.describe(ranked[0].gesture)
    if rival := next((name for name, gesture in rivals.items() if gesture == ranked[0].gesture), None):
        return f"“{best}” ranks first, but serves “{rival}”."
    return f"“{best}” ranks first, but this one pairs better with the gesture for “{partner}”."
