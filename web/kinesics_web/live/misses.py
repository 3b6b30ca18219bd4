"""Finding the gesture that a model missed. The person says which it was, but not exactly when."""

import numpy as np

from kinesics_ml.recordings.recording import Recording
from kinesics_web.annotation.progress import count_labels
from kinesics_web.datasets.models import Recording as StoredRecording
from kinesics_web.live.captures import MISS_SECONDS
from kinesics_web.live.models import Capture

FALLBACK_SECONDS = 1.0  # for a gesture that has no timed label yet
CLEAR_MOVEMENT = 4  # times the energy of rest


def locate_miss(capture: Capture, recording: Recording, zero: float) -> tuple[float, float]:
    """In seconds of the recording, whose first sample has the stream time `zero`."""
    counts = count_labels(capture.dataset, capture.author)
    usual = next((count.mean_seconds for count in counts if count.label.name == capture.missed), None)
    last = capture.device.detections.filter(false_alarm=False, announced__lt=capture.end).last()
    return locate_movement(recording, usual or FALLBACK_SECONDS, last.end - zero if last else 0)


def locate_movement(recording: Recording, length: float, recognised_until: float = 0) -> tuple[float, float]:
    """The stretch of this length, within the last seconds, in which the signals stray furthest from rest.

    It follows the last recognised gesture, unless nothing moved since: then that gesture was taken for another.
    """
    values = np.ma.masked_invalid(recording.values)
    away = values - np.ma.median(values, axis=0)
    spread = np.ma.median(abs(away), axis=0) + 0.05 * abs(away).max(axis=0)  # most of the recording is rest
    energy = np.cumsum(np.ma.filled(((away / spread) ** 2).sum(axis=1), 0))
    length, times = min(length, MISS_SECONDS, recording.duration), recording.times
    gains = energy[np.searchsorted(times, times + length, "right") - 1] - energy
    rest = np.quantile(gains[times <= max(0, times[-1] - length)], 0.25)
    gains[times < times[-1] - MISS_SECONDS] = -1
    later = np.where(times > recognised_until + 0.3, gains, -1)  # a model may announce a gesture before it has ended
    if later.max() <= CLEAR_MOVEMENT * rest:
        later = np.where(times > min(recognised_until, times[-1]) - 1.5 * length, gains, -1)
    start = min(float(times[np.argmax(later)]), recording.duration - length)
    return start, start + length


def retract_mistakes(capture: Capture, start: float, end: float) -> None:
    """What the model announced during the missed gesture was wrong, but its time is no background."""
    wrong = capture.device.detections.filter(start__lt=end - 0.1, end__gt=start + 0.1).exclude(label=capture.missed)
    Capture.objects.filter(false_alarm__in=wrong).delete()
    StoredRecording.objects.filter(pk__in=wrong.values("background")).delete()
    wrong.update(false_alarm=True)
