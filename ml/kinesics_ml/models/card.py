"""A model's card: all that there is to know about it, short of its weights."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.report import Report
from kinesics_ml.models.inputs import Inputs
from kinesics_ml.models.recipes import RECIPES

FORMAT = 2
CARD, WEIGHTS, NETWORK = MODEL_FILES = ("card.json", "weights.safetensors", "network.onnx")


class CurvePoint(BaseModel, frozen=True):
    round: int
    step: int
    loss: float
    score: float | None = None  # on the validation part, where it was measured at this step


class Round(BaseModel, frozen=True):
    """Round 0 learns from people's labels alone."""

    number: int
    score: float | None
    pseudo_labels: dict[str, int] = {}
    kept: bool = True


class TrainingData(BaseModel, frozen=True):
    name: str
    recordings: int
    unlabelled_recordings: int = 0
    gestures: dict[str, int]
    validated_by: Literal["participant", "recording", "time", "nothing"]
    whole_trials: bool = False  # the gestures were cut trials, labelled from end to end
    background: bool = True  # the data showed what "no gesture" looks like


def _check_recipe(name: str) -> str:
    if name not in RECIPES:
        raise ValueError(f"this Kinesics has no recipe “{name}”")
    return name


class Card(BaseModel, frozen=True):
    format: int = FORMAT
    recipe: Annotated[str, AfterValidator(_check_recipe)]
    live: bool
    labels: tuple[str, ...] = Field(min_length=1)
    inputs: Inputs
    seed: int
    effort: float
    data: TrainingData
    width: int = Field(ge=1, le=1024)
    dilations: tuple[int, ...] = Field(max_length=32)
    members: int = Field(default=1, ge=1, le=8)  # networks that learnt apart, and whose probabilities are averaged
    unsigned_view: bool = False  # it reads a signal twice: as it is, and by the size of its movements alone
    confidence_scale: tuple[float, float] = (1.0, 0.0)  # Platt's slope and offset, on the logit
    curve: tuple[CurvePoint, ...] = ()
    rounds: tuple[Round, ...] = ()
    validation: Report | None = None
    calibrated_for: str | None = None


def read_card(folder: Path) -> Card:
    if missing := [name for name in MODEL_FILES if not (folder / name).is_file()]:
        raise InputError(f"{folder.name} is not a model's folder: it has no {missing[0]}.")
    try:
        fields = json.loads((folder / CARD).read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"The model's {CARD} is not JSON: {error}.") from error
    if isinstance(fields, dict) and isinstance(fields.get("format"), int) and fields["format"] > FORMAT:
        raise InputError(f"The model has format {fields['format']}, from a later Kinesics. This one reads {FORMAT}.")
    try:
        return Card.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top"
        raise InputError(f"The model's {CARD} is damaged at {place}: {first['msg']}.") from error
