"""Labels that a recording carries in its own columns: one name a row, or one column of flags a label."""

from collections.abc import Iterator, Sequence

import polars as pl

from kinesics_ml.errors import InputError
from kinesics_ml.labels.marks import Mark
from kinesics_ml.recordings.readers.columns import Columns, words
from kinesics_ml.tables import column_key

MAX_RUNS = 100_000
_ALWAYS = {"label", "labels", "class", "gesture", "activity", "annotation", "gesturelabel", "gesturename", "classlabel"}
_IF_TEXT = {"event", "marker", "action", "tag"}  # as numbers, these are trigger channels
_BACKGROUND = ["", "0", "-1", "none", "null", "nan", "false", "background", "no gesture", "no_gesture", "non-gesture"]
_FLAGS = {"x", "1", "true", "yes"}


def find_label_columns(frame: pl.DataFrame) -> tuple[str, ...]:
    return tuple(
        name
        for name, kind in frame.schema.items()
        if column_key(name) in _ALWAYS
        or words(name)[:1] == ["label"]
        or (column_key(name) in _IF_TEXT and kind == pl.String)
    )


def read_label_columns(columns: Columns, names: Sequence[str], file: str) -> Iterator[Mark]:
    for name in names:
        cells = columns.frame[name].cast(pl.String).fill_null("").str.normalize("NFC")
        if columns.frame.schema[name].is_float():
            cells = cells.str.strip_suffix(".0")
        runs = cells.rle().struct.unnest().with_columns(end=pl.col("len").cum_sum())
        runs = runs.filter(~pl.col("value").str.to_lowercase().is_in(_BACKGROUND))
        if len(runs) > MAX_RUNS:
            raise InputError(f"The label column “{name}” changes more than {MAX_RUNS:,} times. Is it a channel?")
        flags = column_key(name) not in _ALWAYS and set(runs["value"].str.to_lowercase()) <= _FLAGS
        for length, value, end in runs.iter_rows():
            label = _name_flag(name, names) if flags else value
            yield Mark(label, end - length, end, f"{file}, {columns.place(end - length)}", unit="frames")


def _name_flag(name: str, names: Sequence[str]) -> str:
    """“label_Boxing_slip” is “slip” where all the columns name that one set, as edge-ml writes them."""
    if words(name)[:1] != ["label"]:
        return name
    parts = name.split("_", 2)
    shared = len(parts) == 3 and len(names) > 1 and all(other.startswith(f"{parts[0]}_{parts[1]}_") for other in names)
    return parts[2] if shared and parts[1][:1].isupper() else name[5:].strip("_ :.-") or name
