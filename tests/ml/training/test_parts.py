from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.models.inputs import Inputs
from kinesics_ml.recordings.layouts import Layout
from kinesics_ml.training.augmentation import Augmenter
from kinesics_ml.training.batches import Sampler
from kinesics_ml.training.clips import Clip, Mark, count_kinds
from kinesics_ml.training.loop import Loop
from kinesics_ml.training.losses import ctc_loss
from kinesics_ml.training.lures import find_lures
from kinesics_ml.training.mirroring import find_mirror_images, mirror
from kinesics_ml.training.pseudo_labels import add_guesses, align_spikes
from kinesics_ml.training.stages import judge_round
from kinesics_ml.training.validation import divide


def make_clip(kinds, participant="", known=True, examinable=True):
    """Gesture n fills frames 20n + 5 to 20n + 15, and each frame's value is its number."""
    count = 20 * max(len(kinds), 1)
    marks = tuple(Mark(kind, 20 * n + 5, 20 * n + 15) for n, kind in enumerate(kinds))
    frames = np.arange(count, dtype=np.float32)[:, None]
    return Clip("r", participant, frames, np.full(count, known), marks, examinable=examinable)


@pytest.mark.parametrize(
    ("clips", "by"),
    [
        ([make_clip([1, 2, 3], f"p{n // 2}") for n in range(10)], "participant"),
        ([make_clip([1, 2, 3], f"p{n // 5}") for n in range(10)], "recording"),
        ([make_clip([1 + n // 4] * 3, f"p{n // 4}") for n in range(12)], "recording"),
        ([make_clip([1, 2, 3] * 10)], "time"),
        ([make_clip([kind] * 10) for kind in (1, 2, 3)], "time"),
    ],
)
def test_validation_is_carved_in_the_coarsest_way_that_keeps_every_label_on_both_sides(clips, by):
    division = divide(clips)
    assert division.by == by
    assert set(count_kinds(division.fit)) == set(count_kinds(division.held)) == {1, 2, 3}
    assert count_kinds(division.fit) + count_kinds(division.held) == count_kinds(clips)
    if by == "participant":
        assert not {clip.participant for clip in division.fit} & {clip.participant for clip in division.held}


@given(st.lists(st.lists(st.integers(1, 4), max_size=8), min_size=1, max_size=8))
def test_dividing_loses_no_frame_and_leaves_every_label_to_learn_from(recordings):
    clips = [make_clip(kinds) for kinds in recordings]
    division = divide(clips)
    assert sum(map(len, division.fit + division.held)) == sum(map(len, clips))
    assert set(count_kinds(division.fit)) == set(count_kinds(clips))


def test_labels_that_came_from_a_model_are_never_validated_on():
    assert divide([make_clip([1, 2], examinable=False) for _ in range(9)]).held == []


@given(st.integers(0, 1000))
def test_marks_follow_their_frames_through_a_change_of_speed(seed):
    inputs = Inputs(layout=Layout("signals"), channels=("x",), rate=10, frames_per_step=1)
    clip = make_clip([1, 2, 3, 4, 5])
    row = Augmenter(inputs, [clip]).retime(clip, 50, 30, 60, np.random.default_rng(seed))
    (middle,) = (mark for mark in row.marks if mark.kind == 3)
    assert np.interp(middle[1:], range(60), row.frames[:, 0]) == pytest.approx([45, 55], abs=0.01)


def test_background_that_fools_the_network_is_drawn_far_more_often():
    inputs = Inputs(layout=Layout("signals"), channels=("x",), rate=10, frames_per_step=1)
    card = SimpleNamespace(inputs=inputs, dilations=(1,), live=False, members=1)
    clip = replace(make_clip([1] * 200), marks=(Mark(1, 5, 15),))
    quiet = np.ones((len(clip), 1))
    quiet[:18] = quiet[3000:3010] = 0.1  # the gesture with its blurred edges, and a look-alike
    outputs = SimpleNamespace(frame=np.log(quiet))
    lured = find_lures(clip, SimpleNamespace(card=card, loop=Loop(0), predict=lambda _: outputs))
    assert np.flatnonzero(lured.lure > 1).tolist() == list(range(3000, 3010))

    def count_look_alikes(clip):
        sampler, rng = Sampler([clip], card), np.random.default_rng(0)
        return sum((abs(row.frames - 3005) < 5).any() for _ in range(20) for row in sampler.draw(rng)[1])

    assert count_look_alikes(lured) > 5 * max(count_look_alikes(clip), 1)


def test_the_ctc_gradient_is_right_for_scores_that_do_not_add_up_to_one():
    scores = -3 * torch.rand(1, 6, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    assert torch.autograd.gradcheck(lambda x: ctc_loss(x, [[1, 2]]), scores.requires_grad_())


def test_alignment_finds_a_spike_for_each_gesture_even_a_faint_one():
    ctc = np.tile([0.98, 0.01, 0.01], (20, 1))
    ctc[3], ctc[9], ctc[15] = (0.1, 0.8, 0.1), (0.7, 0.2, 0.1), (0.1, 0.1, 0.8)
    assert align_spikes(np.log(ctc), [1, 1, 2]) == [3.5, 9.5, 15.5]


def test_pseudo_labels_never_overrule_a_person_and_doubt_stays_unknown():
    clip = make_clip([1, 1, 1, 1, 1], known=False)
    clip = Clip("r", "", clip.frames, np.arange(100) // 20 == 1, clip.marks[:1])  # a label, then a rejection
    guesses = [(Mark(2, 5, 15), True), (Mark(2, 25, 35), True), (Mark(2, 45, 55), True), (Mark(2, 65, 75), False)]
    guessed, added = add_guesses(clip, guesses, np.ones(100, np.float32), margin=1)
    assert added == [Mark(2, 45, 55)]
    assert guessed.marks == (Mark(1, 5, 15), Mark(2, 45, 55))
    assert guessed.known[20:60].all()
    assert not guessed.known[65:75].any()


@pytest.mark.parametrize(
    ("gestures", "more_mistakes", "lower_loss", "verdict"),
    [
        (100, -1, False, (True, True)),
        (100, 0, True, (True, True)),
        (100, 0, False, (True, False)),
        (100, 1, True, (False, False)),
        (20, 1, False, (True, True)),
        (20, 2, True, (False, False)),
    ],
)
def test_rounds_stop_when_they_no_longer_help(gestures, more_mistakes, lower_loss, verdict):
    best, new = (SimpleNamespace(gestures=gestures, score=0.9 - n / gestures) for n in (0, more_mistakes))
    assert judge_round(best, new, lower_loss) == verdict


def test_only_labels_that_swap_in_a_mirror_are_paired():
    """Labels 1 and 2 move opposite ways. In a mirror, 3 looks like 4, but 4 still looks like itself."""
    inputs = Inputs(layout=Layout("signals"), channels=("x",), rate=10, frames_per_step=1)
    card = SimpleNamespace(labels="abcd", inputs=inputs)
    clips = [replace(make_clip([kind]), frames=np.full((20, 1), kind, np.float32)) for kind in (1, 2, 3, 4)]

    def predict(clip):
        seen = {-1: 2, -2: 1, -3: 4, -4: 4}[clip.frames[0, 0]]
        return SimpleNamespace(frame=np.log(np.eye(5)[[seen] * len(clip)] + 1e-6))

    images = find_mirror_images(clips, predict, card)
    assert images == [0, 2, 1, 3, 4]
    assert mirror(make_clip([1, 3]), images).kinds == (2, 3)
