"""Tiers for the tools in which events on one tier may not overlap."""

import re
from collections.abc import Iterable

Span = tuple[int, int, str]  # start and end, in the format's own units, and the label

_OURS = "gestures"


def share_out(spans: Iterable[Span]) -> dict[str, list[Span]]:
    """By tier: “gestures”, then “gestures 2” for what would overlap there, and so on."""
    lanes: list[list[Span]] = [[]]
    for span in sorted(spans):
        free = next((lane for lane in lanes if not lane or lane[-1][1] <= span[0]), None)
        if free is None:
            lanes.append([span])
        else:
            free.append(span)
    return {f"{_OURS} {number}" if number > 1 else _OURS: lane for number, lane in enumerate(lanes, 1)}


def join_lanes(tier: str) -> str:
    return _OURS if re.fullmatch(rf"{_OURS} \d+", tier) else tier
