"""Recordings in delimited text or a spreadsheet, read a batch of lines at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from kinesics_ml import tables
from kinesics_ml.counting import count
from kinesics_ml.errors import InputError
from kinesics_ml.recordings.readers.clock import is_time_name
from kinesics_ml.recordings.readers.columns import Columns, check_size, name_columns
from kinesics_ml.recordings.readers.reading import Question, Reading
from kinesics_ml.tables import Row

BATCH_CHARACTERS = 4_000_000
VOTING_CELLS = 5000  # of the first lines, on the decimal mark
MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "inf", "infinity"}
MISSING |= {"-nan", "-inf", "-infinity"}
TRUTHS = {"true": 1.0, "false": 0.0}
_STATED_RATE = re.compile(
    r"(?:\b(?:sampl\w*|frame|data|update)[ _]?(?:rate|freq\w*)|^\W*rate|\bfps)"
    r"(?:\W*hz)?\W+(\d{1,6}(?:\.\d+)?)\s*(khz)?",
    re.I,
)
_UNIT = re.compile(r"[(\[].*[)\]]|[mµμun]?(s|sec|v|t|m|g)|seconds|deg|rad|dps|°|%|-|.*/s.{0,2}", re.I)
_COMMENT, _ERROR = r"^\s*(?:#|%|//)", r"^#(?:N/A|[A-Z/0]+[!?])"  # a spreadsheet's errors start as comments do
_TOTAL = r'(?i)^"?(?:total|sum|mean|average)\b'
_BARE, _POINTED = re.compile(r"-?[1-9]\d\d"), re.compile(r"-?\d+\.\d{3}")
_LINE, _EXCESS = "\0line", "\0excess"


@dataclass(frozen=True)
class Shape:
    separator: str
    decimal_mark: str
    mark_is_guess: bool
    first_line: int  # of data
    names: list[str]
    named: bool
    numeric: list[bool]  # as far as the first lines tell
    large: list[int]  # the columns of numbers that could be an epoch time
    rate: float | None


def read_delimited(path: Path, reading: Reading) -> Columns:
    if tables.is_workbook(path):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(
            [cell.replace("\n", " ") if isinstance(cell, str) else cell for cell in row]
            for row in tables.read_sheet(path, path.name)
        )
        return _read(text, path.name, reading, "Spreadsheet")
    with tables.open_text(path) as file:
        return _read(file, path.name, reading, "Delimited text")


def _read(text: TextIO, name: str, reading: Reading, kind: str) -> Columns:
    text.seek(0)
    shape = _find_shape(tables.sample_lines(text, name), text, name, reading)
    text.seek(0)
    exact = {  # single precision would ruin a time
        column
        for at, column in enumerate(shape.names)
        if is_time_name(column) or column == reading.time_column or at == 0 or at in shape.large
    }
    flaws: dict[str, list[int]] = {}
    batches, rows = [], 0
    for batch in _read_batches(text, shape, exact, flaws):
        batches.append(batch.rechunk())  # or polars would copy the whole frame to align its columns
        rows += len(batch)
        check_size(rows, len(shape.names))
    if not rows:
        raise InputError("It has no rows of numbers.")
    frame = pl.concat(batches, rechunk=False)
    for column, numeric in zip(shape.names, shape.numeric, strict=True):
        if not numeric:  # it may only have been empty in the first lines
            numbers, unreadable = _parse_numbers(frame[column], shape.decimal_mark)
            if 10 * unreadable.sum() <= numbers.count():
                _note(flaws, "cell", frame[_LINE].filter(unreadable))
                frame = frame.with_columns(numbers if column in exact else numbers.cast(pl.Float32))
    sayings = {
        "cell": "Took {} without a number as missing",
        "row": "Skipped {} of text",
        "long row": "Took {} with too many cells as missing",
    }
    notes = [f"{sayings[flaw].format(count(total, flaw))}, first on line {at}." for flaw, (at, total) in flaws.items()]
    doubt = f"Its numbers look like 1{shape.decimal_mark}234. Is its decimal mark “,” or “.”?"
    separator = {";": "semicolons", tables.WHITE_SPACE: "spaces"}.get(shape.separator)
    return Columns(
        f"{kind} with {separator}" if separator else kind,
        frame.drop(_LINE),
        shape.named,
        shape.rate,
        lines=frame[_LINE].to_numpy(),
        notes=notes,
        question=Question("decimal_mark", doubt) if shape.mark_is_guess else None,
    )


def _find_shape(sample: Sequence[tuple[int, str]], rest: Iterable[str], name: str, reading: Reading) -> Shape:
    """`sample` is the first lines, with their numbers, and `rest` the others."""
    if not sample:
        raise InputError("It is empty.")
    separator = tables.find_separator([line for _, line in sample])
    rows = [Row(number, _cells(line, separator, name)) for number, line in sample]
    check_size(0, max(len(row.cells) for row in rows))
    body = rows[len(rows) // 2 :][-40:]
    decimal_mark, guessed = (
        (reading.decimal_mark, False) if reading.decimal_mark else _find_decimal_mark(rows, rest, separator)
    )

    def weigh(cell: str) -> int:
        """For data, or against it."""
        if cell.lower() in MISSING:
            return 0
        return 1 if tables.parse_number(cell, decimal_mark) is not None or cell.lower() in TRUTHS else -1

    width = max(len(row.cells) for row in body)
    numeric = [sum(weigh(row.cell(column)) for row in body) > 0 for column in range(width)]
    if not any(numeric):
        raise InputError("It has no rows of numbers.")

    def is_data(row: Row) -> bool:
        numbered = tuple(filter(None, row.cells)) == tuple(map(str, range(sum(map(bool, row.cells)))))
        if numbered and row is rows[0] and len(row.cells) > 2 and decimal_mark in "".join(body[-1].cells):
            return False  # the header of a data frame without names
        weights = [weigh(cell) for cell, holds_numbers in zip(row.cells, numeric, strict=False) if holds_numbers]
        worded = weigh(row.cell(0)) < 0 and numeric[0] and 3 * len(row.cells) < width  # "Exported, 2026, 1"
        return sum(weights) > 0 and not (is_time_name(row.cell(0)) or worded or _is_comment(row.cell(0)))

    start = next((at for at in range(len(rows)) if all(map(is_data, rows[at : at + 3]))), None)
    start = next((at for at, row in enumerate(rows) if is_data(row)), len(rows)) if start is None else start
    above = [row for row in rows[:start] if not is_data(row)]
    width = max(
        [Counter(len(row.cells) for row in body).most_common(1)[0][0], *(len(r.cells) for r in rows[start:][:1])]
    )
    headers = [row for row in above if 2 * sum(map(bool, row.cells)) > width or (_has_time(row) and len(row.cells) > 1)]
    header = max(
        headers, key=lambda row: (len(row.cells) >= width, _has_time(row), not _is_units(row), row.line), default=None
    )
    if header:
        width = max(width, len(header.cells))
        names = [header.cell(column).lstrip("#%/' ") for column in range(width)]
        first_line = header.line + 1
        for units in (row for row in above if row.line == first_line and _is_units(row)):
            first_line += 1
            names = [
                f"{name} ({units.cell(at).strip('()[]')})" if is_time_name(name) and units.cell(at) else name
                for at, name in enumerate(names)
            ]
    else:
        width = max(width, *(len(row.cells) for row in body))
        names = [""] * width
        # Rows of only separators may be frames without a hand, but a spreadsheet writes one to set off a title too.
        first_line, first_row = 1, next(filter(is_data, rows), rows[0])
        for number, title in (line for line in sample if line[0] < first_row.line):
            first_line = min(number + 1 + title.rstrip("\n").endswith(2 * separator), first_row.line)
    titles = (" ".join(row.cells) for row in above if row is not header)
    stated = next(filter(None, map(_STATED_RATE.search, titles)), None)
    rate = float(stated[1]) * (1000 if stated[2] else 1) if stated else None
    large = [at for at, cell in enumerate(body[0].cells) if (tables.parse_number(cell, decimal_mark) or 0) > 1e8]
    numeric = (numeric + [False] * width)[:width]
    return Shape(
        separator, decimal_mark, guessed, first_line, name_columns(names), bool(header), numeric, large, rate or None
    )


def _find_decimal_mark(rows: Sequence[Row], rest: Iterable[str], separator: str) -> tuple[str, bool]:
    """The mark, and whether the user must confirm it. A sensor at rest may write only whole numbers for a while."""
    marked = () if separator == "," else (line for line in rest if "." in line or "," in line)
    later = (cell.strip() for line in marked for cell in line.split(separator))
    first = islice((cell for row in rows[::-1] for cell in row.cells), VOTING_CELLS)
    mark, is_guess = tables.find_decimal_mark(chain(first, islice(later, 20 * VOTING_CELLS)))
    if not is_guess or mark == ",":
        return mark, is_guess
    # Points for thousands go with decimal commas, so never with commas between cells. Loggers often write tabs and
    # three decimals, but then no bare “250” in the same column.
    columns = zip_longest(*(row.cells for row in rows), fillvalue="")
    mixed = (any(map(_BARE.fullmatch, cells)) and any(map(_POINTED.fullmatch, cells)) for cells in columns)
    return mark, separator == ";" or (separator == "\t" and any(mixed))


def _cells(line: str, separator: str, name: str) -> tuple[str, ...]:
    """Without the empty ones at its end."""
    if line.isascii() and '"' not in line and separator != tables.WHITE_SPACE:  # most lines need no CSV reader
        cells = [cell.strip() for cell in line.split(separator)]
    else:
        balanced = line if line.count('"') % 2 == 0 else line.replace('"', "")
        cells = [cell for row in tables.split_lines([balanced], separator, name) for cell in row.cells]
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _is_comment(cell: str) -> bool:
    return bool(re.match(_COMMENT, cell) and not re.match(_ERROR, cell))


def _has_time(row: Row) -> bool:
    return any(map(is_time_name, row.cells))


def _is_units(row: Row) -> bool:
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in row.cells) > sum(map(bool, row.cells))


def _read_batches(text: TextIO, shape: Shape, exact: set[str], flaws: dict[str, list[int]]) -> Iterator[pl.DataFrame]:
    for _ in range(shape.first_line - 1):
        text.readline()
    first = shape.first_line
    while chunk := text.read(BATCH_CHARACTERS) + text.readline(tables.MAX_LINE_LENGTH):
        flawless = _read_flawless(chunk, first, shape, exact)
        yield _convert(_split(chunk, first, shape, flaws), shape, exact, flaws) if flawless is None else flawless
        first += chunk.count("\n")


def _read_flawless(chunk: str, first: int, shape: Shape, exact: set[str]) -> pl.DataFrame | None:
    """A batch with a plain number in every place needs no care, and takes a third of the time."""
    if shape.decimal_mark != "." or shape.separator == tables.WHITE_SPACE or any(odd in chunk for odd in '" #%'):
        return None
    schema = {
        name: (pl.Float64 if name in exact else pl.Float32) if numeric else pl.String
        for name, numeric in zip(shape.names, shape.numeric, strict=True)
    }
    try:
        frame = pl.read_csv(chunk.encode(), has_header=False, separator=shape.separator, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    holes = any(nulls and numeric for nulls, numeric in zip(frame.null_count().row(0), shape.numeric, strict=True))
    return None if holes or len(frame) < chunk.count("\n") else frame.with_row_index(_LINE, first)[[*schema, _LINE]]


def _split(chunk: str, first: int, shape: Shape, flaws: dict[str, list[int]]) -> pl.DataFrame:
    """The cells as text, with their line numbers."""
    lines = pl.DataFrame({"text": chunk.removesuffix("\n").split("\n")}).with_row_index(_LINE, first)
    line, separator = pl.col("text"), shape.separator
    lines = lines.filter(
        line.str.contains(r"[\S\t]" if separator == "\t" else r"\S")
        & (~line.str.contains(_COMMENT) | line.str.contains(_ERROR))
    )
    if shape.numeric[0] and (totals := lines["text"].str.contains(_TOTAL)).any():
        _note(flaws, "row", lines[_LINE].filter(totals))
        lines = lines.filter(~totals)
    if separator == tables.WHITE_SPACE:
        lines, separator = lines.with_columns(line.str.strip_chars().str.replace_all(r"\s+", "\t")), "\t"
    if '"' in chunk:  # one stray quotation mark must not swallow the lines below it
        spaced = line.str.replace_all(rf' *({re.escape(separator)}) *"', '$1"').str.strip_chars(" ")
        stray = line.str.count_matches('"') % 2 == 1
        lines = lines.with_columns(pl.when(stray).then(line.str.replace_all('"', "")).otherwise(spaced))
    header = separator.join("c" * (len(shape.names) + 1))
    cells = pl.read_csv(
        f"{header}\n{(lines['text'] + chr(10)).str.join('').item()}".encode(),
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    cells.columns = [*shape.names, _EXCESS]
    cells = cells.with_columns(lines[_LINE])
    if " " in chunk or '"' in chunk or "\t" in chunk:
        cells = cells.with_columns(pl.exclude(_LINE).str.strip_chars().replace("", None))
    if cells[_EXCESS].count():  # two rows run together, or a separator too many: the cells are out of place
        long = cells[_EXCESS].is_not_null()
        _note(flaws, "long row", cells[_LINE].filter(long))
        cells = cells.with_columns(pl.when(~long).then(pl.col(shape.names[1:])).name.keep())
    return cells.drop(_EXCESS)


def _convert(cells: pl.DataFrame, shape: Shape, exact: set[str], flaws: dict[str, list[int]]) -> pl.DataFrame:
    converted = []
    numbers_in_row, faults_in_row = np.zeros(len(cells), np.int32), np.zeros(len(cells), np.int32)
    for name, numeric in zip(shape.names, shape.numeric, strict=True):
        if numeric:
            numbers, unreadable = _parse_numbers(cells[name], shape.decimal_mark)
            numbers_in_row += numbers.is_not_null().to_numpy()
            faults_in_row += unreadable.to_numpy()
            converted.append(numbers if name in exact else numbers.cast(pl.Float32))
    prose = (faults_in_row > 0) & (numbers_in_row == 0)  # a footer, or the header again
    _note(flaws, "row", cells[_LINE].filter(prose))
    _note(flaws, "cell", pl.Series(np.repeat(cells[_LINE].to_numpy(), faults_in_row * ~prose)))
    return cells.with_columns(converted).filter(~prose)


def _parse_numbers(cells: pl.Series, decimal_mark: str) -> tuple[pl.Series, pl.Series]:
    """The numbers, and which cells held something else."""
    plain = cells if decimal_mark == "." else cells.str.replace(r"(\.\d{3})$", "$1?").str.replace(",", ".")
    numbers = plain.cast(pl.Float64, strict=False)
    odd = cells.is_not_null() & numbers.is_null()
    if not odd.any():
        return numbers, odd
    # Whatever holds a colon is a time of day, of which there may be millions.
    spellings = cells.filter(odd & ~cells.str.contains(":")).unique().to_list()
    found = {cell: TRUTHS.get(cell.lower(), tables.parse_number(cell, decimal_mark)) for cell in spellings}
    if found:
        numbers = numbers.fill_null(cells.replace_strict(found, default=None, return_dtype=pl.Float64))
    return numbers, odd & numbers.is_null() & ~cells.str.to_lowercase().is_in(list(MISSING)).fill_null(False)


def _note(flaws: dict[str, list[int]], flaw: str, lines: pl.Series) -> None:
    """`flaws` keeps the first line and the number of each kind."""
    if len(lines):
        flaws.setdefault(flaw, [lines[0], 0])[1] += len(lines)
