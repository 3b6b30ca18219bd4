"""What the process that holds a device's socket reads from and writes to the database."""

import math
import time
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import Layout
from kinesics_web.live import captures, devices
from kinesics_web.live.models import Capture, Chunk, Detection, Device
from kinesics_web.live.protocol import REPLACED, REVOKED, Format, Hello, read_format
from kinesics_web.live.receiver import Receiver, Rules, Snapshot
from kinesics_web.live.timeline import Timeline
from kinesics_web.projects.access import outside_trash
from kinesics_web.training.models import TrainedModel

LOG_DAYS = 30
UNKNOWN_TOKEN = "The device's token is unknown or was revoked."


@dataclass
class Claim:
    """A connection's hold on a device. A later connection, in any process, takes it away."""

    device_id: int
    name: str
    connection: str
    digest: str | None  # of the token that it came with, if it did
    receiver: Receiver
    problem: str = ""
    released: bool = False


@dataclass(frozen=True)
class Reply:
    """What a round found for one claim."""

    close: tuple[int, str] | None = None
    acknowledged: int | None = None
    rules: Rules | None = None
    model: TrainedModel | None = None


def find_device(digest: str) -> int:
    if device := outside_trash(Device).filter(digest=digest).only("pk").first():
        return device.pk
    raise PermissionDenied(UNKNOWN_TOKEN)


def claim_device(device_id: int, hello: Hello, digest: str | None, earlier: Claim | None) -> Claim:
    """`earlier` is this process's last claim on the device, whose model state is kept if nothing came between."""
    device = Device.objects.select_related("model").filter(pk=device_id).first()
    if device is None:
        raise PermissionDenied(UNKNOWN_TOKEN)
    model = device.usable_model
    inputs = devices.read_card(model).get("inputs") if model else None
    needed = [inputs["channels"]] if inputs else []
    bones = Layout.from_json(inputs["layout"]).named_bones if inputs else ()
    try:
        stream = read_format(hello, [*needed, *([device.stream["channels"]] if device.stream else [])], bones)
        if model:
            if needed and isinstance(hello.channels, int) and hello.channels < len(needed[0]):
                raise InputError(f"The model reads {len(needed[0])} channels, and the device sends {hello.channels}.")
            devices.check_fit(model, stream)
    except InputError as error:
        if not device.online:
            devices.note_change(device_id, problem=f"The device was refused. {error}")
        raise
    if earlier and not earlier.released:
        earlier.released = True
        settle([earlier])
    connection = uuid4().hex
    with transaction.atomic():
        device = Device.objects.select_for_update().get(pk=device_id)
        stored = stream.model_dump(mode="json")
        if earlier and earlier.connection == device.connection and earlier.receiver.stream == stream:
            receiver = earlier.receiver
        else:
            timeline = Timeline(**device.timeline)
            if not stream.continues(device.stream):
                timeline.connect(None)
            receiver = Receiver(stream, timeline, device.detected)
        now = timezone.now()
        devices.note_change(device_id, connection=connection, connected=True, heard_at=now, stream=stored, problem="")
    receiver.connect(hello)
    return Claim(device_id, device.name, connection, digest, receiver)


def settle(claims: list[Claim]) -> list[Reply]:
    """Store what these devices have sent, in one transaction, and read their settings."""
    snapshots = [claim.receiver.snapshot() for claim in claims]
    ids = [claim.device_id for claim in claims]
    rows = outside_trash(Device).defer("stream", "timeline", "status").in_bulk(ids)
    trained = TrainedModel.objects.filter(deleted_at=None).only("dataset", "archive")
    models = trained.in_bulk({row.model_id for row in rows.values() if row.model_id})
    labels = devices.describe_labels(list(models.values()))
    waiting = Capture.objects.filter(Q(end=None) | Q(stored_until__lt=F("end")), device__in=ids)
    unfilled = list(waiting.only("device", "stream", "start", "end", "stored_until"))
    replies = []
    with transaction.atomic():
        for claim, snapshot in zip(claims, snapshots, strict=True):
            row = rows.get(claim.device_id)
            if row and not _store(claim, snapshot, row, [each for each in unfilled if each.device_id == row.pk]):
                replies.append(Reply(close=(REPLACED, "Another connection now streams as this device.")))
            elif row is None or claim.digest not in (None, row.digest):
                replies.append(Reply(close=(REVOKED, UNKNOWN_TOKEN)))
            else:
                model = models.get(row.model_id or 0)
                commands = {label["name"]: label["command"] for label in labels[model.pk]} if model else {}
                rules = Rules(row.sensitivity, row.trigger, row.armed_seconds, commands)
                replies.append(
                    Reply(None, snapshot.timeline["next"], rules, model if model and model.archive else None)
                )
    for claim, snapshot in zip(claims, snapshots, strict=True):
        claim.receiver.mark_saved(snapshot)
    return replies


def forget_old_detections() -> None:
    Detection.objects.filter(announced__lt=time.time() - LOG_DAYS * 86400).delete()


def _store(claim: Claim, snapshot: Snapshot, row: Device, unfilled: list[Capture]) -> bool:
    fields: dict[str, Any] = {"timeline": snapshot.timeline, "status": snapshot.status, "detected": snapshot.detected}
    own = Device.objects.filter(pk=row.pk, connection=claim.connection)
    if not own.update(heard_at=timezone.now(), **fields):
        return False
    if (row.problem, row.connected) != (claim.problem, not claim.released):
        devices.note_change(row.pk, problem=claim.problem, connected=not claim.released)
    if snapshot.detections:
        rows = [Detection(device_id=row.pk, **detection) for detection in snapshot.detections]
        Detection.objects.bulk_create(rows, ignore_conflicts=True)  # a commit may succeed and still report an error
    for capture in unfilled:
        _fill(capture, claim.receiver, snapshot.newest)
    return True


def _fill(capture: Capture, receiver: Receiver, newest: float) -> None:
    stream: Format = receiver.stream
    fits = stream.continues(capture.stream)
    until = min(newest, capture.end or math.inf)
    times, values = receiver.between(max(capture.start, capture.stored_until), until)
    unchanged = Capture.objects.filter(pk=capture.pk, stored_until=capture.stored_until)
    if fits and until > capture.stored_until and unchanged.update(stored_until=until) and len(times):
        Chunk.objects.create(
            capture=capture, times=times.astype("<f8").tobytes(), values=values.astype("<f4").tobytes()
        )
    if capture.end is None and not (fits and until - capture.start < captures.longest_seconds(stream)):
        captures.stop_capture(capture, until)
