"""A recording: samples in time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.recordings.layouts import Layout


@dataclass(frozen=True, eq=False)
class Recording:
    times: NDArray[np.float64]  # (frames,) seconds from the first sample; never decreasing, but maybe uneven
    values: NDArray[np.float32]  # (frames, channels); NaN is a missing value
    channels: tuple[str, ...]
    layout: Layout
    rate: float  # the usual number of samples a second

    @property
    def frames(self) -> int:
        return len(self.times)

    @property
    def duration(self) -> float:
        """A recording ends one period after its last sample."""
        return float(self.times[-1]) + 1 / self.rate
