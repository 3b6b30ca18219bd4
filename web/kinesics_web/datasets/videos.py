"""A recording's optional video."""

from pathlib import PurePosixPath
from typing import IO

from django.core.files import File
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import to_microseconds
from kinesics_ml.recordings.survey import VIDEO_SUFFIXES
from kinesics_web.datasets.models import Recording
from kinesics_web.datasets.storing import discarding_on_failure
from kinesics_web.shell.files import send_file

MAX_OFFSET_SECONDS = 1_000_000


def attach_video(recording: Recording, file: IO[bytes], filename: str, offset: float = 0.0) -> None:
    """`offset` is the video's time, in seconds, at the recording's first sample. Replaces any earlier video."""
    start = file.read(12)
    file.seek(0)
    is_video = start[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free") or start[:4] in (b"\x1aE\xdf\xa3", b"OggS")
    if not is_video or PurePosixPath(filename).suffix.lower() not in VIDEO_SUFFIXES:
        raise InputError(f"{filename} is not a video that browsers play. Convert it to MP4 or WebM.")
    _check_offset(offset)
    earlier = recording.video.name
    recording.video.save("video", file if isinstance(file, File) else File(file), save=False)
    recording.video_name, recording.video_offset_us = filename[-250:], to_microseconds(offset)
    with discarding_on_failure([recording.video]):
        _save(recording, earlier)


def change_video(recording: Recording, file: File | None, offset: float) -> None:
    """Without a file, only the offset changes."""
    if file:
        return attach_video(recording, file, file.name or "", offset)
    if not recording.video:
        raise InputError("This recording has no video yet, so give its file.")
    _check_offset(offset)
    recording.video_offset_us = to_microseconds(offset)
    recording.save(update_fields=["video_offset_us"])


def remove_video(recording: Recording) -> None:
    earlier = recording.video.name
    recording.video, recording.video_name, recording.video_offset_us = "", "", 0
    _save(recording, earlier)


def send_video(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    if not recording.video:
        raise Http404("This recording has no video.")
    return send_file(request, recording.video, recording.video_name, inline=True)


def _check_offset(offset: float) -> None:
    if not abs(offset) <= MAX_OFFSET_SECONDS:
        raise InputError(f"A video's offset must be within {MAX_OFFSET_SECONDS:,} seconds of 0.")


def _save(recording: Recording, earlier: str | None) -> None:
    recording.save(update_fields=["video", "video_name", "video_offset_us"])
    if earlier:
        transaction.on_commit(lambda: recording.video.storage.delete(earlier))
