"""How to read a file, and what came of reading it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from kinesics_ml.errors import InputError
from kinesics_ml.labels.marks import Clock, Mark
from kinesics_ml.recordings.layouts import TITLES
from kinesics_ml.recordings.recording import Recording

MAX_FILE_BYTES = 4_000_000_000

TimeUnit = Literal["s", "ms", "us", "ns", "days"]
TICKS: dict[TimeUnit, float] = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "days": 86400.0}
_REMEDIES = {
    "rate": "Give it a column of times, or a first line such as “Sample rate: 100 Hz”.",
    "time_unit": "Put the unit in the column's name, as in “time (ms)”.",
    "decimal_mark": "Save it as XLSX, or with commas between its cells and no thousands separators.",
    "stream": "Import it in the site, which asks, and export the data set from there.",
}


class Reading(BaseModel):
    """The user's corrections. Whatever is None is worked out from the file, so one value serves many files."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_max_length=1000)

    version: Literal[1] = 1
    time_column: str | None = None  # "" ignores every time in the file
    time_unit: TimeUnit | None = None
    rate: Annotated[float, Field(ge=0.001, le=1_000_000)] | None = None  # good times in the file come before it
    decimal_mark: Literal[".", ","] | None = None
    layout: str | None = None  # a key of layouts.TITLES
    bones: tuple[tuple[str, str], ...] | None = None  # for the layout "skeleton": joint names, parent first
    channels: tuple[str, ...] | None = None
    label_columns: tuple[str, ...] | None = None
    stream: str | None = None  # of an XDF file
    tiers: tuple[str, ...] | None = None  # of an annotation file
    recording: str | None = None  # that an annotation file is for, whatever the file itself says

    @field_validator("layout")
    @classmethod
    def check_layout(cls, layout: str | None) -> str | None:
        if layout not in (None, *TITLES):
            raise ValueError(f"choose from {', '.join(TITLES)}")
        return layout

    @model_validator(mode="after")
    def check_text(self) -> "Reading":
        if "\\u0000" in self.model_dump_json():
            raise ValueError("a name cannot hold a NUL character")
        return self

    @classmethod
    def parse(cls, data: object) -> "Reading":
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"The {next(iter(first['loc']), 'reading')} cannot be used: {first['msg']}.") from None

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)


@dataclass(frozen=True)
class Question:
    """What the file cannot settle. The answer is the field of `Reading` that it names."""

    field: Literal["rate", "time_unit", "decimal_mark", "stream"]
    text: str


@dataclass(frozen=True)
class Understood:
    name: str
    format: str
    recording: Recording  # while there is a question, its times are a guess that is fit only for a preview
    reading: Reading  # every choice, as it was made
    columns: tuple[str, ...]
    streams: tuple[str, ...]
    clock: Clock
    marks: tuple[Mark, ...]  # labels inside the file
    notes: tuple[str, ...]
    question: Question | None

    def settled(self, options: Collection[str] = ()) -> "Understood":
        """`options` are the fields of `Reading` that the caller's command can set. For others, the file must change."""
        if self.question:
            field = self.question.field
            advice = f"Give it with --{field.replace('_', '-')}." if field in options else _REMEDIES[field]
            raise InputError(f"{self.name}: {self.question.text} {advice}")
        return self

    def as_json(self) -> dict[str, Any]:
        recording = self.recording
        return {
            "format": self.format,
            "frames": recording.frames,
            "channels": list(recording.channels),
            "rate": recording.rate,
            "duration": round(recording.duration, 6),
            "layout": recording.layout.name,
            "bodies": [body.side for body in recording.layout.bodies],
            "columns": list(self.columns),
            "streams": list(self.streams),
            "labels": len(self.marks),
            "reading": self.reading.as_json(),
            "notes": list(self.notes),
        }
