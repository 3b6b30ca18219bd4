"""Links that leave the site, and the secrets in them."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase


def public_link(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def digest(secret: str) -> str:
    """What we store in place of a secret. The secrets are random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def new_secret(prefix: str = "") -> tuple[str, str]:
    """A secret to show once, and its digest to store."""
    secret = prefix + secrets.token_urlsafe(24)
    return secret, digest(secret)


def new_slug() -> str:
    """The unguessable part of a public link that its owner can look up again."""
    return secrets.token_hex(8)


def remember_ticket(response: HttpResponseBase, name: str, ticket: str, path: str, days: int) -> None:
    """A cookie that says who somebody without an account is. Only the one public link at `path` gets it back."""
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, ticket, timedelta(days=days), path=path, secure=secure, httponly=True, samesite="Lax")
