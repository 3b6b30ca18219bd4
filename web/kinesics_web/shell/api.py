"""Conventions of the REST API."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import IntegerField, Serializer
from rest_framework.views import exception_handler

from kinesics_ml.errors import InputError


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        error = ValidationError({"detail": str(error)})
    return exception_handler(error, context)


def make_router() -> SimpleRouter:
    """A router whose prefixes are written like paths: "api/projects/<int:project_id>/jobs"."""
    return SimpleRouter(use_regex_path=False)


def id_field(**options: Any) -> IntegerField:
    return IntegerField(min_value=1, max_value=2**63 - 1, **options)


def read(serializer: type[Serializer], data: Any) -> dict[str, Any]:
    """The validated input, or a 400 that names the fields."""
    checked = serializer(data=data)
    checked.is_valid(raise_exception=True)
    return dict(checked.validated_data)
