"""The sockets that devices stream into (docs/device-protocol.md)."""

import asyncio
import gc
import logging
import sys
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from django.core.exceptions import PermissionDenied
from django.db import DatabaseError
from pydantic_core import to_json

from kinesics_ml.errors import InputError
from kinesics_web.live import devices, frames, ledger
from kinesics_web.live.keeper import keeper
from kinesics_web.live.ledger import Claim, Reply
from kinesics_web.live.models import Device
from kinesics_web.live.outbox import TRY_AGAIN, BufferedSocket
from kinesics_web.live.protocol import MAX_MESSAGE_BYTES, REFUSED, REVOKED, Hello, read_message
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.shell.links import digest
from kinesics_web.training.models import TrainedModel

HELLO_SECONDS = 10
SHORTEST_FRAME = 0.015  # seconds; what comes sooner joins the next batch
SIMULATED_BATCH = 0.05

logger = logging.getLogger(__name__)
_inference = ThreadPoolExecutor(2, "live-inference")


@cache
def _shorten_pauses() -> None:
    """Once the first model has brought in its libraries."""
    sys.setswitchinterval(0.001)  # a batch changes threads several times, and by default may wait 5 ms each time
    gc.collect()
    gc.freeze()  # a full collection would walk through all that was imported, while every stream waits


class DeviceSocket(BufferedSocket):
    """Anyone may open it, and has a few seconds to send a hello with a device's token."""

    def __init__(self) -> None:
        super().__init__()
        self._claim: Claim | None = None
        self._inbox: deque[tuple[float, str]] = deque()
        self._inbox_bytes = 0
        self._filled, self._drained, self._settled = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._loading: asyncio.Task[None] | None = None
        self._welcomed = self._over = False

    def authorise(self, user: Any, **route: Any) -> None:
        pass

    def _comes_from_our_page(self) -> bool:
        return True  # no cookie counts here, and microcontrollers' libraries make up an origin

    async def identify(self, hello: Hello) -> tuple[int, str | None]:
        """The device, and the digest that it must keep."""
        return await database_sync_to_async(ledger.find_device)(digest(hello.token)), digest(hello.token)

    async def opened(self) -> None:
        await super().opened()
        self._deadline = self.spawn(self._await_hello())

    async def close(self, code: Any = None, reason: Any = None) -> None:
        self._leave()  # at once, for a peer that does not read would never get the close code
        await super().close(code)

    async def closed(self) -> None:
        self._leave()
        await super().closed()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        if self._over:
            return
        if text_data is None:
            return self._refuse(REFUSED, "A message must be JSON, sent as text.")
        if self._claim is None:
            return await self._greet(text_data)
        self._inbox.append((time.time(), text_data))
        self._inbox_bytes += len(text_data) + 100
        self._filled.set()
        if self._inbox_bytes > MAX_MESSAGE_BYTES:  # stop reading, so that the network holds the device back
            self._drained.clear()
            await self._drained.wait()

    async def relay(self, message: dict[str, Any]) -> None:
        content = message["content"]
        if self._claim and content["type"] == "changed":
            keeper.hurry(self._claim)
        elif self._claim and self._claim.receiver.timeline.stamp is not None:
            offset = self._claim.receiver.timeline.offset
            gestures = [
                {**cue, "start": cue["start"] - offset, "end": cue["end"] - offset} for cue in content["gestures"]
            ]
            self.cue({"type": "cue", "gestures": gestures, "until": content["until"] - offset})

    async def watched(self, message: dict[str, Any]) -> None:
        self._frames.note_asking()

    def cue(self, cue: dict[str, Any]) -> None:
        self.post(**cue)

    async def _await_hello(self) -> None:
        await asyncio.sleep(HELLO_SECONDS)
        self._refuse(REFUSED, f"No hello came within {HELLO_SECONDS} seconds.")

    async def _greet(self, text: str) -> None:
        self._deadline.cancel()
        try:
            if not isinstance(hello := read_message(text), Hello):
                raise InputError("The first message must be a hello.")
            device_id, token = await self.identify(hello)
            self._claim = claim = await keeper.claim(device_id, hello, token, self._heed)
            self._frames = frames.Broadcast(device_id)
            await self.join(devices.control_group(device_id))
            await keeper.settle([claim])
        except InputError as error:
            return self._refuse(REFUSED, str(error))
        except PermissionDenied as error:
            return self._refuse(REVOKED, str(error))
        except Exception as error:  # the database or Redis is away
            logger.warning(
                "Could not take up a device's stream: %s", error, exc_info=not isinstance(error, DatabaseError)
            )
            return self._end(TRY_AGAIN)
        if self._loading:
            await asyncio.wait([self._loading])
        stream = claim.receiver.stream
        self.post(
            type="welcome",
            device=claim.device_id,
            name=claim.name,
            next=claim.receiver.timeline.next,
            channels=stream.channels,
            layout=stream.layout.name,
        )
        self._welcomed = True
        self.spawn(self._pump(claim)).add_done_callback(lambda _: self._leave())

    async def _pump(self, claim: Claim) -> None:
        loop, receiver = asyncio.get_running_loop(), claim.receiver
        while True:
            await self._filled.wait()
            if self._over:
                return
            self._filled.clear()
            started = loop.time()
            output = await loop.run_in_executor(_inference, receiver.take, self._inbox)
            for detection in output.detections:
                event = {"type": "event", "device": claim.device_id, **detection}
                self.post(**event)
                await frames.publish(devices.events_group(claim.device_id), {"type": "relay", "content": event})
                keeper.hurry(claim)
            if output.frame:
                await self._frames.send(output.frame)
            if output.refusal:
                claim.problem = f"The device was refused. {output.refusal}"
                return self._refuse(REFUSED, output.refusal)
            if output.ended:
                await keeper.settle([claim])
                return self._end(1000)
            while receiver.is_full:
                self._settled.clear()
                keeper.hurry(claim)
                await self._settled.wait()
            if self._inbox:
                self._filled.set()
            else:
                self._inbox_bytes = 0
                self._drained.set()
            if (early := started + SHORTEST_FRAME - loop.time()) > 0 and self._inbox:
                await asyncio.sleep(early)

    def _heed(self, reply: Reply) -> None:
        self._settled.set()
        if reply.close:
            return self._refuse(*reply.close)
        if self._over or not (self._claim and reply.rules):
            return
        receiver = self._claim.receiver
        receiver.rules = reply.rules
        if self._welcomed and reply.acknowledged is not None:
            self.post(type="ack", next=reply.acknowledged, sent=time.time())
        if (reply.model and reply.model.pk) != receiver.model_id and not self._loading:
            self._loading = self.spawn(self._load(self._claim, reply.model))

    async def _load(self, claim: Claim, trained: TrainedModel | None) -> None:
        model_id = trained.pk if trained else None

        def load() -> None:
            from kinesics_web.training.store import load_model

            try:
                if trained:
                    devices.check_fit(trained, claim.receiver.stream)
                claim.receiver.use_model(model_id, load_model(trained) if trained else None)
                claim.problem = ""
            except (InputError, OSError) as error:
                claim.receiver.use_model(model_id, None)
                reason = error if isinstance(error, InputError) else "Its file cannot be read."
                claim.problem = f"The model cannot run on this stream. {reason}"
            devices.note_change(claim.device_id)
            _shorten_pauses()

        await database_sync_to_async(load, thread_sensitive=False)()
        self._loading = None

    def _refuse(self, code: int, reason: str) -> None:
        if not self._over:
            self.post(type="refused", reason=reason)
            self._end(code)

    def _end(self, code: int) -> None:
        self.outbox.put(code)
        self._leave()

    def _leave(self) -> None:
        if self._claim and not self._over:
            keeper.release(self._claim)
        self._over = True
        self._drained.set()


