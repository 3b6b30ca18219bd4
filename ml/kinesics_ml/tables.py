"""Tables as people save them (delimited text or XLSX), and tables that are safe to open in a spreadsheet."""

import csv
import io
import math
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, Any, NamedTuple, TextIO

from kinesics_ml.errors import InputError

Source = Path | bytes
MAX_CELL_LENGTH = 32_767  # in a workbook

Cell = str | int | float | None

MAX_TABLE_BYTES = 200_000_000  # of a table that is held in memory as text; recordings are streamed instead
MAX_SHEET_BYTES = 1_000_000_000  # of a workbook's unpacked XML
MAX_SHEET_CELLS = 25_000_000  # a stray cell in a far corner would otherwise be padded out in memory
MAX_LINE_LENGTH = 1_000_000
SAMPLE_LINES = 300  # enough to see past any title
SEPARATORS = "\t;|,"  # a comma comes last, since it may be a decimal mark
WHITE_SPACE = " "
ONE_COLUMN = "\x1f"  # a separator that no text holds
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_EMPTY_LINE = re.compile(r'[\s;,|"]*')
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]+)?")
_SPACED_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:[{}]\d{{3}})+"


class Row(NamedTuple):
    line: int  # where it starts in its file, from 1
    cells: tuple[str, ...]  # without surrounding white space

    def cell(self, column: int | None) -> str:
        """Empty for a column that the table lacks, or that this row stops short of."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    name: str
    header: Row
    rows: tuple[Row, ...]  # below the header, without the empty ones

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the header has, in any letter case or spacing."""
        keys = [column_key(cell) for cell in self.header.cells]
        for key in map(column_key, names):
            if keys.count(key) > 1:
                raise InputError(f"{self.place(self.header)}: two columns are named “{key}”. Rename one.")
            if key in keys:
                return keys.index(key)
        return None

    def require(self, *names: str) -> int:
        column = self.find(*names)
        if column is None:
            found = ", ".join(cell[:30] for cell in self.header.cells[:12])
            raise InputError(f"{self.name} needs a column “{names[0]}”. Line {self.header.line} has: {found}.")
        return column

    def place(self, row: Row) -> str:
        return f"{self.name}, line {row.line}"

    def check_width(self, row: Row) -> None:
        """A separator inside an unquoted cell would shift the cells after it into the wrong columns."""
        if any(row.cells[len(self.header.cells) :]):
            raise InputError(f"{self.place(row)} has more cells than the header. Put text with a separator in quotes.")

    @cached_property
    def decimal_mark(self) -> str:
        return find_decimal_mark(cell for row in self.rows for cell in row.cells)[0]

    def number(self, row: Row, column: int | None) -> float | None:
        """None for an empty cell."""
        text = row.cell(column)
        if not text:
            return None
        number = parse_number(text, self.decimal_mark)
        if number is None:
            raise InputError(f"{self.place(row)}: “{text[:40]}” is not a number.")
        return number


