import pytest

from kinesics_web.annotation.labels import settled_labels
from kinesics_web.annotation.progress import with_progress
from kinesics_web.annotation.suggestions import drop_suggestions, store_suggestions
from tests.web.annotation.sheets import Editor, changed, guess


@pytest.fixture
def editor(api, recording, labels):
    return Editor(api, recording)


def waiting(editor):
    return [item for item in editor.items("suggestion") if item["value"]["decision"] == "open"]


def starts(items):
    return [item["value"]["start"] for item in items]


def accept(editor, suggestion):
    value = suggestion["value"] | {"origin": "accepted"}
    return editor.save(changed(suggestion, decision="accepted"), {"kind": "event", "value": value})


def test_a_suggestion_keeps_its_confidence_alternatives_and_model(editor, recording, labels):
    store_suggestions(recording, [guess("wave", 1, 2, 0.8, (("none", 0.15), ("pinch", 0.05)))], "Run 1")
    assert waiting(editor)[0]["value"] == {
        "start": 1,
        "end": 2,
        "label": labels["wave"],
        "confidence": 0.8,
        "alternatives": [[labels["pinch"], 0.05]],
        "model": "Run 1",
        "decision": "open",
    }
    assert settled_labels(recording.dataset.recordings.all())[recording.pk].events == ()


def test_a_new_model_replaces_only_what_is_undecided(editor, recording, labels):
    store_suggestions(recording, [guess("wave", at, at + 1, 0.8) for at in (1, 5, 9)], "Run 1")
    accepted, rejected, _ = waiting(editor)
    accept(editor, accepted)
    editor.save(changed(rejected, decision="rejected"))
    editor.draw(labels["pinch"], 20, 21)
    editor.complete(30, 40)
    events = editor.items()

    again = [guess("wave", at + 0.1, at + 1.1, 0.8) for at in (1, 5, 13, 20, 33)]
    assert store_suggestions(recording, [*again, guess("pinch", 5, 6, 0.6)], "Run 2") == 2
    assert starts(waiting(editor)) == [5, 13.1]
    assert editor.items() == events


def test_a_confident_model_disputes_a_label_without_changing_it(editor, recording, labels):
    editor.draw(labels["pinch"], 1, 2)
    editor.complete()
    (drawn,) = editor.items()
    store_suggestions(recording, [guess("wave", 1, 2, 0.97)], "Run 1")
    assert waiting(editor)[0]["value"]["disputes"] == drawn["id"]
    assert editor.client.post(f"/api/sheets/{editor.id}/accept/", {"threshold": 0.5}).status_code == 400
    assert editor.items() == [drawn]


def test_a_recording_known_by_its_order_is_offered_times(editor, recording, labels):
    editor.save({"kind": "order", "value": {"labels": [labels["wave"]]}})
    editor.complete()
    assert store_suggestions(recording, [guess("wave", 1, 2, 0.8)], "Run 1") == 1


def test_a_decision_counts_though_a_newer_model_took_the_suggestion_away(editor, recording):
    store_suggestions(recording, [guess("wave", 1, 2, 0.8), guess("wave", 5, 6, 0.8)], "Run 1")
    first, second = waiting(editor)
    store_suggestions(recording, [], "Run 2")
    accept(editor, first)
    editor.save(changed(second, decision="rejected"))
    found = settled_labels(recording.dataset.recordings.all())[recording.pk]
    assert (len(found.events), len(found.rejected)) == (1, 1)


def test_two_people_cannot_accept_one_suggestion_twice(editor, member, recording):
    store_suggestions(recording, [guess("wave", 1, 2, 0.8)], "Run 1")
    (suggestion,) = waiting(editor)
    accept(editor, suggestion)
    change = {"kind": "event", "value": suggestion["value"]}
    late = Editor(member("annotator"), recording).send(changed(suggestion, decision="accepted"), change)
    assert (late.status_code, len(editor.items())) == (409, 1)


def test_a_rejection_teaches_background_unless_a_gesture_is_there(editor, recording, labels):
    store_suggestions(recording, [guess("wave", 1, 2, 0.8), guess("wave", 5, 6, 0.8)], "Run 1")
    editor.save(*(changed(item, decision="rejected") for item in waiting(editor)))
    editor.draw(labels["pinch"], 5.5, 7)
    found = settled_labels(recording.dataset.recordings.all())[recording.pk]
    assert (found.coverage, found.for_training().coverage) == ((), ((1_000_000, 2_000_000),))


def test_the_export_tells_a_checked_suggestion_from_an_unseen_one(editor, api, recording):
    store_suggestions(recording, [guess("wave", at, at + 1, p) for at, p in ((1, 0.95), (5, 0.9), (9, 0.89))], "Run 1")
    accept(editor, waiting(editor)[0])
    edit = api.post(f"/api/sheets/{editor.id}/accept/", {"threshold": 0.9}).json()
    assert edit["action"] == "Accepted all from 90%, unchecked"
    assert [item["value"].get("threshold") for item in editor.items()] == [None, 0.9]
    assert starts(waiting(editor)) == [9]
    rows = api.get(f"/api/recordings/{recording.pk}/export/?format=csv").content.decode().splitlines()
    assert ["accepted" in rows[1], "pseudo" in rows[2], len(rows)] == [True, True, 3]


def test_a_labels_dropped_suggestions_leave_the_count(dataset, recording, owner):
    store_suggestions(recording, [guess("nod", 1, 2, 0.8)], "Run 1")
    drop_suggestions(dataset.labels.get(name="nod"))
    assert with_progress(dataset.recordings.all(), owner).get().progress == "new"
