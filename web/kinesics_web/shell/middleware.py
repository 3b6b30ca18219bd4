import asyncio
from collections.abc import Awaitable, Callable
from typing import Any
from weakref import WeakKeyDictionary

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.decorators import async_only_middleware
from django.utils.deprecation import MiddlewareMixin

from kinesics_ml.errors import InputError

REQUESTS_AT_ONCE = 16


@async_only_middleware
def take_turns(get_response: Callable[[HttpRequest], Awaitable[HttpResponse]]) -> Any:
    """Each request takes a thread and a database connection, and PostgreSQL has 100: a rush waits here instead."""
    turns: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()

    async def middleware(request: HttpRequest) -> HttpResponse:
        async with turns.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(REQUESTS_AT_ONCE)):
            return await get_response(request)

    return middleware


class ExplainInputErrors(MiddlewareMixin):
    """An InputError that no form has caught becomes a page with its message."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            return render(request, "400.html", {"reason": str(exception)}, status=400)
        return None
