"""The site's recordings and data sets as the library knows them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import numpy as np

from kinesics_ml.recordings import dataset as library
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.recordings.recording import Recording as Samples
from kinesics_ml.recordings.sample_file import SampleFile
from kinesics_web.annotation.labels import settled_labels
from kinesics_web.datasets.models import Dataset, Recording, Split


@contextmanager
def open_samples(recording: Recording) -> Iterator[SampleFile]:
    with recording.samples.storage.open(recording.samples.name or "", "rb") as file:
        yield SampleFile(file)


def load_recording(recording: Recording) -> Samples:
    with open_samples(recording) as samples:
        window = samples.everything()
    return Samples(
        window.times, window.low, tuple(recording.channels), Layout.from_json(recording.layout), recording.rate
    )


def load_times(recording: Recording) -> Samples:
    """The recording without its channels, which is enough to place labels."""
    with open_samples(recording) as samples:
        times = samples.times()
    return Samples(times, np.empty((len(times), 0), np.float32), (), Layout("signals"), recording.rate)


def load_dataset(dataset: Dataset, reader: Any = None) -> library.Dataset:
    """With its settled labels: for training or, given the person who will read them, for export."""
    rows = list(dataset.recordings.defer("ranges", "notes"))
    settled = settled_labels(dataset.recordings.all(), reader)
    entries = []
    for row in (row for row in rows if row.pk in settled):
        labels = settled[row.pk] if reader else settled[row.pk].for_training()
        labelled = settled[row.pk].coverage != () or any(event.origin != "pseudo" for event in labels.events)
        split = Split.TRAIN if row.split == Split.UNLABELLED and labelled else row.split
        load = partial(load_recording, row)
        entries.append(
            library.Entry(
                row.name,
                load,
                row.participant,
                cast(library.Split, str(split)),
                labels.events,
                labels.order,
                labels.coverage,
            )
        )
    return library.Dataset(dataset.name, tuple(entries))
