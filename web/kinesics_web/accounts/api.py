from typing import Any, cast

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets

from kinesics_web.accounts.models import Token, User
from kinesics_web.accounts.tokens import issue_token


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
