from collections import Counter
from itertools import combinations

import pytest
from django.http import Http404

from kinesics_web.annotation.labels import Labels, settled_labels, store_labels
from kinesics_web.annotation.models import Sheet
from kinesics_web.annotation.sockets import SheetSocket
from kinesics_web.annotation.suggestions import store_suggestions
from tests.web.annotation.sheets import Editor, changed, event, guess


def give_out(api, dataset, clients, per_recording=None, **more):
    asked = {"annotators": [client.user.pk for client in clients], "per_recording": per_recording or len(clients)}
    return api.post(f"/api/datasets/{dataset.pk}/blind/", asked | more)


def test_the_page_gives_out_the_named_recordings_and_participants_only(api, owner, dataset, add_recording, labels):
    first, _, third = (add_recording(name) for name in ("one", "two", "three"))
    dataset.recordings.filter(pk=third.pk).update(participant="p3")

    def submit(only):
        form = {"annotators": [owner.pk], "per_recording": 1, "scope": "all", "only": only}
        return api.post(f"/datasets/{dataset.pk}/blind/", form, format="multipart")

    assert "no name or participant “four”" in submit("one, four").text
    submit("one, p3,")
    assert set(dataset.recordings.filter(sheets__annotator=owner)) == {first, third}


@pytest.fixture
def pair(api, member, dataset, recording, labels):
    clients = [member("annotator"), member("annotator")]
    assert give_out(api, dataset, clients).json() == {"count": 2}
    return [Editor(client, recording) for client in clients]


def settled(recording):
    return settled_labels(recording.dataset.recordings.all())[recording.pk]


def test_work_and_pairings_are_spread_evenly(api, member, dataset, add_recording):
    recordings = [add_recording() for _ in range(12)]
    clients = [member("annotator") for _ in range(4)]
    assert give_out(api, dataset, clients, 2).json() == {"count": 24}
    teams = [sorted(recording.sheets.values_list("annotator", flat=True)) for recording in recordings]
    assert set(Counter(person for team in teams for person in team).values()) == {6}
    assert set(map(tuple, teams)) == set(combinations(sorted(client.user.pk for client in clients), 2))
    assert give_out(api, dataset, clients, 2).json() == {"count": 0}


def test_only_editors_give_out_work_and_only_to_those_who_may_annotate(api, member, dataset, recording):
    annotator = member("annotator")
    assert give_out(annotator, dataset, [annotator]).status_code == 403
    for others in ([member("viewer")], [member(None)]):
        assert give_out(api, dataset, others).status_code == 400
    assert "at least that many" in give_out(api, dataset, [annotator], 2).json()["detail"]
    assert give_out(api, dataset, [annotator], recordings=[10**9]).status_code == 400


@pytest.mark.parametrize(("role", "handed_in"), [("annotator", False), ("annotator", True), ("editor", False)])
def test_a_second_rater_sees_no_one_elses_labels_on_any_route(api, member, dataset, recording, labels, role, handed_in):
    store_labels(dataset, {recording: Labels((event("wave", 41.2345, 42),))}, "owner")
    store_suggestions(recording, [guess("wave", 31.2345, 32, 0.9)], "Run 1")
    shared = Editor(api, recording).id
    first, second = member("annotator"), member(role)
    give_out(api, dataset, [first, second])
    other, own = Editor(first, recording), Editor(second, recording)
    other.draw(labels["wave"], 51.2345, 52)
    other.hand_in()
    assert own.state()["items"] == []
    if handed_in:
        own.hand_in()

    of_sheets = ("/api/sheets/{}/", "/api/sheets/{}/edits/", "/sheets/{}/")
    assert {second.get(path.format(pk)).status_code for path in of_sheets for pk in (shared, other.id)} == {404}
    for pk in (shared, other.id):
        with pytest.raises(Http404):
            SheetSocket().authorise(second.user, pk=pk)  # so no presence either: it travels on a sheet's socket
    of_recording = ["", "settle/", "details/"], ["sheet/", "sheets/", "export/?format=csv", "export/?format=json"]
    paths = [
        *(f"/recordings/{recording.pk}/{part}" for part in of_recording[0]),
        *(f"/api/recordings/{recording.pk}/{part}" for part in of_recording[1]),
        *(f"{root}/datasets/{dataset.pk}/{part}" for root in ("", "/api") for part in ("", "blind/", "labels/")),
    ]
    for path in paths:
        assert b"1.2345" not in second.get(path).content, path
    assert [sheet["id"] for sheet in second.get(f"/api/recordings/{recording.pk}/sheets/").json()["results"]] == [
        own.id
    ]
    assert second.get(f"/api/labels/{labels['wave']}/gallery/").json()["count"] == 0
    (listed,) = second.get(f"/api/datasets/{dataset.pk}/recordings/").json()["results"]
    assert (listed["gestures"], listed["suggestions"]) == (0, 0)
    assert second.get(f"/api/datasets/{dataset.pk}/recordings/?label={labels['wave']}").json()["results"] == []
    summary = second.get(f"/api/datasets/{dataset.pk}/summary/").json()
    assert (summary["gestures"], {count["gestures"] for count in summary["labels"]}) == (0, {0})
    assert second.post(f"/api/recordings/{recording.pk}/consensus/").status_code == 403
    assert settled_labels(dataset.recordings.all(), second.user)[recording.pk] == Labels()


