"""Deleting projects, studies, data sets, recordings and models so that it can be undone."""

from datetime import timedelta
from typing import Any

from django.apps import apps
from django.contrib import messages
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from kinesics_web.projects import access
from kinesics_web.projects.models import Project, Role, Trashable

TRASH_DAYS = 30


def _kinds() -> dict[str | None, type[Trashable]]:
    return {model._meta.model_name: model for model in apps.get_models() if issubclass(model, Trashable)}


def _role_to_delete(row: Trashable) -> Role:
    return Role.OWNER if isinstance(row, Project) else Role.EDITOR


def move_to_trash(row: Trashable) -> None:
    """`row` comes from `access`."""
    access.require(row, _role_to_delete(row))
    row.deleted_at = timezone.now()
    row.save(update_fields=["deleted_at"])


def say_trashed(request: HttpRequest, what: str) -> None:
    """The tag gives the message a link to the trash."""
    messages.success(request, f"Moved {what} to the trash for {TRASH_DAYS} days.", extra_tags="trashed")


def list_trash(user: Any) -> list[dict[str, Any]]:
    """What the user can restore, newest first."""
    found = [
        {"kind": kind, "noun": row.noun, "id": row.pk, "name": row.name, "deleted_at": row.deleted_at}
        for kind, model in _kinds().items()
        for row in access.of_member(user, model._default_manager.exclude(deleted_at=None))
        if row.allows(_role_to_delete(row))
    ]
    return sorted(found, key=lambda item: str(item["deleted_at"]), reverse=True)


def restore(user: Any, kind: str, pk: int) -> Trashable:
    if kind not in _kinds():
        raise Http404
    row = get_object_or_404(access.of_member(user, _kinds()[kind]._default_manager.all()), pk=pk)
    return access.require(row, _role_to_delete(row)).restore()


def empty_old_trash() -> None:
    for model in _kinds().values():
        model._default_manager.filter(deleted_at__lt=timezone.now() - timedelta(days=TRASH_DAYS)).delete()