def column_key(name: str) -> str:
    """“Participant ID”, “participant_id” and “#ParticipantID” are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_decimal_mark(cells: Iterable[str]) -> tuple[str, bool]:
    """The mark that these numbers use, and whether it is a guess: “1,234” could go either way."""
    sure: Counter[str] = Counter()
    unsure: Counter[str] = Counter()
    for cell in cells:
        if sure.total() >= 50:
            break
        if ("." in cell or "," in cell) and (
            match := re.fullmatch(r"[-+−]?[\d.,'’\s]*([.,])\d+(?:[eE][-+]?\d+)?", cell)
        ):
            mark = match[1]
            if cell.count(mark) > 1:
                if re.fullmatch(_GROUPED.format(mark), cell):
                    sure["," if mark == "." else "."] += 1
            else:
                (unsure if re.fullmatch(_GROUPED.format(mark), cell) else sure)[mark] += 1
    votes = sure or unsure
    return "," if votes[","] > votes["."] else ".", bool(unsure and not sure)


def parse_number(text: str, decimal_mark: str = ".") -> float | None:
    """None for anything but a finite number."""
    if decimal_mark == "." and _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    text = unicodedata.normalize("NFKC", text).replace("−", "-").removesuffix(";")
    text = re.sub(r"^\((\d[^()]*)\)$|^(\d[\d.,]*)-$", r"-\1\2", text)  # negatives, as accountants write them
    whole, mark, fraction = text.partition(decimal_mark)
    if re.fullmatch(_GROUPED.format(r".,'’\s"), whole):
        whole = re.sub(r"[.,'’\s]", "", whole)
    try:
        number = float(f"{whole}.{fraction}" if mark else whole)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in text else None


def read_table(source: Source, name: str = "", *, expect: Collection[str] = ()) -> Table:
    """The header is the row with the most of the `expect`ed names, or else the first one below any title."""
    name = _name(source, name)
    rows = read_rows(source, name, expect=expect)
    if not rows:
        raise InputError(f"{name} is empty.")
    at = find_header(rows, expect)
    header = rows[at]
    named = _count_names(header.cells, expect) > 1  # then a second header, from files pasted together, is no data
    return Table(name, header, tuple(row for row in rows[at + 1 :] if not (named and row.cells == header.cells)))


def read_rows(source: Source, name: str = "", *, expect: Collection[str] = ()) -> list[Row]:
    """Every row that is not empty, titles included. Of a workbook: the sheet with `expect`, or the largest."""
    name = _name(source, name)
    if is_workbook(source):
        rows = (
            Row(line, tuple(map(_as_text, cells))) for line, cells in enumerate(read_sheet(source, name, expect), 1)
        )
        return [row for row in rows if any(row.cells)]
    if (len(source) if isinstance(source, bytes) else source.stat().st_size) > MAX_TABLE_BYTES:
        raise InputError(f"{name} is larger than {MAX_TABLE_BYTES // 10**6} MB, the limit for a table.")
    with open_text(source, name) as text:
        separator = find_separator([line for _, line in sample_lines(text, name)], expect)
        text.seek(0)
        return [
            Row(row.line, tuple(cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in row.cells))
            for row in split_lines(text, separator, name)
            if any(row.cells) and not (row.line == 1 and row.cells[0].startswith("sep="))
        ]


def find_header(rows: Sequence[Row], expect: Collection[str] = ()) -> int:
    """The position of the first row that is not a title."""
    sample = rows[:SAMPLE_LINES]
    matches = [_count_names(row.cells, expect) for row in sample]
    if max(matches) >= min(2, len(expect)) > 0:
        return matches.index(max(matches))
    filled = [sum(map(bool, row.cells)) for row in sample]
    usual = Counter(filled).most_common(1)[0][0]
    return next(at for at, count in enumerate(filled) if count >= usual - (usual > 2) * usual // 3)


@contextmanager
def open_text(source: Source, name: str = "") -> Iterator[TextIO]:
    """Every kind of line end reads as a line feed."""
    try:
        with io.TextIOWrapper(_open(source), encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError:
        raise InputError(f"{_name(source, name)} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.") from None


def sample_lines(text: TextIO, name: str) -> list[tuple[int, str]]:
    """The first lines that hold more than separators, with their numbers."""

    def read() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise InputError(f"{name}, line {number}: a line may have at most {MAX_LINE_LENGTH:,} characters.")
            if "\0" in line:
                raise InputError(f"{name} is not UTF-8 text. Save it as “CSV UTF-8” or as XLSX.")
            if not _EMPTY_LINE.fullmatch(line):
                yield number, line

    return list(islice(read(), SAMPLE_LINES))


def find_separator(lines: Sequence[str], expect: Collection[str] = ()) -> str:
    """The one that cuts the most lines into the same number of cells."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n?', lines[0])):
        return declared[1]
    headers = [cells for line in lines[:50] if _count_names(cells := re.split(f"[{SEPARATORS}]", line), expect)]
    if headers and all(len(cells) == 1 for cells in headers):
        return ONE_COLUMN
    unquoted = re.sub(r'(?<![^\s,;|])"(?:[^"]|"")*+"', "q", "".join(lines)).split("\n")

    def count_alike(separator: str) -> int:
        rows = (line.split(separator) for line in unquoted if separator in line.rstrip(separator + " "))
        return max(Counter(map(len, rows)).values(), default=0)

    alike = {separator: count_alike(separator) for separator in SEPARATORS}
    best = max(SEPARATORS, key=alike.__getitem__)
    spaced = sum(
        len(words := line.split()) > 1 and 2 * sum(bool(_SPACED_NUMBER.fullmatch(word)) for word in words) > len(words)
        for line in lines
        if " " in line.strip()
    )
    if 2 * spaced >= len(lines) > 0 and spaced + (best == ",") > alike[best]:
        return WHITE_SPACE
    return best if alike[best] else ","