def test_blind_work_reaches_no_viewer_and_no_training(pair, member, recording, labels):
    pair[0].draw(labels["wave"], 1, 2)
    pair[0].hand_in()
    assert member("viewer").get(f"/api/sheets/{pair[0].id}/").status_code == 404
    assert settled(recording) == Labels()


def test_an_editor_can_read_blind_work_but_not_change_it(pair, api, labels):
    pair[0].draw(labels["wave"], 1, 2)
    assert api.get(f"/sheets/{pair[0].id}/").status_code == 200
    change = changed(pair[0].items()[0], end=3)
    assert api.post(f"/api/sheets/{pair[0].id}/edits/", {"changes": [change]}).status_code == 403


def test_work_that_is_handed_in_is_frozen_until_an_editor_gives_it_back(pair, api, labels):
    change = {"kind": "event", "value": {"label": labels["wave"], "start": 1, "end": 2}}
    pair[0].hand_in()
    assert "handed in" in pair[0].send(change).json()["detail"]
    assert pair[0].client.post(f"/api/sheets/{pair[0].id}/reopen/").status_code == 403
    assert api.post(f"/api/sheets/{pair[0].id}/reopen/").status_code == 204
    pair[0].save(change)


def test_taking_work_back_spares_what_was_started(pair, api, dataset, labels):
    pair[0].draw(labels["wave"], 1, 2)
    taken = [api.delete(f"/api/datasets/{dataset.pk}/blind/{one.client.user.pk}/").json()["count"] for one in pair]
    assert taken == [0, 1]
    assert api.delete(f"/api/datasets/{dataset.pk}/blind/{10**30}/").json() == {"count": 0}


def test_agreement_is_reported_and_the_rest_is_settled(pair, api, dataset, recording, labels):
    first, second = pair
    first.draw(labels["wave"], 1, 2)
    second.draw(labels["wave"], 1.2, 2.1)
    first.draw(labels["pinch"], 10, 11)
    for one in pair:
        one.hand_in()

    report = api.get(f"/api/datasets/{dataset.pk}/blind/").json()
    (row,) = report["pairs"]
    same, chance = (80 + 5790) / 6000, (100 * 90 + 5800 * 5910) / 6000**2  # in frames: wave, and background
    assert row["kappa"] == pytest.approx((same - chance) / (1 - chance))
    assert (row["f1"], row["start_difference"], row["end_difference"]) == (pytest.approx(2 / 3), 0.2, 0.1)
    assert report["f1_by_label"] == {"pinch": 0, "wave": 1}
    assert b"0.67" in api.get(f"/datasets/{dataset.pk}/blind/").content
    assert api.post(f"/api/datasets/{dataset.pk}/blind/settle-agreed/").json() == {"count": 0}

    for _ in range(2):
        assert api.post(f"/api/recordings/{recording.pk}/consensus/").status_code == 200
    assert "1 left" in api.post(f"/api/recordings/{recording.pk}/settle/").json()["detail"]
    editor = Editor(api, recording)
    (disputed,) = editor.items("suggestion")
    store_suggestions(recording, [], "Run 1")
    assert disputed["value"]["voters"] == first.client.user.username
    editor.save(changed(disputed, decision="rejected"))
    assert api.post(f"/api/recordings/{recording.pk}/settle/").status_code == 204

    authors = ", ".join(one.client.user.username for one in pair)
    assert (settled(recording).events, settled(recording).coverage) == (
        (event("wave", 1.1, 2.05, author=authors),),
        None,
    )
    assert Editor(second.client, recording).id == editor.id
    assert api.get(f"/api/datasets/{dataset.pk}/blind/").json()["overall"] == report["overall"]


