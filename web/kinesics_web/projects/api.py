from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, views
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.projects import members, trash
from kinesics_web.projects.models import Invitation, Membership, Project, Role
from kinesics_web.projects.viewsets import ChildViewSet, MemberViewSet
from kinesics_web.shell.links import public_link


class ProjectSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.choices, read_only=True, help_text="Your role in the project.")

    class Meta:
        model = Project
        fields = ["id", "name", "description", "simulated", "role", "created_at"]


class Projects(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    MemberViewSet,
):
    """The projects that you belong to. Deleting moves one to the trash."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    write_role = Role.OWNER

    def perform_create(self, serializer: Any) -> None:
        serializer.instance = members.create_project(self.user, **serializer.validated_data)

    def perform_destroy(self, instance: Project) -> None:
        trash.move_to_trash(instance)


class MemberSerializer(serializers.ModelSerializer):
    username = serializers.CharField(source="user.username", read_only=True)
    role = serializers.ChoiceField(Role.choices, source="grants")

    class Meta:
        model = Membership
        fields = ["id", "user", "username", "role"]
        read_only_fields = ["user"]


class Members(mixins.ListModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, ChildViewSet):
    """A project's members. Owners change roles and remove members, and anyone can remove themselves."""

    queryset = Membership.objects.none()
    serializer_class = MemberSerializer

    @property
    def needed_role(self) -> Role:
        return Role.VIEWER if self.action in ("list", "destroy") else Role.OWNER

    def get_queryset(self) -> QuerySet[Membership]:
        return super().get_queryset().select_related("user")

    def perform_update(self, serializer: Any) -> None:
        membership = serializer.instance
        members.change_role(membership, serializer.validated_data.get("grants", membership.grants))

    def perform_destroy(self, instance: Membership) -> None:
        members.remove_member(instance, self.user)


class InvitationSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.choices, source="grants")
    link = serializers.URLField(read_only=True, required=False, help_text="Shown once, when the invitation is made.")

    class Meta:
        model = Invitation
        fields = ["id", "role", "note", "expires_at", "link"]


class Invitations(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, ChildViewSet):
    """Links that each admit one person to the project."""

    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer
    read_role = write_role = Role.OWNER

    def perform_create(self, serializer: Any) -> None:
        serializer.instance, path = members.invite(self.parent, **serializer.validated_data)
        serializer.instance.link = public_link(self.request, path)


class TrashSerializer(serializers.Serializer):
    kind = serializers.CharField()
    id = serializers.IntegerField()
    name = serializers.CharField()
    deleted_at = serializers.DateTimeField()


class Trash(views.APIView):
    @extend_schema(responses=TrashSerializer(many=True))
    def get(self, request: Request) -> Response:
        """What you can restore."""
        return Response(TrashSerializer(trash.list_trash(request.user), many=True).data)


class Restore(views.APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, kind: str, pk: int) -> Response:
        """Take something out of the trash."""
        trash.restore(request.user, kind, pk)
        return Response(status=204)
