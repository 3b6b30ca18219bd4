"""Runs a model's ONNX file, without torch."""

from collections.abc import Callable

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.models.card import NETWORK, Card
from kinesics_ml.models.decoding import Outputs, join_outputs

CHUNK_STEPS = 2000
REACH = 160  # steps; no network looks further, and both numbers are multiples of every recipe's hop

Past = list[NDArray[np.float32]]


def pad_to_steps(frames: NDArray[np.float32], frames_per_step: int, extra_steps: int = 0) -> NDArray[np.float32]:
    missing = -len(frames) % frames_per_step + extra_steps * frames_per_step
    return np.pad(frames, ((0, missing), (0, 0)), constant_values=np.nan)


def run_in_chunks(run: Callable[[NDArray[np.float32]], Outputs], frames: NDArray[np.float32], size: int) -> Outputs:
    """Any number of whole steps of `size` frames, in chunks that bound the memory and leave no seam."""
    parts = []
    for start in range(0, len(frames) // size, CHUNK_STEPS):
        lead = min(start, REACH)
        outputs = run(frames[(start - lead) * size : (start + CHUNK_STEPS + REACH) * size])
        parts.append(outputs.cut(lead, lead + CHUNK_STEPS))
    return join_outputs(parts)


class Runtime:
    def __init__(self, network: bytes, card: Card, threads: int = 1) -> None:
        self.card = card
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it would keep a plan for each length of input
        try:
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            self._inputs = self._session.get_inputs()
            self._names = [port.name for port in self._inputs]
            trial = np.zeros((card.inputs.frames_per_step, len(card.inputs.channels)), np.float32)
            outputs, kept = self.run(trial, self.blank_past())
        except Exception as error:  # onnxruntime's errors share no other base
            raise InputError(f"The model's {NETWORK} is damaged, or belongs to another model.") from error
        classes = (1, len(card.labels) + 1)
        if [array.shape for array in outputs] != [classes, classes, (1, 2)] or bool(kept) != card.live:
            raise InputError(f"The model's {NETWORK} does not fit its card.")

    def blank_past(self) -> Past:
        return [np.zeros(port.shape, np.float32) for port in self._inputs[1:]]

    def run(self, frames: NDArray[np.float32], past: Past) -> tuple[Outputs, Past]:
        frame, ctc, edges, *kept = self._session.run(None, dict(zip(self._names, [frames[None], *past], strict=True)))
        return Outputs(frame[0], ctc[0], edges[0]), kept

    def run_all(self, frames: NDArray[np.float32]) -> Outputs:
        return run_in_chunks(
            lambda part: self.run(part, self.blank_past())[0], frames, self.card.inputs.frames_per_step
        )
