"""The first step of an import: unpacking its zips, and giving each file its kind."""

import shutil
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.db.models.fields.files import FieldFile

from kinesics_ml.errors import InputError
from kinesics_ml.recordings import archives
from kinesics_ml.recordings.survey import Survey, survey_folder
from kinesics_web.datasets.models import FileKind, FileState, Upload, UploadedFile
from kinesics_web.datasets.outcomes import OUTCOME, fetch_copy, settle
from kinesics_web.datasets.storing import discarding_on_failure
from kinesics_web.datasets.uploads import keep_file
from kinesics_web.jobs.running import Run
from kinesics_web.shell.disk import syncing_meanwhile

UNKNOWN = "Neither a recording nor an annotation file."


def survey_upload(run: Run, upload: Upload) -> None:
    root = run.folder / "files"
    shutil.rmtree(root, ignore_errors=True)
    root.mkdir()
    files = {PurePosixPath(file.path): file for file in upload.files.all()}
    for done, file in enumerate(files.values()):
        run.report(0.05 * done / len(files), f"Opening {file.name}")
        _open(run, file, root)
    survey = survey_folder(root)
    unpacked = [path for path in survey.files if path not in files]
    stored: list[FieldFile] = []
    with discarding_on_failure(stored):
        with syncing_meanwhile():
            for done, path in enumerate(unpacked):
                run.report(0.05 + 0.1 * done / len(unpacked), f"Keeping {path.name}")
                with (root / path).open("rb") as member:
                    files[path] = keep_file(upload, str(path), File(member))
                stored.append(files[path].original)
                settle(files[path], FileState.SKIPPED, UNKNOWN)
        _give_kinds(files, survey)
        with run.saving():
            for file in (file for file in files.values() if file.pk):
                file.save(update_fields=OUTCOME)
            UploadedFile.objects.bulk_create([files[path] for path in unpacked], batch_size=500)
            Upload.objects.filter(pk=upload.pk).update(surveyed=True)


def _open(run: Run, file: UploadedFile, root: Path) -> None:
    try:
        if archives.is_archive(PurePosixPath(file.path)):
            file.kind = FileKind.ARCHIVE
            problems = archives.unpack(fetch_copy(run, file, "zips"), root / file.path, file.path)
            settle(file, FileState.IMPORTED, "Unpacked.", problems)
        else:
            fetch_copy(run, file)
            settle(file, FileState.SKIPPED, UNKNOWN)
    except InputError as error:
        settle(file, FileState.FAILED, str(error))


def _give_kinds(files: dict[PurePosixPath, UploadedFile], survey: Survey) -> None:
    for position, found in enumerate(survey.recordings):
        listing = {"name": found.name, "participant": found.participant, "split": found.split}
        files[found.path].listing = {**listing, "coverage": found.coverage, "position": position}
    kinds = {
        FileKind.RECORDING: [found.path for found in survey.recordings],
        FileKind.LABELS: survey.label_files,
        FileKind.VIDEO: survey.videos,
        FileKind.TABLE: survey.tables,
    }
    for kind, paths in kinds.items():
        for path in paths:
            files[path].kind = kind
            state = FileState.IMPORTED if kind == FileKind.TABLE else FileState.WAITING
            settle(files[path], state, "", survey.problems.get(path))
    for path, fault in survey.faults.items():
        settle(files[path], FileState.FAILED, f"{fault} Nothing in its folder was imported.")
