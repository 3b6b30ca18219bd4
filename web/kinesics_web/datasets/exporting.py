"""Labels and whole data sets as files."""

import zipfile
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpResponse

from kinesics_ml.labels.formats.choosing import FORMATS
from kinesics_ml.labels.formats.tabular import HEADER, label_rows
from kinesics_ml.recordings.folders import dataset_files, file_stems
from kinesics_ml.tables import write_csv
from kinesics_web.annotation.labels import Labels, settled_labels
from kinesics_web.annotation.sheets import is_withheld
from kinesics_web.datasets.loading import load_dataset
from kinesics_web.datasets.models import Dataset, Export, Recording
from kinesics_web.datasets.storing import discarding_on_failure, new_file
from kinesics_web.jobs.models import Job
from kinesics_web.jobs.queue import start_job
from kinesics_web.jobs.running import Run
from kinesics_web.shell.files import send_bytes

LABEL_FORMATS = {key: format.title for key, format in FORMATS.items()}
EXPORT_FORMATS = {"folder": "Data-set folder: recordings, splits and labels"} | {
    key: f"Labels only: {title}" for key, title in LABEL_FORMATS.items()
}


def send_labels(recording: Recording, format: str, user: Any) -> HttpResponse:
    if is_withheld(user, recording):
        raise PermissionDenied("Its labels are withheld while you are annotating it blind.")
    labels = settled_labels(Recording.objects.filter(pk=recording.pk), user)[recording.pk]
    return send_bytes(_write(recording, labels, format), recording.name + FORMATS[format].suffix)


def start_export(dataset: Dataset, format: str, user: Any) -> Job:
    return start_job(
        dataset.project, user, f"Export {dataset.name}", "datasets.export", dataset_id=dataset.pk, format=format
    )


def export_dataset(run: Run, dataset: Dataset, format: str, user: Any) -> None:
    """The new zip replaces the user's earlier one in this format."""
    export, total = Export(dataset=dataset, user=user, format=format), dataset.recordings.count() + 3
    files = dataset_files(load_dataset(dataset, user)) if format == "folder" else _label_files(dataset, format, user)
    with new_file(export.file) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for done, (name, content) in enumerate(files):
            run.report(min(done / total, 1), f"Writing {name}")
            archive.writestr(name, content, zipfile.ZIP_STORED if name.endswith(".parquet") else None)
    export.size = export.file.size
    with discarding_on_failure([export.file]), run.finishing() as job:
        dataset.exports.filter(user=user, format=format).delete()
        export.save()
        run.details["export"] = export.pk
        job.message, job.result_url = "The zip is ready.", f"{dataset.get_absolute_url()}export/"


def _label_files(dataset: Dataset, format: str, user: Any) -> Iterator[tuple[str, bytes]]:
    recordings = list(dataset.recordings.only("name", "duration_us", "dataset"))
    settled = settled_labels(dataset.recordings.all(), user)
    for recording, stem in zip(recordings, file_stems([recording.name for recording in recordings]), strict=True):
        yield stem + FORMATS[format].suffix, _write(recording, settled.get(recording.pk, Labels()), format)


def _write(recording: Recording, labels: Labels, format: str) -> bytes:
    if format == "csv":  # the one format that can hold an order without times
        return write_csv(HEADER, label_rows(recording.name, labels.events, labels.order))
    return FORMATS[format].write(recording.name, recording.duration_us, labels.events)
