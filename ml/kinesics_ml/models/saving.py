"""A network to a model's folder, and back."""

import io
import warnings
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from kinesics_ml.errors import InputError
from kinesics_ml.models.card import CARD, NETWORK, WEIGHTS, Card
from kinesics_ml.models.memory import Memory
from kinesics_ml.models.network import Network


class _Streaming(nn.Module):
    """The network with its memory as further inputs and outputs."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        memory = Memory(self.network.causal, past)
        return *self.network(frames, memory), *(memory.kept if memory.causal else ())


def export_onnx(network: Network, card: Card) -> bytes:
    module = _Streaming(network).eval()
    frames = torch.zeros(1, 64 * card.inputs.frames_per_step, len(card.inputs.channels))
    with torch.no_grad():
        past = module(frames)[3:]
    heads = ["frame", "ctc", "edges"]
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, but takes a tenth of the time
        torch.onnx.export(
            module,
            (frames, *past),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            input_names=["frames", *(f"past_{n}" for n in range(len(past)))],
            output_names=[*heads, *(f"kept_{n}" for n in range(len(past)))],
            dynamic_axes={"frames": {1: "frames"}} | {head: {1: "steps"} for head in heads},
        )
    return file.getvalue()


def save_model(network: Network, card: Card, folder: Path) -> None:
    contents = {
        WEIGHTS: safetensors.torch.save(network.state_dict()),
        NETWORK: export_onnx(network, card),
        CARD: card.model_dump_json(indent=1).encode(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)


def load_weights(network: Network, folder: Path) -> None:
    try:
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"The model's {WEIGHTS} is damaged, or belongs to another model.") from error
