"""One device's stream as the server holds it: batches in, frames and detections out. Call it off the event loop."""

import math
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, to_seconds
from kinesics_web.live.history import History, find_faults
from kinesics_web.live.protocol import Bye, Format, Hello, Pong, Samples, read_message
from kinesics_web.live.timeline import Timeline

if TYPE_CHECKING:
    from kinesics_ml.models.model import Model
    from kinesics_ml.models.streaming import Stream, Update

WARM_UP_SECONDS = 8  # of past samples, for a model that joins a running stream
STATUS_SECONDS = 3
LATE_SECONDS = 3  # a gesture that was held up for longer, as by a broken connection, gives no command
SHOWN_RATE = 100  # samples a second; a screen has no use for more
SHOWN_SAMPLES = 500  # in one frame


@dataclass(frozen=True)
class Rules:
    """What turns a model's events into commands."""

    sensitivity: float = 0.5
    trigger: str = ""
    armed_seconds: float = 5.0
    commands: dict[str, str] = field(default_factory=dict)


@dataclass
class Output:
    frame: str = ""  # JSON for viewers
    detections: list[dict[str, Any]] = field(default_factory=list)
    ended: bool = False
    refusal: str = ""


@dataclass(frozen=True)
class Snapshot:
    """What to store before acknowledging."""

    timeline: dict[str, Any]
    status: dict[str, Any]
    detections: list[dict[str, Any]]
    detected: int
    count: int
    newest: float


