"""Sources with no sensor behind them: a recording, and the simulator."""

import math
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from kinesics_ml.recordings.recording import Recording
from kinesics_web.live.simulation import Kind, Wearer
from kinesics_web.streaming.source import Batch, Source

BATCH_SECONDS = 0.04
FULL_SPEED_SAMPLES = 500


def replay_recording(recording: Recording, speed: float = 1) -> Source:
    """A speed of 0 is as fast as the server takes it."""

    def batches() -> Iterator[Batch]:
        started, at = time.monotonic(), 0
        while at < recording.frames:
            end = at + FULL_SPEED_SAMPLES
            if speed:
                time.sleep(BATCH_SECONDS)
                end = int(recording.times.searchsorted((time.monotonic() - started) * speed, "right"))
            yield Batch(recording.times[at:end].tolist(), recording.values[at:end].tolist())
            at = end

    return Source(recording.channels, recording.rate, batches(), bones=recording.layout.named_bones, can_wait=True)


def simulate(kind: Kind, person: int = 0, seconds: float = math.inf) -> Source:
    wearer = Wearer(kind, person)
    cues: deque[dict[str, Any]] = deque(maxlen=10)

    def batches() -> Iterator[Batch]:
        started = time.monotonic()
        while wearer.made + 1 <= seconds * wearer.sensor.rate:
            time.sleep(BATCH_SECONDS)
            while cues:
                wearer.follow(cues.popleft())
            times, values = wearer.sample_until(min(time.monotonic() - started, seconds))
            yield Batch(times.tolist(), values.tolist())

    return Source(wearer.sensor.channels, wearer.sensor.rate, batches(), simulated=True, follow=cues.append)
