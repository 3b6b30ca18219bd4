"""One task settles each of this process's devices with the database, once a second and sooner when asked.

It has a thread and a database connection of its own, so that neither a busy page nor a locked table holds up a stream.
"""

import asyncio
import logging
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context
from typing import Any, TypeVar

from django.db import Error, connection

from kinesics_web.live import ledger
from kinesics_web.live.ledger import Claim, Reply
from kinesics_web.live.protocol import REPLACED, Hello

ROUND_SECONDS = 1.0
SHORTEST_PAUSE = 0.15
PARKED_SECONDS = 60  # a device that comes back within this time finds its model's state and its history as they were

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class Keeper:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "live-keeper")
        self._claims: dict[int, Claim] = {}  # the latest of each device, parked ones included
        self._listeners: dict[int, Callable[[Reply], None]] = {}  # of the claims that still have to be settled
        self._due: dict[int, float] = {}  # and when each is next
        self._task: asyncio.Task[None] | None = None

    async def _call(self, work: Callable[..., Result], *arguments: Any) -> Result:
        def run() -> Result:
            try:
                return work(*arguments)
            except Error:
                connection.close()  # it may be broken
                raise

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    async def claim(self, device_id: int, hello: Hello, digest: str | None, listen: Callable[[Reply], None]) -> Claim:
        claim = await self._call(ledger.claim_device, device_id, hello, digest, self._claims.get(device_id))
        if replaced := self._listeners.get(device_id):
            replaced(Reply(close=(REPLACED, "Another connection now streams as this device.")))
        self._claims[device_id], self._listeners[device_id] = claim, listen
        self._due[device_id] = time.monotonic() + ROUND_SECONDS / 2
        if self._task is None:
            self._woken = asyncio.Event()
            self._task = asyncio.create_task(self._run(), context=Context())  # it outlives the socket that starts it
        return claim

    def holds(self, device_id: int) -> bool:
        return device_id in self._listeners

    def hurry(self, claim: Claim) -> None:
        if claim.device_id in self._due:
            self._due[claim.device_id] = 0
            self._woken.set()

    def release(self, claim: Claim) -> None:
        claim.released = True
        self.hurry(claim)

    async def settle(self, claims: list[Claim]) -> None:
        leaving = [claim.released for claim in claims]
        for claim, left, reply in zip(claims, leaving, await self._call(ledger.settle, claims), strict=True):
            if self._claims.get(claim.device_id) is claim and (listen := self._listeners.get(claim.device_id)):
                listen(reply)
                if left:
                    del self._listeners[claim.device_id], self._due[claim.device_id]
                    asyncio.get_running_loop().call_later(PARKED_SECONDS, self._evict, claim)

    def _evict(self, claim: Claim) -> None:
        if self._claims.get(claim.device_id) is claim:
            del self._claims[claim.device_id]

    async def _run(self) -> None:
        while self._listeners:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), min(self._due.values()) - time.monotonic())
            self._woken.clear()
            now = time.monotonic()
            due = sorted(pk for pk, at in self._due.items() if at <= now)
            # At uneven intervals, or devices would fall due together and all streams wait for one long round.
            self._due |= {pk: now + ROUND_SECONDS * random.uniform(0.8, 1) for pk in due}
            try:
                await self.settle([self._claims[pk] for pk in due])
            except Exception as error:  # nothing was acknowledged, so nothing is lost by trying again
                logger.warning("Could not store the live streams: %s", error)
            await asyncio.sleep(SHORTEST_PAUSE)
        self._task = None
        await self._call(lambda: connection.close())


keeper = Keeper()
