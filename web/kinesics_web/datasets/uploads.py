"""Taking files in, and asking a worker to read them."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.db import transaction
from django.db.models import Case, Count, QuerySet, Sum, When
from django.db.models.fields.files import FieldFile

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.archives import MAX_MEMBERS, MAX_UNPACKED_BYTES, safe_path
from kinesics_ml.recordings.readers.reading import MAX_FILE_BYTES, Reading
from kinesics_web.annotation.sheets import withheld_from
from kinesics_web.datasets.models import Dataset, FileKind, FileState, Upload, UploadedFile
from kinesics_web.datasets.storing import discarding_on_failure
from kinesics_web.jobs.queue import start_job
from kinesics_web.shell.disk import syncing_meanwhile


def create_upload(dataset: Dataset, user: Any, files: Sequence[tuple[str, File]] = (), **options: Any) -> Upload:
    """With files, it is started at once. Without, it waits for `add_files` and `start_import`."""
    if options.get("target_id") and not dataset.recordings.filter(pk=options["target_id"]).exists():
        raise InputError("The target is not a recording of this data set.")
    upload = dataset.uploads.create(by=user, **options)
    if files:
        try:
            add_files(upload, files)
        except InputError:
            upload.delete()
            raise
        start_import(upload, user)
    return upload


def delete_upload(upload: Upload) -> None:
    """Deletes its originals. The recordings stay."""
    if upload.job and not upload.job.ended:
        raise InputError("This upload is still being read. Cancel that first.")
    upload.delete()


def add_files(upload: Upload, files: Iterable[tuple[str, File]]) -> list[UploadedFile]:
    """Each comes with its path. A path that is sent again replaces the earlier file, so a request can be repeated."""
    named = {str(safe_path(path)): file for path, file in files}
    held = upload.files.exclude(path__in=named).aggregate(files=Count("pk"), size=Sum("size", default=0))
    if (
        held["files"] + len(named) > MAX_MEMBERS
        or held["size"] + sum(f.size for f in named.values()) > MAX_UNPACKED_BYTES
    ):
        raise InputError(f"One upload holds at most {MAX_MEMBERS:,} files and {MAX_UNPACKED_BYTES // 10**9} GB.")
    for path, file in named.items():
        if file.size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**9} GB, which is the limit.")
    rows = []
    stored: list[FieldFile] = []
    with discarding_on_failure(stored):
        with syncing_meanwhile():
            for path, file in named.items():
                rows.append(keep_file(upload, path, file))
                stored.append(rows[-1].original)
        with transaction.atomic():
            if Upload.objects.select_for_update().get(pk=upload.pk).started:
                raise InputError("This upload has been started. Put further files in a new one.")
            upload.files.filter(path__in=named).delete()
            return UploadedFile.objects.bulk_create(rows)


def keep_file(upload: Upload, path: str, file: File) -> UploadedFile:
    """Stores the file, and gives a row that is not saved yet."""
    digest = hashlib.sha256()
    for chunk in file.chunks(1 << 20):
        digest.update(chunk)
    row = UploadedFile(upload=upload, path=path, size=file.size, digest=digest.hexdigest())
    row.original.save("original", file, save=False)
    return row


@transaction.atomic
def start_import(upload: Upload, user: Any) -> None:
    """Asking twice starts it once."""
    paths = list(upload.files.values_list("path", flat=True)[:2])
    if not paths:
        raise InputError("This upload has no files.")
    if Upload.objects.filter(pk=upload.pk, started=False).update(started=True):
        _queue(upload, user, paths[0] if len(paths) == 1 else f"{upload.files.count():,} files")
    upload.refresh_from_db(fields=["started", "job"])


@transaction.atomic
def read_again(file: UploadedFile, reading: Reading, user: Any, *, reuse: bool = False) -> Upload:
    """With `reuse`, also for the upload's other files with these columns, and for such files from now on."""
    upload = Upload.objects.select_for_update().get(pk=file.upload_id)
    if file.kind not in (FileKind.RECORDING, FileKind.LABELS):
        raise InputError("Only recordings and annotation files can be read again.")
    if upload.job and not upload.job.ended:
        raise InputError("This upload is still being read. Try again when that has ended.")
    if reuse and file.columns_key:
        general = reading.model_copy(update={"recording": None}).as_json()
        alike = upload.files.filter(columns_key=file.columns_key).exclude(state=FileState.DUPLICATE)
        alike.update(reading=general, state=FileState.WAITING)
        saved = {"example": file.name, "reading": general}
        upload.dataset.readings.update_or_create(columns_key=file.columns_key, defaults=saved)
    upload.files.filter(pk=file.pk).update(reading=reading.as_json(), state=FileState.WAITING)
    _queue(upload, user, f"{file.name} again")
    return upload


def _queue(upload: Upload, user: Any, what: str) -> None:
    title = f"Import {what} into {upload.dataset.name}"
    upload.job = start_job(upload.dataset.project, user, title, "datasets.import", upload_id=upload.pk)
    upload.save(update_fields=["job"])


def most_urgent_first(files: QuerySet[UploadedFile]) -> QuerySet[UploadedFile]:
    states = [When(state=FileState.QUESTION, then=0), When(state=FileState.FAILED, then=1)]
    return files.order_by(Case(*states, When(problem_count__gt=0, then=2), default=3), "pk")


def summarise(upload: Upload) -> str:
    counts = {(kind, state): n for kind, state, n in upload.files.values_list("kind", "state").annotate(Count("pk"))}

    def total(state: FileState, kind: FileKind | None = None) -> int:
        return sum(n for key, n in counts.items() if key[1] == state and kind in (None, key[0]))

    def say(number: int, one: str, many: str) -> str:
        return f"{number:,} {one if number == 1 else many}" if number else ""

    parts = [
        say(total(FileState.IMPORTED, FileKind.RECORDING), "recording imported", "recordings imported"),
        say(total(FileState.IMPORTED, FileKind.LABELS), "annotation file read", "annotation files read"),
        say(total(FileState.IMPORTED, FileKind.VIDEO), "video attached", "videos attached"),
        say(total(FileState.DUPLICATE), "file was already here", "files were already here"),
        say(total(FileState.QUESTION), "file needs an answer", "files need an answer"),
        say(total(FileState.FAILED), "file was not imported", "files were not imported"),
        say(upload.files.aggregate(n=Sum("problem_count", default=0))["n"], "problem", "problems"),
    ]
    return ", ".join(filter(None, parts)) or "Nothing imported"


def require_unblinded(user: Any, file: UploadedFile) -> UploadedFile:
    """An original may hold the labels of any recording in its data set."""
    if withheld_from(user).filter(recording__dataset=file.upload.dataset_id).exists():
        raise PermissionDenied("Uploaded files are withheld while you are annotating this data set blind.")
    return file
