"""Recordings in Parquet and NPY files, and writing our own Parquet."""

import json
import tokenize
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl
import polars.selectors as cs

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import HANDS, Layout, skeleton_layout
from kinesics_ml.recordings.readers.columns import MAX_COLUMNS, Columns, check_size, name_columns
from kinesics_ml.recordings.readers.reading import Reading
from kinesics_ml.recordings.recording import Recording

PARQUET_VERSION = 1


def write_parquet(recording: Recording, file: Path | IO[bytes]) -> None:
    """The column `time` in seconds, then the channels. The metadata holds what their names cannot say."""
    names = name_columns(["time", *recording.channels])
    frame = pl.DataFrame(recording.values, schema=names[1:], orient="row", nan_to_null=True)
    frame.insert_column(0, pl.Series("time", recording.times))
    layout = recording.layout
    bodies = layout.bodies if layout.name == "skeleton" else ()
    bones = [(body.joints[parent], body.joints[child]) for body in bodies for parent, child in body.bones]
    about = {"version": PARQUET_VERSION, "rate": recording.rate, "layout": layout.name, "bones": bones}
    frame.write_parquet(file, metadata={"kinesics": json.dumps(about)})


def read_parquet(path: Path, reading: Reading) -> Columns:
    with path.open("rb") as file:  # a path would be taken for a pattern or an address
        scan = pl.scan_parquet(file)
        check_size(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
        file.seek(0)
        about = pl.read_parquet_metadata(file).get("kinesics")
    frame.columns = name_columns(frame.columns)
    columns = Columns("Parquet", plain_types(frame))
    if about:
        _apply_metadata(columns, about)
    elif frame.columns[:1] == ["time"] and frame.dtypes[0].is_float() and len(frame) > 1:
        step = frame["time"].head(1000).diff().median()
        columns.time_unit = "s" if isinstance(step, float) and step < 1 else None  # as a data-set folder has it
    return columns


def peek_duration(path: Path) -> float:
    """Of a Parquet file as data-set folders have them, without reading its channels. 0 for any other file."""
    try:
        with path.open("rb") as file:
            times = pl.read_parquet(file, columns=["time"])["time"].cast(pl.Float64).to_numpy()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return 0.0
    step = float(np.median(np.diff(times))) if len(times) > 1 else 1.0
    return float(times[-1] - times[0]) + step + 1e-6 if step < 1 else 0.0


def _apply_metadata(columns: Columns, text: str) -> None:
    try:
        about = json.loads(text)
        version = about.pop("version")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("Its Kinesics metadata is damaged.") from None
    if version != PARQUET_VERSION:
        raise InputError("It was written by a later version of Kinesics.")
    stated = Reading.parse(about)
    columns.rate, columns.time_unit = stated.rate, "s"
    if stated.bones:
        columns.layout = skeleton_layout(columns.frame.columns[1:], stated.bones)
    else:
        columns.layout = Layout("signals") if stated.layout == "signals" else stated.layout


def plain_types(frame: pl.DataFrame) -> pl.DataFrame:
    """Only numbers and text. A date becomes text that says its zone, and a length of time becomes seconds."""
    if all(kind.is_float() for kind in frame.dtypes):
        return frame
    frame = frame.with_columns(
        cs.datetime().dt.to_string("iso"),
        cs.time().dt.to_string("%H:%M:%S%.f"),
        cs.duration().dt.total_microseconds() / 1e6,
        (cs.boolean() | cs.decimal()).cast(pl.Float64),
        (cs.categorical() | cs.enum()).cast(pl.String),
    )
    return frame.select(cs.numeric() | cs.string())


def read_npy(path: Path, reading: Reading) -> Columns:
    """(frames,), (frames, channels), (frames, joints, 3), (frames, 2, joints, 3), or records with named fields."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, OSError, EOFError, SyntaxError, TypeError, OverflowError, tokenize.TokenError) as error:
        raise InputError(f"It is not a plain NumPy array of numbers: {error}") from None
    if array.dtype.names and array.ndim == 1:
        fields = [name for name in array.dtype.names if array.dtype[name].kind in "biufU"]
        check_size(len(array), len(fields))
        series = (
            pl.Series(name, _native(array[field])) for name, field in zip(name_columns(fields), fields, strict=True)
        )
        return Columns("NumPy array", plain_types(pl.DataFrame(list(series))))
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
        raise InputError(f"It holds {array.dtype} in the shape {array.shape}, where frames of numbers are needed.")
    notes = []
    if array.ndim == 2 and array.shape[1] > max(array.shape[0], MAX_COLUMNS // 4):
        array = array.T
        notes.append("The array is far wider than it is long, so its rows were taken as the channels.")
    check_size(len(array), array.size // len(array))
    hands = (name for name, hand in HANDS.items() if array.shape[-2:] == (len(hand.joints), 3))
    layout = next(hands, None) if array.ndim > 2 and array.shape[1:-2] in ((), (1,), (2,)) else None
    values = array.reshape(len(array), -1).astype(_native_type(array))
    frame = pl.DataFrame(values, schema=name_columns([""] * values.shape[1]), orient="row")
    return Columns("NumPy array", frame, named=False, layout=layout, notes=notes)


def _native(array: np.ndarray) -> np.ndarray:
    return array.astype(str if array.dtype.kind == "U" else _native_type(array))


def _native_type(array: np.ndarray) -> type:
    return np.float32 if array.dtype.kind == "f" and array.dtype.itemsize <= 4 else np.float64
