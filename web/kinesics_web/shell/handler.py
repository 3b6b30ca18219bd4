"""Django's request handling, on a fixed set of threads."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any

from asgiref.sync import sync_to_async
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.core.signals import request_started
from django.http import HttpResponseBase

REQUESTS_AT_ONCE = 16  # each holds a database connection, and PostgreSQL has 100: a rush waits here instead


class Handler(ASGIHandler):
    """A request changes thread once. Django's own starts one for it, and changes twice for each middleware."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        threads = ThreadPoolExecutor(REQUESTS_AT_ONCE, "request")
        self._respond = sync_to_async(self._respond_here, thread_sensitive=False, executor=threads)
        self._close = sync_to_async(HttpResponseBase.close, thread_sensitive=False, executor=threads)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), await self.read_body(receive) as body:
            response = await self._respond(scope, body)
            await (self._stream(response, receive, send) if response.streaming else self.send_response(response, send))

    def _respond_here(self, scope: Any, body: IO[bytes]) -> HttpResponseBase:
        request_started.send(type(self), scope=scope)
        request, refusal = self.create_request(scope, body)
        response = self.get_response(request) if request else refusal
        assert response is not None
        if not response.streaming:
            response.close()
        return response

    async def _stream(self, response: HttpResponseBase, receive: Any, send: Any) -> None:
        """Until the client goes away, as a video player does at each seek."""
        sending, leaving = asyncio.create_task(self.send_response(response, send)), asyncio.create_task(receive())
        leaving.add_done_callback(lambda _: sending.cancel())
        try:
            await asyncio.wait([sending])
            if not sending.cancelled():
                sending.result()
        finally:
            leaving.cancel()
            await self._close(response)
