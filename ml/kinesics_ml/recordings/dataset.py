"""A data set: recordings with their splits and labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from kinesics_ml.labels.event import Event
from kinesics_ml.recordings.recording import Recording

Split = Literal["train", "unlabelled", "calibration", "test"]


@dataclass(frozen=True)
class Entry:
    """One recording of a data set. Its samples are read only when `load` is called."""

    name: str
    load: Callable[[], Recording]
    participant: str = ""
    split: Split = "train"
    events: tuple[Event, ...] = ()  # sorted by start
    order: tuple[str, ...] = ()  # in place of events, where only the order of the gestures is known
    # The reviewed stretches, in microseconds; None means all of it. Outside them, time is unlabelled, not background.
    coverage: tuple[tuple[int, int], ...] | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    entries: tuple[Entry, ...]
    problems: tuple[str, ...] = ()  # what was left out in reading it, each with its file and line; show them

    def select(self, split: Split | None = None, participant: str | None = None) -> tuple[Entry, ...]:
        return tuple(
            entry for entry in self.entries if split in (None, entry.split) and participant in (None, entry.participant)
        )

    def leave_out(self, participant: str) -> "Dataset":
        """That participant's training recordings as the whole test split, and nothing else of theirs."""
        others = [entry for entry in self.entries if entry.participant != participant and entry.split != "test"]
        own = [replace(entry, split="test") for entry in self.select("train", participant)]
        return replace(self, entries=(*others, *own))
