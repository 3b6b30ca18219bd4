"""What a recording's channels mean."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

from kinesics_ml.errors import InputError

Side = Literal["left", "right", "unknown"]


@dataclass(frozen=True)
class Body:
    """One hand or skeleton. Joint 0 is its root: the wrist, or the palm where the tracker has no wrist."""

    joints: tuple[str, ...]
    columns: tuple[tuple[int, ...], ...]  # for each joint, the channels of its x, y and z
    bones: tuple[tuple[int, ...], ...]  # pairs of joints, parent first
    fingers: tuple[tuple[int, ...], ...] = ()  # for a hand: thumb to pinky, each from base to tip
    side: Side = "unknown"


@dataclass(frozen=True)
class Layout:
    """`name` is a key of HANDS, "skeleton", "eyewear" or "signals". Only the first two kinds have bodies."""

    name: str
    bodies: tuple[Body, ...] = ()

    @property
    def named_bones(self) -> tuple[tuple[str, str], ...]:
        """A skeleton's, as `skeleton_layout` takes them. Other layouts need none."""
        bodies = self.bodies if self.name == "skeleton" else ()
        return tuple((body.joints[parent], body.joints[child]) for body in bodies for parent, child in body.bones)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Layout":
        return cls(
            data["name"],
            tuple(
                Body(
                    tuple(body["joints"]),
                    tuple(map(tuple, body["columns"])),
                    tuple(map(tuple, body["bones"])),
                    tuple(map(tuple, body["fingers"])),
                    body["side"],
                )
                for body in data["bodies"]
            ),
        )


@dataclass(frozen=True)
class Hand:
    """A tracker's joints, in the tracker's own order."""

    roots: tuple[str, ...]
    fingers: tuple[tuple[str, ...], ...]

    @property
    def joints(self) -> tuple[str, ...]:
        return self.roots + tuple(joint for finger in self.fingers for joint in finger)

    def channels(self, prefix: str = "") -> tuple[str, ...]:
        return tuple(f"{prefix}{joint}_{axis}" for joint in self.joints for axis in "xyz")

    def body(self, columns: Sequence[int], side: Side = "unknown") -> Body:
        """`columns` holds the position of each of `channels()` in the recording."""
        fingers = tuple(tuple(self.joints.index(joint) for joint in finger) for finger in self.fingers)
        bones = [(0, root) for root in range(1, len(self.roots))]
        bones += [bone for finger in fingers for bone in pairwise((0, *finger))]
        triples = tuple(tuple(columns[at : at + 3]) for at in range(0, len(columns), 3))
        return Body(self.joints, triples, tuple(bones), fingers, side)


def _fingers(names: str, thumb: str, others: str) -> tuple[tuple[str, ...], ...]:
    return tuple(
        tuple(f"{name}_{part}" for part in (thumb if name == "thumb" else others).split()) for name in names.split()
    )


_FINGERS = "thumb index middle ring pinky"
_XR_FINGERS = _fingers(_FINGERS, "metacarpal proximal distal tip", "metacarpal proximal intermediate distal tip")
HANDS = {
    "leap20": Hand(("palm",), _fingers(_FINGERS, "a b end", "a b c end")),
    "mediapipe21": Hand(
        ("wrist",), _fingers("thumb index_finger middle_finger ring_finger pinky", "cmc mcp ip tip", "mcp pip dip tip")
    ),
    "dhg22": Hand(("wrist", "palm"), _fingers(_FINGERS, "base first second tip", "base first second tip")),
    "openxr26": Hand(("wrist", "palm"), _XR_FINGERS),  # before WebXR, whose joints are all among its own
    "webxr25": Hand(("wrist",), _XR_FINGERS),
}
EYEWEAR_CHANNELS = (*(f"optical_{n}" for n in range(1, 17)), "quat_w", "quat_x", "quat_y", "quat_z")
TITLES = {
    "signals": "Plain signals",
    "eyewear": "Eyewear (16 optical + quaternion)",
    "leap20": "Leap hand (20 joints)",
    "mediapipe21": "MediaPipe hand (21 joints)",
    "dhg22": "DHG hand (22 joints)",
    "webxr25": "WebXR hand (25 joints)",
    "openxr26": "OpenXR hand (26 joints)",
    "skeleton": "Skeleton",
}
_SIDES: dict[str, Side] = {"left": "left", "l": "left", "right": "right", "r": "right"}
_FILLERS = {"position", "pos", "hand", "finger", "phalanx", "joint", "landmark", "landmarks", "lm", "xr", "ext"}


