import asyncio
import socket
import sys
from contextlib import suppress

import httpx
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from kinesics_web.shell import limits
from tests.live import Peer
from tests.site import Site


def status_for_declared_size(site, path, size, headers=""):
    """The answer must come before any of the body is sent."""
    with socket.create_connection(("127.0.0.1", site.port), timeout=20) as connection:
        connection.sendall(
            f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {size}\r\n\r\n".encode()
        )
        return int(connection.recv(100).split()[1])


def test_a_body_over_its_limit_is_refused_unread(site):
    token = f"Authorization: Bearer {site.owner.token}\r\n"
    assert status_for_declared_size(site, "/api/projects/", limits.STRANGER_BYTES + 1) == 401
    assert status_for_declared_size(site, "/s/any/", limits.PARTICIPANT_BYTES + 1) == 413
    assert status_for_declared_size(site, "/api/projects/", limits.MEMBER_BYTES + 1, token) == 413


def test_a_body_of_undeclared_size_is_cut_off_at_the_limit(site):
    assert (
        httpx.post(f"{site.url}/s/any/", content=(bytes(limits.MB) for _ in range(65)), timeout=60).status_code == 413
    )


def test_one_address_is_limited_without_holding_up_another(monkeypatch):
    monkeypatch.setattr(limits.time, "monotonic", lambda: 0)
    statuses = []

    async def answer(scope, receive, send):
        await send({"status": 200})

    async def note(message):
        statuses.append(message.get("status"))

    async def ask():
        guarded = limits.Limits(answer)
        for address in ["classroom"] * (limits.PUBLIC_PER_MINUTE + 1) + ["home"]:
            await guarded({"type": "http", "path": "/s/x/", "headers": [], "client": (address, 1)}, None, note)

    asyncio.run(ask())
    assert list(filter(None, statuses)) == [200] * limits.PUBLIC_PER_MINUTE + [429, 200]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process's memory")
def test_a_process_with_little_memory_to_spare_refuses_floods_and_goes_on(tmp_path):
    with Site(tmp_path) as site:
        web = site.child("web")
        web.rlimit(psutil.RLIMIT_DATA, (web.memory_info().data + 200 * limits.MB,) * 2)
        for _ in range(3):
            endless = (bytes(limits.MB) for _ in range(300))
            assert httpx.post(f"{site.url}/s/any/", content=endless, timeout=60).status_code == 413
        with Peer(site, "/ws/stream/") as flooder:
            with suppress(ConnectionClosed):
                flooder.socket.send(" " * 5 * limits.MB)
            assert flooder.until_closed() in (1006, 1009)  # "too big", unless the reset overtakes it
        assert site.child("web") == web
        assert site.owner.get("/api/projects/")["count"] == 0


def test_sockets_close_when_their_member_or_token_is_revoked(site):
    project = site.new_project()
    removed, careless = site.new_member(project, "viewer"), site.new_member(project, "viewer")
    path = f"/ws/projects/{project}/devices/"
    with Peer(site, path, removed) as first, Peer(site, path, careless) as second:
        members = {one["username"]: one["id"] for one in site.owner.get(f"/api/projects/{project}/members/")["results"]}
        site.owner.call("DELETE", f"/api/projects/{project}/members/{members[removed.username]}/")
        careless.call("DELETE", f"/api/tokens/{careless.get('/api/tokens/')['results'][0]['id']}/")
        assert (first.until_closed(), second.until_closed()) == (4403, 4403)
