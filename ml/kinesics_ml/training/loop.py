"""The one training loop. A training is a series of stages, each of which can resume from its checkpoint."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.random import Generator
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from kinesics_ml.models.card import CurvePoint, Round
from kinesics_ml.training.optimiser import Optimiser
from kinesics_ml.training.settings import Listener, Progress

CHECKPOINT_SECONDS = 10.0
REPORT_SECONDS = 0.5
POINTS = 20  # on the curve, for each stage
SCORED_EVERY = 5  # points


@contextmanager
def compute(threads: int | None, seed: int) -> Iterator[torch.device]:
    """Repeatable arithmetic on the best device. torch's settings are the whole process's, so they are put back."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads or min(before, 8))  # these networks are too small to gain from more
    torch.set_flush_denormal(True)
    try:
        with torch.random.fork_rng(), torch.backends.cudnn.flags(enabled=True, deterministic=True):
            torch.manual_seed(seed)
            yield torch.device("cuda" if torch.cuda.is_available() else "cpu")
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


class Loop:
    def __init__(
        self, seed: int, listener: Listener | None = None, checkpoints: Path | None = None, fingerprint: str = ""
    ) -> None:
        """`fingerprint` stands for the data and settings: a checkpoint with another one is not resumed."""
        self.seed, self.listener, self.checkpoints, self.fingerprint = seed, listener, checkpoints, fingerprint
        self.curve: list[CurvePoint] = []
        self.rounds: list[Round] = []
        self.planned = 1  # steps, over all stages; lower it when a stage is dropped
        self.done = 0
        self._stages = 0
        self._reported = 0.0

    def report(self, message: str, *, at_once: bool = False) -> None:
        if self.listener and (at_once or time.monotonic() - self._reported > REPORT_SECONDS):
            self._reported = time.monotonic()
            fraction = min(self.done / self.planned, 1)
            self.listener(
                Progress(fraction=fraction, message=message, curve=tuple(self.curve), rounds=tuple(self.rounds))
            )

    def run(
        self,
        network: nn.Module,
        draw_loss: Callable[[Generator], Tensor],
        steps: int,
        rate: float,
        message: str,
        score: Callable[[], float | None] = lambda: None,
        round_number: int = 0,
    ) -> None:
        """One stage. A step's randomness depends only on the seed and its number, so resuming changes nothing."""
        self._stages += 1
        optimiser = Optimiser(network)
        state = {f"network.{name}": tensor for name, tensor in network.state_dict().items()} | optimiser.state
        first = self._resume(state)
        self.done += first
        self.report(message, at_once=True)
        losses: list[float] = []
        saved = time.monotonic()
        for step in range(first + 1, steps + 1):
            rng = np.random.default_rng([self.seed, self._stages, step])
            torch.manual_seed(rng.integers(2**63))
            network.train()
            loss = draw_loss(rng)
            loss.backward()
            if nn.utils.clip_grad_norm_(network.parameters(), 5).isfinite():
                optimiser.step(step, rate * min(step / (0.05 * steps + 1), 1, (steps + 1 - step) / (0.7 * steps)))
                losses.append(loss.item())
            network.zero_grad()
            self.done += 1
            point = step * POINTS // steps
            if point > (step - 1) * POINTS // steps and losses:
                measured = score() if point % SCORED_EVERY == 0 else None
                self.curve.append(CurvePoint(round=round_number, step=self.done, loss=fmean(losses), score=measured))
                losses = []
                if step == steps or time.monotonic() - saved > CHECKPOINT_SECONDS:
                    self._save(state, step)
                    saved = time.monotonic()
            self.report(message)
        network.eval()

    def _path(self) -> Path | None:
        return self.checkpoints and self.checkpoints / f"stage-{self._stages}.safetensors"

    def _save(self, state: dict[str, Tensor], step: int) -> None:
        if path := self._path():
            path.parent.mkdir(parents=True, exist_ok=True)
            curve = json.dumps([point.model_dump() for point in self.curve])
            notes = {"fingerprint": self.fingerprint, "step": str(step), "curve": curve}
            save_file(state, path.with_suffix(".partial"), notes)
            path.with_suffix(".partial").replace(path)

    def _resume(self, state: dict[str, Tensor]) -> int:
        """Fills `state` from this stage's checkpoint, and gives the number of steps already made."""
        path = self._path()
        if not path or not path.exists():
            return 0
        with safe_open(path, "pt") as file:
            notes = file.metadata()
            if notes["fingerprint"] != self.fingerprint:
                return 0
            for name, tensor in state.items():
                tensor.copy_(file.get_tensor(name))
        self.curve = [CurvePoint(**point) for point in json.loads(notes["curve"])]
        return int(notes["step"])
