"""A study as a file: a zip of study.json and its media. It holds no answers, and no recruiting codes."""

import io
import zipfile
import zlib
from codecs import BOM_UTF8
from pathlib import PurePosixPath
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from pydantic import BaseModel, ConfigDict, Field

from kinesics_ml.errors import InputError
from kinesics_web.projects.models import Project
from kinesics_web.shell.parsing import parse_json
from kinesics_web.studies import media
from kinesics_web.studies.creating import create_draft
from kinesics_web.studies.design import Design, Line
from kinesics_web.studies.models import Study, StudyKind
from kinesics_web.studies.versions import current_design, save_design

MAX_DESIGN_BYTES = 10_000_000
_SERVER_SET = {"__all__": {"id", "column"}}


class StudyFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    design: Design
    name: Line = ""
    quota: int | None = Field(default=None, ge=1, le=100_000)
    lapse_minutes: int = Field(default=30, ge=5, le=10_080)


def pack_study(study: Study) -> bytes:
    design = current_design(study)
    document = StudyFile(design=design, name=study.name, quota=study.quota, lapse_minutes=study.lapse_minutes)
    left_out: Any = {"design": dict.fromkeys(("referents", "ratings", "opening", "closing"), _SERVER_SET)}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("study.json", document.model_dump_json(indent=2, exclude=left_out), zipfile.ZIP_DEFLATED)
        for row in study.media.filter(name__in=design.media):
            with row.file.open("rb") as file:
                archive.writestr(f"media/{row.name}", file.read())
    return buffer.getvalue()


def unpack_study(project: Project, file: "File[Any]") -> Study:
    """A new draft from the zip, or from study.json alone if it shows no uploaded media."""
    try:
        if not zipfile.is_zipfile(file):
            file.seek(0)
            return _create(project, file.read(MAX_DESIGN_BYTES + 1), None)
        with zipfile.ZipFile(file) as archive:
            return _create(project, _read_member(archive, "study.json", MAX_DESIGN_BYTES), archive)
    except InputError as error:
        raise InputError(f"{file.name} cannot be opened as a study. {error}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError):
        raise InputError(f"{file.name} is damaged or encrypted. Export the study again.") from None


def _read_member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    """In any folder, since zipping an unpacked study again usually adds one."""
    member = next((each for each in archive.infolist() if PurePosixPath(each.filename).name == name), None)
    if not member:
        raise InputError(f"It holds no {name}.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise InputError("It uses a rare kind of compression. Save it as an ordinary zip.")
    with archive.open(member) as stream:
        return stream.read(limit + 1)


def _create(project: Project, text: bytes, archive: zipfile.ZipFile | None) -> Study:
    if len(text) > MAX_DESIGN_BYTES:
        raise InputError(f"Its design is larger than {MAX_DESIGN_BYTES // 10**6} MB.")
    text = text.removeprefix(BOM_UTF8)
    if not text.lstrip().startswith(b"{"):
        raise InputError("Choose a file that “Export the design” made. A table of answers has its own import.")
    document = parse_json(StudyFile, text)
    design = document.design
    kind = StudyKind.IDENTIFICATION if design.gestures else StudyKind.ELICITATION
    settings = document.model_dump(include={"quota", "lapse_minutes"})
    # No transaction: on SQLite it would keep participants of other studies waiting while the files are copied.
    study = create_draft(project, document.name or design.title, kind, **settings)
    try:
        for name in sorted(design.media):
            if archive and not name.startswith(media.BUILTIN):
                content = ContentFile(_read_member(archive, name, media.MAX_MEDIA_BYTES), name)
                stored = media.store_media(study, content).name  # another name, if someone has replaced the picture
                for shown in (*design.referents, *design.gestures):
                    shown.media = stored if shown.media == name else shown.media
        save_design(study, design)
    except BaseException:
        study.delete()
        raise
    return study
