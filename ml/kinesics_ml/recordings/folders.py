"""The plain form of a data set: a folder of tables and recordings."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import cast

from kinesics_ml.labels.event import Event, Origin, to_microseconds, to_seconds
from kinesics_ml.recordings.dataset import Dataset, Entry, Split
from kinesics_ml.recordings.readers import read_recording
from kinesics_ml.tables import Cell, read_table, write_csv


def read_dataset(path: Path | str) -> Dataset:
    path = Path(path)
    events, orders, coverage = defaultdict(list), defaultdict(list), defaultdict(list)
    if (path / "labels.csv").exists():
        table = read_table(path / "labels.csv")
        name, label, start, end = map(table.require, ("recording", "label", "start", "end"))
        nucleus, confidence, origin, author = map(table.find, ("nucleus", "confidence", "origin", "author"))
        for row in table.rows:
            first, last, peak = (table.number(row, column) for column in (start, end, nucleus))
            if first is None or last is None:
                orders[row.cell(name)].append(row.cell(label))
                continue
            events[row.cell(name)].append(
                Event(
                    row.cell(label),
                    to_microseconds(first),
                    to_microseconds(last),
                    None if peak is None else to_microseconds(peak),
                    table.number(row, confidence),
                    cast(Origin, row.cell(origin) or "drawn"),
                    row.cell(author),
                )
            )
    if (path / "coverage.csv").exists():
        for row in read_table(path / "coverage.csv").rows:
            coverage[row.cell(0)].append((to_microseconds(float(row.cell(1))), to_microseconds(float(row.cell(2)))))
    table = read_table(path / "recordings.csv")
    entries = []
    for row in table.rows:
        key, split = row.cell(0), cast(Split, row.cell(table.find("split")) or "train")
        entries.append(
            Entry(
                key,
                partial(read_recording, path / "recordings" / f"{key}.parquet"),
                row.cell(table.find("participant")),
                split,
                tuple(sorted(events[key], key=lambda event: event.start_us)),
                tuple(orders[key]),
                tuple(coverage[key]) if key in coverage or split == "unlabelled" else None,
            )
        )
    return Dataset(path.resolve().name, tuple(entries))


def write_dataset(dataset: Dataset, path: Path | str) -> None:
    import polars as pl

    path = Path(path)
    (path / "recordings").mkdir(parents=True, exist_ok=True)
    labels: list[list[Cell]] = []
    coverage: list[list[Cell]] = []
    for entry in dataset.entries:
        recording = entry.load()
        frame = pl.DataFrame(recording.values, schema=list(recording.channels), orient="row")
        frame.insert_column(0, pl.Series("time", recording.times))
        frame.write_parquet(path / "recordings" / f"{entry.name}.parquet")
        for event in entry.events:
            nucleus = None if event.nucleus_us is None else to_seconds(event.nucleus_us)
            times = [to_seconds(event.start_us), to_seconds(event.end_us), nucleus]
            labels.append([entry.name, event.label, *times, event.confidence, event.origin, event.author])
        labels += [[entry.name, label, None, None, None, None, None, None] for label in entry.order]
        coverage += [[entry.name, to_seconds(start), to_seconds(end)] for start, end in entry.coverage or ()]
    rows = [(entry.name, entry.participant, entry.split) for entry in dataset.entries]
    (path / "recordings.csv").write_bytes(write_csv(("recording", "participant", "split"), rows))
    header = ("recording", "label", "start", "end", "nucleus", "confidence", "origin", "author")
    (path / "labels.csv").write_bytes(write_csv(header, labels))
    if coverage:
        (path / "coverage.csv").write_bytes(write_csv(("recording", "start", "end"), coverage))
