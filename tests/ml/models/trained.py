"""Models that are trained once, briefly and on simulated data, for all the tests that only use them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from kinesics_ml.recordings.simulation import eyewear_dataset, hand_dataset
from kinesics_ml.training.settings import Settings
from kinesics_ml.training.train import train

FOLDER = TemporaryDirectory()


@cache
def hand_model():
    return train(hand_dataset(), Path(FOLDER.name, "hand"), Settings(effort=0.04, rounds=0), threads=1)


@cache
def live_model():
    return train(eyewear_dataset(), Path(FOLDER.name, "live"), Settings(effort=0.1, live=True), threads=1)
