"""Labels as a file gives them, and how they become the events of a recording."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, get_args
from unicodedata import normalize

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, Origin, to_microseconds
from kinesics_ml.recordings.recording import Recording

MAX_LABEL_LENGTH = 200
MAX_SECONDS = 10**9  # keeps microseconds inside the integers of a database and of JavaScript


@dataclass(frozen=True)
class Mark:
    """Times are seconds from the first sample, frames from 0, or readings of the recording's own clock."""

    label: str
    start: float
    end: float  # exclusive; equal to the start for an instant
    place: str  # its file and line
    recording: str = ""
    tier: str = ""
    unit: Literal["seconds", "frames", "clock"] = "seconds"
    nucleus: float | None = None
    confidence: float | None = None
    origin: Origin = "drawn"
    author: str = ""


@dataclass
class LabelFile:
    format: str
    marks: list[Mark] = field(default_factory=list)
    orders: dict[str, list[str]] = field(default_factory=dict)  # by recording, where only the order is known
    problems: list[str] = field(default_factory=list)
    lacking: set[str] = field(default_factory=set)  # the recordings of which a label could not be read
    exhaustive: bool = False  # the format promises that whatever has no label is background

    def leave_out(self, problem: str, recording: str = "") -> None:
        self.problems.append(problem)
        self.lacking.add(recording)

    @property
    def tiers(self) -> list[str]:
        return list(dict.fromkeys(mark.tier for mark in self.marks))

    @property
    def is_of_one_recording(self) -> bool:
        return len({*self.orders, *(mark.recording for mark in self.marks)}) <= 1

    def describe_tiers(self) -> list[dict[str, object]]:
        labels: dict[str, Counter[str]] = defaultdict(Counter)
        for mark in self.marks:
            labels[mark.tier][tidy_label(mark.label)[:40]] += 1
        return [
            {"name": tier, "count": counts.total(), "examples": [label for label, _ in counts.most_common(4)]}
            for tier, counts in labels.items()
        ]


@dataclass(frozen=True)
class Clock:
    """How the time column of a recording's file relates to seconds from its first sample."""

    origin: float = 0.0  # its reading at the first sample
    tick: float = 1.0  # seconds a unit


def tidy_label(text: str) -> str:
    """One spelling for what looks the same: on one line, with composed accents."""
    return " ".join(normalize("NFC", text).replace("\0", "").split())


def read_origin(text: str, place: str) -> Origin:
    """An origin that we do not know must not pass for a person's label."""
    for origin in get_args(Origin):
        if text.lower() in (origin, ""):
            return origin
    raise InputError(f"{place}: the origin “{text[:30]}” is not one of {', '.join(get_args(Origin))}.")


def place_marks(
    marks: Iterable[Mark], recording: Recording | None = None, clock: Clock | None = None
) -> tuple[tuple[Event, ...], list[str]]:
    """The events, sorted, and a problem for each mark that cannot be one. Frames and instants need `recording`."""
    events, problems = [], []
    for given in marks:
        mark = replace(given, label=tidy_label(given.label), author=tidy_label(given.author))
        start, end = (_seconds(mark, time, recording, clock or Clock()) for time in (mark.start, mark.end))
        if fault := _find_fault(mark, start, end, recording):
            problems.append(f"{mark.place}: {fault}, so it was left out.")
            continue
        if recording:
            start = max(0.0, min(start, float(recording.times[-1])) if start >= recording.duration else start)
            end = min(max(end, start + 1 / recording.rate) if mark.start == mark.end else end, recording.duration)
        start_us = max(0, to_microseconds(start))
        end_us = max(start_us + 1, to_microseconds(end))
        nucleus_us, confidence = None, mark.confidence
        if mark.nucleus is not None and mark.start <= mark.nucleus <= mark.end:
            nucleus_us = min(max(to_microseconds(mark.nucleus), start_us), end_us - 1)
        elif mark.nucleus is not None:
            problems.append(f"{mark.place}: the nucleus lies outside “{mark.label}”, which was kept without it.")
        if confidence is not None and not 0 <= confidence <= 1:
            problems.append(f"{mark.place}: a confidence must be from 0 to 1. “{mark.label}” was kept without it.")
            confidence = None
        events.append(Event(mark.label, start_us, end_us, nucleus_us, confidence, mark.origin, mark.author))
    return tuple(sorted(events, key=lambda event: (event.start_us, event.end_us))), problems


def _seconds(mark: Mark, time: float, recording: Recording | None, clock: Clock) -> float:
    if mark.unit == "frames" and recording:
        frame = min(max(int(time), 0), recording.frames - 1)
        return float(recording.times[frame]) + (time - frame) / recording.rate
    return (time - clock.origin) * clock.tick if mark.unit == "clock" else time


def _find_fault(mark: Mark, start: float, end: float, recording: Recording | None) -> str:
    if not mark.label:
        return "the event has no label"
    if len(mark.label) > MAX_LABEL_LENGTH:
        return f"the label “{mark.label[:30]}…” is longer than {MAX_LABEL_LENGTH} characters"
    if mark.end < mark.start and mark.unit == "frames":
        return f"“{mark.label}” ends at frame {mark.end:g}, before it starts at frame {mark.start + 1:g}"
    if end < start:
        return f"“{mark.label}” ends at {end:g} s, before it starts at {start:g} s"
    # Half a period allows for rounding, and a millisecond for formats that keep no more.
    slack, duration = (max(0.5 / recording.rate, 0.001), recording.duration) if recording else (0.001, MAX_SECONDS)
    if not -slack <= start <= end <= duration + slack:
        length = f", which lasts {duration:g} s" if recording else ""
        return f"“{mark.label}” from {start:g} to {end:g} s lies outside its recording{length}"
    return ""
