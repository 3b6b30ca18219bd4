import json
import time
import tracemalloc
from collections import deque
from functools import cache
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinesics_ml.recordings.simulation import simulate_eyewear
from kinesics_web.live.protocol import Format
from kinesics_web.live.receiver import Receiver, Rules
from kinesics_web.live.timeline import Timeline
from tests.ml.models import trained

GESTURES = ["smile", "right wink", "frown", "open mouth", "smile", "lift eyebrows"]


@cache
def simulated():
    return simulate_eyewear(GESTURES, seed=77)[0]


def make_receiver(rules=None):
    recording = simulated()
    receiver = Receiver(Format(channels=recording.channels, layout=recording.layout, rate=100), Timeline())
    receiver.use_model(1, trained.live_model())
    receiver.rules = rules or Rules()
    return receiver


def play(receiver, sizes=(10,), start=0, end=None, lap=0, held=0.0):
    """The detections, if each batch arrives when its last sample was taken, or `held` seconds later."""
    recording, found, began = simulated(), [], time.time() // 1000 * 1000
    end, sizes = end or recording.frames, cycle(sizes)
    while start < end:
        rows = slice(start, start := min(start + next(sizes), end))
        times = (recording.times[rows] + lap * recording.duration).tolist()
        seq = rows.start + lap * recording.frames
        batch = {"type": "samples", "seq": seq, "times": times, "values": recording.values[rows].tolist()}
        found += receiver.take(deque([(began + times[-1] + held, json.dumps(batch))])).detections
        receiver.mark_saved(receiver.snapshot())
    return found


def finish(receiver):
    return receiver.take(deque([(0, '{"type": "bye"}')])).detections


@settings(max_examples=15)
@given(st.lists(st.integers(1, 2000), min_size=1, max_size=8).filter(lambda sizes: sum(sizes) > 3 * len(sizes)))
def test_batches_of_any_size_give_the_events_of_annotating_the_recording(sizes):
    receiver = make_receiver()
    found = play(receiver, sizes) + finish(receiver)
    expected = trained.live_model().annotate(simulated())
    assert [event["label"] for event in found] == [event.label for event in expected] == GESTURES
    times = [event[name] - event["offset"] for event in found for name in ("start", "end", "announced")]
    wanted = [us / 1e6 for event in expected for us in (event.start_us, event.end_us, event.announced_us)]
    assert times == pytest.approx(wanted, abs=2e-6)


def test_the_trigger_arms_the_others_for_a_while():
    found = play(make_receiver(Rules(trigger="right wink", armed_seconds=2.6, commands={"frown": "Turn off a light"})))
    assert [event["outcome"] for event in found[:3] + found[4:]] == ["unarmed", "trigger", "command", *["unarmed"] * 2]
    assert found[2]["command"] == "Turn off a light"


def test_gestures_that_a_broken_connection_held_up_give_no_command():
    receiver = make_receiver()
    play(receiver, end=100)
    held = play(receiver, [2000], start=100, held=20)
    assert {event["outcome"] for event in held} == {"late"}


def test_a_model_that_joins_a_running_stream_announces_only_what_comes_after():
    receiver, events = make_receiver(), trained.live_model().annotate(simulated())
    receiver.use_model(None, None)
    cut = events[2].announced_us // 10_000 + 30
    assert play(receiver, end=cut) == []
    receiver.use_model(1, trained.live_model())
    assert [event["label"] for event in play(receiver, start=cut)] == GESTURES[3:]


def test_it_takes_no_more_than_it_can_hold_until_that_is_stored():
    receiver = make_receiver()
    batches = (
        {"type": "samples", "seq": seq, "times": [n / 100 for n in range(seq, seq + 2000)], "values": [[0] * 20] * 2000}
        for seq in range(0, 12_000, 2000)
    )
    receiver.take(inbox := deque((0, json.dumps(batch)) for batch in batches))
    assert len(inbox) == 3
    assert len(receiver.between(0, 1e12)[0]) == 6000


def test_memory_stays_flat():
    receiver = make_receiver()
    tracemalloc.start()
    sizes = []
    for lap in range(6):
        play(receiver, [200], lap=lap)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[2] < 50_000  # three laps' samples are ten times that
