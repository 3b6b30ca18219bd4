"""XDF, as Lab Streaming Layer records it, and EDF or BDF. Their libraries come with the `formats` extra."""

import importlib
import logging
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import polars as pl

from kinesics_ml.errors import InputError
from kinesics_ml.labels.marks import MAX_LABEL_LENGTH, Mark
from kinesics_ml.recordings.readers.columns import Columns, check_size, name_columns
from kinesics_ml.recordings.readers.reading import Question, Reading


def read_xdf(path: Path, reading: Reading) -> Columns:
    """One stream of numbers is the recording, and the streams of markers are its labels."""
    pyxdf = _import("pyxdf")
    logging.getLogger("pyxdf").setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file:
            streams = [
                stream for stream in pyxdf.load_xdf(file, dejitter_timestamps=False)[0] if len(stream["time_stamps"])
            ]
        names = name_columns(str(stream["info"]["name"][0]) for stream in streams)
    except Exception as error:  # pyxdf lets through whatever its parsing runs into
        raise InputError(f"It is a damaged XDF file ({type(error).__name__}).") from None
    signals = {name: s for name, s in zip(names, streams, strict=True) if isinstance(s["time_series"], np.ndarray)}
    if not signals:
        raise InputError("It has no stream of numbers.")
    if reading.stream not in (None, *signals):
        raise InputError(f"It has no stream “{reading.stream}”. Its streams are: {', '.join(signals)}.")
    chosen = reading.stream or max(signals, key=lambda name: signals[name]["time_series"].size)
    stream = signals[chosen]
    values = stream["time_series"]
    check_size(*values.shape)
    schema = name_columns(["time", *_label_channels(stream["info"], values.shape[1])])
    frame = pl.DataFrame(values.astype(np.float32), schema=schema[1:], orient="row")
    frame.insert_column(0, pl.Series("time", stream["time_stamps"]))
    marks = [
        Mark(marker[0].strip(), time, time, f"{path.name}, marker {number} of “{name}”", unit="clock")
        for name, markers in zip(names, streams, strict=True)
        if name not in signals
        for number, (time, marker) in enumerate(
            zip(markers["time_stamps"].tolist(), markers["time_series"], strict=False), 1
        )
        if marker and 0 < len(marker[0].strip()) <= MAX_LABEL_LENGTH
    ]
    unsure = len(signals) > 1 and not reading.stream
    return Columns(
        "XDF",
        frame,
        rate=rate if (rate := float(stream["info"]["nominal_srate"][0])) > 0 else None,
        time_unit="s",
        marks=marks,
        notes=[] if stream.get("footer") else ["The stream has no footer, so the file may be cut off before its end."],
        streams=tuple(signals),
        stream=chosen,
        question=Question("stream", f"It has several streams: {', '.join(signals)}. Which is wanted?")
        if unsure
        else None,
    )


def _label_channels(info: Any, count: int) -> list[str]:
    try:
        labels = [str(channel["label"][0]) for channel in info["desc"][0]["channels"][0]["channel"]]
    except (TypeError, IndexError, KeyError):
        labels = []
    return labels if len(labels) == count else [f"channel {number}" for number in range(1, count + 1)]


def read_edf(path: Path, reading: Reading) -> Columns:
    pyedflib = _import("pyedflib")
    try:
        with pyedflib.EdfReader(str(path)) as edf:
            lengths = edf.getNSamples()
            if not len(lengths) or not lengths.min():
                raise InputError("It has no signals.")
            frames = int(lengths.max())
            check_size(frames, len(lengths))
            series = [
                pl.Series(name, edf.readSignal(at).astype(np.float32)[np.arange(frames) * lengths[at] // frames])
                for at, name in enumerate(name_columns(edf.getSignalLabels()))
            ]
            rate = float(edf.getSampleFrequencies().max())
            annotations = list(zip(*(part.tolist() for part in edf.readAnnotations()), strict=True))
    except (OSError, ZeroDivisionError, UnicodeError) as error:
        raise InputError(f"It cannot be read as EDF: {str(error).removeprefix(f'{path}: ')}") from None
    marks = [
        Mark(text.strip(), onset, onset + max(length, 0), f"{path.name}, annotation {number}")
        for number, (onset, length, text) in enumerate(annotations, 1)
    ]
    slower = [column.name for column, length in zip(series, lengths, strict=True) if length < frames]
    notes = [f"Slower channels hold each value until their next: {', '.join(slower)}."] if slower else []
    return Columns("EDF", pl.DataFrame(series), rate=rate, marks=marks, notes=notes)


def _import(library: str) -> ModuleType:
    try:
        return importlib.import_module(library)
    except ImportError:
        raise InputError(f"Reading it needs the library {library}: pip install {library}") from None
