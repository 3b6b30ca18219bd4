"""Sorting a folder of files into recordings, annotation files and videos, and finding what belongs together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import get_args

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import to_microseconds
from kinesics_ml.labels.formats.choosing import find_reader
from kinesics_ml.labels.formats.spans import EXPECTED, Spans
from kinesics_ml.labels.marks import MAX_SECONDS
from kinesics_ml.names import unify_names
from kinesics_ml.recordings.archives import is_clutter
from kinesics_ml.recordings.dataset import Split
from kinesics_ml.recordings.matching import Matcher, count_shared_folders, is_table
from kinesics_ml.tables import Row, Table, read_table

Coverage = tuple[tuple[int, int], ...] | None

MAX_NAME_LENGTH = 190  # leaves room for " (2)"
VIDEO_SUFFIXES = (".mp4", ".m4v", ".webm", ".mov", ".ogv")
_OTHER_FILES = re.compile(
    r"(readme|licen[sc]e|copying)\b.*|skeletons?_image\.txt|general_informations?\.txt"
    r"|.*\.(md|pdf|docx?|html?|png|jpe?g|gif|py|ipynb|m|r|pfsx|zip|wav|mp3)",
    re.I,
)
_PARTICIPANTS = ("participant", "participant id", "subject", "subject id", "person", "user")
_SPLITS: dict[str, Split] = {
    **{split: split for split in get_args(Split)},
    "": "train",
    "training": "train",
    "testing": "test",
    "unlabeled": "unlabelled",
}


@dataclass(frozen=True)
class Found:
    """A file that should be a recording. `split` is None unless a data-set folder lists it."""

    name: str
    path: PurePosixPath
    participant: str = ""
    split: Split | None = None
    coverage: Coverage = ()


@dataclass
class Survey:
    """All paths are inside the surveyed folder."""

    files: list[PurePosixPath]
    recordings: list[Found] = field(default_factory=list)
    label_files: list[PurePosixPath] = field(default_factory=list)
    videos: list[PurePosixPath] = field(default_factory=list)
    tables: list[PurePosixPath] = field(default_factory=list)  # recordings.csv and coverage.csv
    others: list[PurePosixPath] = field(default_factory=list)
    problems: dict[PurePosixPath, list[str]] = field(default_factory=lambda: defaultdict(list))
    faults: dict[PurePosixPath, str] = field(default_factory=dict)  # of the listings that cannot be used at all


def survey_folder(root: Path) -> Survey:
    """A data-set folder anywhere inside `root` is read as such. Any other file is judged by its contents."""
    inside = (PurePosixPath(*path.relative_to(root).parts) for path in root.rglob("*") if path.is_file())
    files = sorted((path for path in inside if not is_clutter(path)), key=_natural_order)
    survey = Survey(files)
    for listing in (path for path in files if is_table(path, "recordings")):
        try:
            _read_listing(root, listing, files, survey)
        except InputError as error:  # without their splits, its recordings must not be taken for loose files
            survey.faults[listing] = str(error)
            survey.others += [path for path in files if path.is_relative_to(listing.parent) and path != listing]
        survey.tables.append(listing)
    taken = {*(found.path for found in survey.recordings), *survey.label_files, *survey.tables, *survey.others}
    loose = []
    for path in (path for path in files if path not in taken):
        if path.suffix.lower() in VIDEO_SUFFIXES:
            survey.videos.append(path)
        elif _OTHER_FILES.fullmatch(path.name) or (path.suffix == ".txt" and not (root / path).stat().st_size):
            survey.others.append(path)
        elif find_reader(root / path):
            survey.label_files.append(path)
        else:
            loose.append(path)
    survey.recordings += _name_files(loose)
    return survey


def split_of(path: PurePosixPath) -> Split | None:
    """The split that a loose file's folder names, as “test_set” does."""
    folders = (re.sub(r"[ _-]?(set|data)$", "", folder.lower()) for folder in reversed(path.parts[:-1]))
    return next((_SPLITS[folder] for folder in folders if folder and folder in _SPLITS), None)


def _natural_order(path: PurePosixPath) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path))]