def test_a_job_settles_the_recordings_without_disputes_once_everyone_is_done(
    pair, api, dataset, recording, labels, run_jobs
):
    said = []
    for one in pair:
        one.draw(labels["wave"], 1, 2)
        one.hand_in()
        page = api.post(f"/datasets/{dataset.pk}/blind/settle-agreed/")
        (job,) = run_jobs()
        assert page["Location"] == job.get_absolute_url()
        said.append(job.message.split(" on ")[0])
    assert (said, len(settled(recording).events)) == (["Settled 0 recordings", "Settled 1 recording"], 1)


def test_the_agreement_follows_work_that_was_given_back_and_a_renamed_label(pair, api, dataset, labels):
    def read():
        return api.get(f"/api/datasets/{dataset.pk}/blind/").json()["f1_by_label"]

    for one in pair:
        one.draw(labels["wave"], 1, 2)
        one.hand_in()
    assert read() == read() == {"wave": 1}
    assert api.post(f"/api/sheets/{pair[0].id}/reopen/").status_code < 300
    pair[0].draw(labels["pinch"], 5, 6)
    pair[0].hand_in()
    assert read() == {"pinch": 0, "wave": 1}
    api.patch(f"/api/labels/{labels['wave']}/", {"name": "swipe"})
    assert read() == {"pinch": 0, "swipe": 1}


def test_settling_early_closes_open_work_and_leaves_it_out(pair, api, dataset, recording, labels):
    pair[0].draw(labels["wave"], 1, 2)
    pair[0].hand_in()
    pair[1].draw(labels["pinch"], 5, 6)
    assert api.post(f"/api/recordings/{recording.pk}/settle/").status_code == 204
    assert [event.label for event in settled(recording).events] == ["wave"]
    assert api.get(f"/api/datasets/{dataset.pk}/blind/").json()["overall"]["f1"] is None
    assert Sheet.objects.get(pk=pair[1].id).event_count == 1


def test_a_consensus_takes_the_place_of_a_models_guesses(pair, api, recording, labels):
    store_suggestions(recording, [guess("wave", 1, 2, 0.9)], "Run 1")
    for one in pair:
        one.draw(labels["wave"], 1, 2)
        one.hand_in()
    api.post(f"/api/recordings/{recording.pk}/consensus/")
    assert (len(Editor(api, recording).items()), Editor(api, recording).items("suggestion")) == (1, [])


def test_a_consensus_disputes_a_shared_label_instead_of_replacing_it(pair, api, dataset, recording, labels):
    store_labels(dataset, {recording: Labels((event("pinch", 1, 2),))}, "owner")
    for one in pair:
        one.draw(labels["wave"], 1, 2)
        one.hand_in()
    api.post(f"/api/recordings/{recording.pk}/consensus/")
    editor = Editor(api, recording)
    assert editor.items("suggestion")[0]["value"]["disputes"] == editor.items()[0]["id"]
    assert [event.label for event in settled(recording).events] == ["pinch"]


def test_next_leads_to_a_complete_recording_only_while_a_model_disputes_a_label(api, dataset, recording, labels):
    store_labels(dataset, {recording: Labels((event("wave", 1, 2),), coverage=None)}, "owner")
    for label, expected in (("pinch", recording.pk), ("wave", None)):
        store_suggestions(recording, [guess(label, 1, 2, 0.99)], "Run 1")
        assert api.get(f"/api/datasets/{dataset.pk}/next/").json()["recording"] == expected
        assert ("Review suggestions" in api.get(f"/datasets/{dataset.pk}/").text) == bool(expected)


def test_next_leads_an_annotator_through_their_own_work(pair, dataset, recording, add_recording):
    def next_id():
        return pair[0].client.get(f"/api/datasets/{dataset.pk}/next/").json()["recording"]

    other = add_recording()
    store_suggestions(other, [guess("wave", 1, 2, 0.1)], "Run 1")
    assert next_id() == recording.pk
    pair[0].hand_in()
    assert next_id() == other.pk
