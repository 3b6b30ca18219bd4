"""Tables with one row for each joint or sensor at each moment."""

import numpy as np
import polars as pl

from kinesics_ml.recordings.readers.clock import is_time_name
from kinesics_ml.recordings.readers.columns import Columns, check_size, name_columns
from kinesics_ml.tables import column_key

_PARTS = {"joint", "landmark", "bone", "keypoint", "sensor", "channel"}
_SIDES = {"hand", "side", "handedness", "chirality"}
_FRAMES = {"frame", "frameid", "frameindex", "framenumber"}


def widen(columns: Columns) -> None:
    """Gives each moment one row. Any other table is left as it is."""
    frame = columns.frame
    keys = {name: column_key(name) for name in frame.columns}
    sides = [name for name, key in keys.items() if key in _SIDES and frame.schema[name] == pl.String][:1]
    parts = [
        name
        for name, key in keys.items()
        if key.removesuffix("name").removesuffix("id").removesuffix("index") in _PARTS
    ]
    moments = [name for name, key in keys.items() if key in _FRAMES or is_time_name(name)]
    which = sides + parts[:1]
    measures = [name for name, kind in frame.schema.items() if kind.is_numeric() and name not in which + moments]
    if not which or not measures:
        return
    part = pl.concat_str([pl.col(name).cast(pl.String).str.strip_suffix(".0") for name in which], separator="_")
    part = part.first().over(part.str.normalize("NFKC").str.to_lowercase())
    frame = frame.with_row_index("\0row").with_columns(part.alias("\0part")).drop_nulls("\0part")
    names = frame["\0part"].unique(maintain_order=True).to_list()
    moment = min(moments, key=lambda name: frame[name].n_unique(), default=None)
    shared = moment is not None and frame[moment].n_unique() < 0.9 * len(frame)
    if sides and not parts and len(measures) >= 60 and {name.lower() for name in names} <= {"left", "right"}:
        shared = moment is not None  # a row is a whole hand, even if there is only ever one
    elif len(names) < 2:
        return
    numbered = not sides and frame.schema[parts[0]].is_numeric()  # without shared times, a channel named "sensor"
    if not shared and (numbered or not parts):
        return
    # A part that comes again starts a new frame, even where the clock is too coarse to show it.
    when = [moment] if shared and moment else []
    frame = frame.with_columns(pl.int_range(pl.len()).over(*when, "\0part").alias("\0again"))
    frame = frame.with_columns((pl.col("\0row").min().over(*when, "\0again").rank("dense") - 1).alias("\0frame"))
    first = frame.unique("\0frame", keep="first", maintain_order=True)
    check_size(len(first), len(names) * len(measures))
    values = np.full((len(first), len(names), len(measures)), np.nan, np.float32)
    places = frame["\0part"].cast(pl.Enum(names)).to_physical().to_numpy()
    values[frame["\0frame"].to_numpy(), places] = frame[measures].cast(pl.Float32).to_numpy()
    kept = [name for name in keys if name not in which + measures]
    wide = (part if len(measures) == 1 else f"{part}_{measure}" for part in names for measure in measures)
    schema = name_columns([*kept, *wide])[len(kept) :]
    spread = pl.DataFrame(values.reshape(len(first), -1), schema=schema, orient="row")
    columns.frame = pl.DataFrame([*first[kept].get_columns(), *spread.get_columns()]) if kept else spread
    columns.lines = None if columns.lines is None else columns.lines[first["\0row"].to_numpy()]
    columns.format += f", one row for each {(parts or sides)[0].lower()}"
