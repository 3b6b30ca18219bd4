"""API tokens."""

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from kinesics_web.accounts.models import Token, User
from kinesics_web.shell.links import digest, new_secret


def issue_token(user: User, name: str) -> tuple[Token, str]:
    secret, stored = new_secret("kin_")
    return Token.objects.create(user=user, name=name, digest=stored), secret


def find_user(authorization: str) -> User | None:
    """The user whose token an Authorization header carries."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    return User.objects.filter(tokens__digest=digest(secret.strip())).first()


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        authorization = request.headers.get("Authorization", "")
        if not authorization.lower().startswith("bearer"):
            return None
        if user := find_user(authorization):
            return user, None
        raise AuthenticationFailed("This token is unknown or was revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
