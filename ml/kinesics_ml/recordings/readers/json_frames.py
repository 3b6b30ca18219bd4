"""Frames in JSON or JSON Lines: Leap, MediaPipe, WebXR, or any records of numbers."""

from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kinesics_ml.documents import read_document
from kinesics_ml.errors import InputError
from kinesics_ml.recordings.layouts import HANDS
from kinesics_ml.recordings.readers.columns import Columns, check_size, name_columns
from kinesics_ml.recordings.readers.reading import Reading
from kinesics_ml.tables import column_key, parse_number

Values = Iterator[tuple[str, Any]]

MAX_DEPTH = 12
_RATES = {"fps", "rate", "framerate", "samplerate", "samplingrate", "hz"}
_CONTAINERS = {"hands", "hand", "joints", "transform", "pose"}
_NAMES = ("name", "joint", "jointName", "handedness", "hand", "side")
_LANDMARKS = {"landmarks", "handlandmarks", "multihandlandmarks"}
_LEAP_JOINTS = ("mcpPosition", "pipPosition", "dipPosition", "btipPosition")


def read_json(path: Path, reading: Reading) -> Columns:
    document = read_document(path)
    stated = (
        [value for key, value in document.items() if column_key(key) in _RATES] if isinstance(document, dict) else []
    )
    rate = next((float(value) for value in stated if isinstance(value, int | float) and 0.001 <= value <= 1e6), None)
    frames = _find_frames(document)
    leap = any(isinstance(frame, dict) and "pointables" in frame for frame in frames[:100])
    numbers: dict[str, array[float]] = {}
    texts: dict[str, dict[int, str]] = {}
    for row, frame in enumerate(frames):
        try:
            for name, value in _leap(frame) if leap else _flatten(frame, (), 0):
                number = parse_number(value) if isinstance(value, str) else value
                if number is None and value is not None:
                    texts.setdefault(name, {})[row] = value
                elif number is not None:
                    if name not in numbers:
                        check_size(len(frames), len(numbers) + len(texts) + 1)
                        numbers[name] = array("d", [np.nan]) * len(frames)
                    numbers[name][row] = number
        except InputError:
            raise
        except (KeyError, ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
            raise InputError(f"Frame {row + 1} is not like the frames of its format ({error!r}).") from None
    check_size(len(frames), len(numbers) + len(texts))
    series = [pl.Series(np.frombuffer(values), nan_to_null=True) for values in numbers.values()]
    texts = {name: cells for name, cells in texts.items() if name not in numbers}
    series += [pl.Series([cells.get(row) for row in range(len(frames))]) for cells in texts.values()]
    table = pl.DataFrame(dict(zip(name_columns([*numbers, *texts]), series, strict=True)))
    if leap:
        order = ["timestamp", *(name for side in ("left_", "right_", "") for name in HANDS["leap20"].channels(side))]
        table = table[[name for name in order if name in table]]
        return Columns("Leap frames", table, time_unit="us", notes=["Millimetres were converted to metres."])
    return Columns("JSON frames", table, rate=rate)


def _find_frames(document: Any, depth: int = 0) -> list[Any]:
    """The document's longest list of records, or its lists of numbers side by side."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or depth > 2:
        return []
    found = (_find_frames(value, depth + 1) for value in document.values())
    longest = max(found, key=len, default=[])
    alike = {key: value for key, value in document.items() if isinstance(value, list) and len(value) == len(longest)}
    return (
        [dict(zip(alike, row, strict=True)) for row in zip(*alike.values(), strict=True)] if len(alike) > 1 else longest
    )


def _leap(frame: Any) -> Values:
    yield "timestamp", frame.get("timestamp")
    for hand in frame.get("hands", ()):
        side = f"{hand['type']}_" if hand.get("type") in ("left", "right") else ""
        joints = {"palm": hand["palmPosition"]}
        for finger in frame.get("pointables", ()):
            if finger.get("handId") == hand["id"] and not finger.get("tool"):
                names = HANDS["leap20"].fingers[int(finger["type"])]  # the thumb has one joint fewer
                places = [finger.get(key) or finger["tipPosition"] for key in _LEAP_JOINTS[-len(names) :]]
                joints |= zip(names, places, strict=True)
        for joint, place in joints.items():
            yield from ((f"{side}{joint}_{axis}", float(place[at]) / 1000) for at, axis in enumerate("xyz"))


def _flatten(value: Any, path: tuple[str, ...], depth: int) -> Values:
    if depth > MAX_DEPTH:
        raise InputError(f"Its frames are nested more than {MAX_DEPTH} deep.")
    if isinstance(value, dict):
        keys = {column_key(key): key for key in value}
        landmarks = next((key for spelt, key in keys.items() if spelt in _LANDMARKS), None)
        sides = next((key for spelt, key in keys.items() if "handedness" in spelt), None) if landmarks else None
        hand = (value["handedness"],) if str(value.get("handedness")).lower() in ("left", "right") else ()
        for key, item in value.items():
            if key == landmarks:
                yield from _mediapipe(item or [], value[sides] if sides else [], path)
            elif key not in (sides, "handedness") and not (landmarks and "world" in key.lower()):
                inner = column_key(key) in _CONTAINERS and isinstance(item, dict | list)
                yield from _flatten(item, (*path, *hand) if inner else (*path, key), depth + 1)
    elif isinstance(value, list):
        axes = "xyz" if len(value) == 3 and path and not isinstance(value[0], dict | list) else None
        for at, item in enumerate(value):
            key = next((key for key in _NAMES if isinstance(item, dict) and isinstance(item.get(key), str)), None)
            if key:
                rest = {other: inner for other, inner in item.items() if other != key}
                yield from _flatten(rest, (*path, item[key]), depth + 1)
            else:
                step = axes[at] if axes else str(at)
                yield from _flatten(item, (*path, step), depth + 1)
    else:
        yield "_".join(path), value


def _mediapipe(hands: Any, sides: Any, path: tuple[str, ...]) -> Values:
    """Landmarks of one hand or a list of hands, with MediaPipe's handedness in any of its shapes."""
    if len(hands) == 21:
        hands, sides = [hands], [sides]
    for at, hand in enumerate(hands):
        said = repr((sides[at : at + 1], path)).lower()
        side = "left_" if "left" in said else "right_" if "right" in said else f"hand{at + 1}_" if at else ""
        points = hand["landmark"] if isinstance(hand, dict) else hand
        if len(points) != 21:
            raise InputError(f"A MediaPipe hand has 21 landmarks, and one here has {len(points)}.")
        for joint, point in zip(HANDS["mediapipe21"].joints, points, strict=True):
            for index, axis in enumerate("xyz"):
                yield f"{side}{joint}_{axis}", point.get(axis) if isinstance(point, dict) else point[index]
