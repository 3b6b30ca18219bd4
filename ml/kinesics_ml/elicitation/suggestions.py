"""Suggesting how to code a proposal, from its wording and from the proposals that are already coded."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Generic, Literal, TypeVar

import numpy as np
import scipy
from numpy.typing import NDArray

from kinesics_ml.elicitation.answers import Sparse
from kinesics_ml.elicitation.codebook import Codebook
from kinesics_ml.elicitation.proposals import Coding, Gesture, order_codes
from kinesics_ml.elicitation.spelling import WORDS, fold_text, read_concepts
from kinesics_ml.elicitation.wording import MAX_LENGTH, read_wording

Label = TypeVar("Label", bound=Hashable)
Basis = Literal["identical", "wording", "similar"]

# Chosen on the first 34 of Munzlinger's 103 participants (benchmarks/suggestions.py --tuning).
NEIGHBOURS = 30
SHARPNESS = 6  # a neighbour's vote is its similarity to this power
SAME_REFERENT = 2.0  # how much more a neighbour counts that answered the same referent
LEAST_SIMILARITY = 0.2  # below it, a text is like nothing that was coded

_STEPS = re.compile(r"\s\+\s|[;,]? (?:and )?then\b|,? followed by\b", re.I)
_CONCEPTS = set(WORDS.values()) - {"elsewhere"}
_FILLERS = set("a an the my your i would will to of and with it is be this that for on very".split())  # noqa: SIM905


@dataclass(frozen=True)
class Suggestion:
    coding: Coding
    basis: Basis


@lru_cache(maxsize=4096)
def _describe(text: str) -> tuple[str, ...]:
    """Words, pairs of words, and pieces of words, which survive typos and serve scripts without spaces."""
    text = text[:MAX_LENGTH]
    typed = [word for word in re.findall(r"\w+", fold_text(text)) if word not in _FILLERS]
    stems = [re.sub(r"(?<=\w{3})(?:ing|e?s|ed?)$", "", word) for word in typed]
    synonyms = [f"={concept}" for concept in read_concepts(text) if concept in _CONCEPTS]
    pieces = []
    for stem in stems:
        size = 4 if stem.isascii() else 2
        pieces += [f"~{stem[at : at + size]}" for at in range(len(stem) - size + 1)]
    return tuple(dict.fromkeys([*stems, *map(" ".join, pairwise(stems)), *synonyms, *pieces]))


class _Neighbours(Generic[Label]):
    """Labelled texts, searched by the cosine of their TF-IDF vectors."""

    def __init__(self) -> None:
        self._features: dict[str, int] = {}
        self._places: dict[str, int] = {}
        self._rows: list[NDArray[np.int32]] = []
        self._labels: list[Counter[tuple[Label, str]]] = []  # with the referent that each was given for
        self._index: tuple[Sparse, NDArray[np.float64]] | None = None

    def add(self, text: str, label: Label, referent: str = "") -> None:
        place = self._places.setdefault(fold_text(text), len(self._rows))
        if place == len(self._rows):
            row = [self._features.setdefault(feature, len(self._features)) for feature in _describe(text)]
            self._rows.append(np.array(row, dtype=np.int32))
            self._labels.append(Counter())
            self._index = None
        self._labels[place][label, referent] += 1

    def recall(self, text: str, referent: str) -> list[Label]:
        """What this very text was coded as, most often first."""
        place = self._places.get(fold_text(text))
        votes: dict[Label, float] = defaultdict(float)
        for (label, given_for), count in reversed(self._labels[place].items()) if place is not None else ():
            votes[label] += count * (SAME_REFERENT if given_for == referent else 1)
        return sorted(votes, key=votes.__getitem__, reverse=True)

    def search(self, text: str, referent: str) -> list[tuple[Label, float, float]]:
        """Labels with their votes and the similarity of their nearest text, best first."""
        if not self._features:
            return []
        matrix, weights = self._index = self._index or self._build()
        features = _describe(text)
        known = [self._features[feature] for feature in features if feature in self._features]
        query = np.zeros(len(weights))
        query[known] = weights[known]
        length = np.sqrt(query @ query + (len(features) - len(known)) * weights.max() ** 2)
        similarities = matrix @ query / max(length, 1e-9)
        votes: dict[Label, float] = defaultdict(float)
        nearest: dict[Label, float] = {}
        for place in np.argsort(-similarities, kind="stable")[:NEIGHBOURS]:
            for (label, given_for), count in self._labels[place].items() if similarities[place] > 0 else ():
                weight = count**0.5 * (SAME_REFERENT if given_for == referent else 1)
                votes[label] += weight * similarities[place] ** SHARPNESS
                nearest.setdefault(label, float(similarities[place]))
        return sorted(((label, vote, nearest[label]) for label, vote in votes.items()), key=lambda found: -found[1])

    def _build(self) -> tuple[Sparse, NDArray[np.float64]]:
        columns, sizes = np.concatenate(self._rows), [len(row) for row in self._rows]
        weights = 1 + np.log((1 + len(sizes)) / (1 + np.bincount(columns)))
        rows = np.repeat(np.arange(len(sizes)), sizes)
        lengths = np.sqrt(np.bincount(rows, weights[columns] ** 2, len(sizes)))
        values = weights[columns] / lengths[rows]
        return scipy.sparse.csr_array(
            (values, columns, np.append(0, np.cumsum(sizes))), shape=(len(sizes), len(weights))
        ), weights


class Suggester:
    def __init__(self, codebook: Codebook) -> None:
        self._texts: _Neighbours[Coding] = _Neighbours()
        self._steps: _Neighbours[Gesture] = _Neighbours()  # single gestures, to assemble compounds that are new
        self._habits: dict[Gesture, Counter[Gesture]] = defaultdict(Counter)  # how coders code what the lexicon reads
        self._is_facs = any(code.facs for code in codebook.codes)
        # How much more often the lexicon was right than wrong. It knows faces, and may misread other gestures.
        self._trust = 10 * self._is_facs
        self._meanings: dict[str, str] = {}  # from standard FACS to this codebook
        for code in codebook.codes:
            named = " ".join(filter(None, (code.name, code.code)))
            reading = () if code.facs else read_wording(code.name or code.code).gestures
            for standard in code.facs or (reading[0] if len(reading) == 1 else ()):
                self._meanings.setdefault(standard, code.code)
            if not code.facs:
                self._steps.add(named, (code.code,))

    def learn(self, text: str, coding: Coding, referent: str = "") -> None:
        if not text.strip():
            return
        reading = read_wording(text)
        if worded := self._translate(reading):
            self._trust += 1 if set(worded.codes) & set(coding.codes) else -1
        self._texts.add(text, replace(coding, frequency="once"), referent)
        steps = _cut_steps(text)
        if len(steps) == len(coding.gestures):
            for step, gesture in zip(steps, coding.gestures, strict=True):
                self._steps.add(step, gesture, referent)
        if len(reading.gestures) == len(coding.gestures) == 1:
            self._habits[reading.gestures[0]][order_codes(coding.gestures[0])] += 1

    def suggest(self, text: str, referent: str = "", limit: int = 3) -> list[Suggestion]:
        """Best first. None for a text that describes no gesture."""
        reading = read_wording(text)
        recalled = self._texts.recall(text, referent)
        if recalled and not recalled[0].gestures:
            return []
        worded = self._translate(reading)
        similar = self._find_similar(text, referent, reading)
        if worded is None and not recalled and similar and not similar[0][0].gestures:
            return []
        if self._is_facs:
            # The lexicon knows this codebook, so a look-alike that it reads as something else is a false friend.
            similar = [
                (c, near)
                for c, near in similar
                if near >= 0.6 and (not worded or len(c.gestures) == len(worded.gestures))
            ]
        ranked = [Suggestion(coding, "identical") for coding in recalled]
        ranked += [Suggestion(coding, "similar") for coding, _ in similar]
        if worded:
            ranked.insert(len(recalled) if self._trust >= 0 else len(ranked), Suggestion(worded, "wording"))
        distinct: dict[str, Suggestion] = {}
        for found in ranked:
            if found.coding.gestures:
                coding = replace(found.coding, frequency=reading.frequency)
                distinct.setdefault(coding.sign, Suggestion(coding, found.basis))
        return list(distinct.values())[:limit]

    def _translate(self, reading: Coding) -> Coding | None:
        def translate(gesture: Gesture) -> Gesture:
            meant = order_codes(self._meanings[code] for code in gesture if code in self._meanings)
            habits = self._habits.get(gesture, Counter()) + Counter({meant: 1} if meant else {})
            return max(habits, key=lambda habit: (habits[habit], habit == meant), default=())

        gestures = tuple(dict.fromkeys(filter(None, map(translate, reading.gestures))))
        return Coding(gestures, reading.combination if len(gestures) > 1 else "") if gestures else None

    def _find_similar(self, text: str, referent: str, reading: Coding) -> list[tuple[Coding, float]]:
        """With the similarity of each one's nearest text."""
        steps = _cut_steps(text)
        whole = [found for found in self._texts.search(text, referent) if found[2] >= LEAST_SIMILARITY]
        if whole and not whole[0][0].gestures:
            return [(whole[0][0], whole[0][2])]
        assembled = [
            (Coding(gestures, reading.combination if len(gestures) > 1 else ""), near)
            for gestures, near in self._assemble(steps, referent)
        ]
        known = [(coding, near) for coding, _, near in whole]
        # A compound whose steps the text does not mark can only be found whole.
        is_nearer = known and (
            not assembled or (len(known[0][0].gestures) > len(steps) and known[0][1] > assembled[0][1] + 0.1)
        )
        return known + assembled if is_nearer else assembled + known

    def _assemble(self, steps: Iterable[str], referent: str) -> list[tuple[tuple[Gesture, ...], float]]:
        """The likeliest gesture for each step, and the next best ways to choose."""
        beam: list[tuple[tuple[Gesture, ...], float, float]] = [((), 1.0, 1.0)]
        for step in steps:
            options = [found for found in self._steps.search(step, referent) if found[2] >= LEAST_SIMILARITY][:5]
            grown = [
                ((*so_far, g), score * vote, min(worst, near))
                for so_far, score, worst in beam
                for g, vote, near in options
            ]
            beam = sorted(grown, key=lambda found: -found[1])[:5]
        return [(gestures, worst) for gestures, _, worst in beam if gestures]


def _cut_steps(text: str) -> list[str]:
    return [step for step in _STEPS.split(text[:MAX_LENGTH], maxsplit=7) if step.strip()]
