"""Coded proposals: what every analysis starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from string import digits
from typing import Literal

Gesture = tuple[str, ...]  # the codes of one movement, such as ("AU1", "AU2") for raised eyebrows
Combination = Literal["", "together", "sequence"]  # empty for one gesture, or where a table does not say
Frequency = Literal["", "once", "held", "repeated"]  # empty where a table does not say


@dataclass(frozen=True)
class Coding:
    """A proposal factored into gestures, with its flow (Masai et al., Table 2). No gesture means invalid."""

    gestures: tuple[Gesture, ...] = ()
    combination: Combination = ""
    frequency: Frequency = "once"

    def __hash__(self) -> int:
        return hash(self.sign)  # quicker than hashing the fields, and a study's codings are hashed many times

    @cached_property
    def codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(code for gesture in self.gestures for code in gesture))

    @cached_property
    def sign(self) -> str:
        """Equal for proposals that count as the same. A repeat is the same gesture (Masai et al., §3.2.3)."""
        if self.combination == "together" or len(self.gestures) == 1:
            return name_gesture(self.codes)
        return (" then " if self.combination else " + ").join(map(name_gesture, self.gestures))


INVALID = Coding()


def order_codes(codes: Iterable[str]) -> Gesture:
    """AU2 precedes AU12."""
    return tuple(sorted(set(codes), key=lambda code: (code.rstrip(digits), len(code), code)))


def name_gesture(codes: Iterable[str]) -> str:
    return "+".join(order_codes(codes))


@dataclass(frozen=True)
class Referent:
    name: str
    category: str = ""  # referents of one category are in use together, so they need different gestures
    pair: str = ""  # the name of its opposite
    phase: str = ""  # "start" or "end": whether it begins or ends something


@dataclass(frozen=True)
class Proposal:
    participant: str
    referent: str
    coding: Coding | None  # None until it is coded
    text: str = ""
    ratings: Mapping[str, float] = field(default_factory=dict)
