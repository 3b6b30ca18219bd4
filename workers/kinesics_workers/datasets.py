"""Importing and exporting data sets."""

from kinesics_ml.errors import InputError
from kinesics_web.datasets.models import Dataset, Upload
from kinesics_web.jobs.running import Run
from kinesics_web.projects.access import outside_trash
from kinesics_workers.tasks import job_task


@job_task("datasets.import")
def import_files(run: Run, upload_id: int) -> None:
    from kinesics_web.datasets.importing import import_upload

    if not (upload := outside_trash(Upload).filter(pk=upload_id).first()):
        raise InputError("The upload or its data set has been deleted.")
    import_upload(run, upload)


@job_task("datasets.export")
def export_files(run: Run, dataset_id: int, format: str) -> None:
    from kinesics_web.datasets.exporting import export_dataset

    if not (dataset := outside_trash(Dataset).filter(pk=dataset_id).first()) or not run.job.started_by:
        raise InputError("The data set, or the account that asked for it, has been deleted.")
    export_dataset(run, dataset, format, run.job.started_by)
