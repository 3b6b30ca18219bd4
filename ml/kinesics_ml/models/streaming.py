"""A live model on samples as they come."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event
from kinesics_ml.models.decoding import start_live_decoder, to_event
from kinesics_ml.models.resampling import Resampler
from kinesics_ml.models.runtime import Runtime, pad_to_steps
from kinesics_ml.recordings.layouts import Layout

TAIL_STEPS = 6  # of missing frames after the last sample, in which a gesture that has just ended is announced
LONGEST_SILENCE = 60.0  # seconds; after a longer one the model starts afresh, and does not work through it


@dataclass(frozen=True, eq=False)
class Update:
    times: NDArray[np.float64]  # (steps,) seconds from the first sample
    probabilities: NDArray[np.float32]  # (steps, 1 + labels); column 0 is "no gesture"
    events: list[Event]


class Stream:
    """One device's state. Its size is fixed, however long it runs."""

    def __init__(
        self, runtime: Runtime, channels: Sequence[str], layout: Layout, rate: float, sensitivity: float = 0.5
    ) -> None:
        self._runtime, self._card = runtime, runtime.card
        self._columns = self._card.inputs.columns(channels, layout, rate)
        self._width, self._rate = len(channels), rate
        self.sensitivity = sensitivity
        self._origin: float | None = None
        self._now = 0.0
        self._restart(0)

    @property
    def sensitivity(self) -> float:
        """From 0, which announces only what is certain, to 1, which announces every hint."""
        return self._sensitivity

    @sensitivity.setter
    def sensitivity(self, value: float) -> None:
        if not 0 <= value <= 1:
            raise InputError(f"The sensitivity must be from 0 to 1, not {value}.")
        self._sensitivity = value

    def push(self, times: ArrayLike, values: ArrayLike) -> Update:
        """`times` (n,) are seconds on any clock that never goes back. `values` is (n, channels)."""
        times, values = np.asarray(times, np.float64), np.asarray(values, np.float32)
        if not len(times):
            return self._merge([])
        if values.shape != (len(times), self._width):
            raise InputError(f"Expected {len(times)} samples of {self._width} values, not an array of {values.shape}.")
        origin = times[0] if self._origin is None else self._origin
        times = times - origin
        gaps = np.diff(times, prepend=self._now)
        if not (np.isfinite(times[-1]) and gaps.min() >= 0):
            raise InputError("The samples' times must be numbers that never go back.")
        self._origin = origin
        updates = []
        cuts = [0, *(np.flatnonzero(gaps[1:] > LONGEST_SILENCE) + 1), len(times)]
        for start, end in pairwise(cuts):
            if gaps[start] > LONGEST_SILENCE:
                self._restart(int(times[start] / self._card.inputs.step))
            for frames, needed in self._resampler.push(times[start:end], values[start:end, self._columns]):
                updates.append(self._advance(frames, needed))
        self._now = float(times[-1])
        return self._merge(updates)

    def finish(self) -> Update:
        """Call it when the device stops: a gesture that ended with the last samples is still to be announced."""
        if self._origin is None:
            return self._merge([])
        frames = pad_to_steps(self._waiting, self._card.inputs.frames_per_step, TAIL_STEPS)[len(self._waiting) :]
        update = self._advance(frames, np.full(len(frames), self._now))
        self._restart(int(self._now / self._card.inputs.step) + 1)
        return update

    def _restart(self, step: int) -> None:
        self._resampler = Resampler(self._card.inputs.rate, self._rate)
        self._resampler.made = step * self._card.inputs.frames_per_step
        self._decoder = start_live_decoder(self._card)
        self._decoder.steps = step
        self._past = self._runtime.blank_past()
        self._waiting = np.empty((0, len(self._columns)), np.float32)  # the frames of a step that is not yet whole

    def _advance(self, frames: NDArray[np.float32], needed: NDArray[np.float64]) -> Update:
        size = self._card.inputs.frames_per_step
        times = needed[size - 1 - len(self._waiting) :: size]
        frames = np.concatenate([self._waiting, frames])
        self._waiting = frames[len(times) * size :].copy()
        if not len(times):
            return self._merge([])
        outputs, self._past = self._runtime.run(frames[: len(times) * size], self._past)
        events = [
            to_event(span, self._card, times[row] + 1 / self._rate, announced=times[row])
            for row, span in self._decoder.push(outputs, self._sensitivity)
        ]
        return Update(times, np.exp(outputs.frame), events)

    def _merge(self, updates: Sequence[Update]) -> Update:
        if len(updates) == 1:
            return updates[0]
        nothing = np.empty((0, len(self._card.labels) + 1), np.float32)
        return Update(
            np.concatenate([np.empty(0), *(update.times for update in updates)]),
            np.concatenate([nothing, *(update.probabilities for update in updates)]),
            [event for update in updates for event in update.events],
        )
