"""Telling annotation files from recordings and from each other, and the formats that we write."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from kinesics_ml import tables
from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event
from kinesics_ml.labels.formats import corpora, elan, json_labels, praat, tabular
from kinesics_ml.labels.formats.spans import drop_thousands_mark, find_edge, read_time
from kinesics_ml.labels.marks import LabelFile
from kinesics_ml.tables import column_key

Reader = Callable[[Path, str], LabelFile]

MAX_LABEL_FILE_BYTES = 100_000_000
MAX_WORKBOOK_BYTES = 2_000_000  # a larger one is a recording, and too slow to open twice


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    write: Callable[[str, int, Sequence[Event]], bytes]  # from a recording's name, duration in microseconds and events


FORMATS = {
    "csv": Format("CSV", ".csv", tabular.write_label_table),
    "json": Format("JSON", ".json", json_labels.write_json_labels),
    "elan": Format("ELAN", ".eaf", elan.write_elan),
    "praat": Format("Praat", ".TextGrid", praat.write_praat),
    "audacity": Format("Audacity", ".txt", tabular.write_audacity),
    "boris": Format("BORIS", ".tsv", tabular.write_boris),
    "label-studio": Format("Label Studio", ".json", json_labels.write_label_studio),
}


def read_labels(path: Path, name: str = "") -> LabelFile | None:
    """None for a file that is no annotation file. `name` is what to call it in messages."""
    name = name or path.name
    read = find_reader(path)
    if read and path.stat().st_size > MAX_LABEL_FILE_BYTES:
        raise InputError(f"{name} is larger than {MAX_LABEL_FILE_BYTES // 10**6} MB, the limit for labels.")
    return read(path, name) if read else None


def find_reader(path: Path) -> Reader | None:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    if b"<ANNOTATION_DOCUMENT" in start[:4096] or path.suffix.lower() == ".eaf":
        return elan.read_elan
    if b"ooTextFile" in start[:100].replace(b"\0", b""):
        return praat.read_praat
    if corpora.DHG_FILE.search(path.name):
        return corpora.read_dhg
    if re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)', start):
        keys = set(re.findall(rb'"(\w+)"\s*:', start.lower()))
        if keys & {b"annotations", b"completions"} and keys & {b"result", b"file_upload"}:
            return json_labels.read_label_studio
        ours = b'"kinesics-labels"' in start or keys >= {b"label", b"start", b"end"}
        return json_labels.read_json_labels if ours else None
    try:
        return _find_table_reader(_first_rows(path))
    except InputError:
        return None  # the reader of recordings says what is wrong with it


def _first_rows(path: Path) -> list[tuple[str, ...]]:
    if tables.is_workbook(path):
        small = path.stat().st_size <= MAX_WORKBOOK_BYTES
        return [row.cells for row in tables.read_rows(path, expect=tabular.LABELS)[:40]] if small else []
    with tables.open_text(path) as text:
        lines = [line for _, line in tables.sample_lines(text, path.name)][:40]
    separator = tables.find_separator(lines)
    return [row.cells for line in lines for row in tables.split_lines([line.replace('"', "")], separator, path.name)]


def _find_table_reader(rows: list[tuple[str, ...]]) -> Reader | None:
    for cells in rows:
        keys = set(map(column_key, cells))
        boris = "behavior" in keys and bool(keys & {"status", "behaviortype"})
        start, end, length = (find_edge(cells, edge) for edge in ("start", "end", "length"))
        parts = bool(end or length) + bool(keys.intersection(tabular.LABELS))
        timed = start and parts >= (1 if len(keys) <= 4 else 2)  # of a narrow one, the reader names what is missing
        if boris or timed or keys == {"recording", "label"}:
            return tabular.read_label_table
    shapes = _shapes(rows)
    most = partial(_most, shapes)
    if most("tt[1nt]{3,4}") and any(cell.upper() in corpora.IPN_GESTURES for cells in rows for cell in cells[1:2]):
        return corpora.read_ipn
    if _is_shrec([tuple(map(drop_thousands_mark, filter(None, cells))) for cells in rows]):
        return corpora.read_shrec
    header = any(shape == "ttt" for shape in shapes)
    if (most("[1n]{2}t+") and not header and _ordered(rows, 0) and not _sampled(rows)) or (
        most("nn[1t_]*") and max(map(len, shapes)) < 4 and _numbered_spans(rows)
    ):
        return tabular.read_audacity
    if most("t[t_]?[1n]{2,9}t") and not any(re.fullmatch("t{4,}", shape) for shape in shapes):
        return tabular.read_elan_text
    return None


def _is_shrec(rows: list[tuple[str, ...]]) -> bool:
    shapes = _shapes(rows)
    return _most(shapes, "1(t11)+") and (len(set(shapes)) > 1 or not _most(shapes, "1t11")) and _ordered(rows, 2)


def _shapes(rows: list[tuple[str, ...]]) -> list[str]:
    return ["".join(map(_kind, cells)).rstrip("_") for cells in rows if cells[:1] != ("\\",)]


def _most(shapes: list[str], pattern: str) -> bool:
    return 2 * sum(bool(re.fullmatch(pattern, shape)) for shape in shapes) > len(shapes)


def _kind(cell: str) -> str:
    """1 for a whole number, n for another number or a time, t for text."""
    if not cell:
        return "_"
    return "1" if cell.removesuffix(".0").isdecimal() else "t" if read_time(cell.replace(",", ".")) is None else "n"


def _pairs(rows: list[tuple[str, ...]], column: int) -> list[tuple[float, float]]:
    times = ([read_time(cell.replace(",", ".")) for cell in cells[column : column + 2]] for cells in rows)
    return [(pair[0], pair[1]) for pair in times if len(pair) == 2 and pair[0] is not None and pair[1] is not None]


def _ordered(rows: list[tuple[str, ...]], column: int) -> bool:
    """Whether this column and the next look like starts and ends."""
    pairs = _pairs(rows, column)
    return 4 * sum(0 <= start <= end for start, end in pairs) >= 2 * len(pairs) > 0


def _sampled(rows: list[tuple[str, ...]]) -> bool:
    """Whether the first column steps evenly, and the second is something other than the ends of those steps."""
    pairs = _pairs(rows, 0)
    steps = {round(later[0] - pair[0], 3) for pair, later in pairwise(pairs)}
    apart = sum(pair[0] <= pair[1] <= later[0] for pair, later in pairwise(pairs))
    return len(pairs) > 6 and 2 * len(steps) <= len(pairs) and apart < 0.8 * (len(pairs) - 1)


def _numbered_spans(rows: list[tuple[str, ...]]) -> bool:
    """Audacity's labels may be numbers, or empty. Then only its six decimal places tell them from samples."""
    exact = all(re.fullmatch(r"\d+[.,]\d{6}", cell) for cells in rows for cell in cells[:2])
    return exact and all(start <= end for start, end in _pairs(rows, 0)) and not _sampled(rows)