def split_lines(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    if separator == WHITE_SPACE:
        lines = (line.strip().replace("\t", " ") for line in lines)
    read: list[str] = []

    def remember() -> Iterator[str]:
        for line in lines:
            read.append(line)
            yield line
        read.append('"')  # seen below only if the reader ran off the end, inside a quoted cell

    reader = csv.reader(remember(), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if len(read) > reader.line_num - line + 1:
                raise csv.Error
            yield Row(line, tuple(map(_as_text, cells)))
            line = reader.line_num + 1
            read.clear()
    except csv.Error:
        raise InputError(f"{name}, line {line}: a quotation mark is never closed, or a cell is far too long.") from None


def is_workbook(source: Source) -> bool:
    with _open(source) as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheet(source: Source, name: str, expect: Collection[str] = ()) -> Sequence[Sequence[object]]:
    """The cells of one sheet from A1 on, as Python values."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with _open(source) as file:
            if zipfile.is_zipfile(file):
                _check_workbook(zipfile.ZipFile(file), name)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
        sheets = [
            workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in workbook.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, UnicodeError) as error:
        raise InputError(f"{name} cannot be read as a spreadsheet: {error}") from None

    def rank(sheet: Sequence[Sequence[object]]) -> tuple[int, int]:
        return max((_count_names(map(str, row), expect) for row in sheet[:50]), default=0), sum(map(len, sheet))

    return max(sheets, key=rank, default=[])


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]], *, separator: str = ",") -> bytes:
    """A file to save or download. Its byte-order mark tells Excel that it is UTF-8."""
    return format_csv(header, rows, separator=separator).encode("utf-8-sig")


def format_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]], *, separator: str = ",") -> str:
    """Text that a spreadsheet would run gets a leading apostrophe, which `read_rows` takes off. Numbers get none."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")

    @lru_cache(maxsize=10_000)  # most columns repeat a few texts
    def defuse(cell: str) -> str:
        cell = re.sub(r"\r\n?", "\n", cell)
        return f"'{cell}" if _FORMULA.match(cell) else cell

    writer.writerows([defuse(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows))
    return text.getvalue()


def write_xlsx(sheets: Mapping[str, tuple[Sequence[str], Iterable[Sequence[Cell]]]]) -> bytes:
    """`sheets` gives each sheet's name with its header and rows."""
    from rustpy_xlsxwriter import write_worksheets

    file = io.BytesIO()
    records: Any = [(title, _as_records(*table)) for title, table in sheets.items()]
    write_worksheets(records, file, freeze_panes={"general": {"row": 1}}, bold_headers=True)
    return file.getvalue()


def _as_records(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> list[dict[str, Cell]]:
    """The writer takes its header from the first record's keys, so there must be one, and they must differ."""
    keys = [name + " " * header[:at].count(name) for at, name in enumerate(header)]
    return [
        {key: cell[:MAX_CELL_LENGTH] if isinstance(cell, str) else cell for key, cell in zip_longest(keys, row)}
        for row in list(rows) or [()]
    ]


def _name(source: Source, name: str) -> str:
    return name or (source.name if isinstance(source, Path) else "The table")


def _open(source: Source) -> IO[bytes]:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def _count_names(cells: Iterable[str], expect: Collection[str]) -> int:
    return len(_keys(tuple(expect)).intersection(map(column_key, cells))) if expect else 0


@cache
def _keys(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(column_key, names))


def _as_text(value: object) -> str:
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return unicodedata.normalize("NFC", text.replace("\0", "").strip())


def _check_workbook(archive: zipfile.ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_SHEET_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_SHEET_BYTES // 10**9} GB. Save it as CSV.")
    for member in archive.namelist():
        if member.startswith("xl/worksheets/"):
            with archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                columns = sum((letter - 64) * 26**power for power, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_SHEET_CELLS:
                    raise InputError(
                        f"{name} reaches to cell {corner[1].decode()}{corner[2].decode()}, past the limit of "
                        f"{MAX_SHEET_CELLS:,} cells. Save it as CSV."
                    )
