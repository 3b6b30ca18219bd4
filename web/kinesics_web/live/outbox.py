"""Sending to a socket that may be slow, without waiting for it and without piling up."""

import asyncio
from collections import deque
from typing import Any

from pydantic_core import to_json

from kinesics_web.shell.sockets import GuardedSocket

MAX_WAITING = 2000  # messages; a reader that falls this far behind is cut off, and catches up when it reconnects
WINDOW = 32  # frames on their way; the network's buffers alone would hold minutes of them
TRY_AGAIN = 1013


class Outbox:
    """Messages are sent in order. Of frames, which the reader must confirm, only the newest waits."""

    def __init__(self) -> None:
        self._messages: deque[str | int] = deque()  # a number is a close code
        self._frame: str | None = None
        self._frames_sent = self._frames_seen = 0
        self._changed = asyncio.Event()

    def put(self, message: str | int) -> None:
        if len(self._messages) >= MAX_WAITING:
            self._messages.clear()
            message = TRY_AGAIN
        self._messages.append(message)
        self._changed.set()

    def offer(self, frame: str) -> None:
        self._frame = frame
        self._changed.set()

    def confirm(self, frames: int) -> None:
        self._frames_seen = min(frames, self._frames_sent)
        self._changed.set()

    async def emptied(self) -> None:
        while self._messages:
            await asyncio.sleep(0.02)

    async def take(self) -> str | int:
        while True:
            if self._messages:
                return self._messages.popleft()
            if self._frame and self._frames_sent - self._frames_seen < WINDOW:
                frame, self._frame = self._frame, None
                self._frames_sent += 1
                return frame
            self._changed.clear()
            await self._changed.wait()


class BufferedSocket(GuardedSocket):
    """No handler waits for the peer, so the channel layer's queue, which on Redis has no bound, is always drained."""

    def __init__(self) -> None:
        super().__init__()
        self.outbox = Outbox()
        self._tasks: set[asyncio.Task[None]] = set()

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:  # Channels leaves the groups first, and skips `disconnect` if that fails because Redis is away
            await self.disconnect(TRY_AGAIN)

    def spawn(self, work: Any) -> asyncio.Task[None]:
        """Run a coroutine for as long as the socket is open. Should it fail, the peer has to connect again."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def post(self, **message: Any) -> None:
        self.outbox.put(to_json(message).decode())

    async def opened(self) -> None:
        self.spawn(self._write())

    async def closed(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def send_json(self, content: Any, close: bool = False) -> None:
        self.post(**content)

    async def close(self, code: Any = None, reason: Any = None) -> None:
        if self._tasks:
            self.outbox.put(code or 1000)
        else:
            await super().close(code)

    async def _write(self) -> None:
        try:
            while isinstance(message := await self.outbox.take(), str):
                await self.send(message)
            await super().close(message)
        except (OSError, RuntimeError):  # the peer has gone, and `closed` is about to be called
            pass

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.outbox.put(TRY_AGAIN)
            task.get_loop().call_exception_handler({"message": "A live socket's task failed", "exception": error})
