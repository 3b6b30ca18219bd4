"""Fits a trained model to one person."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.metrics import drop_rest_labels
from kinesics_ml.models.model import Model
from kinesics_ml.models.saving import load_weights, save_model
from kinesics_ml.recordings.dataset import Dataset
from kinesics_ml.training.check import count_gestures
from kinesics_ml.training.clips import load_clip
from kinesics_ml.training.learner import Learner
from kinesics_ml.training.loop import Loop, compute
from kinesics_ml.training.settings import Listener, Settings
from kinesics_ml.training.train import check_destination

STEPS = 200
PACE = 0.4  # of the recipe's learning rate
STRENGTH = 0.4  # of the augmentation, which in full would wash out what is this person's own
OWN_SHARE = 0.8  # of each batch; the rest rehearses the training data, so that nothing is forgotten
REHEARSED_GESTURES = 400  # bounds the time spent reading a large data set


def calibrate(
    model: Model,
    dataset: Dataset,
    participant: str,
    out: Path,
    *,
    effort: float = 1.0,
    progress: Listener | None = None,
    threads: int | None = None,
) -> Model:
    """Reads the participant's `calibration` recordings and the `train` split."""
    card = model.card
    steps = max(round(STEPS * Settings(effort=effort).effort), 1)
    check_destination(out)
    own = [drop_rest_labels(entry) for entry in dataset.select("calibration", participant)]
    if not own:
        people = sorted({entry.participant for entry in dataset.select("calibration")})
        others = f" These participants have some: {', '.join(people)}." if people else ""
        raise InputError(f"The participant “{participant}” has no recordings in the calibration split.{others}")
    counts = count_gestures(own)
    if not counts:
        raise InputError(f"The calibration recordings of “{participant}” have no labels. Label a few of each gesture.")
    if unknown := sorted(set(counts) - set(card.labels)):
        raise InputError(f"The model does not know {', '.join(unknown)}. To add a gesture, train a new model.")

    loop = Loop(card.seed, progress)
    loop.planned = steps
    clips = [load_clip(entry, card.inputs, card.labels) for entry in own]
    known = [drop_rest_labels(entry) for entry in dataset.select("train")]
    known = [entry for entry in known if set(count_gestures([entry])) <= set(card.labels)]
    rehearsed, gestures = [], 0
    for index in np.random.default_rng(card.seed).permutation(len(known)):
        if gestures < REHEARSED_GESTURES:
            loop.report("Reading the recordings")
            rehearsed.append(load_clip(known[index], card.inputs, card.labels))
            gestures += len(rehearsed[-1].kinds)
    weight = max(gestures / counts.total() * OWN_SHARE / (1 - OWN_SHARE), 1)
    with compute(threads, card.seed) as device:
        learner = Learner(card, loop, device)
        learner.strength = STRENGTH
        load_weights(learner.network, model.folder)
        learner.learn([*(replace(clip, weight=weight) for clip in clips), *rehearsed], steps, "Calibrating", pace=PACE)
        # The few examples are all needed to learn from, and the old scores are not this model's.
        changes = {"calibrated_for": participant, "validation": None, "curve": tuple(loop.curve), "rounds": ()}
        save_model(learner.network.cpu(), card.model_copy(update=changes), out)
    return Model.load(out)
