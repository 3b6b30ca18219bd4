from kinesics_web.annotation.labels import Labels, settled_labels, store_labels
from kinesics_web.annotation.progress import count_labels, next_recording, with_progress
from kinesics_web.annotation.suggestions import store_suggestions
from tests.web.annotation.sheets import event, guess

TIMED = Labels((event("wave", 1, 2.000001, nucleus_us=1_500_000, author="A"), event("tap", 3, 4)), coverage=None)
ORDERED = Labels(order=("tap", "wave", "tap"), coverage=None)
PARTLY = Labels((event("tap", 1, 2, confidence=0.5, origin="pseudo"),), coverage=((0, 5_000_000),))


def test_stored_labels_come_back_exactly(dataset, add_recording, django_assert_max_num_queries):
    given = {add_recording(): labels for labels in (TIMED, ORDERED, PARTLY, Labels()) * 5}
    with django_assert_max_num_queries(20):
        assert store_labels(dataset, given, "owner") == 15
    with django_assert_max_num_queries(7):
        found = settled_labels(dataset.recordings.all())
    assert found == {recording.pk: labels for recording, labels in given.items()}


def test_importing_twice_adds_nothing(dataset, recording):
    store_labels(dataset, {recording: TIMED}, "owner")
    assert store_labels(dataset, {recording: TIMED}, "owner") == 0
    assert settled_labels(dataset.recordings.all())[recording.pk] == TIMED


def test_progress_and_counts_follow_the_labels(dataset, add_recording, owner):
    timed, ordered, partly, suggested, new = (add_recording() for _ in range(5))
    store_labels(dataset, {timed: TIMED, ordered: ORDERED, partly: PARTLY}, "owner")
    store_suggestions(suggested, [guess("tap", 1, 2, 0.75)], "Run 1")
    rows = with_progress(dataset.recordings.all(), owner)
    assert list(rows.values_list("progress", "gestures", "covered_us", "waiting", "priority")) == [
        ("complete", 2, 60_000_000, 0, 0),
        ("complete", 3, 60_000_000, 0, 0),
        ("started", 1, 5_000_000, 0, 0),
        ("suggested", 0, 0, 1, 0.25),
        ("new", 0, 0, 0, 0),
    ]
    counts = [(count.label.name, count.gestures, count.seconds) for count in count_labels(dataset, owner)]
    assert counts == [("tap", 4, 2), ("wave", 2, 1.000001)]
    walk = [next_recording(dataset, owner, after) for after in (None, suggested.pk, partly.pk, new.pk, timed.pk)]
    assert walk == [suggested, partly, new, suggested, suggested]
