import pytest

from kinesics_web.annotation.labels import Labels, ensure_labels, settled_labels, store_labels
from kinesics_web.datasets.models import Dataset
from tests.web.annotation.sheets import Editor, changed, deleted, event


@pytest.fixture
def first(api, recording):
    return Editor(api, recording)


@pytest.fixture
def second(member, recording):
    return Editor(member("annotator"), recording)


def spans(editor):
    return [(item["value"]["start"], item["value"]["end"]) for item in editor.items()]


def test_the_second_of_two_people_to_save_erases_nothing(first, second, labels):
    first.draw(labels["wave"], 1, 2)
    second.draw(labels["pinch"], 3, 4)
    assert spans(first) == spans(second) == [(1, 2), (3, 4)]
    assert [item["value"]["author"] for item in first.items()] == ["owner", second.client.user.username]


@pytest.mark.parametrize("stale", [lambda item: changed(item, end=5), deleted])
def test_a_stale_tab_cannot_save_over_a_colleague(first, second, labels, stale):
    first.draw(labels["wave"], 1, 2)
    (seen,) = second.items()
    first.save(changed(seen, end=3))
    response = second.send(stale(seen))
    assert (response.status_code, response.json()["detail"]) == (409, "owner changed this event first.")
    assert spans(first) == [(1, 3)]


def test_an_edit_is_saved_whole_or_not_at_all(first, second, labels):
    first.draw(labels["wave"], 1, 4)
    (seen,) = second.items()
    first.save(deleted(seen))
    half = {"kind": "event", "value": {"label": labels["wave"], "start": 2, "end": 4}}
    assert second.send(half, changed(seen, end=2)).status_code == 409
    assert spans(first) == []


def test_an_edit_that_is_sent_again_is_saved_once(first, second, labels):
    change = {"kind": "event", "id": "e", "value": {"label": labels["wave"], "start": 1, "end": 2}}
    saved = first.save(change, id="once")
    second.save(deleted(second.items()[0]))
    assert first.save(change, id="once") == saved
    assert (spans(first), first.state()["revision"]) == ([], 2)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"start": 2, "end": 1}, "must come after the start"),
        ({"end": 1.0000001}, "must come after the start"),
        ({"start": -1}, "greater than or equal to 0"),
        ({"end": 60.006}, "outside the recording"),
        ({"start": 60, "end": 60.001}, "outside the recording"),
        ({"end": "nan"}, "finite"),
        ({"nucleus": 3}, "nucleus must lie between"),
        ({"label": 10**9}, "no label with the id"),
        ({"label": "wave"}, "valid integer"),
        ({"comment": "a\0b"}, "comment"),
        ({"comment": "x" * 2001}, "at most 2000"),
    ],
)
def test_an_impossible_event_is_refused_with_its_reason(first, labels, fields, reason):
    response = first.send({"kind": "event", "value": {"label": labels["wave"], "start": 1, "end": 2, **fields}})
    assert response.status_code == 400
    assert reason in response.json()["detail"]
    assert first.state()["revision"] == 0


def test_another_data_sets_label_is_unknown(first, project):
    foreign = ensure_labels(Dataset.objects.create(project=project, name="Other"), ["nod"])["nod"]
    assert first.send({"kind": "order", "value": {"labels": [foreign]}}).status_code == 400


def test_times_keep_their_microseconds_and_rounding_past_the_end_is_cut(first, labels):
    first.draw(labels["wave"], 0.333333, 60.004)
    assert spans(first) == [(0.333333, 60)]


def test_an_edit_cannot_change_where_an_event_came_from(first, second, labels):
    value = {"label": labels["wave"], "start": 1, "end": 2, "origin": "accepted", "model": "Run 1", "author": "x"}
    first.save({"kind": "event", "value": value})
    second.save(changed(second.items()[0], end=3, origin="drawn", model="", author="y"))
    assert first.items()[0]["value"] == value | {"end": 3, "author": "owner"}


