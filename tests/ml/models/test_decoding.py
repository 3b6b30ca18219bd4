from collections import defaultdict
from itertools import groupby, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.models.beam_search import beam_search
from kinesics_ml.models.decoding import EDGE_UNIT, LiveDecoder, Outputs, find_spans, single_label_scores, weigh_labels


def outputs_for(gestures, steps=40):
    """Clean outputs for (class, start, end, step of the spike)."""
    frame, ctc = np.zeros((2, steps), int)
    edges = np.zeros((steps, 2))
    for kind, start, end, spike in gestures:
        inside = np.arange(round(start), round(end))
        frame[inside], ctc[spike] = kind, kind
        edges[inside] = np.stack([inside + 0.5 - start, end - inside - 0.5], 1)
    sure = np.log(np.eye(3) * 0.997 + 0.001).astype(np.float32)
    return Outputs(sure[frame], sure[ctc], np.arcsinh(edges / EDGE_UNIT).astype(np.float32))


def test_the_face_commands_recipe_names_a_trial_by_its_highest_output_however_unsure():
    data = SimpleNamespace(whole_trials=True, background=True)
    card = SimpleNamespace(recipe="face-commands", live=True, data=data)
    products = np.array([0.5, 0.3]) ** 3
    frame = np.log(np.tile([1 - products.sum(), *products], (16, 1)))
    assert weigh_labels(Outputs(frame, frame, frame[:, :2]), 10, card) == pytest.approx([0.2, 0.5, 0.3])


def enumerate_sequences(ctc):
    totals = defaultdict(float)
    for path in product(range(ctc.shape[1]), repeat=len(ctc)):
        totals[tuple(kind for kind, _ in groupby(path) if kind)] += np.exp(ctc[range(len(ctc)), path].sum())
    return totals


def random_ctc(seed):
    return np.log(np.random.default_rng(seed).dirichlet([3, 3, 3], 5)).astype(np.float32)


def test_edges_are_found_between_steps():
    spans = find_spans(outputs_for([(1, 0, 6.3, 1), (2, 20.4, 40, 39)]))
    np.testing.assert_allclose([span[:3] for span in spans], [(1, 0, 6.3), (2, 20.4, 40)], atol=1e-3)


def test_two_spikes_split_a_run_into_repeats():
    spans = find_spans(outputs_for([(1, 5, 15, 9), (1, 15, 25, 20)]))
    assert [span.kind for span in spans] == [1, 1]
    assert spans[0].end == pytest.approx(15, abs=1)
    assert spans[0].end <= spans[1].start


def test_a_dip_in_the_frame_head_does_not_split_a_gesture():
    outputs = outputs_for([(1, 5, 25, 9)])
    outputs.frame[15] = outputs.frame[0]
    assert [span.kind for span in find_spans(outputs)] == [1]


def test_live_decoding_announces_a_long_spike_once_and_a_repeat_again():
    outputs = outputs_for([(1, 5, 15, slice(11, 15)), (1, 16, 26, 24)])
    assert [(row, span.kind) for row, span in LiveDecoder(3).push(outputs)] == [(11, 1), (24, 1)]


def test_live_decoding_gives_one_gesture_one_label():
    outputs = outputs_for([(1, 5, 15, 12)])
    outputs.ctc[14] = outputs.ctc[12, [0, 2, 1]]
    assert [span.kind for _, span in LiveDecoder(3).push(outputs)] == [1]


@given(st.integers(0, 1000))
def test_beam_search_and_single_label_scores_equal_the_sum_over_all_paths(seed):
    ctc = random_ctc(seed)
    totals = enumerate_sequences(ctc)
    for sequence, probability in beam_search(ctc, width=100):
        assert probability == pytest.approx(totals[sequence], rel=1e-4)
    assert np.exp(single_label_scores(ctc)) == pytest.approx([totals[()], totals[1,], totals[2,]], rel=1e-4)


def test_live_decoding_announces_a_long_hold_without_a_spike_when_it_ends():
    found = LiveDecoder(3).push(outputs_for([(1, 5, 30, slice(0))]))
    assert [(row, span.kind, span.start) for row, span in found] == [(30, 1, 5)]


def test_live_decoding_ignores_a_spike_that_the_frame_head_did_not_see():
    assert LiveDecoder(3).push(outputs_for([(1, 5, 5, 12)])) == []
