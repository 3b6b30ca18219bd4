"""Checking JSON from outside against a pydantic model."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kinesics_ml.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], data: Any) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _explain(error) from None


def parse_json(model: type[Model], text: bytes) -> Model:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise _explain(error) from None


def _explain(error: ValidationError) -> InputError:
    """The first fault and its place, such as "Referents 3, name: this cannot be empty."."""
    fault = error.errors(include_input=False)[0]
    steps = [step for step in fault["loc"] if step != "design"]
    place = "".join(f" {step + 1}" if isinstance(step, int) else f", {step[:40].replace('_', ' ')}" for step in steps)
    reason = fault["msg"].removeprefix("Value error, ")
    return InputError(f"{place.lstrip(', ').capitalize()}: {reason.rstrip('.')}." if place else reason)
