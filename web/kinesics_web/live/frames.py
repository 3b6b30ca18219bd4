"""The way of a device's frames to its viewers.

Those in the device's own process get them directly. The channel layer costs about as much as recognising does, so
frames go through it only while a viewer in another process asks for them.
"""

import logging
import time
from typing import Any
from uuid import uuid4

from channels.layers import get_channel_layer
from django.conf import settings

from kinesics_web.live import devices
from kinesics_web.live.outbox import Outbox

ASKED_SECONDS = 3  # a viewer asks every second

logger = logging.getLogger(__name__)
_PROCESS = uuid4().hex
_viewers: dict[int, set[Outbox]] = {}


def watch(device_id: int, outbox: Outbox) -> None:
    _viewers.setdefault(device_id, set()).add(outbox)


def leave(device_id: int, outbox: Outbox) -> None:
    if _viewers.get(device_id) == {outbox}:
        del _viewers[device_id]
    else:
        _viewers.get(device_id, set()).discard(outbox)


async def ask_elsewhere(device_id: int) -> None:
    await publish(devices.control_group(device_id), {"type": "watched"})


def take_from_elsewhere(message: dict[str, Any], outbox: Outbox) -> None:
    if message["process"] != _PROCESS:
        outbox.offer(message["text"])


async def publish(group: str, message: dict[str, Any]) -> None:
    try:
        await get_channel_layer().group_send(group, message)
    except Exception as error:  # viewers catch up from the database, and the stream must go on
        logger.info("Could not reach the channel layer: %s", error)


class Broadcast:
    """One connection's frames. It starts as if asked, since its viewers have yet to learn where it is."""

    def __init__(self, device_id: int) -> None:
        self._device_id = device_id
        self.note_asking()

    def note_asking(self) -> None:
        self._asked_until = time.monotonic() + ASKED_SECONDS

    async def send(self, frame: str) -> None:
        for outbox in _viewers.get(self._device_id, ()):
            outbox.offer(frame)
        if settings.REDIS_URL and time.monotonic() < self._asked_until:
            await publish(devices.frames_group(self._device_id), {"type": "frame", "text": frame, "process": _PROCESS})
