"""Checking JSON from outside against a pydantic model."""

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kinesics_ml.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], data: Any) -> Model:
    """The InputError names the first fault and its place, such as "Referents 3, name: …"."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        steps = (
            f" {step + 1}" if isinstance(step, int) else f", {step[:40].replace('_', ' ')}" for step in fault["loc"]
        )
        place = "".join(steps).lstrip(", ").capitalize()
        is_empty = fault["type"] == "string_too_short"
        reason = "this cannot be empty" if is_empty else fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{place}: {reason.rstrip('.')}." if place else reason) from None
