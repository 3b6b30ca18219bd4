"""Cells that hold several values: Unity's vectors, and the time that Arduino's serial monitor puts before a line."""

import polars as pl

from kinesics_ml.recordings.readers.columns import Columns, check_size, name_columns

_NUMBER = r"-?[0-9.]+(?:[eE][-+]?[0-9]+)?"
_VECTOR = rf"^[(\[<]\s*{_NUMBER}(?:,\s*{_NUMBER}){{1,3}}\s*[)\]>]$"
_STAMPED = r"^[0-9:.]+ -> "


def split_compounds(columns: Columns) -> None:
    """Gives each of those values a column."""
    if pl.String not in columns.frame.dtypes:
        return
    parts = [part for cells in columns.frame.get_columns() for part in _split(cells)]
    check_size(len(columns.frame), len(parts))
    columns.frame = pl.DataFrame(dict(zip(name_columns(part.name for part in parts), parts, strict=True)))


def _split(cells: pl.Series) -> list[pl.Series]:
    if cells.dtype != pl.String:
        return [cells]
    sample = cells.drop_nulls().head(100)
    if 2 * sample.str.contains(_STAMPED).sum() > len(sample):
        time, value = cells.str.split_exact(" -> ", 1).struct.unnest()
        return [time.alias("time"), value.cast(pl.Float32, strict=False).alias(cells.name)]
    vectors = sample.filter(sample.str.contains(_VECTOR))
    if 2 * len(vectors) > len(sample):
        values = cells.str.replace_all(r"[()\[\]<>\s]", "").str.split_exact(",", vectors[0].count(",")).struct.unnest()
        return [
            value.cast(pl.Float32, strict=False).alias(f"{cells.name}_{axis}")
            for value, axis in zip(values, "xyzw", strict=False)
        ]
    return [cells]
