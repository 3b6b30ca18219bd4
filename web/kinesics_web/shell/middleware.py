import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any
from weakref import WeakKeyDictionary

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.decorators import async_only_middleware
from django.utils.deprecation import MiddlewareMixin

from kinesics_ml.errors import InputError
from kinesics_web.shell.disk import is_disk_full

REQUESTS_AT_ONCE = 16

logger = logging.getLogger(__name__)


@async_only_middleware
def take_turns(get_response: Callable[[HttpRequest], Awaitable[HttpResponse]]) -> Any:
    """Each request takes a thread and a database connection, and PostgreSQL has 100: a rush waits here instead."""
    turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()

    async def middleware(request: HttpRequest) -> HttpResponse:
        async with turns.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(REQUESTS_AT_ONCE)):
            return await get_response(request)

    return middleware


class ExplainErrors(MiddlewareMixin):
    """Errors that are no fault of ours become an answer that names the cause."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            return _explain(request, 400, str(exception))
        if is_disk_full(exception):
            logger.error("The disk is full: %s", exception)
            return _explain(request, 507, "The server's disk is full, so this was not saved.")
        if isinstance(exception, OperationalError | InterfaceError):
            logger.error("The database is unavailable: %s", exception)
            return _explain(request, 503, "The database is not answering. Try again in a moment.")
        return None


def _explain(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    if request.path.startswith("/api/") or request.content_type == "application/json":
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "400.html", {"reason": reason}, status=status)
