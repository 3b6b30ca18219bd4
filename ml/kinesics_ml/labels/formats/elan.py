"""ELAN's own files. They keep whole milliseconds, but we also read the fractions that some programs write."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event
from kinesics_ml.labels.formats.lanes import join_lanes, share_out
from kinesics_ml.labels.marks import LabelFile, Mark
from kinesics_ml.tables import parse_number

MAX_DEPTH = 50  # of tiers that refer to tiers


def read_elan(path: Path, name: str) -> LabelFile:
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{name} is not a valid ELAN file: {error}.") from None
    slots = {slot.get("TIME_SLOT_ID"): parse_number(slot.get("TIME_VALUE", "")) for slot in root.iter("TIME_SLOT")}
    spans: dict[str | None, tuple[str | None, str | None]] = {}
    for tier in root.iter("TIER"):
        aligned = {
            note.get("ANNOTATION_ID"): (note.get("TIME_SLOT_REF1"), note.get("TIME_SLOT_REF2"))
            for note in tier.iter("ALIGNABLE_ANNOTATION")
        }
        _align(dict(aligned.values()), slots)
        spans |= aligned
    parents = {note.get("ANNOTATION_ID"): note.get("ANNOTATION_REF") for note in root.iter("REF_ANNOTATION")}
    found = LabelFile("ELAN")
    for tier in root.iter("TIER"):
        title = tier.get("TIER_ID", "")
        children = defaultdict(list)
        for note in tier.iterfind("ANNOTATION/*"):
            key = note.get("ANNOTATION_ID")
            for _ in range(MAX_DEPTH):
                key = parents.get(key, key)
            children[key].append(note)
        for key, notes in children.items():
            start, end = (slots.get(slot) for slot in spans.get(key, (None, None)))
            for at, note in enumerate(notes):  # the parts of one annotation share its time evenly, as ELAN shows them
                place = f"{name}, tier “{title}”, annotation {note.get('ANNOTATION_ID')}"
                label = " ".join(note.findtext("ANNOTATION_VALUE", "").split()) or title
                if start is None or end is None:
                    found.leave_out(f"{place}: “{label[:40]}” has no time, so it was left out.")
                    continue
                first, last = ((start + (end - start) * part / len(notes)) / 1000 for part in (at, at + 1))
                found.marks.append(Mark(label, first, last, place, tier=join_lanes(title)))
    return found


def _align(following: dict[str | None, str | None], slots: dict[str | None, float | None]) -> None:
    """Slots without a time share out the time between the aligned ones around them."""
    for first in list(following):
        start, chain = slots.get(first), [following[first]]
        while start is not None and slots.get(chain[-1]) is None and chain[-1] in following:
            chain.append(following[chain[-1]])
            if len(chain) > len(following):
                return
        if start is not None and (end := slots.get(chain[-1])) is not None:
            slots |= {slot: start + (end - start) * at / len(chain) for at, slot in enumerate(chain[:-1], 1)}


def write_elan(recording: str, duration_us: int, events: Sequence[Event]) -> bytes:
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
        },
        AUTHOR="",
        DATE=datetime.now(UTC).isoformat(timespec="seconds"),
        FORMAT="3.0",
        VERSION="3.0",
    )
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    order = SubElement(root, "TIME_ORDER")
    starts = [math.floor(event.start_us / 1000 + 0.5) for event in events]
    tiers = share_out(
        (start, max(start + 1, math.floor(event.end_us / 1000 + 0.5)), event.label)
        for start, event in zip(starts, events, strict=True)
    )
    edges: list[tuple[int, str, Element]] = []
    for title, spans in tiers.items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="gesture", TIER_ID=title)
        for start, end, label in spans:
            note = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            note.set("ANNOTATION_ID", f"a{len(edges) // 2 + 1}")
            SubElement(note, "ANNOTATION_VALUE").text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", label)
            edges += [(start, "TIME_SLOT_REF1", note), (end, "TIME_SLOT_REF2", note)]
    for number, (time, side, note) in enumerate(sorted(edges, key=lambda edge: edge[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        note.set(side, f"ts{number}")
    SubElement(root, "LINGUISTIC_TYPE", GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID="gesture", TIME_ALIGNABLE="true")
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True)