def test_undoing_a_deletion_gives_the_event_its_author_back(first, second, labels):
    first.draw(labels["wave"], 1, 2)
    (item,) = second.items()
    deletion = second.save(deleted(item))
    second.save(changed(item) | {"base": None}, reverts=deletion["id"])
    assert first.items()[0]["value"] == item["value"]


def test_the_history_restores_what_an_edit_replaced(first, api, labels):
    first.save({"kind": "event", "value": {"label": labels["wave"], "start": 1, "end": 2, "comment": "é"}})
    first.save({"kind": "order", "value": {"labels": [labels["wave"]] * 3}})
    first.complete(0, 5)
    before = [(item["kind"], item["value"]) for item in first.state()["items"]]
    first.save(
        *map(deleted, first.state()["items"]),
        {"kind": "event", "value": {"label": labels["pinch"], "start": 7, "end": 8}},
    )
    first.save(deleted(first.items()[0]))

    path = f"/api/sheets/{first.id}/edits/"
    replacing = api.get(path).json()["edits"][1]
    assert api.post(f"{path}{replacing['id']}/revert/").status_code == 409
    assert api.post(f"{path}{replacing['id']}/restore/").status_code == 201
    assert [(item["kind"], item["value"]) for item in first.state()["items"]] == before
    assert api.post(f"{path}{replacing['id']}/restore/").status_code == 400


def test_anyones_edit_can_be_reverted_until_it_is_changed_again(first, second, labels):
    first.draw(labels["wave"], 1, 2)
    moved = first.save(changed(first.items()[0], start=1.5))
    revert = f"/api/sheets/{first.id}/edits/{moved['id']}/revert/"
    assert second.client.post(revert).status_code == 201
    assert spans(first) == [(1, 2)]
    assert second.client.post(revert).status_code == 409


def test_the_history_is_read_in_pages(first, api, labels):
    for start in range(3):
        first.draw(labels["wave"], start, start + 1)
    newest = api.get(f"/api/sheets/{first.id}/edits/?limit=2").json()
    rest = api.get(f"/api/sheets/{first.id}/edits/?before=2").json()
    assert ([edit["revision"] for edit in newest["edits"] + rest["edits"]], newest["more"]) == ([3, 2, 1], True)


def test_stretches_from_two_people_add_up_to_complete(first, second, dataset, recording):
    def coverage():
        return settled_labels(dataset.recordings.all())[recording.pk].coverage

    first.complete(0, 40)
    assert coverage() == ((0, 40_000_000),)
    second.complete(30, 60)
    assert coverage() is None


def test_an_order_trains_once_it_is_complete_and_until_events_replace_it(first, dataset, recording, labels):
    def taught():
        return settled_labels(dataset.recordings.all())[recording.pk].for_training().order

    first.save({"kind": "order", "value": {"labels": [labels["wave"]]}})
    assert taught() == ()
    first.complete()
    assert taught() == ("wave",)
    first.draw(labels["wave"], 1, 2)
    assert taught() == ()


def test_a_viewer_may_look_and_an_outsider_may_not(first, member, recording, labels):
    change = {"kind": "event", "value": {"label": labels["wave"], "start": 1, "end": 2}}
    assert Editor(member("viewer"), recording).send(change).status_code == 403
    outsider = member(None)
    paths = [f"/recordings/{recording.pk}/", f"/api/sheets/{first.id}/", f"/api/sheets/{first.id}/edits/"]
    assert [outsider.get(path).status_code for path in paths] == [404] * 3
    assert outsider.post(paths[-1], {"changes": [change]}).status_code == 404


def test_the_page_takes_as_many_queries_for_a_thousand_events(api, dataset, recording, django_assert_max_num_queries):
    events = tuple(event("wave", number / 20, number / 20 + 0.01) for number in range(1000))
    store_labels(dataset, {recording: Labels(events)}, "owner")
    with django_assert_max_num_queries(13):
        assert api.get(f"/recordings/{recording.pk}/").status_code == 200
