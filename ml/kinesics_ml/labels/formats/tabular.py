"""Labels in tables: our CSV and others like it, BORIS, Audacity, and ELAN's text export."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kinesics_ml import tables
from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, to_seconds
from kinesics_ml.labels.formats.spans import EXPECTED, Spans, find_edge, read_time
from kinesics_ml.labels.marks import MAX_LABEL_LENGTH, LabelFile, Mark, read_origin, tidy_label
from kinesics_ml.tables import Cell, Row, Table

HEADER = ("recording", "label", "start", "end", "nucleus", "confidence", "origin", "author")
LABELS = ("label", "behavior", "behaviour", "gesture", "annotation", "class", "event", "activity", "text")
RECORDINGS = ("recording", "recording id", "recording name", "observation id", "file", "filename")


def read_label_table(path: Path, name: str) -> LabelFile:
    table = tables.read_table(path, name, expect=(*LABELS, *RECORDINGS, *EXPECTED, "subject", "tier"))
    boris = table.find("observation id", "behavior type") is not None
    found = LabelFile("BORIS" if boris else "Table of labels")
    label, recording = table.require(*LABELS), table.find(*RECORDINGS)
    status = table.find("status", "behavior type")
    if not find_edge(table.header.cells, "start") and status is not None:
        return _pair_states(table, label, recording, status)
    spans = Spans(table)
    tier = table.find("tier", *(["subject"] if boris else []))
    nucleus, confidence, origin, author = map(table.find, HEADER[4:])
    untimed: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row in spans.rows():
        try:
            if span := spans.read(row):
                mark = Mark(
                    row.cell(label),
                    *span,
                    table.place(row),
                    row.cell(recording),
                    row.cell(tier),
                    "frames" if spans.in_frames else "seconds",
                    None if spans.in_frames else spans.read_cell(row, nucleus),
                    table.number(row, confidence),
                    read_origin(row.cell(origin), table.place(row)),
                    row.cell(author),
                )
                found.marks.append(mark)
            elif row.cell(label):
                untimed[row.cell(recording)].append((tidy_label(row.cell(label))[:MAX_LABEL_LENGTH], table.place(row)))
        except InputError as error:
            found.leave_out(f"{error} The row was left out.", row.cell(recording))
    _add_orders(found, untimed)
    return found


def _add_orders(found: LabelFile, untimed: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """Rows without times are an order only if they list the timed gestures too. Else their times were forgotten."""
    timed: dict[str, Counter[str]] = defaultdict(Counter)
    for mark in found.marks if untimed else ():
        timed[mark.recording][tidy_label(mark.label)] += 1
    for recording, rows in untimed.items():
        order = [label for label, _ in rows]
        if timed[recording] < Counter(order):
            found.orders[recording] = order
            continue
        for label, place in rows:
            found.leave_out(f"{place}: “{label[:40]}” has no times, unlike the others, so it was left out.", recording)


def _pair_states(table: Table, label: int, recording: int | None, status: int) -> LabelFile:
    """BORIS's tabular export has one row for a START and another for its STOP."""
    found = LabelFile("BORIS")
    time, subject = table.require("time"), table.find("subject")
    started: dict[tuple[str, ...], Mark] = {}
    for row in table.rows:
        moment, state = read_time(row.cell(time), table.decimal_mark), row.cell(status).upper()
        key = (row.cell(recording), row.cell(subject), row.cell(label))
        if moment is None or (key in started) != (state == "STOP"):
            found.leave_out(
                f"{table.place(row)}: this {state} has no time or is out of turn, so it was left out.", key[0]
            )
        elif state == "STOP":
            found.marks.append(replace(started.pop(key), end=moment))
        else:
            mark = Mark(row.cell(label), moment, moment, table.place(row), key[0], key[1])
            if state == "START":
                started[key] = mark
            else:
                found.marks.append(mark)
    for mark in started.values():
        found.leave_out(f"{mark.place}: “{mark.label}” never stops, so it was left out.", mark.recording)
    return found


