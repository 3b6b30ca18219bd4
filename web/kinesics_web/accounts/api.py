from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from kinesics_web.accounts.models import Token, User
from kinesics_web.accounts.people import list_people, reset_path
from kinesics_web.accounts.tokens import issue_token
from kinesics_web.shell.links import public_link


class TokenSerializer(serializers.ModelSerializer):
    secret = serializers.CharField(read_only=True, required=False, help_text="Shown once, when the token is made.")

    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "secret"]

    def create(self, validated_data: dict[str, Any]) -> Token:
        token, secret = issue_token(self.context["request"].user, validated_data["name"])
        vars(token)["secret"] = secret
        return token


class Tokens(mixins.ListModelMixin, mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Your API tokens."""

    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Token]:
        return cast(User, self.request.user).tokens.all()


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username", "is_site_owner", "last_login"]


class People(mixins.ListModelMixin, viewsets.GenericViewSet):
    """Every account, for the site's owner."""

    queryset = User.objects.none()
    serializer_class = PersonSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[User]:
        return list_people(cast(User, self.request.user))

    @extend_schema(request=None, responses=inline_serializer("ResetLink", {"link": serializers.URLField()}))
    @action(detail=True, methods=["post"])
    def reset(self, request: Request, pk: int) -> Response:
        """A link with which this person can choose a new password."""
        return Response({"link": public_link(request, reset_path(self.get_object()))})
