"""Windows of a recording's samples, in binary. The caller has checked access."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from rest_framework import serializers

from kinesics_ml.errors import InputError
from kinesics_ml.labels.marks import MAX_SECONDS
from kinesics_ml.recordings.sample_file import Window
from kinesics_web.datasets.loading import open_samples
from kinesics_web.datasets.models import Recording

MAX_POINTS = 8192


class FramesQuery(serializers.Serializer):
    start = serializers.FloatField(default=0, min_value=-MAX_SECONDS, max_value=MAX_SECONDS)
    end = serializers.FloatField(required=False, min_value=-MAX_SECONDS, max_value=MAX_SECONDS)
    channels = serializers.RegexField(
        r"^[0-9]{1,4}(,[0-9]{1,4})*$", required=False, help_text="Their positions from 0, such as 0,3. All by default."
    )


class SignalQuery(FramesQuery):
    points = serializers.IntegerField(default=1000, min_value=1, max_value=MAX_POINTS)


def send_signal(request: HttpRequest, recording: Recording) -> HttpResponse:
    asked = _read_query(SignalQuery(data=request.GET), recording)
    with open_samples(recording) as samples:
        return _send(samples.signal(asked["start"], asked["end"], asked["points"]), asked["channels"])


def send_frames(request: HttpRequest, recording: Recording) -> HttpResponse:
    asked = _read_query(FramesQuery(data=request.GET), recording)
    with open_samples(recording) as samples:
        return _send(samples.frames(asked["start"], asked["end"]), asked["channels"])


def _read_query(query: FramesQuery, recording: Recording) -> dict[str, Any]:
    if not query.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in query.errors.items()))
    asked = {"end": recording.duration, **query.validated_data}
    if not asked["start"] <= asked["end"]:
        raise InputError("The window ends before it starts.")
    channels = [int(number) for number in asked.get("channels", "").split(",") if number]
    if max(channels, default=0) >= len(recording.channels) or len(channels) > len(recording.channels):
        raise InputError(f"This recording's channels are 0 to {len(recording.channels) - 1}.")
    return asked | {"channels": channels}


def _send(window: Window, channels: list[int]) -> HttpResponse:
    content = (window.pick(channels) if channels else window).as_bytes()
    return HttpResponse(content, "application/octet-stream", headers={"Cache-Control": "private, max-age=3600"})
