from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.labels.consensus import Agreement, compare, propose_consensus
from kinesics_ml.labels.coverage import merge_spans, share_covered
from kinesics_ml.labels.event import Event

SECOND = 1_000_000


def event(label, start, end):
    return Event(label, round(start * SECOND), round(end * SECOND))


@st.composite
def sheets(draw):
    """Events on whole seconds that do not overlap, within a minute."""
    edges = sorted(draw(st.sets(st.integers(0, 60), max_size=12)))
    return [event(draw(st.sampled_from("ab")), *span) for span in zip(edges[::2], edges[1::2], strict=False)]


def test_kappa_of_a_two_by_two_table():
    # Both say yes to 20 frames, only the first to 5, only the second to 10, neither to 15: (0.7 - 0.5) / (1 - 0.5).
    agreement = compare([event("yes", 0, 25)], [event("yes", 5, 35)], 50 * SECOND, rate=1)
    assert agreement.cohen_kappa == pytest.approx(0.4)
    assert agreement.fleiss_kappa == pytest.approx((0.7 - 0.505) / (1 - 0.505))  # chance is 0.55² + 0.45²


def test_f1_and_edges_come_from_events_with_the_same_label():
    first = [event("a", 1, 2), event("b", 5, 6), event("a", 9, 10)]
    second = [event("a", 1.1, 2.3), event("a", 5, 6)]
    agreement = compare(first, second, 20 * SECOND, 100)
    assert agreement.f1 == pytest.approx(2 / 5)
    assert agreement.f1_by_label == {"a": 0.5, "b": 0}
    assert (agreement.start_difference, agreement.end_difference) == (0.1, 0.3)


def test_two_empty_sheets_have_no_score_and_add_only_background():
    nothing = compare([], [], 10 * SECOND, 10)
    assert (nothing.f1, nothing.cohen_kappa, nothing.start_difference) == (None, None, None)
    total = Agreement()
    total.add(nothing)
    total.add(compare([event("a", 0, 1)], [event("a", 0, 1)], 10 * SECOND, 10))
    assert total.frames == {("", ""): 190, ("a", "a"): 10}


@given(sheets(), sheets())
def test_frames_are_counted_as_one_would_frame_by_frame(first, second):
    def label_at(events, frame):
        return next((e.label for e in events if e.start_us <= frame * SECOND // 4 < e.end_us), "")

    agreement, swapped = compare(first, second, 60 * SECOND, 4), compare(second, first, 60 * SECOND, 4)
    assert agreement.frames == Counter((label_at(first, frame), label_at(second, frame)) for frame in range(240))
    assert (agreement.f1, agreement.cohen_kappa) == (swapped.f1, swapped.cohen_kappa)


def test_the_majority_gives_the_label_and_the_median_edges():
    agreed, split, lone = propose_consensus(
        {
            "A": [event("wave", 1.0, 2.0), event("tap", 5, 6)],
            "B": [event("wave", 1.1, 2.4), event("pinch", 5, 6), event("tap", 9, 10)],
            "C": [event("wave", 1.3, 2.1)],
        }
    )
    assert (agreed.agreed, agreed.event.start_us, agreed.event.end_us) == (True, 1_100_000, 2_100_000)
    assert (split.agreed, split.event.label, split.alternatives) == (False, "tap", (("pinch", 1 / 3),))
    assert (lone.agreed, lone.voters) == (False, ("B",))


def test_one_label_with_very_different_edges_is_not_agreed():
    (proposal,) = propose_consensus({"A": [event("wave", 1, 9)], "B": [event("wave", 4.5, 5.5)]})
    assert not proposal.agreed


def test_neighbours_with_different_labels_stay_two_gestures():
    assert len(propose_consensus({"A": [event("tap", 1, 2)], "B": [event("wave", 2.1, 2.4)]})) == 2


@given(st.lists(sheets(), min_size=1, max_size=4))
def test_every_event_is_a_vote_in_one_proposal(work):
    proposals = propose_consensus({str(number): events for number, events in enumerate(work)})
    shares = sum(one.event.confidence + sum(share for _, share in one.alternatives) for one in proposals)
    assert shares * len(work) == pytest.approx(sum(map(len, work)))


@given(sheets())
def test_people_who_mark_the_same_agree_on_all_of_it(events):
    proposals = propose_consensus({"A": events, "B": events})
    assert [(one.event.label, one.event.start_us, one.event.end_us, one.agreed) for one in proposals] == [
        (one.label, one.start_us, one.end_us, True) for one in events
    ]


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9))), st.integers(0, 40), st.integers(1, 20))
def test_the_covered_share_is_that_of_the_covered_moments(starts_and_lengths, start, length):
    spans = [(first, first + count) for first, count in starts_and_lengths]
    covered = {moment for span in spans for moment in range(*span)} & set(range(start, start + length))
    assert share_covered((start, start + length), merge_spans(spans)) == len(covered) / length
