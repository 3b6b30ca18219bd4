"""Background that looks like a gesture. It is a small part of a recording, and the cause of most false alarms."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from kinesics_ml.evaluation.metrics import LONGEST_TRIAL_US, MARGIN_US
from kinesics_ml.labels.event import to_seconds
from kinesics_ml.models.card import Card
from kinesics_ml.training.clips import Clip
from kinesics_ml.training.learner import Learner

PULL = 300  # a moment that is surely taken for a gesture is drawn this many times as often as a quiet one
QUIET = 0.03  # label smoothing alone leaves nearly this much probability to the gestures


def has_background(clip: Clip, card: Card) -> bool:
    return not clip.order and (clip.known & ~clip.marked).sum() > to_seconds(LONGEST_TRIAL_US) * card.inputs.rate


def find_lures(clip: Clip, learner: Learner) -> Clip:
    """The clip, with its background weighed by how far it fools the half-trained network."""
    if not has_background(clip, learner.card):
        return clip
    learner.loop.report("Finding background that looks like a gesture")
    inputs = learner.card.inputs
    fooled = 1 - np.exp(learner.predict(clip).frame[:, 0]).repeat(inputs.frames_per_step)[: len(clip)]
    margin = round(to_seconds(MARGIN_US) * inputs.rate)
    fooled[maximum_filter1d(clip.marked, 2 * margin + 1)] = 0  # beside a gesture, it is only an uncertain edge
    return replace(clip, lure=1 + PULL * np.maximum(fooled - QUIET, 0))
