"""Turns a captured stretch of a stream into a recording."""

import time

import numpy as np
from numpy.typing import NDArray

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import Event, to_microseconds, to_seconds
from kinesics_ml.recordings.gaps import describe_gaps
from kinesics_ml.recordings.recording import Recording
from kinesics_web.annotation.labels import Labels
from kinesics_web.datasets.models import Dataset
from kinesics_web.datasets.signals import recordings_added
from kinesics_web.datasets.storing import discarding_on_failure, prepare_recording, save_recordings
from kinesics_web.datasets.videos import attach_video
from kinesics_web.jobs.running import Run
from kinesics_web.live.misses import locate_miss, retract_mistakes
from kinesics_web.live.models import Capture, Detection
from kinesics_web.live.protocol import Format
from kinesics_workers.tasks import job_task

PATIENCE_SECONDS = 8  # for a silent device to deliver the last samples
LONGEST_GAP = 0.7  # seconds; a longer one in a self-paced run may have swallowed a gesture


@job_task("live.store_capture")
def store_capture(run: Run, capture_id: int) -> None:
    capture = _wait_until_filled(run, capture_id)
    stream = Format(**capture.stream)
    times, values = _read_samples(capture, len(stream.channels))
    if len(times) < 2:
        capture.delete()
        raise InputError("The device sent no samples in that time, so there is nothing to save.")
    zero = float(times[0])
    recording = Recording(np.round(times - zero, 6), values, stream.channels, stream.layout, stream.rate)
    labels, remark = _place_labels(capture, recording, zero)

    run.report(0.5, "Storing the recording")
    notes = [*(["Simulated"] if stream.simulated else []), *describe_gaps(recording)]
    row = prepare_recording(capture.dataset, capture.name, recording, capture.participant, capture.split, notes)
    with discarding_on_failure([row.samples]), run.finishing() as job:
        if not Capture.objects.select_for_update().filter(pk=capture.pk).exists():
            raise InputError("The recording was discarded.")
        save_recordings(capture.dataset, [(row, labels)], str(capture.author or ""))
        Detection.objects.filter(pk=capture.false_alarm_id or 0).update(background=row)
        for event in labels.events if capture.missed else ():
            retract_mistakes(capture, zero + to_seconds(event.start_us), zero + to_seconds(event.end_us))
        job.message = f"Saved {recording.duration:.0f} s as “{row.name}”. {remark}".strip()
        if capture.video and capture.video_start is not None:
            try:
                with capture.video.open("rb") as film:
                    attach_video(row, film, capture.video_name, zero - capture.video_start)
            except InputError as error:
                job.message += f" Its film was left out: {error}"
        job.result_url = row.get_absolute_url()
        capture.delete()
    recordings_added.send(Dataset, dataset=capture.dataset, ids=[row.pk], user=capture.author)


def _place_labels(capture: Capture, recording: Recording, zero: float) -> tuple[Labels, str]:
    """The labels that the samples bear out, and a sentence on those that they do not."""
    if capture.missed:
        start, end = map(to_microseconds, locate_miss(capture, recording, zero))
        return Labels((Event(capture.missed, start, end),)), ""
    gaps = np.diff(recording.times, prepend=capture.start - zero, append=(capture.end or zero) - zero)
    if capture.order and gaps.max() > LONGEST_GAP:
        return Labels(), "The device fell silent for a while, so the order of its gestures is not known."

    def inside(span: dict[str, float]) -> tuple[int, int]:
        start, end = max(span["start"] - zero, 0), min(span["end"] - zero, recording.duration)
        return to_microseconds(start), to_microseconds(end)

    events, coverage = [], [span for span in map(inside, capture.coverage) if span[0] < span[1]]
    for event in capture.events:
        first, last = np.searchsorted(recording.times, (event["start"] - zero, event["end"] - zero))
        if last - first >= max(1, (event["end"] - event["start"]) * recording.rate / 2):
            events.append(Event(event["label"], *inside(event)))
        else:
            coverage = _leave_out(coverage, inside(event))
    complete = coverage == [(0, to_microseconds(recording.duration))]
    silent = len(capture.events) - len(events)
    remark = f"The device was silent during {silent} of its gestures, which have no label." if silent else ""
    return Labels(tuple(events), tuple(capture.order), None if complete else tuple(coverage)), remark


def _wait_until_filled(run: Run, capture_id: int) -> Capture:
    """The web process that holds the device's socket stores the last samples within a second or so."""
    stored, since = -1.0, time.monotonic()
    while capture := Capture.objects.select_related("device", "dataset").filter(pk=capture_id).first():
        if capture.stored_until > stored:
            stored, since = capture.stored_until, time.monotonic()
        if stored >= (capture.end or 0) or time.monotonic() - since > PATIENCE_SECONDS:
            return capture
        run.report(0.1, "Waiting for the last samples")
        time.sleep(0.1)
    raise InputError("The recording was discarded.")


def _read_samples(capture: Capture, width: int) -> tuple[NDArray[np.float64], NDArray[np.float32]]:
    all_times, all_values = bytearray(), bytearray()
    for times, values in capture.chunks.values_list("times", "values").iterator(100):
        all_times += times
        all_values += values
    count = int(np.searchsorted(np.frombuffer(all_times, "<f8"), capture.end or 0, "right"))
    return np.frombuffer(all_times, "<f8")[:count], np.frombuffer(all_values, "<f4").reshape(-1, width)[:count]


def _leave_out(spans: list[tuple[int, int]], hole: tuple[int, int]) -> list[tuple[int, int]]:
    if hole[0] >= hole[1]:
        return spans
    parts = (part for start, end in spans for part in ((start, min(end, hole[0])), (max(start, hole[1]), end)))
    return [(start, end) for start, end in parts if start < end]
