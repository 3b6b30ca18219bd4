"""Reading a recording from a file. The code for each format is imported when a file needs it."""

from pathlib import Path

from kinesics_ml.recordings.recording import Recording


def read_recording(path: Path | str, *, rate: float | None = None) -> Recording:
    import numpy as np
    import polars as pl

    from kinesics_ml.recordings.layouts import recognise_layout

    frame = pl.read_parquet(path, glob=False)
    times = frame["time"].to_numpy().astype(np.float64)
    channels = tuple(frame.columns[1:])
    values = np.ascontiguousarray(frame.drop("time").cast(pl.Float32).to_numpy())
    steps = np.diff(times)
    usual = steps[np.abs(steps / np.median(steps) - 1) < 0.01].mean()
    return Recording(times - times[0], values, channels, recognise_layout(channels), rate or round(1 / usual, 2))