def _read_listing(root: Path, listing: PurePosixPath, files: list[PurePosixPath], survey: Survey) -> None:
    table = read_table(root / listing, str(listing), expect=("recording", "participant", "split"))
    column, participant = table.require("recording"), table.find(*_PARTICIPANTS)
    people = unify_names(row.cell(participant) for row in table.rows)
    file = table.find("file")  # for a name that no file system allows
    own = [path for path in files if path.parent == listing.parent]
    depth = len(listing.parts)
    below = [
        path for path in files if path.is_relative_to(listing.parent) and path.suffix.lower() not in VIDEO_SUFFIXES
    ]
    stored = [path for path in below if len(path.parts) > depth and path.parts[depth - 1].lower() == "recordings"]
    if not stored:  # a file picker gives no folders
        stored = [
            path
            for path in below
            if path.parent == listing.parent and path.stem.lower() not in ("recordings", "labels", "coverage")
        ]
    paths = Matcher(("/".join((*path.parts[depth:-1], path.stem)), path) for path in stored)
    rows = {}
    for row, split in _read_splits(table):
        name = row.cell(column)
        path = paths.find(row.cell(file) or name)
        if path is None:
            survey.problems[listing].append(f"{table.place(row)}: recordings/ has no file for “{name}”.")
        elif path in rows:
            raise InputError(f"{table.place(row)}: “{name}” is listed twice.")
        else:
            rows[path] = (name[:MAX_NAME_LENGTH], people[row.cell(participant)][:MAX_NAME_LENGTH], split)
    coverage = next((path for path in own if is_table(path, "coverage")), None)
    reviewed = _read_coverage(root, coverage, [name for name, _, _ in rows.values()]) if coverage else {}
    for path, (name, person, split) in rows.items():
        survey.recordings.append(
            Found(name, path, person, split, reviewed.get(name, () if split == "unlabelled" else None))
        )
    unlisted = [path for path in stored if path not in rows]
    survey.problems[listing] += [f"{listing} does not list {path}, which was left out." for path in unlisted]
    survey.others += unlisted
    survey.tables += [coverage] if coverage else []
    survey.label_files += [path for path in own if is_table(path, "labels")]


def _read_splits(table: Table) -> Iterator[tuple[Row, Split]]:
    """A doubt is an error, since a guess could put test data into training."""
    column = table.find("split", "set", "subset", "partition")
    split: Split | None = "train"
    for row in table.rows:
        table.check_width(row)
        if not row.cell(column) and split != "train":
            raise InputError(f"{table.place(row)}: the split is empty, below “{split}”. Give it on every row.")
        if (split := _SPLITS.get(row.cell(column).lower())) is None:
            choices = ", ".join(get_args(Split))
            raise InputError(f"{table.place(row)}: the split “{row.cell(column)}” is not one of {choices}.")
        yield row, split


def _read_coverage(root: Path, path: PurePosixPath, names: list[str]) -> dict[str, tuple[tuple[int, int], ...]]:
    """A faulty row is an error: skipping it could turn unreviewed time into background."""
    table = read_table(root / path, str(path), expect=("recording", *EXPECTED))
    column, times = table.require("recording"), Spans(table)
    if times.in_frames:
        raise InputError(f"{path} needs its stretches in seconds, not in frames.")
    recordings = Matcher((name, PurePosixPath(name)) for name in names)
    spans: dict[str, list[tuple[int, int]]] = {}
    for row in times.rows():
        start, end = times.read(row) or (0, 0)  # both empty: nothing is reviewed yet
        if not (found := recordings.find(row.cell(column))):
            raise InputError(f"{table.place(row)}: there is no recording “{row.cell(column)}”.")
        if not 0 <= start <= end <= MAX_SECONDS:
            raise InputError(f"{table.place(row)}: a stretch needs a start from 0 on, and an end after it.")
        stretches = spans.setdefault(recordings.names[found], [])
        stretches += [(to_microseconds(start), to_microseconds(end))] if start < end else []
    return {name: tuple(sorted(stretches)) for name, stretches in spans.items()}


def _name_files(paths: list[PurePosixPath]) -> list[Found]:
    """A file's stem, with as much of its path as sets it apart from the others of that stem."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[path.stem.casefold()].append(path)
    shared = {stem: count_shared_folders(group) for stem, group in namesakes.items()}
    found = []
    for path in paths:
        if dhg := re.search(r"(subject_\d+)/(sequence_\d+)/skeletons?_world\.txt$", str(path), re.I):
            found.append(Found(f"{dhg[1]}_{dhg[2]}", path, dhg[1]))
            continue
        name = "_".join((*path.parent.parts[shared[path.stem.casefold()] :], path.stem))
        ipn = re.fullmatch(r"(\w+_\d+)_[RL]_#?\d+", path.stem)
        found.append(Found(name[-MAX_NAME_LENGTH:], path, ipn[1] if ipn else ""))
    return found
