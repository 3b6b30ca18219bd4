"""Our own JSON, and Label Studio's."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from kinesics_ml.documents import read_document
from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, to_seconds
from kinesics_ml.labels.marks import LabelFile, Mark, read_origin
from kinesics_ml.tables import parse_number

VERSION = 1
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, IndexError, OverflowError)


def read_json_labels(path: Path, name: str) -> LabelFile:
    """{"recording", "events": [{"label", "start", "end"}]}, or only the list of events."""
    document = read_document(path)
    whole = _lower_keys(document) if isinstance(document, dict) else {"events": document}
    if whole.get("version", VERSION) != VERSION and whole.get("format") == "kinesics-labels":
        raise InputError(f"{name} was written by a later version of Kinesics.")
    events = next(
        (value for key in ("events", "labels", "annotations") if isinstance(value := whole.get(key), list)), None
    )
    if events is None:
        raise InputError(f"{name} has no list of “events”.")
    found = LabelFile("JSON labels")
    for number, event in enumerate(events, 1):
        place = f"{name}, event {number}"
        fields = _lower_keys(event) if isinstance(event, dict) else {}
        recording = _text(fields.get("recording", whole.get("recording")))
        try:
            nucleus, confidence = (
                None if fields.get(key) is None else _number(fields[key]) for key in ("nucleus", "confidence")
            )
            found.marks.append(
                Mark(
                    _text(fields["label"]),
                    _number(fields["start"]),
                    _number(fields["end"]),
                    place,
                    recording,
                    nucleus=nucleus,
                    confidence=confidence,
                    origin=read_origin(_text(fields.get("origin")), place),
                    author=_text(fields.get("author")),
                )
            )
        except InputError as error:
            found.leave_out(f"{error} The event was left out.", recording)
        except _MALFORMED:
            found.leave_out(f"{place}: it needs a label, a start and an end in seconds, so it was left out.", recording)
    return found


def write_json_labels(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    def spell(event: Event) -> dict[str, Any]:
        fields = ((key, value) for key, value in asdict(event).items() if value is not None)
        return {key.removesuffix("_us"): to_seconds(value) if key.endswith("_us") else value for key, value in fields}

    about = {"format": "kinesics-labels", "version": VERSION, "recording": recording}
    return _dump({**about, "duration": to_seconds(duration_us), "events": list(map(spell, events))})


def read_label_studio(path: Path, name: str) -> LabelFile:
    """Each annotator of a task is a tier. Its predictions are nobody's labels, and are not read."""
    document = read_document(path)
    found = LabelFile("Label Studio")
    try:
        for number, task in enumerate(document if isinstance(document, list) else [document], 1):
            data = task.get("data") or {}
            source = next((value for value in data.values() if isinstance(value, str)), task.get("file_upload") or "")
            upload = re.sub(r"^[0-9a-f]{8}-", "", PurePosixPath(unquote(source)).name)
            annotations = [
                one for one in task.get("annotations") or task.get("completions") or () if not one.get("was_cancelled")
            ]
            for annotation in annotations:
                person = annotation.get("completed_by")
                tier = (
                    f"annotator {person.get('id') if isinstance(person, dict) else person}"
                    if len(annotations) > 1
                    else ""
                )
                for at, region in enumerate(annotation["result"], 1):
                    place = f"{name}, task {task.get('id', number)}, region {at}"
                    _read_region(region["value"], place, _text(data.get("recording") or upload), tier, found)
    except _MALFORMED as error:
        raise InputError(f"{name} is not like an export of Label Studio ({error!r}).") from None
    return found


def _read_region(value: Any, place: str, recording: str, tier: str, found: LabelFile) -> None:
    """A region of a time series is in the units of its time column, unless we wrote it."""
    in_series = "timeserieslabels" in value and value.get("unit") != "seconds"
    for label in value.get("timeserieslabels") or value.get("labels") or ():
        try:
            start, end = _number(value["start"]), _number(value["end"])
            found.marks.append(
                Mark(_text(label), start, end, place, recording, tier, "clock" if in_series else "seconds")
            )
        except _MALFORMED:
            found.leave_out(f"{place}: “{label}” has no start and end that can be read, so it was left out.", recording)


def write_label_studio(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    regions = [
        {
            "id": f"event{number}",
            "from_name": "label",
            "to_name": "ts",
            "type": "timeserieslabels",
            "value": {
                "start": to_seconds(event.start_us),
                "end": to_seconds(event.end_us),
                "instant": False,
                "timeserieslabels": [event.label],
                "unit": "seconds",
            },
        }
        for number, event in enumerate(events, 1)
    ]
    return _dump([{"data": {"csv": f"{recording}.csv", "recording": recording}, "annotations": [{"result": regions}]}])


def _lower_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in record.items()}


def _dump(document: object) -> bytes:
    return json.dumps(document, ensure_ascii=False, indent=1).encode() + b"\n"


def _number(value: Any) -> float:
    number = parse_number(value) if isinstance(value, str) else float(value)
    if number is None or not math.isfinite(number):
        raise ValueError(value)
    return number


def _text(value: object) -> str:
    return "" if value is None else str(value).encode(errors="replace").decode().strip()
