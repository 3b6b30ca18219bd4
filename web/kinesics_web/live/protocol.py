"""What a device may send (docs/device-protocol.md)."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, StringConstraints, TypeAdapter, ValidationError

from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import HANDS, TITLES, Layout, name_channels, recognise_layout, skeleton_layout

MAX_CHANNELS = 512
MAX_BATCH_SAMPLES = 2000
MAX_MESSAGE_BYTES = 1 << 20
MAX_RATE = 20_000

# Close codes after which connecting again is of no use.
REFUSED = 4400
REVOKED = 4403
REPLACED = 4409

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00]*$")]
Seconds = Annotated[float, Field(gt=-1e13, lt=1e13)]


class Hello(BaseModel):
    type: Literal["hello"]
    protocol: Literal[1] = 1
    token: str = ""
    run: Name | None = None
    channels: list[Name] | int
    layout: Name | None = None
    bones: list[tuple[Name, Name]] | None = Field(default=None, max_length=MAX_CHANNELS)
    rate: float = Field(ge=1, le=MAX_RATE)
    clock: Literal["device", "arrival"] = "device"
    simulated: bool = False


class Samples(BaseModel):
    type: Literal["samples"]
    seq: int = Field(ge=0, lt=2**53)
    times: list[Seconds] = Field(max_length=MAX_BATCH_SAMPLES)
    values: list[list[float | None]] = Field(max_length=MAX_BATCH_SAMPLES)

    def as_array(self, width: int) -> NDArray[np.float32]:
        if len(self.times) != len(self.values):
            raise InputError(f"A batch has {len(self.times)} times for {len(self.values)} samples.")
        if wrong := set(map(len, self.values)) - {width}:
            raise InputError(f"A sample has {min(wrong)} values, and the hello announced {width} channels.")
        values = np.array(self.values, np.float64).reshape(-1, width)
        values[np.abs(values) > np.finfo(np.float32).max] = np.nan
        return values.astype(np.float32)


class Pong(BaseModel):
    type: Literal["pong"]
    sent: Seconds


class Bye(BaseModel):
    type: Literal["bye"]


Message = Hello | Samples | Pong | Bye
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def read_message(text: str) -> Message:
    if len(text) > MAX_MESSAGE_BYTES:
        raise InputError(f"A message is larger than {MAX_MESSAGE_BYTES >> 20} MB. Send smaller batches.")
    try:
        return _MESSAGE.validate_json(text)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        place = " ".join(str(step) for step in fault["loc"][:2]) or "message"
        raise InputError(f"The {place} cannot be read: {fault['msg'][:200]}.") from None


class Format(BaseModel, frozen=True):
    """What a stream's values mean."""

    channels: tuple[str, ...]
    layout: Layout
    rate: float
    simulated: bool = False

    def continues(self, stored: Any) -> bool:
        """Whether samples of both can share a recording. A measured rate differs a little each time."""
        return bool(
            stored
            and (tuple(stored["channels"]), stored["simulated"]) == (self.channels, self.simulated)
            and 0.8 < stored["rate"] / self.rate < 1.25
        )


def read_format(
    hello: Hello, known: Sequence[Sequence[str]] = (), model_bones: Sequence[tuple[str, str]] = ()
) -> Format:
    """A device that only counts its channels gets its layout's names, or else the first of `known` that fits.

    One that states neither bones nor another layout is the skeleton that its model reads, if that reads one.
    """
    count = hello.channels if isinstance(hello.channels, int) else len(hello.channels)
    if not 1 <= count <= MAX_CHANNELS:
        raise InputError(f"A device can have from 1 to {MAX_CHANNELS} channels, not {count}.")
    layouts = ["signals", "eyewear", *HANDS, "skeleton"]
    if hello.layout not in (None, *layouts):
        raise InputError(f"There is no layout “{hello.layout}”. The layouts are {', '.join(layouts)}.")
    may_be_skeleton = hello.layout in (None, "skeleton")
    if hello.bones and not may_be_skeleton:
        raise InputError(f"Only the layout “skeleton” takes bones, and this is “{hello.layout}”.")
    bones = hello.bones or (model_bones if may_be_skeleton else ())
    if hello.bones:
        joints = dict.fromkeys(joint for bone in bones for joint in bone)
        known = [[f"{joint}_{axis}" for joint in joints for axis in "xyz"], *known]
    channels: Sequence[str]
    if not isinstance(hello.channels, int):
        channels = hello.channels
    elif hello.layout and hello.layout not in ("signals", "skeleton"):
        channels = name_channels(hello.layout, count)
    else:
        channels = next((names for names in known if len(names) == count), [f"channel_{n + 1}" for n in range(count)])
    if len({"time", *map(str.lower, channels)}) <= count:
        raise InputError("Each channel needs a name of its own, and none can be “time”.")
    layout = skeleton_layout(channels, bones) if bones or hello.layout == "skeleton" else recognise_layout(channels)
    if hello.layout and hello.layout not in ("signals", layout.name):
        raise InputError(f"The channels' names spell the layout “{TITLES[layout.name]}”, not “{TITLES[hello.layout]}”.")
    return Format(channels=tuple(channels), layout=layout, rate=hello.rate, simulated=hello.simulated)
