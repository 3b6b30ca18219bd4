"""The sockets of dashboards, and of programs that subscribe to a device's events."""

import asyncio
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from django.shortcuts import get_object_or_404

from kinesics_web.live import devices, frames
from kinesics_web.live.keeper import keeper
from kinesics_web.live.models import Detection, Device, Share
from kinesics_web.live.outbox import BufferedSocket
from kinesics_web.live.serializers import DetectionSerializer, describe_devices
from kinesics_web.projects import access
from kinesics_web.projects.models import Project
from kinesics_web.shell.links import digest
from kinesics_web.shell.sockets import RECHECK_SECONDS

CATCH_UP_EVENTS = 500  # at a time
LOG_EVENTS = 50  # that a dashboard starts with
OVERVIEW_SECONDS = 1


class EventSocket(BufferedSocket):
    """Each event once: at once from the channel layer or, if that notice was lost, from the database."""

    device: Device  # as it was at the last check of access

    def authorise(self, user: Any, **route: Any) -> None:
        self.device = access.fetch(user, Device, route["pk"])

    def first_cursor(self, options: dict[str, list[str]]) -> int:
        after = options.get("after", [""])[0][:18]
        return min(int(after), self.device.detected) if after.isdecimal() else self.device.detected

    def wants(self, event: dict[str, Any]) -> bool:
        return self._everything or event["outcome"] == "command"

    async def opened(self) -> None:
        options = parse_qs(self.scope["query_string"].decode("latin-1"))
        self._everything = options.get("all") == ["1"]
        self._cursor = self.first_cursor(options)  # all events up to this number were sent
        self._ahead: set[int] = set()  # and so were these
        self._latest = 0.0
        self._changed = asyncio.Event()
        await super().opened()
        await self.join(devices.events_group(self.device.pk))
        self.spawn(self._follow())

    async def relay(self, message: dict[str, Any]) -> None:
        if message["content"]["type"] == "event":
            self._deliver(message["content"])
        else:
            self._changed.set()

    async def receive_json(self, content: Any, **kwargs: Any) -> None:
        pass

    async def refresh(self, noticed: bool) -> None:
        while self.device.detected > self._cursor:
            newest = self.device.detected
            events = await self._read_events(newest)
            for event in events:
                self._deliver({"type": "event", **event})
            self._cursor = max(self._cursor, events[-1]["number"] if len(events) == CATCH_UP_EVENTS else newest)
            self._ahead = {number for number in self._ahead if number > self._cursor}
            await self.outbox.emptied()

    async def _follow(self) -> None:
        await self.refresh(True)
        self.post(type="subscribed", device=self.device.pk, after=self._cursor)
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), RECHECK_SECONDS / 2)
            noticed = self._changed.is_set()
            self._changed.clear()
            await self.refresh(noticed)

    @database_sync_to_async
    def _read_events(self, newest: int) -> list[dict[str, Any]]:
        rows = Detection.objects.filter(device=self.device.pk, number__gt=self._cursor, number__lte=newest)
        return list(DetectionSerializer(rows[:CATCH_UP_EVENTS], many=True).data)

    def _deliver(self, event: dict[str, Any]) -> None:
        number = event["number"]
        # A killed web process may have announced a number that it never stored, and which is then used again.
        if (number <= self._cursor or number in self._ahead) and event["start"] <= self._latest:
            return
        self._latest = max(self._latest, event["end"])
        self._ahead.add(number)
        while self._cursor + 1 in self._ahead:
            self._cursor += 1
            self._ahead.remove(self._cursor)
        if self.wants(event):
            self.post(**event)


class DashboardSocket(EventSocket):
    """Adds the device's settings and status, and as many frames as the viewer confirms."""

    public = False

    def first_cursor(self, options: dict[str, list[str]]) -> int:
        return max(0, self.device.detected - LOG_EVENTS)

    def wants(self, event: dict[str, Any]) -> bool:
        return True

    async def opened(self) -> None:
        self._described: tuple[int, bool] | None = None
        self._status: Any = None
        await self.join(devices.frames_group(self.device.pk))
        await super().opened()
        frames.watch(self.device.pk, self.outbox)

    async def closed(self) -> None:
        frames.leave(self.device.pk, self.outbox)
        await super().closed()

    async def frame(self, message: dict[str, Any]) -> None:
        frames.take_from_elsewhere(message, self.outbox)

    async def receive_json(self, content: Any, **kwargs: Any) -> None:
        if content.get("type") == "seen" and isinstance(content.get("frames"), int):
            self.outbox.confirm(content["frames"])

    async def refresh(self, noticed: bool) -> None:
        if not keeper.holds(self.device.pk):
            await frames.ask_elsewhere(self.device.pk)
        if noticed or self._described != (self.device.revision, self.device.online):
            for description in await self._describe():
                self.post(type="device", **description)
        elif self._status != self.device.status:
            self.post(type="status", **self.device.status)
        self._status = self.device.status
        await super().refresh(noticed)

    @database_sync_to_async
    def _describe(self) -> list[dict[str, Any]]:
        rows = devices.with_models(Device.objects.filter(pk=self.device.pk))
        for self.device in rows:
            self._described = self.device.revision, self.device.online
        return describe_devices(rows, public=self.public)


class SharedSocket(DashboardSocket):
    public = True

    def authorise(self, user: Any, **route: Any) -> None:
        shares = access.outside_trash(Share).select_related("device")
        self.device = get_object_or_404(shares, digest=digest(route["secret"])).device


class OverviewSocket(BufferedSocket):
    """All of a project's devices: their state every second, and their events as they come."""

    def authorise(self, user: Any, **route: Any) -> None:
        self.project = access.fetch(user, Project, route["pk"])

    async def opened(self) -> None:
        await super().opened()
        self.spawn(self._follow())

    async def relay(self, message: dict[str, Any]) -> None:
        if message["content"]["type"] == "event":
            self.post(**message["content"])

    async def receive_json(self, content: Any, **kwargs: Any) -> None:
        pass

    async def _follow(self) -> None:
        while True:
            described = await self._describe()
            for group in {devices.events_group(device["id"]) for device in described} - set(self.groups):
                await self.join(group)
            self.post(type="devices", devices=described)
            await self.outbox.emptied()
            await asyncio.sleep(OVERVIEW_SECONDS)

    @database_sync_to_async
    def _describe(self) -> list[dict[str, Any]]:
        return describe_devices(devices.with_models(Device.objects.filter(project=self.project.pk)))
