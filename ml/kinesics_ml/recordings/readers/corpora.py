"""The files of SHREC 2021, IPN Hand and DHG, which have neither a header nor times."""

import re

import numpy as np

from kinesics_ml.recordings.layouts import HANDS
from kinesics_ml.recordings.readers.columns import Columns

_SHREC_VALUES = ("x", "y", "z", "qx", "qy", "qz", "qw")


def recognise_corpus(columns: Columns, file: str) -> None:
    """Gives such a file its corpus's channel names and rate."""
    width = columns.frame.width
    if columns.named or columns.layout or not all(kind.is_numeric() for kind in columns.frame.dtypes):
        return
    if width == 140 and _has_quaternions(columns):
        names = tuple(f"{joint}_{value}" for joint in HANDS["leap20"].joints for value in _SHREC_VALUES)
        columns.spare = frozenset(name for name in names if name[-2] == "q")
        columns.take(np.flatnonzero(~columns.empty_rows()))  # its tracker never drops out
        corpus, layout, rate = "SHREC 2021", "leap20", 50.0
    elif width == 63 and (columns.format.endswith("semicolons") or re.search(r"_[RL]_#?\d+\.", file)):
        corpus, layout, rate, names = "IPN Hand", "mediapipe21", 30.0, HANDS["mediapipe21"].channels()
    elif width == 66 and re.match(r"skeletons?_world", file, re.I):
        corpus, layout, rate, names = "DHG", "dhg22", 30.0, HANDS["dhg22"].channels()
    else:
        return
    columns.frame.columns = list(names)
    columns.format, columns.named, columns.layout = corpus, True, layout
    if not columns.rate:
        columns.rate = rate
        columns.notes.append(f"It has no times. {corpus} was recorded at {rate:g} Hz.")


def _has_quaternions(columns: Columns) -> bool:
    joints = columns.frame.head(1000).to_numpy().reshape(-1, 20, 7).astype(np.float64)
    lengths = np.linalg.norm(joints[..., 3:], axis=2)
    return 2 * np.sum(np.abs(lengths - 1) < 0.01) > np.sum(lengths > 0)
