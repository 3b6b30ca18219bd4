"""What a recording's channels mean."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Literal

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


HANDS = {
    "leap20": Hand(("palm",), _fingers("thumb index middle ring pinky", "a b end", "a b c end")),
    "mediapipe21": Hand(
        ("wrist",), _fingers("thumb index_finger middle_finger ring_finger pinky", "cmc mcp ip tip", "mcp pip dip tip")
    ),
}
EYEWEAR_CHANNELS = (*(f"optical_{n}" for n in range(1, 17)), "quat_w", "quat_x", "quat_y", "quat_z")


def recognise_layout(channels: Sequence[str]) -> Layout:
    """The layout that these column names spell."""
    position = {name.lower(): index for index, name in enumerate(channels)}
    for name, hand in HANDS.items():
        if all(channel in position for channel in hand.channels()):
            return Layout(name, (hand.body([position[channel] for channel in hand.channels()]),))
    return Layout("eyewear" if tuple(position) == EYEWEAR_CHANNELS else "signals")
