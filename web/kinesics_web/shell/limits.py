"""Limits of rate and size. They stand in front of Django, which reads a whole body before it asks who sent it."""

import json
import time
from collections import Counter
from typing import Any

from channels.db import database_sync_to_async

from kinesics_web.shell.callers import Scope, find_caller, read_header

MB = 1 << 20
STRANGER_BYTES = 1 * MB
PARTICIPANT_BYTES = 8 * MB  # a camera clip
MEMBER_BYTES = 16 * 1024 * MB
# For one address, in each web process. 500 people behind one router, each answering every 10 s, need 3,000.
PUBLIC_PER_MINUTE = 12_000
SOCKETS_PER_MINUTE = 1_200
PASSWORDS_PER_MINUTE = 120  # each costs a slow hash


class Limits:
    def __init__(self, application: Any) -> None:
        self.application = application
        self.minute = 0
        self.counts: Counter[tuple[str, int]] = Counter()  # the only place where an address is kept

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        if self._is_too_often(scope):
            return await _refuse(scope, send, 429, "Too many requests from your network. Try again in a minute.")
        if scope["type"] != "http":
            return await self.application(scope, receive, send)

        declared = int(read_header(scope, b"content-length") or 0)
        limit = PARTICIPANT_BYTES if scope["path"].startswith("/s/") else STRANGER_BYTES
        if limit == STRANGER_BYTES and (declared > limit or read_header(scope, b"transfer-encoding")):
            if not (await database_sync_to_async(find_caller)(scope)).is_authenticated:
                return await _refuse(scope, send, 401, "Sign in, or send a valid token, before you upload.")
            limit = MEMBER_BYTES
        too_large = f"This is larger than the limit of {limit // MB:,} MB for one request."
        if declared > limit:
            return await _refuse(scope, send, 413, too_large)
        received = 0

        async def receive_up_to_limit() -> dict[str, Any]:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse(scope, send, 413, too_large)
            return {"type": "http.disconnect"}

        try:
            await self.application(scope, receive_up_to_limit, send)
        except OSError as error:  # from spooling the body, as Django handles what happens in a view
            await _refuse(scope, send, 507, f"The server could not store this: {error.strerror}.")

    def _is_too_often(self, scope: Scope) -> bool:
        if scope["type"] == "websocket":
            allowed = SOCKETS_PER_MINUTE
        elif scope["path"].startswith("/s/"):
            allowed = PUBLIC_PER_MINUTE
        elif scope["method"] == "POST" and scope["path"].startswith(("/sign-in/", "/join/", "/reset/")):
            allowed = PASSWORDS_PER_MINUTE
        else:
            return False
        if (minute := int(time.monotonic() // 60)) != self.minute:
            self.minute, self.counts = minute, Counter()
        key = (scope.get("client") or [""])[0], allowed
        self.counts[key] += 1
        return self.counts[key] > allowed


async def _refuse(scope: Scope, send: Any, status: int, reason: str) -> None:
    if scope["type"] == "websocket":
        return await send({"type": "websocket.close"})
    headers = [(b"content-type", b"application/json"), *([(b"retry-after", b"60")] if status == 429 else [])]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"detail": reason}).encode()})
