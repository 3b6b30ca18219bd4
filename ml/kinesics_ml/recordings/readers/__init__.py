"""Reading a recording from a file. `understand` has the whole account of what was found."""

from collections.abc import Collection
from pathlib import Path

from kinesics_ml.recordings.recording import Recording


def read_recording(path: Path | str, *, rate: float | None = None, options: Collection[str] = ()) -> Recording:
    """`rate` is for a file whose times are missing or ruined. `options` are as for `Understood.settled`."""
    from kinesics_ml.recordings.readers.reading import Reading  # here, to keep polars out of whoever only imports this
    from kinesics_ml.recordings.readers.understand import understand

    return understand(Path(path), Reading.parse({"rate": rate})).settled(options).recording
