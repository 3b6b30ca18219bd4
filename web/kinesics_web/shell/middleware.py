import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from kinesics_ml.errors import InputError
from kinesics_web.shell.disk import is_disk_full

logger = logging.getLogger(__name__)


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
