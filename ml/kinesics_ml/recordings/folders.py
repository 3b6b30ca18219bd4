"""The plain form of a data set: a folder of tables and recordings, or a zip of one."""

import atexit
import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, to_seconds
from kinesics_ml.labels.formats.tabular import HEADER, label_rows, read_label_table
from kinesics_ml.labels.marks import LabelFile, Mark, place_marks
from kinesics_ml.names import unify_names
from kinesics_ml.recordings.archives import is_archive, unpack
from kinesics_ml.recordings.dataset import Dataset, Entry
from kinesics_ml.recordings.matching import Matcher, find_loss, is_table, share_labels
from kinesics_ml.recordings.readers import read_recording
from kinesics_ml.recordings.survey import survey_folder
from kinesics_ml.tables import Cell, write_csv


def read_dataset(path: Path | str) -> Dataset:
    """Faulty labels are left out and listed in `problems`. A faulty recording is an error once it is loaded."""
    root = path = Path(path)
    problems = []
    if is_archive(path) and path.is_file():
        root = Path(tempfile.mkdtemp(prefix="kinesics-"))
        atexit.register(shutil.rmtree, root, ignore_errors=True)  # entries may be loaded at any later time
        problems += unpack(path, root)
    listings = [file for pattern in ("*", "*/*") for file in root.glob(pattern) if is_table(file, "recordings")]
    if not listings or (len(listings) > 1 and listings[0].parent != root):
        raise InputError(f"{path} is not a data-set folder: it needs one recordings.csv, beside a folder recordings/.")
    root = listings[0].parent
    survey = survey_folder(root)
    if survey.faults:
        raise InputError(" ".join(survey.faults.values()))
    problems += [problem for found in survey.problems.values() for problem in found]
    entries = {
        found.path: Entry(
            found.name,
            partial(read_recording, root / found.path),
            found.participant,
            found.split,
            coverage=found.coverage,
        )
        for found in survey.recordings
        if found.split
    }
    if not entries:
        raise InputError(problems[0] if problems else f"{listings[0]} lists no recordings.")
    recordings = Matcher((entry.name, file) for file, entry in entries.items())
    for file in (file for file in survey.label_files if is_table(file, "labels") and len(file.parts) == 1):
        labels = _unify_labels(read_label_table(root / file, file.name))
        shares, strays = share_labels(labels, file, recordings)
        problems += labels.problems + strays
        for target, share in shares.items():
            events, faults = _place(share.marks, root / target)
            entry = replace(entries[target], events=events, order=tuple(share.order))
            loss = find_loss([share], events, entry.name)
            entries[target] = replace(entry, order=(), coverage=()) if loss else entry
            problems += faults + loss * (entry.coverage != ())
    return Dataset(path.resolve().name.removesuffix(".zip"), tuple(entries.values()), tuple(problems))


def _unify_labels(labels: LabelFile) -> LabelFile:
    """Or “Nod” and “nod” would be taught as two gestures."""
    spelt = unify_names(chain((mark.label for mark in labels.marks), *labels.orders.values()))
    marks = [replace(mark, label=spelt[mark.label]) for mark in labels.marks]
    return replace(
        labels, marks=marks, orders={name: [spelt[x] for x in order] for name, order in labels.orders.items()}
    )


def _place(marks: list[Mark], file: Path) -> tuple[tuple[Event, ...], list[str]]:
    """Reads the whole recording only where its times alone cannot show that the labels fit."""
    from kinesics_ml.recordings.readers.arrays import peek_duration

    spans = all(mark.unit == "seconds" and mark.start != mark.end for mark in marks)
    if not marks or (spans and max(mark.end for mark in marks) <= peek_duration(file)):
        return place_marks(marks)
    try:
        return place_marks(marks, read_recording(file))
    except InputError:
        return place_marks(marks)


def write_dataset(dataset: Dataset, path: Path | str) -> None:
    path = Path(path)
    if path.exists() and any(path.iterdir()):
        raise InputError(f"{path} is not empty. Choose a new folder, so that nothing is overwritten.")
    (path / "recordings").mkdir(parents=True)
    for name, content in dataset_files(dataset):
        (path / name).write_bytes(content)


def dataset_files(dataset: Dataset) -> Iterator[tuple[str, bytes]]:
    """Each file of the folder in turn: the recordings, then the tables."""
    from kinesics_ml.recordings.readers.arrays import write_parquet

    stems = file_stems([entry.name for entry in dataset.entries])
    labels: list[list[Cell]] = []
    coverage: list[list[Cell]] = []
    for entry, stem in zip(dataset.entries, stems, strict=True):
        recording, file = entry.load(), io.BytesIO()
        write_parquet(recording, file)
        yield f"recordings/{stem}.parquet", file.getvalue()
        labels += label_rows(entry.name, entry.events, entry.order)
        if entry.coverage != (() if entry.split == "unlabelled" else None):
            spans = (
                [(0, round(recording.duration, 6))]
                if entry.coverage is None
                else [tuple(map(to_seconds, span)) for span in entry.coverage]
            )
            coverage += [[entry.name, *span] for span in spans] or [[entry.name, None, None]]
    width = 3 if stems == [entry.name for entry in dataset.entries] else 4
    rows = [
        (entry.name, entry.participant, entry.split, stem) for entry, stem in zip(dataset.entries, stems, strict=True)
    ]
    yield (
        "recordings.csv",
        write_csv(("recording", "participant", "split", "file")[:width], [row[:width] for row in rows]),
    )
    yield "labels.csv", write_csv(HEADER, labels)
    if coverage:
        yield "coverage.csv", write_csv(("recording", "start", "end"), coverage)


def file_stems(names: list[str]) -> list[str]:
    """Names that every file system allows, and that differ in more than their case."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r'^[.~\s]|[\x00-\x1f/\\:*?"<>|]', "_", name).encode()[:200].decode(errors="ignore")
        while stem.casefold() in stems:
            stem = f"{stem}_{len(stems)}"
        stems[stem.casefold()] = stem
    return list(stems.values())
