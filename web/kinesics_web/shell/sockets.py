"""What every WebSocket shares: who is calling, from which page, and whether they may stay."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from asgiref.sync import async_to_sync
from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.layers import get_channel_layer
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError, transaction
from django.http import Http404

from kinesics_web.shell.callers import find_caller, read_header

RECHECK_SECONDS = 2
REVOKED = 4403  # the close code after which a client should not reconnect


class GuardedSocket(AsyncJsonWebsocketConsumer):
    """A socket that stays open only while `authorise` passes. Subclasses override it, `opened` and `closed`."""

    groups: list[str]
    _watch: asyncio.Task[None] | None = None

    def authorise(self, user: Any, **route: Any) -> None:
        """Raise Http404 or PermissionDenied to refuse. Runs on a database thread, first and then every few seconds."""
        raise Http404

    async def opened(self) -> None:
        pass

    async def closed(self) -> None:
        pass

    async def join(self, group: str) -> None:
        """Receive what is sent to `group` until the socket closes."""
        self.groups = [*self.groups, group]
        await self.channel_layer.group_add(group, self.channel_name)

    def header(self, name: bytes) -> str:
        return read_header(self.scope, name)

    async def connect(self) -> None:
        if not (self._comes_from_our_page() and await self._is_allowed()):
            await self.close(REVOKED)
            return
        await self.accept()
        self._watch = asyncio.create_task(self._close_when_revoked())
        await self.opened()

    async def disconnect(self, code: int) -> None:
        if self._watch:
            self._watch.cancel()
            await self.closed()

    async def dispatch(self, message: dict[str, Any]) -> None:
        # Channels would visit the database thread before every message, so one slow query would stall every stream.
        await getattr(self, get_handler_name(message))(message)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        try:
            content = await self.decode_json(text_data or "")
        except (ValueError, RecursionError):
            content = None
        if isinstance(content, dict):
            await self.receive_json(content)
        else:
            await self.send_json({"type": "error", "reason": "A message must be a JSON object, sent as text."})

    async def relay(self, message: dict[str, Any]) -> None:
        await self.send_json(message["content"])

    def _comes_from_our_page(self) -> bool:
        """Browsers send cookies from any page, but name that page. Programs send no origin and have no cookies."""
        origin = self.header(b"origin")
        return origin in ("", settings.PUBLIC_URL) or urlsplit(origin).netloc == self.header(b"host")

    @database_sync_to_async
    def _is_allowed(self) -> bool:
        try:
            self.authorise(find_caller(self.scope), **self.scope["url_route"]["kwargs"])
        except (Http404, PermissionDenied):
            return False
        return True

    async def _close_when_revoked(self) -> None:
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            try:
                if not await self._is_allowed():
                    return await self.close(REVOKED)
            except DatabaseError:
                return await self.close(1013)  # "try again later"


def announce(group: str, content: dict[str, Any]) -> None:
    """Send `content` to the sockets in `group` once the transaction commits. It is only a notice, and may be lost."""
    send = async_to_sync(get_channel_layer().group_send)
    transaction.on_commit(lambda: send(group, {"type": "relay", "content": content}), robust=True)