def read_audacity(path: Path, name: str) -> LabelFile:
    """Start, end and label. A row that starts with a backslash holds the frequencies of the one above."""
    with tables.open_text(path, name) as text:
        lines = [] if tables.is_workbook(path) else list(text)
    if any(re.match(r"[\d.,]+\t", line) for line in lines):  # in Audacity's own file, a quotation mark is a character
        rows = [Row(number, tuple(line.strip().split("\t"))) for number, line in enumerate(lines, 1) if line.strip()]
    else:
        rows = tables.read_rows(path, name)
    parts = [(row, "", row.cells[:2], " ".join(row.cells[2:])) for row in rows if row.cell(0) != "\\"]
    return _read_bare(LabelFile("Audacity"), name, parts)


def read_elan_text(path: Path, name: str) -> LabelFile:
    """Tier, participant, then the start, the end and perhaps the length in one or more spellings, and the label."""
    rows = tables.read_rows(path, name)
    spellings = {}
    for column in range(1, 12):
        cells = [row.cell(column) for row in rows if read_time(row.cell(column).replace(",", ".")) is not None]
        if 2 * len(cells) > len(rows):
            spellings[column] = (
                ":" if ":" in cells[0] else "." if any(re.search("[.,]", cell) for cell in cells) else ""
            )
    best = max(spellings.values(), default="")
    start, end, *_ = (*(column for column, spelling in spellings.items() if spelling == best), None, None)
    label, scale = max(spellings, default=0) + 1, "" if best else "e-3"
    parts = [
        (row, row.cell(0), [row.cell(start) + scale, row.cell(end) + scale], row.cell(label) or row.cell(0))
        for row in rows
    ]
    return _read_bare(LabelFile("ELAN text"), name, parts)


def _read_bare(found: LabelFile, name: str, parts: Sequence[tuple[Row, str, Sequence[str], str]]) -> LabelFile:
    decimal_mark = "," if any("," in cell for _, _, times, _ in parts for cell in times if cell[:1].isdigit()) else "."
    for row, tier, times, label in parts:
        start, end, *_ = (*(read_time(cell, decimal_mark) for cell in times), None, None)
        if start is not None and end is not None:
            found.marks.append(Mark(label.strip(), start, end, f"{name}, line {row.line}", tier=tier))
        elif found.marks or (start, end) != (None, None):  # else it is a title
            found.leave_out(f"{name}, line {row.line}: it has no start and end, so it was left out.")
    return found


def label_rows(recording: str, events: Iterable[Event], order: Iterable[str] = ()) -> list[list[Cell]]:
    """Under HEADER."""
    timed: list[list[Cell]] = [
        [
            recording,
            event.label,
            *(None if time is None else to_seconds(time) for time in (event.start_us, event.end_us, event.nucleus_us)),
            event.confidence,
            event.origin,
            event.author,
        ]
        for event in events
    ]
    return timed + [[recording, label, *[None] * 6] for label in order]


def write_label_table(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    return tables.write_csv(HEADER, label_rows(recording, events))


def write_audacity(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    """Audacity knows no quoting."""
    lines = (f"{e.start_us / 1e6:.6f}\t{e.end_us / 1e6:.6f}\t{' '.join(e.label.split())}\n" for e in events)
    return "".join(lines).encode()


def write_boris(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    """The columns of its aggregated events."""
    header = ("Observation id", "Total length", "Subject", "Behavior", "Behavior type")
    rows: list[list[Cell]] = [
        [
            recording,
            to_seconds(duration_us),
            "No focal subject",
            event.label,
            "STATE",
            *map(to_seconds, (event.start_us, event.end_us, event.end_us - event.start_us)),
        ]
        for event in events
    ]
    return tables.write_csv((*header, "Start (s)", "Stop (s)", "Duration (s)"), rows, separator="\t")