class MemberDeviceSocket(DeviceSocket):
    """An editor's browser streams as a device, with its session in place of the token."""

    _comes_from_our_page = BufferedSocket._comes_from_our_page

    def authorise(self, user: Any, **route: Any) -> None:
        self._device_id = access.fetch(user, Device, route["pk"], Role.EDITOR).pk

    async def identify(self, hello: Hello) -> tuple[int, str | None]:
        return self._device_id, None


class SimulatorSocket(MemberDeviceSocket):
    """While it is open, a simulated wearer streams as the device. The query gives `kind`, `person` and `seed`."""

    async def opened(self) -> None:
        from kinesics_web.live.simulation import Kind, Wearer

        await super().opened()
        options = {name: values[0] for name, values in parse_qs(self.scope["query_string"].decode("latin-1")).items()}
        numbers = {name: int(text[:9]) for name, text in options.items() if text.isdecimal()}
        kind: Kind = "hand" if options.get("kind") == "hand" else "eyewear"
        self._wearer = Wearer(kind, numbers.get("person", 0), numbers.get("seed"))
        self.spawn(self._simulate())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **kwargs: Any) -> None:
        pass

    def cue(self, cue: dict[str, Any]) -> None:
        self._cues.append(cue)

    async def _simulate(self) -> None:
        self._cues: deque[dict[str, Any]] = deque(maxlen=10)
        sensor, loop = self._wearer.sensor, asyncio.get_running_loop()
        hello = {"type": "hello", "channels": sensor.channels, "rate": sensor.rate, "simulated": True}
        await super().receive(to_json(hello).decode())
        started = loop.time()
        while not self._over:
            await asyncio.sleep(SIMULATED_BATCH)
            await super().receive(await loop.run_in_executor(_inference, self._make_batch, loop.time() - started))

    def _make_batch(self, seconds: float) -> str:
        while self._cues:
            self._wearer.follow(self._cues.popleft())
        seq = self._wearer.made
        times, values = self._wearer.sample_until(seconds, self._claim.receiver.rules.commands if self._claim else ())
        return to_json({"type": "samples", "seq": seq, "times": times.tolist(), "values": values.tolist()}).decode()
