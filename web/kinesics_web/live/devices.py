"""Making and changing devices, and telling those who watch them."""

import time
from functools import lru_cache
from typing import Any

from django.db.models import F, QuerySet

from kinesics_ml.errors import InputError
from kinesics_web.datasets.models import Label
from kinesics_web.jobs.models import JobState
from kinesics_web.live.models import Device, Share
from kinesics_web.live.protocol import Format
from kinesics_web.live.timeline import Timeline
from kinesics_web.projects.models import Project
from kinesics_web.shell.links import new_secret
from kinesics_web.shell.sockets import announce
from kinesics_web.training.models import TrainedModel


def control_group(device_id: int) -> str:
    """The socket of the device itself."""
    return f"device-{device_id}-control"


def frames_group(device_id: int) -> str:
    return f"device-{device_id}-frames"


def events_group(device_id: int) -> str:
    return f"device-{device_id}-events"


def create_device(project: Project, name: str, **settings: Any) -> Device:
    """It has no token until one is asked for, and until then streams only from a member's browser."""
    device = Device(project=project, name=name, **settings)
    _check(device)
    device.save()
    return device


def change_device(device: Device, **settings: Any) -> None:
    for name, value in settings.items():
        setattr(device, name, value)
    if "model" in settings and "trigger" not in settings and device.trigger not in list_gestures(device):
        device.trigger = settings["trigger"] = ""
    if "model" in settings or "trigger" in settings:
        _check(device)
    note_change(device.pk, **settings)


def delete_device(device: Device) -> None:
    if device.captures.exclude(job__state__in=[JobState.FAILED, JobState.CANCELLED]).exists():
        raise InputError("A recording of this device is not saved yet. Stop or discard it first.")
    device.delete()


def note_change(device_id: int, **fields: Any) -> None:
    Device.objects.filter(pk=device_id).update(revision=F("revision") + 1, **fields)
    for group in (control_group(device_id), events_group(device_id)):
        announce(group, {"type": "changed"})


def renew_token(device: Device) -> str:
    secret, digest = new_secret("dev_")
    note_change(device.pk, digest=digest)
    return secret


def revoke_token(device: Device) -> None:
    note_change(device.pk, digest=None)


def share_device(device: Device, note: str = "") -> tuple[Share, str]:
    secret, digest = new_secret()
    return device.shares.create(digest=digest, note=note), f"/s/live/{secret}/"


def send_cue(device: Device, gestures: list[dict[str, Any]], until: float) -> None:
    announce(control_group(device.pk), {"type": "cue", "gestures": gestures, "until": until})


def live_models(project: Project) -> QuerySet[TrainedModel]:
    return project.models.filter(live=True, deleted_at=None)


def list_gestures(device: Device) -> list[str]:
    return read_card(model).get("labels", []) if (model := device.usable_model) else []


def read_card(model: TrainedModel) -> dict[str, Any]:
    """Its labels and inputs, or nothing while it trains. The whole card is too large to read every second."""
    return _read_card(model.pk, model.archive.name) if model.archive else {}


@lru_cache(maxsize=256)
def _read_card(pk: int, stored_name: str) -> dict[str, Any]:
    found = TrainedModel.objects.filter(pk=pk).values(labels=F("card__labels"), inputs=F("card__inputs"))
    return dict(found.first() or {})


def with_models(rows: QuerySet[Device]) -> list[Device]:
    return list(rows.select_related("model").defer("model__card", "model__test_report"))


def describe_labels(models: list[TrainedModel]) -> dict[int, list[dict[str, Any]]]:
    """Each model's gestures, with the colours and commands that they have in its data set."""
    rows = Label.objects.filter(dataset__in={model.dataset_id for model in models if model.dataset_id})
    known = {(dataset, name): rest for dataset, name, *rest in rows.values_list("dataset", "name", "colour", "command")}
    return {
        model.pk: [
            dict(
                zip(
                    ("name", "colour", "command"),
                    (name, *known.get((model.dataset_id or 0, name), (n, ""))),
                    strict=True,
                )
            )
            for n, name in enumerate(read_card(model).get("labels", []))
        ]
        for model in models
    }


def stream_time(device: Device) -> float:
    return Timeline(**device.timeline).estimate(time.time())


def check_fit(model: TrainedModel, stream: Format) -> None:
    from kinesics_ml.models.inputs import Inputs

    if card := read_card(model):
        Inputs(**card["inputs"]).columns(stream.channels, stream.layout, stream.rate)


def _check(device: Device) -> None:
    if (model := device.usable_model) and not model.live:
        raise InputError(f"“{model.name}” looks ahead, so it cannot run on a stream. Train a live model.")
    if model and device.online:
        check_fit(model, Format.model_validate(device.stream))
    if device.trigger and device.trigger not in list_gestures(device):
        raise InputError(f"The trigger must be one of the model's gestures, and “{device.trigger}” is not.")
