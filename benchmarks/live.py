"""Live streams under load.

    python -m benchmarks.live                            embedded
    python -m tests.cluster python -m benchmarks.live    on PostgreSQL and Redis

It starts a site on loopback. Each simulated device sends 20 channels at 100 Hz and has a viewer. Latency runs from the
moment a batch is due to be sent to the moment its viewer has the prediction, so a late sender counts against us.
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from pydantic_core import from_json
from websockets.asyncio.client import ClientConnection, connect

from kinesics_ml.models.model import Model
from kinesics_ml.recordings.folders import write_dataset
from kinesics_ml.recordings.simulation import eyewear_dataset, simulate_eyewear
from tests.live import add_device, upload_model, zip_folder
from tests.site import Site, wait_for

RATE = 100
WARM_UP_SECONDS = 3
TARGET_P99 = 0.05
MOST_DEVICES = 400


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    sent: int = 0
    shown: int = 0  # samples that reached a viewer


class Load:
    def __init__(self, site: Site, model: Model, batch: int) -> None:
        self.site, self.batch, self.project = site, batch, site.new_project()
        self.model = upload_model(site, self.project, model)
        self.devices: list[tuple[int, str]] = []
        self.recording = simulate_eyewear(24, seed=1000)[0]
        rows = self.recording.values.astype(float).round(5).tolist()
        self.batches = [json.dumps(rows[at : at + batch]) for at in range(0, len(rows) - batch, batch)]
        self.web: psutil.Process = site.child("web")

    def measure(self, count: int, seconds: float, title: str = "") -> bool:
        """Print the figures, and tell whether they meet the target."""
        while len(self.devices) < count:
            self.devices.append(add_device(self.site, self.project, model=self.model))
        tally, busy = asyncio.run(self._run(count, seconds))
        listed = self.site.owner.get(f"/api/projects/{self.project}/devices/", page_size=count)["results"]
        lost = tally.sent - sum(device["status"]["received"] for device in listed)
        median, p99, worst = np.quantile(tally.latencies or [np.inf], [0.5, 0.99, 1], method="higher") * 1000
        print(
            f"{count:4} devices{title}: median {median:.1f} ms, p99 {p99:.1f} ms, worst {worst:.0f} ms; "
            f"{lost} of {tally.sent:,} samples lost, {tally.shown / tally.sent:.1%} shown; "
            f"web process {busy:.0%} of a core, {self.web.memory_info().rss / 1e6:.0f} MB",
            flush=True,
        )
        return bool(lost == 0 and p99 < TARGET_P99 * 1000)

    def measure_beside_training(self, count: int, seconds: float, folder: Path) -> None:
        owner = self.site.owner
        write_dataset(eyewear_dataset(), folder)
        dataset = owner.post(f"/api/projects/{self.project}/datasets/", name="Simulated")["id"]
        files = {"files": ("simulated.zip", zip_folder(folder))}
        owner.wait_for_job(owner.call("POST", f"/api/datasets/{dataset}/uploads/", files=files)["job"])
        job = owner.post(f"/api/projects/{self.project}/models/", dataset=dataset, live=True, effort=5)["job"]
        wait_for(lambda: owner.get(f"/api/jobs/{job}/")["progress"] > 0, 120, "the training to start")
        self.measure(count, seconds, " beside a training")
        assert owner.post(f"/api/jobs/{job}/cancel/")["state"] in ("running", "cancelled"), "it ended too soon"
        owner.wait_for_job(job, state="cancelled")

    def measure_memory(self, hours: float) -> None:
        """One device sends as fast as it is acknowledged, to a viewer that never reads."""
        sizes = asyncio.run(self._flood(hours))
        print(
            f"{hours:g} h of one stream, sped up: the web process grows by {sizes[-1] - sizes[0]:.1f} MB after the "
            f"first ten minutes. Every ten minutes: {', '.join(f'{size:.0f}' for size in sizes)} MB"
        )

    def _message(self, number: int, phase: int = 0) -> str:
        seq = number * self.batch
        times = [(seq + step) / RATE for step in range(self.batch)]
        values = self.batches[(number + phase) % len(self.batches)]
        return f'{{"type":"samples","seq":{seq},"times":{times},"values":{values}}}'

    async def _open(self, device: int, token: str) -> tuple[ClientConnection, ClientConnection]:
        options: dict[str, Any] = {"compression": None, "ping_interval": None, "open_timeout": 60}
        signed = {"Authorization": f"Bearer {self.site.owner.token}"}
        viewer = await connect(
            f"{self.site.socket_url}/ws/devices/{device}/watch/", additional_headers=signed, **options
        )
        while json.loads(await viewer.recv())["type"] != "subscribed":
            pass
        sensor = await connect(f"{self.site.socket_url}/ws/stream/", max_queue=None, **options)
        await sensor.send(
            json.dumps({"type": "hello", "token": token, "channels": self.recording.channels, "rate": RATE})
        )
        assert json.loads(await sensor.recv())["type"] == "welcome"
        return sensor, viewer

    async def _run(self, count: int, seconds: float) -> tuple[Tally, float]:
        pairs = [await self._open(*device) for device in self.devices[:count]]
        tally, random = Tally(), np.random.default_rng(0)
        began, used = time.monotonic(), sum(self.web.cpu_times()[:2])
        offsets = random.uniform(0, self.batch / RATE, count)  # real devices are not in step
        await asyncio.gather(
            *(self._stream(*pair, began + offset, seconds, tally) for pair, offset in zip(pairs, offsets, strict=True))
        )
        return tally, (sum(self.web.cpu_times()[:2]) - used) / (seconds + WARM_UP_SECONDS)

    async def _stream(
        self, sensor: ClientConnection, viewer: ClientConnection, began: float, seconds: float, tally: Tally
    ) -> None:
        period, phase = self.batch / RATE, int(began * 1e6) % len(self.batches)
        waiting: deque[int] = deque()  # the batches that no frame has answered yet

        async def watch() -> None:
            frames = 0
            async for text in viewer:
                if (frame := from_json(text))["type"] != "frame":
                    continue
                assert "probabilities" in frame
                frames += 1
                tally.shown += len(frame["times"])
                answered = round((frame["times"][-1] - frame["offset"]) * RATE) // self.batch
                while waiting and waiting[0] <= answered:
                    if (due := waiting.popleft() * period) >= WARM_UP_SECONDS:
                        tally.latencies.append(time.monotonic() - began - due)
                if frames % 8 == 0:
                    await viewer.send(f'{{"type":"seen","frames":{frames}}}')

        watching = asyncio.create_task(watch())
        for number in range(round((seconds + WARM_UP_SECONDS) / period)):
            await asyncio.sleep(began + number * period - time.monotonic())
            waiting.append(number)
            await sensor.send(self._message(number, phase))
            tally.sent += self.batch
        await asyncio.sleep(1)
        await sensor.send('{"type":"bye"}')
        await sensor.wait_closed()
        await viewer.close()
        await watching
        tally.latencies += [np.inf] * len(waiting)

    async def _flood(self, hours: float) -> list[float]:
        sensor, viewer = await self._open(*self.devices[0])
        sizes, total, stride = [], round(hours * 3600 * RATE / self.batch), 60 * RATE // self.batch
        for number in range(1, total + 1):
            await sensor.send(self._message(number - 1))
            if number % stride == 0:
                while json.loads(await sensor.recv()).get("next") != number * self.batch:
                    pass
                if number // stride % 10 == 0:
                    sizes.append(self.web.memory_info().rss / 1e6)
        await sensor.close()
        viewer.transport.abort()
        return sizes


def train_model(folder: Path) -> Model:
    """How well it has learnt does not change its speed."""
    from kinesics_ml.training.settings import Settings
    from kinesics_ml.training.train import train

    return train(eyewear_dataset(), folder, Settings(live=True, effort=0.1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=20, help="of each measurement")
    parser.add_argument("--batch", type=int, default=10, help="samples in a message; the paper's window moves by 10")
    parser.add_argument("--model", type=Path, help="a live model of the simulated eyewear; trained unless given")
    parser.add_argument("--parts", default="latency,training,memory,most")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        print(f"{'On Redis and PostgreSQL' if os.environ.get('REDIS_URL') else 'Embedded'}, batches of {options.batch}")
        load = Load(
            site, Model.load(options.model) if options.model else train_model(Path(folder, "model")), options.batch
        )
        holds = load.measure(options.devices, options.seconds)
        if "training" in options.parts:
            load.measure_beside_training(options.devices, options.seconds, Path(folder, "simulated"))
        if "memory" in options.parts:
            load.measure_memory(1)
        if "most" in options.parts:
            step = 10 if holds else -10
            count = options.devices + step
            while 0 < count <= MOST_DEVICES and load.measure(count, options.seconds / 2) == holds:
                count += step
            print(
                f"The most devices with no loss and p99 under 50 ms, in steps of 10: {count - step if holds else count}"
            )


if __name__ == "__main__":
    main()
