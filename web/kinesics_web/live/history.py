"""A stream's latest samples, and what they show about its sensors."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kinesics_web.live.protocol import MAX_BATCH_SAMPLES, Format

HISTORY_SECONDS = 90
MAX_HISTORY_VALUES = 4_000_000
RAILS = [rail for bits in (8, 10, 11, 12, 14, 15, 16, 23, 24) for rail in (2**bits - 1, -(2**bits))]

Fault = Literal["missing", "flat", "saturated"]


def history_seconds(stream: Format) -> float:
    return min(HISTORY_SECONDS, MAX_HISTORY_VALUES / len(stream.channels) / stream.rate)


class History:
    """A ring of fixed size."""

    def __init__(self, stream: Format) -> None:
        width = len(stream.channels)
        self.capacity = max(3 * MAX_BATCH_SAMPLES, int(history_seconds(stream) * stream.rate))
        self._times = np.empty(self.capacity)
        self._values = np.empty((self.capacity, width), np.float32)
        self.count = 0  # of all samples ever added
        self.newest = 0.0

    def add(self, times: NDArray[np.float64], values: NDArray[np.float32]) -> None:
        """Samples that share a time are set a microsecond apart, so that a time tells which were already stored."""
        if not len(times):
            return
        ramp = np.arange(1, len(times) + 1) * 1e-6
        times = np.maximum.accumulate(np.maximum(times - ramp, self.newest)) + ramp
        self.newest = float(times[-1])
        rows = np.arange(self.count, self.count + len(times)) % self.capacity
        self._times[rows], self._values[rows] = times, values
        self.count += len(times)

    def between(self, after: float, until: float) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        """Copies of the samples later than `after`, up to and including `until`."""
        size = min(self.count, self.capacity)
        oldest = (self.count - size) % self.capacity
        first, last = np.searchsorted(self._times[oldest:size], (after, until), "right") + np.searchsorted(
            self._times[:oldest], (after, until), "right"
        )
        rows = (oldest + np.arange(first, last)) % self.capacity
        return self._times[rows], self._values[rows]


def find_faults(values: NDArray[np.float32], stream: Format) -> dict[str, Fault]:
    """The channels that look wrong over these few seconds."""
    if len(values) < 2 * stream.rate:
        return {}
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    at_low, at_high = (values == low).mean(axis=0), (values == high).mean(axis=0)
    joints = [column for body in stream.layout.bodies for joint in body.columns for column in joint]
    tracked = set(joints) if (high[joints] > low[joints]).any() else set()
    faults: dict[str, Fault] = {}
    for column in np.flatnonzero(np.isnan(low) | (np.maximum(at_low, at_high) > 0.3)):
        name = stream.channels[column]
        held = high[column] if at_high[column] >= at_low[column] else low[column]
        if np.isnan(held):
            faults[name] = "missing"
        elif name.lower().startswith("quat"):
            continue  # an orientation sensor rounds a still head to one value
        elif column in tracked:
            continue  # a tracker may measure from one joint, as MediaPipe measures depth from the wrist
        elif held in RAILS:
            faults[name] = "saturated"
        elif low[column] == high[column]:
            faults[name] = "flat"
        elif len(np.unique(values[:, column])) > 20:  # with fewer, it is a quiet signal in coarse steps
            faults[name] = "saturated"
    return faults
