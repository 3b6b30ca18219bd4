"""Every route and socket, for every kind of caller, against the table in routes.txt."""

from pathlib import Path

import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.db import transaction
from rest_framework.test import APIClient

from kinesics_web.accounts.models import User
from kinesics_web.asgi import application
from tests.web.access.walking import fill, list_routes, list_sockets
from tests.web.furnished import furnish

# Each may do all that the ones before it may. "self" made the project's private things, and owns the site.
LEVELS = ["public", "account", "viewer", "annotator", "editor", "owner", "self"]
LINES = Path(__file__).with_name("routes.txt").read_text().splitlines()
TABLE = {route: rules for route, *rules in (line.split() for line in LINES if line.startswith("/"))}


@pytest.fixture
def ids(api, project, run_jobs):
    User.objects.filter(pk=api.user.pk).update(is_site_owner=True)
    return furnish(api, project, run_jobs)


@pytest.fixture
def callers(api, member, ids):
    participant, revoked = APIClient(), member("owner")
    assert participant.post(f"/s/{ids.study_slug}/start/", {"consents": True}).status_code == 200
    revoked.user.memberships.all().delete()
    strangers = [("public", participant), ("account", member(None)), ("account", revoked)]
    return [*strangers, *((role, member(role)) for role in LEVELS[2:-1]), ("self", api)]


def describe(admitted, callers):
    """The least level that is let in, if exactly it and all above it are."""
    for least, name in enumerate([*LEVELS, "nobody"]):
        if admitted == [LEVELS.index(level) >= least for level, _ in callers]:
            return name
    return ",".join(level for (level, _), passed in zip(callers, admitted, strict=True) if passed)


def ask(client, method, path):
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    with transaction.atomic():
        response = client.generic(method, path)
        transaction.set_rollback(True)
    client.cookies = type(client.cookies)(cookies)
    assert response.status_code < 500, path
    if response.get("Content-Type", "").startswith("text/html") and response.content:
        policy = response["Content-Security-Policy"]
        assert (
            ("default-src 'self'" in policy and "unsafe" not in policy) or "sandbox" in policy or path == "/api/docs/"
        )
    return response


def is_admitted(response):
    return response.status_code not in (401, 403, 404) and "/sign-in/?next=" not in response.get("Location", "")


def open_socket(client, path, origin="http://localhost"):
    cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
    headers = [(b"host", b"localhost"), (b"origin", origin.encode()), (b"cookie", cookies.encode())]

    async def connect():
        socket = ApplicationCommunicator(
            application, {"type": "websocket", "path": path, "headers": headers, "query_string": b""}
        )
        await socket.send_input({"type": "websocket.connect"})
        answer = await socket.receive_output(30)
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(30)
        return answer["type"] == "websocket.accept"

    return async_to_sync(connect)()


@pytest.mark.django_db(transaction=True)
def test_every_route_and_socket_admits_exactly_whom_the_table_says(ids, callers):
    found, own = {}, callers[-1][1]
    for route in list_routes():
        path, found[route] = fill(route, ids), []
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE") if route.startswith("/api/") else ("GET", "POST"):
            if (last := ask(own, method, path)).status_code != 405:
                answers = [*(ask(client, method, path) for _, client in callers[:-1]), last]
                found[route].append(f"{method}:{describe(list(map(is_admitted, answers)), callers)}")
    for route in list_sockets():
        path = fill(route, ids)
        found[route] = [f"SOCKET:{describe([open_socket(client, path) for _, client in callers], callers)}"]
        found[route] += ["ANY-ORIGIN"] * open_socket(own, path, origin="http://elsewhere.test")
    assert found == TABLE