def recognise_layout(channels: Sequence[str]) -> Layout:
    """The layout that these column names spell, in any order, letter case and punctuation."""
    return _recognise(tuple(channels))


def name_channels(layout: str, count: int) -> tuple[str, ...]:
    """The names that make `count` nameless columns this layout. Of two hands, the left comes first."""
    if layout == "eyewear":
        choices = [EYEWEAR_CHANNELS]
    else:
        hand = HANDS[layout]
        if layout == "openxr26":  # the standard lists the palm first
            hand = Hand(hand.roots[::-1], hand.fingers)
        choices = [hand.channels(), hand.channels("left_") + hand.channels("right_")]
    for names in choices:
        if len(names) == count:
            return names
    needed = " or ".join(str(len(names)) for names in choices)
    raise InputError(f"The layout “{TITLES[layout]}” needs {needed} channels, and there are {count}.")


def skeleton_layout(channels: Sequence[str], bones: Sequence[Sequence[str]]) -> Layout:
    """`bones` are pairs of joint names, parent first. Each joint has the channels NAME_x, NAME_y and NAME_z."""
    joints = tuple(dict.fromkeys(joint for bone in bones for joint in bone))
    if not joints:
        raise InputError("A skeleton needs its bones: pairs of joint names, parent first.")
    position = {name.lower(): index for index, name in enumerate(channels)}
    try:
        columns = tuple(tuple(position[f"{joint}_{axis}".lower()] for axis in "xyz") for joint in joints)
    except KeyError as error:
        raise InputError(f"The skeleton needs a channel named {error}.") from None
    pairs = tuple((joints.index(parent), joints.index(child)) for parent, child in bones)
    return Layout("skeleton", (Body(joints, columns, pairs),))


@lru_cache(maxsize=64)
def _recognise(channels: tuple[str, ...]) -> Layout:
    position = {_spell(name): index for index, name in enumerate(channels)}
    for name, hand in HANDS.items():
        spellings = [[_spell(channel)[1:] for channel in hand.channels()]]
        if name == "mediapipe21" and not any(joint == "21" for _, joint, _ in position):
            spellings.append([(str(number), axis) for number in range(21) for axis in "xyz"])
        sides: tuple[Side, ...] = ("left", "right", "unknown")
        bodies = tuple(
            hand.body([position[side, joint, axis] for joint, axis in spelling], side)
            for side in sides
            for spelling in spellings
            if all((side, joint, axis) in position for joint, axis in spelling)
        )
        if bodies:
            return Layout(name, bodies)
    return Layout("eyewear" if list(map(_spell, channels)) == list(map(_spell, EYEWEAR_CHANNELS)) else "signals")


def _spell(channel: str) -> tuple[Side, str, str]:
    """Side, joint and axis: “X_LEFT_PINKY_FINGER_TIP” and “leftLittleTip.x” both give (left, pinkytip, x)."""
    channel = re.sub(r"\s*[(\[][a-z]+[)\]]$", "", channel)  # a unit
    side: Side = "unknown"
    joint, axis = "", ""
    for word in map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", channel)):
        if word in _SIDES:
            side = _SIDES[word]
        elif word in ("x", "y", "z"):
            axis = word
        elif word not in _FILLERS:
            joint += "pinky" if word == "little" else word.lstrip("0") or "0"
    return side, joint, axis
