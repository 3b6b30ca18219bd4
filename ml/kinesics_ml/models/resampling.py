"""Uneven samples to even frames. The frames are the same however the samples are batched."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

LONGEST_BRIDGE = 0.35  # seconds; frames in a longer gap are missing, not interpolated
ROUNDING = 1e-3  # of a frame: times are often stored to the microsecond
CHUNK = 8192


class Resampler:
    """Frame n lies n / rate seconds after the first sample, and is ready once a sample at or after it has come."""

    def __init__(self, rate: float, source_rate: float) -> None:
        self.rate = rate
        self.made = 0
        self._bridge = max(LONGEST_BRIDGE, 2.5 / source_rate)
        self._last: tuple[NDArray[np.float64], NDArray[np.float32]] | None = None

    def push(
        self, times: NDArray[np.float64], values: NDArray[np.float32]
    ) -> Iterator[tuple[NDArray[np.float32], NDArray[np.float64]]]:
        """Chunks of frames (n, channels), each with the times (n,) of the last samples that they needed."""
        values = np.where(np.isfinite(values), values, np.float32("nan"))
        if self._last:
            times, values = np.concatenate([self._last[0], times]), np.concatenate([self._last[1], values])
        self._last = times[-1:].copy(), values[-1:].copy()
        places = times * self.rate + ROUNDING
        while (count := min(math.floor(places[-1]) + 1 - self.made, CHUNK)) > 0:
            numbers = np.arange(self.made, self.made + count)
            self.made += count
            after = np.searchsorted(places, numbers)
            before = np.maximum(after - 1, 0)
            gap = times[after] - times[before]
            lead = times[after] - numbers / self.rate
            weight = np.clip(lead / np.maximum(gap, 1e-9), 0, 1).astype(np.float32)[:, None]  # of the sample before
            early, late = values[before], values[after]
            frames = late + weight * (early - late)
            frames = np.where(np.isnan(frames), np.where(weight > 0.5, early, late), frames)
            frames[(gap > self._bridge) & (lead * self.rate > ROUNDING)] = np.nan
            yield frames, times[after]
