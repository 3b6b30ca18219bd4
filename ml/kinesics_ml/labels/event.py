"""An event: one gesture in a recording."""

from dataclasses import dataclass
from typing import Literal

Origin = Literal["drawn", "accepted", "pseudo"]
MICROSECONDS = 1_000_000


def to_microseconds(seconds: float) -> int:
    return round(seconds * MICROSECONDS)


def to_seconds(microseconds: int) -> float:
    return microseconds / MICROSECONDS


@dataclass(frozen=True)
class Event:
    """Times are whole microseconds from the recording's first sample, and the end is exclusive."""

    label: str
    start_us: int
    end_us: int
    nucleus_us: int | None = None
    confidence: float | None = None
    origin: Origin = "drawn"
    author: str = ""
    announced_us: int | None = None  # from a causal model: the last sample that it needed for this event
