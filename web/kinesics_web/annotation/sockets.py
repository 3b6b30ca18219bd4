"""A sheet's WebSocket: edits go up and are answered, and colleagues' edits and whereabouts come down."""

import asyncio
import time
from collections.abc import Callable
from typing import Any, TypeVar

from asgiref.sync import sync_to_async
from django.db import DatabaseError, InterfaceError, connection
from django.http import Http404
from django.urls import path

from kinesics_ml.errors import InputError
from kinesics_web.annotation import blind, crowd, edits, sheets
from kinesics_web.annotation.models import Sheet
from kinesics_web.annotation.values import NewEdit, Presence, new_key
from kinesics_web.shell.parsing import parse
from kinesics_web.shell.sockets import GuardedSocket

PULSE_SECONDS = 1
PULSES_BETWEEN_PRESENCE = 5
PRESENCE_PAUSE = 0.03

Result = TypeVar("Result")


@sync_to_async
def _query(work: Callable[..., Result], *arguments: Any) -> Result:
    """Unlike `database_sync_to_async`, it does not test the connection before each edit, but drops it on a fault."""
    try:
        return work(*arguments)
    except (DatabaseError, InterfaceError):
        connection.close()
        raise


class SheetSocket(GuardedSocket):
    sheet: Sheet
    author: str
    may_write: bool
    is_closing = False

    def authorise(self, user: Any, **route: Any) -> None:
        self.sheet = sheets.fetch_sheet(user, route["pk"])
        self.author, self.may_write = user.username, sheets.may_write(user, self.sheet)

    async def opened(self) -> None:
        self.key, self.presence, self.moved_at = new_key(), Presence(), 0.0
        await self.join(edits.group_of(self.sheet))
        self.pulse = asyncio.create_task(self._beat())

    async def closed(self) -> None:
        self.pulse.cancel()
        await self._tell_others({"type": "left"})

    async def close(self, code: int | None = None, reason: str | None = None) -> None:
        if not self.is_closing:
            self.is_closing = True
            await super().close(code, reason)

    async def send_json(self, content: Any, close: bool = False) -> None:
        if not self.is_closing:
            await super().send_json(content)

    async def receive_json(self, content: dict[str, Any], **kwargs: Any) -> None:
        try:
            if reply := await self._answer(content):
                await self.send_json(reply)
        except InputError as error:
            await self.send_json({"type": "refused", "id": content.get("id"), "reason": str(error)})
        except (DatabaseError, InterfaceError, Http404):
            # The edits that wait behind this one may build on it. The client sends them all again when it is back.
            await self.close(1013)

    async def _answer(self, content: dict[str, Any]) -> dict[str, Any] | None:
        kind = content.get("type")
        if self.is_closing:
            return None
        if kind == "sync":
            return {"type": "sheet", "sheet": await _query(edits.describe_sheet, self.sheet)}
        if kind == "presence":
            self.presence = parse(Presence, content)
            if time.monotonic() - self.moved_at > PRESENCE_PAUSE:
                await self._show_presence()
            return None
        if kind not in ("edit", "hand_in"):
            raise InputError("A message's type must be edit, hand_in, presence or sync.")
        if not self.may_write:
            raise InputError("You may look at these labels, but not change them.")
        if kind == "hand_in":
            await _query(blind.hand_in, self.sheet)
            return {"type": "handed_in"}
        edit = await _query(edits.save_edit, self.sheet, self.author, parse(NewEdit, content))
        return {"type": "saved", "edit": edits.describe_edit(edit)}

    async def relay(self, message: dict[str, Any]) -> None:
        if not self.is_closing:
            await self.send(message["content"]["text"])

    async def person(self, message: dict[str, Any]) -> None:
        if message["content"]["key"] != self.key:
            await self.send_json(message["content"])
            if message["content"].get("arriving"):
                await self._show_presence()

    async def _show_presence(self, arriving: bool = False) -> None:
        self.moved_at = time.monotonic()
        about = {"type": "presence", "name": self.author, "arriving": arriving}
        await self._tell_others(about | self.presence.model_dump())

    async def _tell_others(self, content: dict[str, Any]) -> None:
        message = {"type": "person", "content": content | {"key": self.key}}
        await self.channel_layer.group_send(edits.group_of(self.sheet), message)

    async def _beat(self) -> None:
        """Notices can be lost, and a worker can send none. The revision in the database tells a client it is behind."""
        await self._show_presence(arriving=True)
        revision = Sheet.objects.filter(pk=self.sheet.pk).values_list("revision", flat=True)
        try:
            while True:
                for _ in range(PULSES_BETWEEN_PRESENCE):
                    await self.send_json({"type": "pulse", "revision": await _query(revision.first)})
                    await asyncio.sleep(PULSE_SECONDS)
                await self._show_presence()
        except (DatabaseError, InterfaceError):
            await self.close(1013)


class CrowdSocket(SheetSocket):
    noted_revision = 0

    def authorise(self, user: Any, **route: Any) -> None:
        self.sheet = crowd.fetch_task(route["slug"], self.scope["cookies"], route["pk"])
        self.author, self.may_write = self.sheet.author, True
        if self.sheet.revision != self.noted_revision:
            self.noted_revision = self.sheet.revision
            crowd.note_activity(self.sheet)


routes = [
    path("ws/sheets/<int:pk>/", SheetSocket.as_asgi()),
    path("s/annotate/<slug:slug>/tasks/<int:pk>/socket/", CrowdSocket.as_asgi()),
]
