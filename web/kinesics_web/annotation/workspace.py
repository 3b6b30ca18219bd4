"""What the workspace's script is given. frontend/src/annotation/page.ts has the same shape."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.crypto import salted_hmac

from kinesics_ml.labels.event import Event, to_seconds
from kinesics_web.annotation.edits import describe_sheet
from kinesics_web.annotation.labels import to_value
from kinesics_web.annotation.models import Sheet


def describe_workspace(
    sheet: Sheet,
    mode: str,
    me: str,
    urls: Mapping[str, str],
    *,
    may_write: bool,
    may_edit: bool = False,
    lanes: Mapping[str, Sequence[Event]] | None = None,
) -> dict[str, Any]:
    """It names neither the recording nor its participant, since a crowd gets it too."""
    recording, state = sheet.recording, describe_sheet(sheet)
    ids = {label["name"]: label["id"] for label in state["labels"]}
    video = {"url": urls["recording"] + "video/", "offset": to_seconds(recording.video_offset_us)}
    return {
        "mode": mode,
        "me": me,
        "may_write": may_write,
        "may_edit": may_edit,
        "recording": {
            "duration": to_seconds(recording.duration_us),
            "rate": recording.rate,
            "channels": recording.channels,
            "layout": recording.layout,
            "ranges": recording.ranges,
            "video": video if recording.video else None,
        },
        "sheet": state,
        "lanes": [
            {"name": name, "events": [to_value(event, ids, recording.duration_us) for event in events]}
            for name, events in (lanes or {}).items()
        ],
        "urls": urls,
        # Another site may later have this address and these ids. It must not be sent this one's unsaved edits.
        "outbox": salted_hmac("outbox", me).hexdigest()[:16],
    }
