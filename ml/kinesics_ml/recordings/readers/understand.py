"""Working out what a file means: its times, channels, layout and labels."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.gaps import describe_gaps
from kinesics_ml.recordings.layouts import Layout, name_channels, recognise_layout, skeleton_layout
from kinesics_ml.recordings.readers import arrays, biosignals, bvh, delimited, json_frames
from kinesics_ml.recordings.readers.clock import find_timing, is_time_name
from kinesics_ml.recordings.readers.columns import Columns, check_size
from kinesics_ml.recordings.readers.compound import split_compounds
from kinesics_ml.recordings.readers.corpora import recognise_corpus
from kinesics_ml.recordings.readers.label_columns import find_label_columns, read_label_columns
from kinesics_ml.recordings.readers.long_form import widen
from kinesics_ml.recordings.readers.reading import MAX_FILE_BYTES, Reading, Understood
from kinesics_ml.recordings.recording import Recording
from kinesics_ml.tables import column_key

_SIGNATURES: dict[bytes, Callable[[Path, Reading], Columns]] = {
    rb"PAR1": arrays.read_parquet,
    rb"\x93NUMPY": arrays.read_npy,
    rb"XDF:": biosignals.read_xdf,
    rb"(0 {7}|\xffBIOSEMI)[^\n]{160}\d\d\.\d\d\.\d{4}\.": biosignals.read_edf,
    rb"(?i)(\xef\xbb\xbf)?\s*HIERARCHY\s": bvh.read_bvh,
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{])': json_frames.read_json,
}
_SUFFIXES = {".json": json_frames.read_json, ".edf": biosignals.read_edf, ".bdf": biosignals.read_edf}
_COUNTER = re.compile(r"(sample|frame|packet|row)?(index|idx|id|no|number|num|count|counter)|frame|sample|unnamed\d*")
_REMARK = re.compile(r"marker|comment|note|event|label|^column\d+$")


def understand(path: Path, reading: Reading | None = None, name: str = "") -> Understood:
    """`name` is what to call the file in messages."""
    name = name or path.name
    try:
        return _understand(path, reading or Reading(), name)
    except InputError as error:
        message = str(error)
        raise InputError(
            name + message.removeprefix(path.name) if message.startswith(path.name) else f"{name}: {message}"
        ) from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{name} is damaged: {str(error).splitlines()[0][:200]}") from None


def _understand(path: Path, reading: Reading, name: str) -> Understood:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"It is larger than {MAX_FILE_BYTES // 10**9} GB, which is the limit.")
    with path.open("rb") as file:
        start = file.read(256)
    by_name = _SUFFIXES.get(path.suffix.lower(), delimited.read_delimited)
    read = next((read for mark, read in _SIGNATURES.items() if re.match(mark, start)), by_name)
    columns = read(path, reading)
    check_size(*columns.frame.shape)
    if columns.frame.is_empty():
        raise InputError("It has no samples.")
    split_compounds(columns)
    recognise_corpus(columns, path.name)
    widen(columns)
    reading = _match_columns(reading, columns.frame.columns)
    timing = find_timing(columns, reading)
    label_columns = find_label_columns(columns.frame) if reading.label_columns is None else reading.label_columns
    chosen = reading.channels or _choose_channels(columns, {timing.column, *label_columns})
    if text := [channel for channel in chosen if not columns.frame.schema[channel].is_numeric()]:
        raise InputError(f"The column “{text[0]}” holds text, so it cannot be a channel.")
    channels, layout = _choose_layout(columns, reading, chosen)
    marks = (*columns.marks, *read_label_columns(columns, label_columns, name))
    recording = Recording(timing.times, _gather(columns, chosen), channels, layout, timing.rate)
    made = {
        "time_column": timing.column,
        "time_unit": timing.unit,
        "rate": timing.rate,
        "layout": layout.name,
        "channels": chosen,
        "label_columns": label_columns,
        "stream": columns.stream,
    }
    question = columns.question or timing.question
    return Understood(
        name,
        columns.format,
        recording,
        reading.model_copy(update=made | ({question.field: None} if question else {})),
        tuple(columns.frame.columns),
        columns.streams,
        timing.clock,
        marks,
        (*columns.notes, *describe_gaps(recording)),
        question,
    )


def _match_columns(reading: Reading, names: list[str]) -> Reading:
    """The same reading, with its column names spelt as this file spells them."""

    def match(wanted: str) -> str:
        for name in (name for name in (wanted, *names) if name in names and column_key(name) == column_key(wanted)):
            return name
        raise InputError(f"It has no column “{wanted}”. Its columns are: {', '.join(names[:30])}.")

    lists = {"channels": reading.channels, "label_columns": reading.label_columns}
    matched = {field: wanted and tuple(dict.fromkeys(map(match, wanted))) for field, wanted in lists.items()}
    return reading.model_copy(update={**matched, "time_column": reading.time_column and match(reading.time_column)})


def _choose_channels(columns: Columns, taken: set[str]) -> tuple[str, ...]:
    """Counters and other clocks would teach a model when something happened, in place of what."""
    frame = columns.frame

    def is_channel(name: str, kind: pl.DataType) -> bool:
        key = column_key(name)
        if not kind.is_numeric() or name in taken or name in columns.spare:
            return False
        if columns.layout:
            return True
        return not (_COUNTER.fullmatch(key) or is_time_name(name) or (_REMARK.search(key) and not frame[name].count()))

    channels = tuple(name for name, kind in frame.schema.items() if is_channel(name, kind))
    if not channels:
        raise InputError("It has no column of numbers that could be a channel.")
    if text := [
        name
        for name, kind in frame.schema.items()
        if kind == pl.String and name not in taken and not is_time_name(name)
    ]:
        columns.notes.append(f"These columns hold text, and are not channels: {', '.join(text[:10])}.")
    return channels


def _choose_layout(columns: Columns, reading: Reading, channels: tuple[str, ...]) -> tuple[tuple[str, ...], Layout]:
    if reading.bones:
        return channels, skeleton_layout(channels, reading.bones)
    stated = columns.layout if reading.channels in (None, tuple(columns.frame.columns[1:])) else None
    found = stated if isinstance(stated, Layout) else recognise_layout(channels)
    wanted = reading.layout or (stated if isinstance(stated, str) else found.name)
    if wanted == found.name:
        return channels, found
    if wanted == "signals":
        return channels, Layout("signals")
    if wanted == "skeleton":
        return channels, skeleton_layout(channels, ())
    channels = name_channels(wanted, len(channels))
    return channels, recognise_layout(channels)


def _gather(columns: Columns, channels: tuple[str, ...]) -> np.ndarray:
    """(frames, channels). It empties `columns` as it goes, so that a long recording is never in memory twice."""
    values = np.empty((len(columns.frame), len(channels)), np.float32)
    for start in range(0, len(values), 100_000):
        block = values[start : start + 100_000]
        with np.errstate(over="ignore"):
            block[:] = columns.frame.head(len(block))[list(channels)].to_numpy()
        block[np.isinf(block)] = np.nan
        columns.frame = columns.frame.slice(len(block))
    return values
