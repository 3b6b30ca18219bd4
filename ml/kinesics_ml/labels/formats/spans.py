"""The starts and ends in a table, under the names and in the units that people give them."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from kinesics_ml.errors import InputError
from kinesics_ml.tables import Row, Table, column_key, find_decimal_mark, parse_number

FRAMES = "frames"
_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "seconds", "ssmsec", "hhmmssms"), "s"),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("frame", "frames"), FRAMES),
}
_EDGES = {"start": "start|begin|onset", "end": "end|stop|offset", "length": "duration"}
EXPECTED = tuple(map("".join, product(("start", "end", "duration"), ("", "time"), ("", *_UNITS))))


def find_edge(cells: Sequence[str], edge: str) -> tuple[int, str] | None:
    """The column of the "start", "end" or "length", as in “Begin Time - msec”, and the unit that it names."""
    pattern = re.compile(rf"t?(?:{_EDGES[edge]})(?:time)?(?:in)?({'|'.join(_UNITS)}|)")
    matches = ((at, pattern.fullmatch(column_key(cell))) for at, cell in enumerate(cells))
    return next(((at, _UNITS.get(match[1], "")) for at, match in matches if match), None)


def read_time(text: str, decimal_mark: str = ".") -> float | None:
    """Seconds, or [hours:]minutes:seconds."""
    if clock := re.fullmatch(r"(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:[.,]\d+)?)", text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
    return parse_number(text, decimal_mark)


def drop_thousands_mark(text: str) -> str:
    """Frames are whole, so “1.234” and “1,234” are both thousands."""
    return re.sub(r"\D", "", text) if re.fullmatch(r"[1-9]\d{0,2}([.,'’\s]\d{3})+", text) else text


def read_frame(text: str) -> int | None:
    number = parse_number(drop_thousands_mark(text))
    return int(number) if number is not None and number.is_integer() and 0 <= number < 1e12 else None


class Spans:
    """A table's starts and ends: in frames if it says so, and else in seconds."""

    def __init__(self, table: Table) -> None:
        self._table, cells = table, table.header.cells
        end, length = find_edge(cells, "end"), find_edge(cells, "length")
        self._start, unit = find_edge(cells, "start") or (table.require("start"), "")
        self._end, end_unit = end or length or (table.require("end"), "")
        self._is_length = not end
        below = _UNITS.get(column_key(table.rows[0].cell(self._start)), "") if table.rows else ""
        self._has_unit_row = bool(below) or (bool(table.rows) and table.rows[0].cell(self._start) == "-")
        self._unit = unit or below or end_unit or "s"
        self._end_unit = end_unit or self._unit
        if (self._unit == FRAMES) != (self._end_unit == FRAMES):
            raise InputError(f"{table.name}: “{cells[self._start]}” and “{cells[self._end]}” need the same unit.")
        self._decimal_mark = "." if self.in_frames else self._choose_decimal_mark()

    @property
    def in_frames(self) -> bool:
        return self._unit == FRAMES

    def rows(self) -> Iterator[Row]:
        """Without a row of units at the top, or a spreadsheet's sums at the foot."""
        rows = self._table.rows[self._has_unit_row :]
        is_sum = bool(rows) and [cell.lower() for cell in rows[-1].cells if re.search(r"[^\W\d]", cell)] == ["total"]
        return iter(rows[:-1] if is_sum else rows)

    def read(self, row: Row) -> tuple[float, float] | None:
        """None where both are empty."""
        self._table.check_width(row)
        start, end = self.read_cell(row, self._start), self.read_cell(row, self._end, self._end_unit)
        if start is None and end is None:
            return None
        if start is None or end is None:
            raise InputError(f"{self._table.place(row)}: it needs both its start and its end, or neither.")
        return start, start + end if self._is_length else end

    def read_cell(self, row: Row, column: int | None, unit: str = "") -> float | None:
        if not (cell := row.cell(column)):
            return None
        text, own = re.split(r"\s*(?=[a-z]*$)", cell.lower(), maxsplit=1)  # as in “250 ms”
        unit = "s" if ":" in text else _UNITS.get(own, own) or unit or self._unit
        number = read_frame(text) if self.in_frames else read_time(text, self._decimal_mark)
        if number is None or unit not in ((FRAMES,) if self.in_frames else ("s", "ms")):
            kind = "frame's number" if self.in_frames else "time"
            raise InputError(f"{self._table.place(row)}: “{cell[:40]}” is not a {kind}.")
        return number / 1000 if unit == "ms" else number

    def _choose_decimal_mark(self) -> str:
        """Seconds often have three decimals. Milliseconds seldom do, nor seconds that stand beside a bare “250”."""
        cells = [(row, row.cell(at).rstrip("ms ")) for row in self.rows() for at in (self._start, self._end)]
        mark, is_guess = find_decimal_mark(cell for _, cell in cells)
        if is_guess and (self._unit == "ms" or any(re.fullmatch(r"\d{3}", cell) for _, cell in cells)):
            row, cell = next((row, cell) for row, cell in cells if mark in cell)
            raise InputError(
                f"{self._table.place(row)}: “{cell[:40]}” could have a thousands separator or a decimal mark. "
                "Save the times without thousands separators, or with more or fewer than three decimals."
            )
        return mark
