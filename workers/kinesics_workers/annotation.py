"""Settling blind work."""

from django.template.defaultfilters import pluralize

from kinesics_ml.errors import InputError
from kinesics_web.annotation import blind
from kinesics_web.datasets.models import Dataset
from kinesics_web.jobs.running import Run
from kinesics_web.projects.access import outside_trash
from kinesics_workers.tasks import job_task

BATCH = 10  # recordings in one transaction; on SQLite, annotators' edits wait for it


@job_task("annotation.settle")
def settle_agreed(run: Run, dataset_id: int) -> None:
    if not (dataset := outside_trash(Dataset).filter(pk=dataset_id).first()) or not (user := run.job.started_by):
        raise InputError("The data set, or the account that asked for this, has been deleted.")
    agreed, settled = list(blind.find_agreed(dataset, user)), run.details.get("settled", 0)
    for done in range(0, len(agreed), BATCH):
        run.report(done / len(agreed), f"Settled {done:,} of {len(agreed):,}")
        still_agreed = list(blind.find_agreed(dataset, user, agreed[done : done + BATCH]))  # people work meanwhile
        with run.saving():
            for recording in dataset.recordings.filter(pk__in=still_agreed):
                blind.settle(recording, user.username)
                settled += 1
            run.details["settled"] = settled
    with run.finishing() as job:
        job.message = f"Settled {settled:,} recording{pluralize(settled)} on which nothing was disputed."
        job.result_url = f"{dataset.get_absolute_url()}blind/"
