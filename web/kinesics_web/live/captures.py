"""Saving stretches of a stream: by hand, in guided recording, and as corrections of the model."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.accounts.models import User
from kinesics_web.annotation.labels import ensure_labels
from kinesics_web.datasets.models import Dataset, Split
from kinesics_web.jobs.queue import start_job
from kinesics_web.live import devices
from kinesics_web.live.history import history_seconds
from kinesics_web.live.models import Capture, Detection, Device
from kinesics_web.live.protocol import Format

MAX_CAPTURE_SECONDS = 4 * 3600
MAX_CAPTURE_VALUES = 100_000_000
LEAD_SECONDS = 3  # before a corrected gesture, from which a model learns how the sensors lay
MISS_SECONDS = 4  # a missed gesture is looked for in this time before the key was pressed
MARGIN_SECONDS = 0.5  # around a false alarm, which counts as background too


def longest_seconds(stream: Format) -> float:
    return min(MAX_CAPTURE_SECONDS, MAX_CAPTURE_VALUES / len(stream.channels) / stream.rate)


def start_capture(
    device: Device,
    user: User,
    *,
    dataset: Dataset | None = None,
    dataset_name: str = "",
    seconds_back: float = 0,
    gestures: Sequence[dict[str, str]] = (),
    **fields: Any,
) -> Capture:
    """Without `dataset`, it goes into the project's data set of `dataset_name`, which is made if there is none."""
    if not (device.online and device.timeline.get("stamp") is not None):
        raise InputError("The device is not streaming, so there is nothing to save.")
    try:
        with transaction.atomic():
            dataset = dataset or _find_dataset(device, dataset_name or f"Recordings of {device.name}"[:200])
            ensure_labels(dataset, [gesture["name"] for gesture in gestures])
            for gesture in gestures:
                if command := gesture.get("command"):
                    dataset.labels.filter(name=gesture["name"], command="").update(command=command)
            defaults = {
                "name": f"{device.name[:150]} {timezone.now():%Y-%m-%d %H.%M.%S}",
                "participant": device.wearer,
                "start": devices.stream_time(device) - seconds_back,
            }
            capture = device.captures.create(dataset=dataset, author=user, stream=device.stream, **defaults | fields)
            if capture.end is not None:
                _store_later(capture)
    except IntegrityError:
        raise InputError("This device is already being recorded. Stop that recording first.") from None
    devices.note_change(device.pk)
    return capture


def change_capture(capture: Capture, **fields: Any) -> None:
    if not Capture.objects.filter(pk=capture.pk, end=None).update(**{"device": capture.device_id} | fields):
        raise InputError("This recording has already been stopped. Change it in its data set.")
    for name, value in fields.items():
        setattr(capture, name, value)


def add_video(capture: Capture, file: UploadedFile, start: float) -> None:
    if capture.video:
        raise InputError("This recording already has a film.")
    capture.video.save(file.name or "", file, save=False)
    try:
        change_capture(capture, video=capture.video.name, video_name=file.name, video_start=start)
    except InputError:
        capture.video.delete(save=False)
        raise


def stop_capture(capture: Capture, end: float | None = None) -> None:
    """Stopping again does nothing."""
    with transaction.atomic():
        if Capture.objects.filter(pk=capture.pk, end=None).update(end=end or devices.stream_time(capture.device)):
            _store_later(capture)
        capture.refresh_from_db()
    devices.note_change(capture.device_id)


def discard_capture(capture: Capture) -> None:
    capture.delete()
    devices.note_change(capture.device_id)


def mark_false_alarm(device: Device, user: User, number: int) -> Capture:
    """Keep the event's stretch as background, in the data set that the model came from."""
    detection = device.detections.filter(number=number).first()
    if detection is None:
        raise InputError(f"This device has no event {number}.")
    now = devices.stream_time(device)
    if (
        device.online
        and now - detection.start > history_seconds(Format.model_validate(device.stream)) - 2 * LEAD_SECONDS
    ):
        raise InputError("That event is too long ago: its samples are gone.")
    others = device.detections.filter(false_alarm=False).exclude(pk=detection.pk)
    before, after = others.filter(number__lt=number).last(), others.filter(number__gt=number).first()
    background = {
        "start": min(detection.start, max(detection.start - MARGIN_SECONDS, before.end if before else 0)),
        "end": max(detection.end, min(detection.end + MARGIN_SECONDS, after.start if after else now)),
    }
    with transaction.atomic():
        if not Detection.objects.filter(pk=detection.pk, false_alarm=False).update(false_alarm=True):
            raise InputError("That event is already marked as a false alarm.")
        span = {"start": detection.start - LEAD_SECONDS, "end": background["end"] + MARGIN_SECONDS}
        return _correct(device, user, f"false {detection.label}", false_alarm=detection, coverage=[background], **span)


def mark_miss(device: Device, user: User, label: str) -> Capture:
    """Keep the last seconds, with the gesture labelled where they moved the most."""
    if label not in devices.list_gestures(device):
        raise InputError(f"The device's model has no gesture “{label}”.")
    now = devices.stream_time(device)
    return _correct(device, user, f"missed {label}", missed=label, start=now - MISS_SECONDS - LEAD_SECONDS, end=now)


def _correct(device: Device, user: User, what: str, **fields: Any) -> Capture:
    dataset = device.usable_model.dataset if device.usable_model else None
    if dataset is None or dataset.deleted_at:
        raise InputError("The model has no data set in this project, so a correction would reach no training.")
    name = f"{what[:150]} {timezone.now():%Y-%m-%d %H.%M.%S}"
    return start_capture(device, user, dataset=dataset, name=name, split=Split.TRAIN, **fields)


def _find_dataset(device: Device, name: str) -> Dataset:
    existing = device.project.datasets.filter(name=name, deleted_at=None).first()
    return existing or device.project.datasets.create(name=name)


def _store_later(capture: Capture) -> None:
    title = f"Save “{capture.name}”"
    capture.job = start_job(capture.device.project, capture.author, title, "live.store_capture", capture_id=capture.pk)
    capture.save(update_fields=["job"])
