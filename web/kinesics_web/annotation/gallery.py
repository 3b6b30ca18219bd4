"""One label's events side by side, each with a small clip of its samples."""

import base64
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from django.db.models import F, QuerySet
from numpy.typing import NDArray
from pydantic import Field

from kinesics_ml.labels.event import to_seconds
from kinesics_ml.labels.oddness import pick_lively_channels, rate_oddness
from kinesics_ml.recordings.layouts import Layout
from kinesics_web.annotation.items import read_items
from kinesics_web.annotation.models import Event, Purpose
from kinesics_web.annotation.sheets import withheld_from
from kinesics_web.annotation.values import Shape, SheetItem
from kinesics_web.datasets.loading import open_samples
from kinesics_web.datasets.models import Label, Recording

STEPS = 32
TRACES = 3
PAGE_SIZE = 96
ORDERS: dict[str, tuple[Any, str]] = {
    "recording": ("sheet__recording", "start_us"),
    "shortest": (F("end_us") - F("start_us"), "pk"),
    "longest": (F("start_us") - F("end_us"), "pk"),
    "doubtful": (F("confidence").asc(nulls_last=True), "pk"),
}


class GalleryLayout(Shape):
    channels: list[str]
    bodies: list[dict[str, Any]]
    traces: list[int] = Field(description="The channels that these events move most.")


class GalleryEvent(Shape):
    item: SheetItem
    sheet: int
    recording: int
    recording_name: str
    layout: int = Field(description="Its position in `layouts`.")
    oddness: float = Field(description="Its distance to the nearest others on this page, where 1 is usual.")
    clip: str = Field(description=f"Base64 of little-endian float32: {STEPS} even steps, each with every channel.")


class Gallery(Shape):
    count: int
    pages: int
    layouts: list[GalleryLayout]
    events: list[GalleryEvent]


def shared_events(label: Label, user: Any) -> QuerySet[Event]:
    events = Event.objects.filter(
        label=label, sheet__purpose=Purpose.SHARED, sheet__recording__dataset=label.dataset_id
    )
    return events.exclude(sheet__recording__in=withheld_from(user))


def build_gallery(label: Label, user: Any, order: str = "recording", page: int = 1) -> Gallery:
    everything = shared_events(label, user).order_by(*ORDERS[order])
    events = list(everything.select_related("sheet")[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
    recordings = Recording.objects.in_bulk({event.sheet.recording_id for event in events})
    items = read_items({event.sheet_id for event in events}, ["event"], [event.key for event in events])
    events = [event for event in events if ("event", event.key) in items[event.sheet_id]]
    clips = _read_clips(events, recordings)

    alike = defaultdict(list)
    for event in events:
        alike[tuple(recordings[event.sheet.recording_id].channels)].append(event)
    layouts: list[dict[str, Any]] = []
    cards = {}
    for channels, group in alike.items():
        first = recordings[group[0].sheet.recording_id]
        stacked = np.stack([clips[event.pk] for event in group])
        spans = np.array([extent[1] - extent[0] if extent else 0 for extent in first.ranges], float)
        for event, oddness in zip(group, rate_oddness(stacked, Layout.from_json(first.layout)), strict=True):
            item = items[event.sheet_id]["event", event.key]
            cards[event.pk] = {
                "item": {"kind": "event", "id": event.key, **item._asdict()},
                "sheet": event.sheet_id,
                "recording": event.sheet.recording_id,
                "recording_name": recordings[event.sheet.recording_id].name,
                "layout": len(layouts),
                "oddness": round(oddness, 2),
                "clip": base64.b64encode(clips[event.pk].astype("<f4").tobytes()).decode(),
            }
        traces = pick_lively_channels(stacked, spans, TRACES)
        layouts.append({"channels": channels, "bodies": first.layout["bodies"], "traces": traces})
    count = everything.count()
    listed = [cards[event.pk] for event in events]
    return Gallery.model_validate(
        {"count": count, "pages": -(-count // PAGE_SIZE), "layouts": layouts, "events": listed}
    )


def _read_clips(events: Sequence[Event], recordings: dict[int, Recording]) -> dict[int, NDArray[np.float32]]:
    clips = {}
    by_recording = sorted(events, key=lambda event: event.sheet.recording_id)
    for recording, group in groupby(by_recording, lambda event: event.sheet.recording_id):
        with open_samples(recordings[recording]) as samples:
            for event in group:
                start, end = to_seconds(event.start_us), to_seconds(event.end_us)
                window = samples.signal(start, end, 8 * STEPS)
                moments = start + (np.arange(STEPS) + 0.5) * (end - start) / STEPS
                rows = np.maximum(np.searchsorted(window.times, moments, side="right") - 1, 0)
                clips[event.pk] = (window.low[rows] + window.high[rows]) / 2
    return clips
