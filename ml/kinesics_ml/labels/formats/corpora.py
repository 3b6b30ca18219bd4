"""The label files of SHREC 2021, IPN Hand and Online DHG. Their frames count from 1, and their ends are inclusive."""

import re
from pathlib import Path

from kinesics_ml.labels.formats.spans import read_frame
from kinesics_ml.labels.marks import LabelFile, Mark
from kinesics_ml.tables import open_text, read_rows

IPN_GESTURES = {
    "B0A": "point_one",
    "B0B": "point_two",
    "G01": "click_one",
    "G02": "click_two",
    "G03": "throw_up",
    "G04": "throw_down",
    "G05": "throw_left",
    "G06": "throw_right",
    "G07": "open_twice",
    "G08": "double_click_one",
    "G09": "double_click_two",
    "G10": "zoom_in",
    "G11": "zoom_out",
}
IPN_BACKGROUND = "D0X"
DHG_FILE = re.compile(r"(subject_\d+)_infos_sequences\.txt$", re.I)


def read_shrec(path: Path, name: str) -> LabelFile:
    """A row is a stream's number, then the label, first frame and last frame of each gesture."""
    found = LabelFile("SHREC 2021 labels", exhaustive=True)
    for row in read_rows(path, name):
        cells = [cell for cell in row.cells[1:] if cell]
        for at in range(0, len(cells), 3):
            _add(found, f"{name}, line {row.line}", row.cell(0), *cells[at : at + 3])
    return found


def read_ipn(path: Path, name: str) -> LabelFile:
    """A row is a video, a label, the label's number, the first and last frames, and their count."""
    found = LabelFile("IPN Hand labels", exhaustive=True)
    for row in read_rows(path, name):
        code = row.cell(1).upper()
        if code not in (IPN_BACKGROUND, "LABEL", ""):
            _add(found, f"{name}, line {row.line}", row.cell(0), IPN_GESTURES.get(code, row.cell(1)), *row.cells[3:5])
    return found


def read_dhg(path: Path, name: str) -> LabelFile:
    """Three lines a sequence: its gestures' numbers, the fingers that each used, and their first and last frames."""
    found = LabelFile("Online DHG labels", exhaustive=True)
    subject = match[1] if (match := DHG_FILE.search(path.name)) else ""
    with open_text(path, name) as text:
        lines = [(number, line.split()) for number, line in enumerate(text, 1) if line.strip()]
    for sequence, at in enumerate(range(0, len(lines), 3), 1):
        gestures, (line, frames) = lines[at][1], lines[at : at + 3][-1]
        if at + 3 > len(lines) or len(frames) != 2 * len(gestures):
            found.problems.append(f"{name}, line {line}: each gesture needs two frames, so this sequence was left out.")
            continue
        for gesture, first, last in zip(gestures, frames[::2], frames[1::2], strict=True):
            _add(found, f"{name}, line {line}", f"{subject}_sequence_{sequence}", f"gesture {gesture}", first, last)
    return found


def _add(found: LabelFile, place: str, recording: str, label: str, first: str = "", last: str = "") -> None:
    start, end = read_frame(first), read_frame(last)
    if start is None or end is None:
        found.leave_out(f"{place}: “{label[:40]}” needs its first and last frame, so it was left out.", recording)
    else:
        found.marks.append(Mark(label, max(start - 1, 0), end, place, recording, unit="frames"))
