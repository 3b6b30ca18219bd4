"""What every format is turned into before its meaning is worked out: named columns."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.labels.marks import Mark
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.readers.reading import Question, TimeUnit

MAX_COLUMNS = 2000
MAX_VALUES = 400_000_000  # 1.6 GB: 55 hours of 20 channels at 100 Hz


@dataclass
class Columns:
    format: str
    frame: pl.DataFrame  # numbers as floats; anything else as text or dates
    named: bool = True  # False where the names are ours: "column 1" and so on
    rate: float | None = None  # as the file states it
    time_unit: TimeUnit | None = None
    layout: Layout | str | None = None  # where the format fixes it; a name also names the columns
    spare: frozenset[str] = frozenset()  # columns that are not channels unless the user wants them
    lines: NDArray[np.uint32] | None = None  # each row's line in a text file
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    streams: tuple[str, ...] = ()
    stream: str | None = None
    question: Question | None = None

    def place(self, row: int | np.integer) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def empty_rows(self) -> NDArray[np.bool_]:
        return self.frame.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()

    def take(self, rows: NDArray[np.intp]) -> None:
        self.frame = self.frame[rows]
        self.lines = None if self.lines is None else self.lines[rows]


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_VALUES:
        raise InputError(f"It has more than {MAX_VALUES:,} values, which is the limit. Split it into shorter files.")


def name_columns(names: Iterable[str]) -> list[str]:
    """Every column gets a name of its own: “column 3” if it has none, and “x (2)” if another is “x”."""
    seen: Counter[str] = Counter()
    unique = []
    for number, name in enumerate(names, 1):
        name = base = " ".join(normalize("NFC", name).replace("\0", "").split())[:100] or f"column {number}"
        if (name.startswith("^") and name.endswith("$")) or name == "*":  # polars would take these for patterns
            name = base = f"column {name}"
        while name in seen:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        seen[name] = 1
        unique.append(name)
    return unique


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-zµμ]+|[A-Z]+(?![a-z])|[^\W_]+", name)]
