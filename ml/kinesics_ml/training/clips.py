"""Recordings as training sees them: resampled, with their labels counted in frames."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.metrics import can_examine
from kinesics_ml.labels.event import to_seconds
from kinesics_ml.models.inputs import Inputs
from kinesics_ml.recordings.dataset import Entry
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording

BODY_RATE = 30.0  # hands and bodies hold nothing quicker that tells gestures apart
SIGNAL_RATE = 256.0  # keeps the buzz of muscles
READINGS = 12  # of all channels' levels in a step, at most, where so few channels leave room for more than four each
LONGEST_ORDER_ONLY = 600.0  # seconds; CTC's work grows with the length times the number of gestures
LONGEST_BARE_TRIAL = 4.0  # seconds; a recording this short with one order-only label is a cut trial


class Mark(NamedTuple):
    kind: int  # counts from 1
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    participant: str
    frames: NDArray[np.float32]  # (frames, channels)
    known: NDArray[np.bool_]  # (frames,) where the absence of a mark means background
    marks: tuple[Mark, ...] = ()
    order: tuple[int, ...] = ()  # in place of marks
    examinable: bool = False
    weight: float = 1.0  # how often it is drawn
    offset: int = 0  # of its first frame, in its recording
    lure: NDArray[np.float32] | None = None  # (frames,) how often each moment of background is drawn

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def kinds(self) -> tuple[int, ...]:
        return self.order or tuple(mark.kind for mark in self.marks)

    @property
    def whole_trial(self) -> bool:
        return len(self.marks) == 1 and self.marks[0].end - self.marks[0].start >= 0.9 * len(self)

    @property
    def marked(self) -> NDArray[np.bool_]:
        marked = np.zeros(len(self), bool)
        for _, start, end in self.marks:
            marked[math.floor(start) : math.ceil(end)] = True
        return marked

    def cut(self, start: int, end: int) -> "Clip":
        """A mark that the cut would split is left out, and its time becomes unknown."""
        start, end = max(start, 0), min(end, len(self))
        known, marks = self.known[start:end].copy(), []
        for kind, first, last in self.marks:
            if start <= first and last <= end:
                marks.append(Mark(kind, first - start, last - start))
            elif first < end and last > start:
                known[max(math.floor(first) - start, 0) : math.ceil(last) - start] = False
        frames, offset = self.frames[start:end], self.offset + start
        return replace(self, frames=frames, known=known, marks=tuple(marks), offset=offset, lure=None)


def count_kinds(clips: Sequence[Clip]) -> Counter[int]:
    return Counter(kind for clip in clips for kind in clip.kinds)


def choose_inputs(recording: Recording, entries: Sequence[Entry]) -> Inputs:
    """The step is as long as the shorter gestures allow, as a longer step sees further for the same work."""
    lengths = [to_seconds(event.end_us - event.start_us) for entry in entries for event in entry.events]
    short = float(np.quantile(lengths, 0.1)) if lengths else 0.0
    if not recording.layout.bodies:
        rate = float(f"{min(recording.rate, SIGNAL_RATE):.4g}")
        frames = rate * float(np.clip(short / 12, 0.06, 0.1) if lengths else 0.1)
        size = 4 * round(frames / 4) if frames >= 3.5 else max(round(frames), 1)
        bins = max([4, *(count for count in range(1, READINGS // len(recording.channels) + 1) if size % count == 0)])
        return Inputs(layout=recording.layout, channels=recording.channels, rate=rate, frames_per_step=size, bins=bins)
    columns: list[int] = []
    bodies = []
    for body in recording.layout.bodies:
        places = range(len(columns), len(columns) + 3 * len(body.joints), 3)
        bodies.append(replace(body, columns=tuple((at, at + 1, at + 2) for at in places)))
        columns += [column for joint in body.columns for column in joint]
    rate = float(f"{min(recording.rate, BODY_RATE):.4g}")
    return Inputs(
        layout=Layout(recording.layout.name, tuple(bodies)),
        channels=tuple(recording.channels[column] for column in columns),
        rate=rate,
        frames_per_step=max(round(rate * float(np.clip(short / 6, 0.067, 0.2) if lengths else 0.1)), 1),
    )


def load_clip(entry: Entry, inputs: Inputs, labels: Sequence[str]) -> Clip:
    recording = entry.load()
    try:
        frames = inputs.frames(recording)
    except InputError as error:
        raise InputError(f"{entry.name} does not fit the other recordings. {error}") from error
    known = np.full(len(frames), entry.coverage is None and entry.split != "unlabelled")
    if entry.split == "unlabelled":
        return Clip(entry.name, entry.participant, frames, known)
    for start, end in entry.coverage or ():
        known[round(to_seconds(start) * inputs.rate) : round(to_seconds(end) * inputs.rate)] = True
    marks = []
    for event in entry.events:
        first = min(to_seconds(event.start_us) * inputs.rate, len(frames) - 1)
        last = min(max(to_seconds(event.end_us) * inputs.rate, first + 1), len(frames))
        marks.append(Mark(labels.index(event.label) + 1, first, last))
    order = tuple(labels.index(label) + 1 for label in entry.order)
    if len(order) == 1 and recording.duration <= LONGEST_BARE_TRIAL:
        marks, order = [Mark(order[0], 0, len(frames))], ()
    if order and recording.duration > LONGEST_ORDER_ONLY:
        raise InputError(
            f"{entry.name} has order-only labels and is longer than {LONGEST_ORDER_ONLY / 60:.0f} minutes. "
            "Cut it into shorter recordings, or give its labels times."
        )
    if len(order) * 4 * inputs.frames_per_step > len(frames):
        raise InputError(f"{entry.name} is too short to hold its {len(order)} order-only labels.")
    return Clip(entry.name, entry.participant, frames, known, tuple(marks), order, can_examine(entry))
