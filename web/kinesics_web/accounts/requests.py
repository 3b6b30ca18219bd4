from django.http import HttpRequest

from kinesics_web.accounts.models import User


class SignedInRequest(HttpRequest):
    """The type of a request that has passed LoginRequiredMiddleware."""

    user: User
