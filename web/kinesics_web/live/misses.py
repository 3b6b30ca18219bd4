"""Finding the gesture that a model missed. The person says which it was, but not exactly when."""

import numpy as np

from kinesics_ml.recordings.recording import Recording
from kinesics_web.annotation.progress import count_labels
from kinesics_web.live.models import Capture

FALLBACK_SECONDS = 1.0


def usual_length(capture: Capture) -> float:
    counts = count_labels(capture.dataset, capture.author)
    return next((count.mean_seconds for count in counts if count.label.name == capture.missed), 0) or FALLBACK_SECONDS


def locate_movement(recording: Recording, last_seconds: float, length: float) -> tuple[float, float]:
    """The stretch of this length, within the last seconds, in which the signals stray furthest from rest."""
    values = np.ma.masked_invalid(recording.values)
    away = values - np.ma.median(values, axis=0)
    spread = np.ma.median(abs(away), axis=0) + 0.05 * abs(away).max(axis=0)  # most of the recording is rest
    energy = np.cumsum(np.ma.filled(((away / spread) ** 2).sum(axis=1), 0))
    length, times = min(length, last_seconds, recording.duration), recording.times
    gains = energy[np.searchsorted(times, times + length, "right") - 1] - energy
    gains[times < times[-1] - last_seconds] = -1
    start = min(float(times[np.argmax(gains)]), recording.duration - length)
    return start, start + length
