"""Who is calling, read from an ASGI scope before Django has seen the request."""

from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie

from kinesics_web.accounts.tokens import find_user

Scope = dict[str, Any]


def read_header(scope: Scope, name: bytes) -> str:
    return str(dict(scope["headers"]).get(name, b""), "latin-1")


def find_caller(scope: Scope) -> Any:
    """The user of the token or the session, else an anonymous one. It queries the database."""
    request = HttpRequest()
    request.session = SessionStore(parse_cookie(read_header(scope, b"cookie")).get(settings.SESSION_COOKIE_NAME))
    return find_user(read_header(scope, b"authorization")) or get_user(request)
