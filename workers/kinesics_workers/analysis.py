"""Importing a study's table."""

from typing import Any

from django.core.files import File

from kinesics_ml.errors import InputError
from kinesics_web.analysis.models import WaitingTable
from kinesics_web.jobs.running import Run
from kinesics_workers.tasks import job_task


@job_task("analysis.import")
def import_table(run: Run, name: str, filename: str, has_header: bool | None, columns: list[dict[str, Any]]) -> None:
    from kinesics_ml.elicitation.importing import Column
    from kinesics_web.analysis.imports import staging_study

    if not (waiting := WaitingTable.objects.filter(job=run.job).first()):
        raise InputError("A table is not kept after its import has ended. Upload it again.")
    described = [Column(**column) for column in columns]
    with (
        waiting.file.open("rb") as file,
        staging_study(run.job.project, name, File(file, filename), has_header, described, run.report) as study,
        run.finishing() as job,
    ):
        study.save()
        waiting.delete()
        job.message = f"Imported the answers of {study.started:,} participants."
        job.result_url = f"{study.get_absolute_url()}{'analysis' if study.codes.exists() else 'coding'}/"
