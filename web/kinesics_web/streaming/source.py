"""Where samples come from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple


class Batch(NamedTuple):
    times: Sequence[float]
    values: Sequence[Sequence[float]]
    lost: int = 0  # samples before these that could not be read


@dataclass(frozen=True)
class Source:
    channels: Sequence[str] | int
    rate: float
    batches: Iterator[Batch]  # may block
    layout: str | None = None
    bones: Sequence[Sequence[str]] = ()  # of a skeleton: pairs of joints, parent first
    clock: Literal["device", "arrival"] = "device"
    simulated: bool = False
    can_wait: bool = False  # a file waits for a slow server, and a sensor cannot
    follow: Callable[[dict[str, Any]], None] | None = None  # is given each cue
