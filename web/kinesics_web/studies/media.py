"""The pictures and videos of designs, and what a file really is."""

import hashlib
from base64 import b64encode
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import filetype
from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models import Sum

from kinesics_ml.errors import InputError
from kinesics_web.studies.models import Media, Study

MAX_MEDIA_BYTES = 50_000_000
MAX_STUDY_BYTES = 500_000_000
PICTURES = ("png", "jpg", "gif", "webp", "avif", "svg")
VIDEOS = ("mp4", "webm", "mov")
BUILTIN = "builtin:"


def find_ending(file: "File[Any]") -> str:
    """By the first bytes, whatever the name says."""
    file.seek(0)
    head = file.read(4096)
    file.seek(0)
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<svg", b"<?xml", b"<!--")) and b"<svg" in head:
        return "svg"
    ending = filetype.guess_extension(head) or ""
    return {"apng": "png", "m4v": "mp4"}.get(ending, ending)


def store_media(study: Study, file: "File[Any]") -> Media:
    if file.size > MAX_MEDIA_BYTES:
        raise InputError(f"{file.name} is larger than {MAX_MEDIA_BYTES // 10**6} MB, too much to load on a phone.")
    if study.media.aggregate(total=Sum("size", default=0))["total"] + file.size > MAX_STUDY_BYTES:
        raise InputError(f"A study's pictures and videos can take {MAX_STUDY_BYTES // 10**6} MB together.")
    ending = find_ending(file)
    if ending not in PICTURES + VIDEOS:
        raise InputError(f"{file.name} is no picture or video that browsers show. Use {', '.join(PICTURES + VIDEOS)}.")
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    row = Media(study=study, name=f"{digest.hexdigest()[:32]}.{ending}", size=file.size)
    row.file.save(row.name, file, save=False)
    try:
        with transaction.atomic():
            row.save()
    except IntegrityError:  # the same file again
        row.file.delete(save=False)
        return study.media.get(name=row.name)
    return row


def require_present(study: Study, names: Collection[str]) -> None:
    if missing := sorted(set(names) - _load_builtin().keys() - set(study.media.values_list("name", flat=True))):
        raise InputError(f"The design shows {missing[0]}, which this study does not have. Upload it again.")


def find_url(study: Study, name: str) -> str:
    if name.startswith(BUILTIN):
        return _load_builtin().get(name, "")
    return f"{study.public_path}media/{name}" if name else ""


def is_video(name: str) -> bool:
    return name.endswith(VIDEOS) and not name.startswith(BUILTIN)


@cache
def _load_builtin() -> dict[str, str]:
    """Our own pictures are a kilobyte or two, so they travel inside the page and save a phone a round trip."""
    paths = (Path(__file__).parents[1] / "static/studies").glob("*.svg")
    return {BUILTIN + path.stem: f"data:image/svg+xml;base64,{b64encode(path.read_bytes()).decode()}" for path in paths}
