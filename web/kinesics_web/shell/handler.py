"""Django's request handling, on a fixed set of threads."""

from concurrent.futures import ThreadPoolExecutor

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase

REQUESTS_AT_ONCE = 16  # each holds a database connection, and PostgreSQL has 100: a rush waits here instead


class Handler(ASGIHandler):
    """Django's own changes thread twice for each middleware, which costs more than most of our views."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        threads = ThreadPoolExecutor(REQUESTS_AT_ONCE, "request")
        self._respond = sync_to_async(self._respond_here, thread_sensitive=False, executor=threads)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await self._respond(request)

    def _respond_here(self, request: HttpRequest) -> HttpResponseBase:
        close_old_connections()  # Django's own call runs on another thread
        return self.get_response(request)
