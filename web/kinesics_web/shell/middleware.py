import logging

from django.contrib import messages
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from kinesics_ml.errors import InputError
from kinesics_web.shell.disk import is_disk_full

logger = logging.getLogger(__name__)


class ExplainErrors(MiddlewareMixin):
    """Errors that are no fault of ours become an answer that names the cause."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, InputError):
            if page := _page_that_posted(request):
                messages.error(request, str(exception))
                return redirect(page)
            return _explain(request, 400, str(exception))
        if is_disk_full(exception):
            logger.error("The disk is full: %s", exception)
            return _explain(request, 507, "The server's disk is full, so this was not saved.")
        if isinstance(exception, OperationalError | InterfaceError):
            logger.error("The database is unavailable: %s", exception)
            return _explain(request, 503, "The database is not answering. Try again in a moment.")
        return None


def _page_that_posted(request: HttpRequest) -> str:
    """A member's page with a button that was refused. It shows the reason, and they can go on from there."""
    page = request.headers.get("Referer", "")
    is_button = request.method == "POST" and request.content_type == "application/x-www-form-urlencoded"
    is_members = not request.path.startswith(("/api/", "/s/")) and request.user.is_authenticated
    return page if is_button and is_members and page.startswith(request.build_absolute_uri("/")) else ""


def _explain(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    if request.path.startswith("/api/") or request.content_type == "application/json":
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "400.html", {"reason": reason}, status=status)
