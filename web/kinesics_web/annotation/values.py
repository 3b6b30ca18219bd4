"""What a sheet holds and what an edit says, as the API and the socket spell them. Times are in seconds."""

import secrets
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kinesics_ml.labels.event import Origin, to_microseconds
from kinesics_ml.labels.marks import MAX_SECONDS
from kinesics_web.annotation.models import KEY_LENGTH

MAX_CHANGES = 20_000
MAX_STEPS = 20_000
ORDER = "order"  # the id of a sheet's one order

Kind = Literal["event", "suggestion", "stretch", "order"]
Value = dict[str, Any]
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$", max_length=KEY_LENGTH)]
Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
Share = Annotated[float, Field(ge=0, le=1)]
RowId = Annotated[int, Field(ge=1, lt=2**63)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]


def new_key() -> str:
    return secrets.token_urlsafe(9)


class Shape(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class StretchValue(Shape):
    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def check_span(self) -> Self:
        if to_microseconds(self.end) <= to_microseconds(self.start):
            raise ValueError(f"the end, {self.end:g} s, must come after the start, {self.start:g} s")
        return self


class GestureValue(StretchValue):
    label: RowId
    nucleus: Seconds | None = None
    model: Text = Field("", max_length=200, description="The model that suggested it.")

    @model_validator(mode="after")
    def check_nucleus(self) -> Self:
        if self.nucleus is not None and not self.start <= self.nucleus <= self.end:
            raise ValueError("the nucleus must lie between the start and the end")
        return self


class EventValue(GestureValue):
    """The author is set by the server. Origin, model, confidence and threshold stay as they were at first."""

    comment: Text = Field("", max_length=2000)
    author: Text = Field("", max_length=200)
    origin: Origin = Field("drawn", description="A suggestion is `accepted` if a person checked it, else `pseudo`.")
    confidence: Share | None = None
    threshold: Share | None = Field(None, description="Set if it was accepted with all others above this confidence.")


class SuggestionValue(GestureValue):
    """An edit can change only the decision."""

    confidence: Share
    alternatives: list[tuple[RowId, Share]] = Field([], max_length=20)
    disputes: Key | Literal[""] = Field("", description="The id of an event that the model calls something else.")
    voters: Text = Field("", max_length=10_000, description="The blind annotators that it comes from, if no model.")
    decision: Literal["open", "accepted", "rejected"] = "open"


class OrderValue(Shape):
    labels: list[RowId] = Field(min_length=1, max_length=MAX_STEPS)


class BaseChange(Shape):
    id: Key = Field(default_factory=new_key)
    base: Key | None = Field(None, description="The version that you changed. Null for something new.")


class EventChange(BaseChange):
    kind: Literal["event"]
    value: EventValue | None


class SuggestionChange(BaseChange):
    kind: Literal["suggestion"]
    value: SuggestionValue


class StretchChange(BaseChange):
    kind: Literal["stretch"]
    value: StretchValue | None


class OrderChange(BaseChange):
    kind: Literal["order"]
    id: Literal["order"] = "order"
    value: OrderValue | None


AnyChange = Annotated[EventChange | SuggestionChange | StretchChange | OrderChange, Field(discriminator="kind")]


class NewEdit(Shape):
    """Changes that are saved all together or not at all. A null value deletes."""

    id: Key = Field(default_factory=new_key, description="Choose one, and sending the edit twice saves it once.")
    action: Text = Field("Edited", max_length=100, description="What the history calls it.")
    reverts: Key | None = Field(None, description="The edit that this undoes, whose events get their authors back.")
    changes: list[AnyChange] = Field(min_length=1, max_length=MAX_CHANGES)


AnyValue = EventValue | SuggestionValue | StretchValue | OrderValue


class SavedChange(Shape):
    kind: Kind
    id: str
    before: AnyValue | None
    after: AnyValue | None


class SavedEdit(Shape):
    id: str = Field(description="Also the new version of all that it changed.")
    revision: int
    author: str
    action: str
    made_at: datetime
    changes: list[SavedChange]


class SheetItem(Shape):
    kind: Kind
    id: str
    version: str
    value: AnyValue


class SheetLabel(Shape):
    id: int
    name: str
    colour: int


class SheetState(Shape):
    id: int
    revision: int
    stage: Literal["open", "handed_in", "settled"]
    labels: list[SheetLabel]
    items: list[SheetItem]


class Presence(Shape):
    """Where someone is in the recording."""

    playhead: Seconds = 0
    selected: Key | None = None
    span: tuple[Seconds, Seconds] | None = None  # what they are drawing or dragging
