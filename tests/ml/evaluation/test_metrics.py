from dataclasses import replace

import pytest

from kinesics_ml.evaluation.metrics import Exam, can_examine, summarise
from kinesics_ml.evaluation.review import find_disputes, review_priority
from kinesics_ml.labels.event import Event, to_microseconds
from kinesics_ml.recordings.dataset import Entry


def event(label, start, end, **more):
    return Event(label, to_microseconds(start), to_microseconds(end), **more)


def score(true, predicted, **more):
    return summarise([Exam("r", to_microseconds(100), tuple(true), tuple(predicted), **more)])


def test_a_hit_a_confusion_a_miss_and_a_false_alarm():
    report = score(
        [event("nod", 10, 12), event("shake", 20, 22), event("nod", 30, 32), event("tilt", 40, 44)],
        [event("nod", 10.5, 12.5), event("nod", 20, 22), event("tilt", 40, 41), event("shake", 60, 61)],
    )
    assert report.sequence_accuracy == 0.5  # drop one "shake", add another
    assert (report.precision, report.recall, report.f1) == (0.5, 0.5, 0.5)
    assert report.nucleus_error == pytest.approx((0.5 / 2 + 1.5 / 4) / 2)
    assert (report.detection_rate, report.false_positive_rate) == (0.25, 0.75)
    assert report.false_alarms_per_hour == pytest.approx(3600 / 90)
    assert report.confusion["nod"] == {"nod": 1, "shake": 0, "tilt": 0, "none": 1}
    assert report.confusion["shake"]["nod"] == report.confusion["none"]["shake"] == 1
    assert "rests on 4 gestures" in report.caution


@pytest.mark.parametrize(("nucleus", "recall"), [(9.49, 0), (9.5, 1), (12.5, 1), (12.51, 0)])
def test_a_match_may_lie_half_a_second_outside(nucleus, recall):
    assert score([event("nod", 10, 12)], [event("nod", 0, 50, nucleus_us=to_microseconds(nucleus))]).recall == recall


def test_one_gesture_matches_only_the_nearer_of_two_predictions():
    report = score([event("nod", 10, 14)], [event("nod", 10, 11), event("nod", 11, 13)])
    assert (report.precision, report.nucleus_error) == (0.5, 0)


def test_exactly_half_is_no_detection_and_one_prediction_detects_one_gesture():
    assert score([event("nod", 10, 12)], [event("nod", 11, 13)]).detection_rate == 0
    assert score([event("nod", 10, 12), event("nod", 13, 15)], [event("nod", 10, 15)]).detection_rate == 0.5


def test_the_delay_counts_from_the_true_end_and_may_be_negative():
    assert score([event("nod", 10, 12)], [event("nod", 10, 11.8, announced_us=11_800_000)]).median_delay == -0.2


def test_a_prediction_in_unreviewed_time_is_neither_right_nor_wrong():
    report = score([event("nod", 10, 12)], [event("nod", 10, 12), event("nod", 70, 71)], coverage=((0, 50_000_000),))
    assert (report.precision, report.sequence_accuracy) == (1, 1)


def test_order_only_labels_give_no_figures_about_time():
    report = score([], [event("nod", 1, 2), event("tilt", 5, 6)], order=("nod", "shake", "tilt"))
    assert report.sequence_accuracy == pytest.approx(2 / 3)
    assert report.confusion["shake"]["none"] == 1
    assert report.nucleus_error is report.detection_rate is report.false_alarms_per_hour is None


def test_trial_accuracy_counts_rest_trials():
    nod = Exam("a", 1_000_000, (event("nod", 0, 1),), (), verdict=("nod", 0.9))
    rest = Exam("b", 1_000_000, (), (), verdict=("none", 0.9))
    report = summarise([nod, rest, rest, replace(rest, verdict=("nod", 0.6))])
    assert report.score == report.trial_accuracy == 0.75


def test_a_model_cannot_mark_its_own_exam():
    entry = Entry("r", print, events=(event("nod", 0, 1),))
    assert can_examine(entry)
    assert not can_examine(replace(entry, events=(event("nod", 0, 1, origin="accepted"),)))
    assert not can_examine(replace(entry, coverage=()))


def test_review_starts_with_doubt_and_disputes_need_confidence():
    sure, unsure = event("nod", 0, 1, confidence=0.95), event("nod", 5, 6, confidence=0.5)
    assert review_priority([sure, unsure]) > review_priority([sure, sure])
    labels = [event("shake", 0, 1), event("shake", 5, 6)]
    assert find_disputes(labels, [sure, unsure]) == [(labels[0], sure)]
