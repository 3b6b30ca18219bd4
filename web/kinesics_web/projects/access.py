"""Who may see and do what. Every page, API view, file and socket gets its rows from here."""

from typing import Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404

from kinesics_web.projects.models import InProject, Project, Role, Trashable

Row = TypeVar("Row", bound=InProject)


def outside_trash(model: type[Row]) -> QuerySet[Row]:
    """The rows that are not deleted, and under nothing deleted. For public links, which have no user."""
    rows = model._default_manager.all()
    step: Any = model
    prefix = ""
    for name in model.project_path.split("__") if model.project_path else []:
        if issubclass(step, Trashable):
            rows = rows.filter(**{f"{prefix}deleted_at": None})
        step, prefix = step._meta.get_field(name).related_model, f"{prefix}{name}__"
    return rows.filter(**{f"{prefix}deleted_at": None})


def of_member(user: Any, rows: QuerySet[Row]) -> QuerySet[Row]:
    """Those of `rows` that are in the user's projects, each with the user's `role`."""
    if not user.is_authenticated:
        return rows.none()
    memberships = "__".join(filter(None, [rows.model.project_path, "memberships"]))
    return cast(QuerySet[Row], rows.filter(**{f"{memberships}__user": user}).annotate(role=F(f"{memberships}__grants")))


def visible(user: Any, model: type[Row]) -> QuerySet[Row]:
    return of_member(user, outside_trash(model))


def require(row: Row, role: Role) -> Row:
    if not row.allows(role):
        raise PermissionDenied(f"This needs the {role} role, and yours in this project is {row.role}.")
    return row


def fetch(user: Any, model: type[Row], pk: int, role: Role = Role.VIEWER) -> Row:
    """One row, with the rows above it up to its project. To an outsider it does not exist."""
    rows = visible(user, model)
    row = get_object_or_404(rows.select_related(model.project_path) if model.project_path else rows, pk=pk)
    project_of(row)
    return require(row, role)


def project_of(row: InProject) -> Project:
    """Walk up from a visible row, handing on the user's role."""
    step: Any = row
    for name in row.project_path.split("__") if row.project_path else []:
        step = getattr(step, name)
        step.role = row.role
    return step
