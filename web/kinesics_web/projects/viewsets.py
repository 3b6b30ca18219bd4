"""Bases for API views, which put every row behind `access`."""

from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from rest_framework import viewsets
from rest_framework.permissions import SAFE_METHODS

from kinesics_web.accounts.models import User
from kinesics_web.projects import access
from kinesics_web.projects.models import InProject, Project, Role


class MemberViewSet(viewsets.GenericViewSet):
    """Set `queryset` to the model's `.none()`. An action may pass its own `read_role` or `write_role`."""

    read_role = Role.VIEWER
    write_role = Role.EDITOR
    lookup_value_converter = "int"

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def needed_role(self) -> Role:
        return self.read_role if self.request.method in SAFE_METHODS else self.write_role

    @property
    def model(self) -> Any:
        assert self.queryset is not None
        return self.queryset.model

    def get_queryset(self) -> QuerySet[Any]:
        return access.visible(self.request.user, self.model)

    def check_object_permissions(self, request: Any, row: Any) -> None:
        access.require(row, self.needed_role)


class ChildViewSet(MemberViewSet):
    """The rows under one parent, at a prefix such as "api/projects/<int:project_id>/jobs"."""

    parent_model: ClassVar[type[InProject]] = Project
    parent_field = "project"
    parent: Any

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.parent = access.fetch(request.user, self.parent_model, kwargs[f"{self.parent_field}_id"], self.needed_role)

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return self.model.objects.none()
        return super().get_queryset().filter(**{self.parent_field: self.parent})
