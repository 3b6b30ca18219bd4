"""Erasing a participant from a data set, at once and for good."""

from django.db import transaction
from django.db.models import Q

from kinesics_ml.errors import InputError
from kinesics_web.annotation.items import in_batches
from kinesics_web.datasets.models import Dataset, FileKind, UploadedFile
from kinesics_web.jobs.models import Job, JobState


@transaction.atomic
def erase_participant(dataset: Dataset, participant: str) -> int:
    """Their recordings go, with labels, history, videos and originals. Returns how many there were.

    So do the zips, tables and annotation files that held anything of theirs, and all exports: those cannot be edited.
    """
    files = UploadedFile.objects.filter(upload__dataset=dataset)
    recordings = dataset.recordings.filter(participant=participant)
    unread = Q(recording=None) & (Q(listing__participant=participant) | Q(upload__participant=participant))
    theirs = files.filter(Q(recording__in=recordings) | unread)
    ids, uploads = set(recordings.values_list("pk", flat=True)), set(theirs.values_list("upload", flat=True))
    if not participant or not (ids or uploads):
        raise InputError(f"This data set has no participant “{participant}”.")
    jobs = Job.objects.filter(project=dataset.project_id, task__startswith="datasets.")
    if jobs.filter(state__in=[JobState.QUEUED, JobState.RUNNING]).exists():
        raise InputError(
            "An import or export is under way, and could bring their data back. Try again when it has ended."
        )
    serving = files.filter(kind__in=[FileKind.LABELS, FileKind.VIDEO]).values_list("upload", "listing")
    uploads |= {upload for upload, listing in serving if ids.intersection(listing.get("recordings", ()))}
    dataset.readings.filter(columns_key__in=theirs.values("columns_key")).update(example="an erased file")
    theirs.delete()
    for batch in in_batches(uploads):
        files.filter(upload__in=batch).exclude(kind=FileKind.RECORDING).delete()
        jobs.filter(arguments__upload_id__in=batch).update(title=f"Import into {dataset.name}", message="", error="")
    dataset.uploads.filter(participant=participant).update(participant="")
    dataset.exports.all().delete()
    dataset.captures.filter(participant=participant).delete()
    dataset.project.devices.filter(wearer=participant).update(wearer="")
    recordings.delete()
    return len(ids)
