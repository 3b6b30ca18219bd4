"""A recording put straight into a data set."""

from kinesics_ml.recordings.gaps import describe_gaps
from kinesics_web.annotation.labels import Labels
from kinesics_web.datasets.models import Dataset
from kinesics_web.datasets.signals import recordings_added
from kinesics_web.datasets.storing import prepare_recording, save_recordings


def store_recording(dataset, name, recording, *, participant="", split="unlabelled", events=(), order=(), coverage=()):
    row = prepare_recording(dataset, name, recording, participant, split, describe_gaps(recording))
    save_recordings(dataset, [(row, Labels(tuple(events), tuple(order), coverage))], "")
    recordings_added.send(Dataset, dataset=dataset, ids=[row.pk], user=None)
    return row
