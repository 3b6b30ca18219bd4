"""What the site's owner can do for other people."""

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from kinesics_web.accounts.models import User


def list_people(asking: User) -> QuerySet[User]:
    """A project's owner cannot: resetting a member's password would open that member's other projects to them."""
    if not asking.is_site_owner:
        raise PermissionDenied("Only the site's owner can do this.")
    return User.objects.order_by("username")


def reset_path(user: User) -> str:
    """The path of a link that sets a new password. It works once, for three days."""
    token = default_token_generator.make_token(user)
    return reverse("accounts:reset", args=[urlsafe_base64_encode(str(user.pk).encode()), token])
