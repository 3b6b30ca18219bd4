"""Putting the library's recordings and data sets into the site."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import transaction
from django.db.models.fields.files import FieldFile

from kinesics_ml.labels.event import to_microseconds
from kinesics_ml.recordings import dataset as library
from kinesics_ml.recordings.gaps import describe_gaps
from kinesics_ml.recordings.recording import Recording as Samples
from kinesics_ml.recordings.sample_file import write_samples
from kinesics_ml.recordings.survey import MAX_NAME_LENGTH
from kinesics_web.annotation.labels import Labels, store_labels
from kinesics_web.datasets.models import Dataset, Recording
from kinesics_web.projects.models import Project

WITH_RECORDING = "Imported with the recording"  # in the history of its labels


def store_dataset(project: Project, source: library.Dataset, user: Any = None) -> Dataset:
    dataset, prepared = Dataset(project=project, name=source.name[:200]), []
    files: list[FieldFile] = []
    with discarding_on_failure(files):
        for entry in source.entries:
            samples = entry.load()
            row = prepare_recording(
                dataset, entry.name, samples, entry.participant, entry.split, describe_gaps(samples)
            )
            files.append(row.samples)
            prepared.append((row, Labels(entry.events, entry.order, entry.coverage)))
        with transaction.atomic():
            dataset.save()
            save_recordings(dataset, prepared, str(user or ""))
    return dataset


def prepare_recording(
    dataset: Dataset, name: str, recording: Samples, participant: str, split: str, notes: Iterable[str]
) -> Recording:
    """The slow half: stores the samples, and gives a row that is not saved yet."""
    row = Recording(
        dataset=dataset,
        name=name[:MAX_NAME_LENGTH],
        participant=participant[:200],
        split=split,
        channels=list(recording.channels),
        layout=recording.layout.as_json(),
        rate=recording.rate,
        frames=recording.frames,
        duration_us=to_microseconds(recording.duration),
        notes=list(notes),
    )
    with new_file(row.samples) as file:
        row.ranges = write_samples(recording, file)
    return row


@transaction.atomic
def save_recordings(dataset: Dataset, prepared: Sequence[tuple[Recording, Labels]], author: str) -> None:
    """The quick half."""
    rows = [row for row, _ in prepared]
    make_names_unique(dataset, rows)
    Recording.objects.bulk_create(rows)
    store_labels(dataset, dict(prepared), author, action=WITH_RECORDING)


def make_names_unique(dataset: Dataset, rows: Sequence[Recording]) -> None:
    """A name that is taken gets a number. Save the rows in the same transaction."""
    Dataset.objects.select_for_update().get(pk=dataset.pk)  # two imports must not pick the same name
    taken = set(
        dataset.recordings.filter(name__in=[row.name for row in rows]).order_by().values_list("name", flat=True)
    )
    for row in rows:
        base, number = row.name, 1
        while row.name in taken or (number > 1 and dataset.recordings.filter(name=row.name).exists()):
            number += 1
            row.name = f"{base} ({number})"
        taken.add(row.name)


@contextmanager
def new_file(field: FieldFile) -> Iterator[Any]:
    """A file to write, which then goes to the storage. Its row is not saved."""
    with TemporaryUploadedFile("new", None, None, None) as file:
        yield file
        file.size = file.tell()
        file.flush()
        file.seek(0)
        field.save("new", file, save=False)


@contextmanager
def discarding_on_failure(files: list[FieldFile]) -> Iterator[None]:
    """Files are stored before their rows. Whichever are in the list when something fails are deleted."""
    try:
        yield
    except BaseException:
        for file in files:
            file.storage.delete(file.name or "")
        raise
