"""Where a recording has no data."""

import numpy as np

from kinesics_ml.recordings.recording import Recording


def shortest_gap(recording: Recording) -> float:
    """A longer step, in seconds, is a dropout. The pauses between a device's usual bursts are none."""
    steps = np.diff(recording.times)
    burst = float(np.quantile(steps, 0.95, method="lower")) if len(steps) else 0.0
    return max(2.5 / recording.rate, 1.5 * burst)


def describe_gaps(recording: Recording) -> list[str]:
    """A sentence each on dropouts, repeated and uneven times and missing values, where there are any."""
    notes = []
    times, steps = recording.times, np.diff(recording.times)
    if len(gaps := np.flatnonzero(steps > shortest_gap(recording))):
        longest = gaps[steps[gaps].argmax()]
        notes.append(f"Dropouts: {len(gaps):,}. The longest lasts {steps[longest]:.3g} s, from {times[longest]:.2f} s.")
    if repeats := np.count_nonzero(steps == 0):
        notes.append(f"Repeated times: {repeats:,}, first at {times[np.argmin(steps)]:.2f} s. All rows were kept.")
    if (uneven := np.count_nonzero(np.abs(steps * recording.rate - 1) > 0.5)) > len(gaps) + repeats:
        notes.append(f"Uneven times: {uneven:,} of {len(steps):,} steps are off by more than half a period.")
    if incomplete := np.count_nonzero(np.isnan(recording.values.min(axis=1))):
        notes.append(f"Missing values: {incomplete:,} of {recording.frames:,} frames have some.")
    return notes
