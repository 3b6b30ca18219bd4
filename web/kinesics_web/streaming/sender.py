"""Sends a source to the server, keeps what is not yet acknowledged, and sends it again after a broken connection."""

import asyncio
import json
import signal
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from pydantic_core import to_json
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from kinesics_ml.errors import InputError
from kinesics_web.streaming.source import Batch, Source

BATCH_VALUES = 20_000  # keeps a message far below the server's limits
BATCH_SAMPLES = 1000
BACKLOG_BYTES = 32 << 20  # over ten minutes of the eyewear
LONGEST_PAUSE = 3.0


def socket_address(url: str) -> str:
    """From the site's address, as a browser shows it."""
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        scheme = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}[parts.scheme]
        if parts.hostname and parts.port != 0:
            return f"{scheme}://{parts.netloc}/ws/stream/"
    except (KeyError, ValueError):
        pass
    raise InputError(f"“{url}” is not the address of a site, such as http://localhost:8000.")


class Sender:
    def __init__(
        self,
        url: str,
        token: str,
        source: Source,
        on_event: Callable[[dict[str, Any]], None],
        say: Callable[[str], None],
    ) -> None:
        self._address, self._source, self._on_event, self._say = socket_address(url), source, on_event, say
        facts = {name: getattr(source, name) for name in ("channels", "rate", "layout", "bones", "clock", "simulated")}
        self._hello = to_json({"type": "hello", "protocol": 1, "token": token, "run": uuid4().hex, **facts}).decode()
        self._backlog: deque[tuple[int, str]] = deque()  # the number after each batch's last, and its message
        self._backlog_bytes = self._unsent = self._seq = 0
        self._room = threading.Event()
        self._ended = self._welcomed = False
        self._failure: BaseException | None = None

    async def run(self) -> int:
        """Stream until the source ends or Ctrl-C is pressed, and give the number of samples."""
        self._loop, self._news = asyncio.get_running_loop(), asyncio.Event()
        pause = 0.1
        while True:
            try:
                async with connect(self._address, compression=None, ping_interval=5, ping_timeout=15) as socket:
                    await self._converse(socket)
                    pause = 0.1
                    if socket.close_code == 1000:
                        break
            except (OSError, WebSocketException) as error:
                if not self._welcomed:
                    raise InputError(f"Cannot connect to {self._address}: {error}") from None
            if pause == 0.1:
                self._say("The connection was lost. Trying again; the samples are kept meanwhile.")
            await asyncio.sleep(pause := min(2 * pause, LONGEST_PAUSE))
        if self._failure:
            raise self._failure
        return self._seq

    async def _converse(self, socket: ClientConnection) -> None:
        await socket.send(self._hello)
        writer = None
        try:
            async for text in socket:
                match message := json.loads(text):
                    case {"type": "refused"}:
                        raise InputError(message["reason"])
                    case {"type": "welcome"}:
                        self._begin(message)
                        writer = asyncio.create_task(self._write(socket))
                    case {"type": "ack"}:
                        self._forget(message["next"])
                        with suppress(WebSocketException):
                            await socket.send(json.dumps({"type": "pong", "sent": message["sent"]}))
                    case {"type": "event"}:
                        self._on_event(message)
                    case {"type": "cue"} if self._source.follow:
                        self._source.follow(message)
        except WebSocketException:
            if not self._welcomed:
                raise
        finally:
            if writer:
                writer.cancel()

    def _begin(self, welcome: dict[str, Any]) -> None:
        self._forget(welcome["next"] or 0)
        self._unsent = len(self._backlog)
        self._say(
            f"Streaming as “{welcome['name']}”: {len(welcome['channels'])} channels at {self._source.rate:.4g} Hz."
        )
        if not self._welcomed:
            self._welcomed = True
            threading.Thread(target=self._read, daemon=True).start()
            with suppress(NotImplementedError, RuntimeError):  # on Windows, and off the main thread
                self._loop.add_signal_handler(signal.SIGINT, self._interrupt)

    def _interrupt(self) -> None:
        """The first Ctrl-C delivers what is left, and the second gives up."""
        self._loop.remove_signal_handler(signal.SIGINT)
        self._end(None)

    async def _write(self, socket: ClientConnection) -> None:
        with suppress(WebSocketException):
            while self._unsent or not self._ended:
                self._news.clear()
                waiting, self._unsent = list(islice(reversed(self._backlog), self._unsent)), 0
                for _, text in reversed(waiting):
                    await socket.send(text)
                if not (self._unsent or self._ended):
                    await self._news.wait()
            await socket.send('{"type": "bye"}')

    def _read(self) -> None:
        failure = None
        try:
            for batch in self._source.batches:
                self._room.clear()
                self._loop.call_soon_threadsafe(self._keep, batch)
                self._room.wait()
        except Exception as error:
            failure = error
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(self._end, failure)

    def _keep(self, batch: Batch) -> None:
        if self._ended:
            return
        self._seq += batch.lost
        size = min(BATCH_SAMPLES, BATCH_VALUES // len(batch.values[0])) if batch.values else 1
        for at in range(0, len(batch.times), size):
            times = batch.times[at : at + size]
            message = {"type": "samples", "seq": self._seq, "times": times, "values": batch.values[at : at + size]}
            self._seq += len(times)
            self._backlog.append((self._seq, to_json(message, inf_nan_mode="null").decode()))
            self._backlog_bytes += len(self._backlog[-1][1])
            self._unsent += 1
        self._news.set()
        while self._backlog_bytes > BACKLOG_BYTES and not self._source.can_wait:
            self._forget(self._backlog[0][0])  # the server will count them as lost
        self._forget(0)

    def _forget(self, acknowledged: int) -> None:
        while self._backlog and self._backlog[0][0] <= acknowledged:
            self._backlog_bytes -= len(self._backlog.popleft()[1])
        self._unsent = min(self._unsent, len(self._backlog))
        if self._backlog_bytes <= BACKLOG_BYTES:
            self._room.set()

    def _end(self, failure: BaseException | None) -> None:
        self._ended, self._failure = True, failure
        self._news.set()
