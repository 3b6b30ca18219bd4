"""A whole study's results. Each part is computed when it is first asked for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kinesics_ml.elicitation import patterns
from kinesics_ml.elicitation.agreement import Agreement, measure_agreement
from kinesics_ml.elicitation.codebook import Codebook
from kinesics_ml.elicitation.gesture_set import Choice, choose_gesture_set
from kinesics_ml.elicitation.intervals import Estimate, divide, jackknife
from kinesics_ml.elicitation.proposals import Coding, Gesture, Proposal, Referent


@dataclass(frozen=True)
class Analysis:
    referents: Sequence[Referent]
    proposals: Sequence[Proposal]
    codebook: Codebook = field(default_factory=Codebook)
    pinned: Mapping[str, Gesture] = field(default_factory=dict)  # the researcher's own choices, by referent

    @cached_property
    def names(self) -> list[str]:
        return [referent.name for referent in self.referents]

    @cached_property
    def codings(self) -> Counter[Coding | None]:
        return Counter(proposal.coding for proposal in self.proposals)

    @property
    def valid(self) -> int:
        return sum(count for coding, count in self.codings.items() if coding and coding.gestures)

    @property
    def uncoded(self) -> int:
        return self.codings[None]

    @property
    def invalid(self) -> int:
        return len(self.proposals) - self.valid - self.uncoded

    @cached_property
    def agreement(self) -> Agreement:
        return measure_agreement(self.proposals, self.names)

    @cached_property
    def gestures(self) -> dict[str, Counter[Gesture]]:
        return patterns.count_gestures(self.proposals, self.names)

    @cached_property
    def index(self) -> list[tuple[Gesture, int]]:
        return patterns.index_gestures(self.gestures)

    @cached_property
    def candidates(self) -> dict[str, list[patterns.Candidate]]:
        return patterns.score_candidates(self.gestures)

    @cached_property
    def areas(self) -> dict[str, Counter[str]]:
        return patterns.count_areas(self.gestures, self.codebook)

    @cached_property
    def complexity(self) -> dict[str, Counter[str]]:
        return patterns.count_complexity(self.proposals, self.names)

    @cached_property
    def valence(self) -> patterns.Valence:
        return patterns.compare_valence(self.gestures, self.referents, self.codebook)

    @cached_property
    def gesture_set(self) -> list[Choice]:
        return choose_gesture_set(self.referents, self.candidates, self.codebook, self.pinned)

    @cached_property
    def examples(self) -> dict[Gesture, list[str]]:
        """The commonest wordings of each gesture, where it was proposed alone."""
        texts: dict[Gesture, Counter[str]] = defaultdict(Counter)
        for proposal in self.proposals:
            if proposal.text and proposal.coding and len(proposal.coding.gestures) == 1:
                texts[proposal.coding.gestures[0]][proposal.text.lower()] += 1
        return {gesture: [text for text, _ in counted.most_common(3)] for gesture, counted in texts.items()}

    @cached_property
    def ratings(self) -> dict[str, dict[str, Estimate]]:
        """By scale and referent: the mean of each person's mean, over proposals that are not invalid."""
        given: dict[str, dict[str, dict[str, list[float]]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(list))
        )
        for proposal in self.proposals:
            if proposal.coding is None or proposal.coding.gestures:
                for scale, value in proposal.ratings.items():
                    given[scale][proposal.referent][proposal.participant].append(value)
        return {scale: {name: _estimate_mean(rated[name]) for name in self.names} for scale, rated in given.items()}

    @cached_property
    def without_wordings(self) -> "Analysis":
        """The same numbers for a blind coder, who must not see which text got which code."""
        return replace(self, proposals=[replace(proposal, text="") for proposal in self.proposals])

    def describe_sign(self, sign: str) -> str:
        """In the codebook's names."""
        return self.codebook.describe_coding(self._by_sign[sign])

    @cached_property
    def _by_sign(self) -> dict[str, Coding]:
        return {coding.sign: coding for coding in reversed(self.codings) if coding}


def _estimate_mean(by_person: Mapping[str, list[float]]) -> Estimate:
    means = np.array([sum(values) / len(values) for values in by_person.values()])
    left_out = np.append(0, np.ones(len(means)))
    return jackknife(divide(means.sum() - np.append(0, means), len(means) - left_out), (-np.inf, np.inf))
