import asyncio
import socket

import httpx

from kinesics_web.shell import limits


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
