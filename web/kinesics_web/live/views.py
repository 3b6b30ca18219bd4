from datetime import UTC, datetime
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from kinesics_ml.tables import write_csv
from kinesics_web.live import devices
from kinesics_web.live.forms import DeviceForm
from kinesics_web.live.models import Device, Share
from kinesics_web.live.serializers import describe_devices
from kinesics_web.projects import access
from kinesics_web.projects.models import Project, Role
from kinesics_web.shell.files import send_bytes
from kinesics_web.shell.forms import errors_on
from kinesics_web.shell.links import digest

EVENT_COLUMNS = ("start", "end", "announced", "number", "label", "command", "outcome", "confidence", "false_alarm")


def _errand(request: HttpRequest) -> str:
    """The end of a device's address, for someone who came to record a data set's gestures or to run a model."""
    for name, tab in (("dataset", "#record"), ("model", "")):
        if (pk := request.GET.get(name, "")).isdecimal():
            return f"?{name}={int(pk[:18])}{tab}"
    return ""


def list_devices(request: HttpRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk)
    described = describe_devices(devices.with_models(project.devices.all()))
    errand = _errand(request) if project.can_edit else ""
    if errand and not described:
        return redirect(reverse("live:create", args=[pk]) + errand)
    data = {"project": pk, "devices": described, "errand": errand}
    return render(request, "live/list.html", {"project": project, "data": data})


def create_device(request: HttpRequest, pk: int) -> HttpResponse:
    project = access.fetch(request.user, Project, pk, Role.EDITOR)
    form = DeviceForm(project, request.POST or None, initial={"model": request.GET.get("model")})
    if form.is_valid():
        with errors_on(form):
            device = devices.create_device(project, **form.cleaned_data)
            return redirect(device.get_absolute_url() + (_errand(request) if "dataset" in request.GET else ""))
    lead = "Glasses, a headband, a phone, a headset's hands: anything that sends numbers. You connect it next."
    context = {"project": project, "form": form, "heading": "Add a device", "verb": "Add the device", "lead": lead}
    return render(request, "shell/form.html", context)


def show_device(request: HttpRequest, pk: int) -> HttpResponse:
    device = access.fetch(request.user, Device, pk)
    data: dict[str, Any] = {
        "device": describe_devices([device])[0],
        "socket": f"/ws/devices/{pk}/watch/",
        "canAnnotate": device.can_annotate,
        "canEdit": device.can_edit,
        "demo": device.project.simulated,
    }
    return render(request, "live/device.html", {"project": device.project, "device": device, "data": data})


def download_events(request: HttpRequest, pk: int) -> HttpResponse:
    device = access.fetch(request.user, Device, pk)
    rows = (
        (datetime.fromtimestamp(start, UTC).isoformat(timespec="milliseconds"), start, *rest, str(false_alarm).lower())
        for start, *rest, false_alarm in device.detections.values_list(*EVENT_COLUMNS).iterator()
    )
    return send_bytes(write_csv(("time", *EVENT_COLUMNS), rows), f"{device.name} events.csv")


@login_not_required
def show_shared(request: HttpRequest, secret: str) -> HttpResponse:
    device = get_object_or_404(access.outside_trash(Share).select_related("device"), digest=digest(secret)).device
    data = {"device": describe_devices([device], public=True)[0], "socket": f"/ws/s/live/{secret}/", "shared": True}
    return render(request, "live/shared.html", {"device": device, "data": data})


@login_not_required
def show_sender(request: HttpRequest) -> HttpResponse:
    """The token follows the # in the address, so it reaches no log."""
    return render(request, "live/sender.html")