class Receiver:
    def __init__(self, stream: Format, timeline: Timeline, detected: int = 0) -> None:
        self.stream, self.timeline, self.rules = stream, timeline, Rules()
        self.model_id: int | None = None
        self._history = History(stream)
        self._lock = threading.Lock()
        self._model: Model | None = None
        self._recogniser: Stream | None = None
        self._origin: float | None = None  # the stream time of the first sample that the recogniser got
        self._floor = -math.inf
        self._by_arrival = False
        self._detected, self._armed_until = detected, 0.0
        self._unsaved: list[dict[str, Any]] = []
        self._saved_count = 0
        self._round_trip = 0.0
        self._delays: deque[float] = deque(maxlen=50)

    @property
    def is_full(self) -> bool:
        """Whether more samples might push unsaved ones out of the history."""
        return self._history.count - self._saved_count > self._history.capacity // 2

    def connect(self, hello: Hello) -> None:
        with self._lock:
            self._by_arrival = hello.clock == "arrival"
            if not self.timeline.connect(hello.run):
                self._start_recogniser()

    def use_model(self, model_id: int | None, model: "Model | None") -> None:
        with self._lock:
            self.model_id, self._model = model_id, model
            self._start_recogniser()
            if self._recogniser and self.timeline.stamp is not None:
                since = max(self.timeline.time - WARM_UP_SECONDS, self.timeline.zero)
                times, values = self._history.between(math.nextafter(since, 0), math.inf)
                self._recognise(times - self.timeline.zero, values)

    def take(self, inbox: deque[tuple[float, str]]) -> Output:
        """Work through the waiting messages, each with the time when it came, while there is room."""
        output, batches, updates = Output(), [], []
        with self._lock:
            arrived = inbox[0][0] if inbox else 0.0
            try:
                while inbox and not (self.is_full or output.ended):
                    now, text = inbox.popleft()
                    match read_message(text):
                        case Samples() as batch:
                            batches.append(self._add(batch, now))
                        case Pong(sent=sent):
                            self._round_trip = min(max(now - sent, 0), 60)
                        case Bye():
                            output.ended = True
                        case _:
                            raise InputError("A connection has one hello. Connect again to change the channels.")
            except InputError as error:
                output.refusal = str(error)
            if batches := [batch for batch in batches if len(batch[0])]:
                elapsed, values = map(np.concatenate, zip(*batches, strict=True)) if batches[1:] else batches[0]
                updates += self._recognise(elapsed, values)
                output.frame = self._draw(elapsed, values, updates)
                self._delays.append(self.timeline.delay + time.time() - arrived)
            if output.ended and self._recogniser:
                updates.append(self._recogniser.finish())
            output.detections = [self._judge(event) for update in updates for event in update.events]
            self._unsaved += output.detections
        return output

    def between(self, after: float, until: float) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        with self._lock:
            return self._history.between(after, until)

    def snapshot(self) -> Snapshot:
        with self._lock:
            history = self._history
            return Snapshot(
                self.timeline.as_json(),
                self._measure(),
                [*self._unsaved],
                self._detected,
                history.count,
                history.newest,
            )

    def mark_saved(self, snapshot: Snapshot) -> None:
        with self._lock:
            self._unsaved = [detection for detection in self._unsaved if detection["number"] > snapshot.detected]
            self._saved_count = snapshot.count

    def _start_recogniser(self) -> None:
        stream = self.stream
        self._recogniser = self._model.stream(stream.channels, stream.layout, stream.rate) if self._model else None
        self._origin = None

    def _add(self, batch: Samples, now: float) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
        values = batch.as_array(len(self.stream.channels))
        placed = self.timeline.place(batch.seq, batch.times, self.stream.rate, now, by_arrival=self._by_arrival)
        elapsed = np.array(placed)
        values = values[len(values) - len(elapsed) :]
        self._history.add(self.timeline.zero + elapsed, values)
        return elapsed, values

    def _recognise(self, elapsed: NDArray[np.float64], values: NDArray[np.float32]) -> list["Update"]:
        if not (self._recogniser and len(elapsed)):
            return []
        if self._origin is None:
            self._origin, self._floor = self.timeline.zero + float(elapsed[0]), -math.inf
        self._recogniser.sensitivity = self.rules.sensitivity
        elapsed = np.maximum(elapsed, self._floor)  # the history's times were rounded on their way to Unix time
        self._floor = float(elapsed[-1])
        return [self._recogniser.push(elapsed, values)]

    def _judge(self, event: Event) -> dict[str, Any]:
        rules, origin = self.rules, self._origin or 0.0
        start, end, announced = (
            origin + to_seconds(us) for us in (event.start_us, event.end_us, event.announced_us or event.end_us)
        )
        if self.timeline.delay + self.timeline.time - announced > LATE_SECONDS and self.timeline.delay > 1:
            outcome = "late"
        elif event.label == rules.trigger:
            outcome, self._armed_until = "trigger", end + rules.armed_seconds
        else:
            outcome = "unarmed" if rules.trigger and start > self._armed_until else "command"
        self._detected += 1
        return {
            "number": self._detected,
            "label": event.label,
            "command": rules.commands.get(event.label, ""),
            "outcome": outcome,
            "confidence": event.confidence or 0.0,
            "start": start,
            "end": end,
            "announced": announced,
            "offset": self.timeline.offset,
        }

    def _draw(self, elapsed: NDArray[np.float64], values: NDArray[np.float32], updates: list["Update"]) -> str:
        stride = max(1, int(self.stream.rate // SHOWN_RATE))
        shown = slice(max((len(elapsed) - 1) % stride, len(elapsed) - 1 - stride * (SHOWN_SAMPLES - 1)), None, stride)
        frame: dict[str, Any] = {
            "type": "frame",
            "times": (self.timeline.zero + elapsed[shown]).tolist(),
            "values": values[shown].tolist(),
            "offset": self.timeline.offset,
        }
        for update in updates:
            frame["model"] = self.model_id
            frame["steps"] = (update.times[-SHOWN_SAMPLES:] + (self._origin or 0.0)).tolist()
            frame["probabilities"] = update.probabilities[-SHOWN_SAMPLES:].astype(np.float64).round(3).tolist()
        return to_json(frame, inf_nan_mode="null").decode()

    def _measure(self) -> dict[str, Any]:
        timeline = self.timeline
        flowing = timeline.stamp is not None and time.time() - timeline.heard < STATUS_SECONDS
        times, values = self._history.between(max(timeline.time - STATUS_SECONDS, timeline.zero), math.inf)
        span = float(times[-1] - times[0]) if flowing and len(times) else 0.0
        delays = sorted(self._delays)
        return {
            "rate": (len(times) - 1) / span if span else 0.0,
            "received": timeline.received,
            "lost": timeline.lost,
            "restarts": timeline.restarts,
            "latency": self._round_trip / 2 + delays[len(delays) // 2] if flowing and delays else None,
            "faults": find_faults(values, self.stream) if flowing else {},
        }
