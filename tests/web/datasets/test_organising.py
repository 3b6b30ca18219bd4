from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from kinesics_ml.recordings.folders import dataset_files
from kinesics_ml.recordings.simulation import hand_dataset
from kinesics_web.datasets.loading import load_dataset
from kinesics_web.datasets.models import Dataset, Recording, UploadedFile
from kinesics_web.datasets.storing import store_dataset
from kinesics_web.jobs.models import Job
from kinesics_web.projects.trash import empty_old_trash
from tests.recording_files import logger_csv, zipped


def names(api, dataset, query):
    return [row["name"] for row in api.get(f"/api/datasets/{dataset.pk}/recordings/?{query}").json()["results"]]


def change(api, dataset, recordings, action, value=""):
    body = {"recordings": [row.pk for row in recordings], "change": action, "value": value}
    return api.post(f"/api/datasets/{dataset.pk}/recordings/change/", body)


def test_the_summary_counts_recordings_splits_and_labels(api, hands):
    summary = api.get(f"/api/datasets/{hands.pk}/summary/").json()
    assert (summary["recordings"], summary["participants"], summary["gestures"]) == (8, 4, 15)
    assert summary["splits"] == {"train": 3, "unlabelled": 3, "calibration": 0, "test": 2}
    assert sum(count["gestures"] for count in summary["labels"]) == 15
    assert summary["next_recording"] == hands.recordings.get(name="p1_take2").pk


def test_recordings_are_searched_filtered_and_sorted(api, hands):
    assert names(api, hands, "q=TAKE2+p3") == ["p3_take2"]
    assert names(api, hands, "split=test&order=-added") == ["p4_take2", "p4_take1"]
    assert names(api, hands, "progress=new") == ["p1_take2", "p2_take2", "p3_take2"]
    label = hands.labels.first()
    having = [entry.name for entry in load_dataset(hands).entries if label.name in [e.label for e in entry.events]]
    assert names(api, hands, f"label={label.pk}") == having


def test_a_recording_that_people_complete_joins_the_training(api, hands):
    assert change(api, hands, hands.recordings.filter(name="p1_take2"), "complete").json() == {"changed": 1}
    entry = load_dataset(hands).entries[1]
    assert (entry.name, entry.split, entry.coverage) == ("p1_take2", "train", None)


def test_a_change_reaches_only_this_data_set_and_needs_an_editor(api, member, hands, dataset):
    assert change(api, dataset, hands.recordings.all(), "delete").json() == {"changed": 0}
    assert change(member("annotator"), hands, hands.recordings.all(), "delete").status_code == 403
    assert change(api, hands, hands.recordings.all(), "split", "validation").status_code == 400
    assert hands.recordings.count() == 8


def test_a_button_that_is_refused_leads_back_to_its_page_with_the_reason(api, dataset):
    def press(page):
        path, form = f"/datasets/{dataset.pk}/hold-out/", "application/x-www-form-urlencoded"
        return api.post(path, "percent=20", content_type=form, HTTP_REFERER=page, follow=True)

    page = f"http://testserver/datasets/{dataset.pk}/settings/"
    answer = press(page)
    assert (answer.redirect_chain, "at least two complete recordings" in answer.text) == ([(page, 302)], True)
    assert press("http://elsewhere.example/").status_code == 400


def test_the_page_s_change_can_take_all_that_its_filters_match(api, hands):
    api.post(f"/datasets/{hands.pk}/change/?q=p2", {"change": "split test", "everything": "2"}, format="multipart")
    assert names(api, hands, "split=test") == ["p2_take1", "p2_take2", "p4_take1", "p4_take2"]


def test_a_test_split_takes_whole_participants(api, hands):
    change(api, hands, hands.recordings.all(), "complete")
    change(api, hands, hands.recordings.all(), "split", "train")
    assert api.post(f"/api/datasets/{hands.pk}/hold-out/", {"percent": 25}).status_code == 200
    assert len({name[:2] for name in names(api, hands, "split=test")}) == 1
    assert len(names(api, hands, "split=test")) == 2


def test_names_stay_unique(api, hands):
    first, second = hands.labels.all()[:2]
    assert api.patch(f"/api/labels/{first.pk}/", {"name": second.name}).status_code == 400
    assert api.post(f"/api/datasets/{hands.pk}/labels/", {"name": second.name}).status_code == 400
    assert api.patch(f"/api/recordings/{hands.recordings.first().pk}/", {"name": "p4_take1"}).status_code == 400


def test_deleted_recordings_count_nowhere_until_they_are_restored_with_their_labels(api, upload, dataset):
    def labelled():
        return {entry.name: [event.label for event in entry.events] for entry in load_dataset(dataset).entries}

    labels = "recording,label,start,end\na,nod,0,1\nb,nod,1,2\n"
    upload({"a.csv": logger_csv(), "b.csv": logger_csv(seed=1), "all.csv": labels})
    gone, label = dataset.recordings.get(name="a"), dataset.labels.get()
    assert api.delete(f"/api/recordings/{gone.pk}/").status_code == 204
    assert (labelled(), api.get(f"/api/recordings/{gone.pk}/").status_code) == ({"b": ["nod"]}, 404)
    assert [count["gestures"] for count in api.get(f"/api/datasets/{dataset.pk}/summary/").json()["labels"]] == [1]
    assert api.get(f"/api/labels/{label.pk}/gallery/").json()["count"] == 1
    assert api.get(f"/api/projects/{dataset.project_id}/datasets/").json()["count"] == 1

    upload({"a.csv": logger_csv()})
    [item] = api.get("/api/trash/").json()
    assert api.post(f"/api/trash/{item['kind']}/{item['id']}/restore/").status_code == 204
    assert (labelled(), api.get("/api/trash/").json()) == ({"a (2)": ["nod"], "b": ["nod"], "a": []}, [])


def test_recordings_in_the_trash_go_with_an_erasure_with_their_data_set_or_in_time(api, hands):
    for name in ("p1_take1", "p2_take1", "p3_take1"):
        change(api, hands, hands.recordings.filter(name=name), "delete")
    assert api.post(f"/api/datasets/{hands.pk}/erase/", {"participant": "p1"}).json() == {"recordings": 2}
    long_ago = timezone.now() - timedelta(days=31)
    hands.bins.filter(name__startswith="p2").update(deleted_at=long_ago)
    empty_old_trash()
    assert [item["name"] for item in api.get("/api/trash/").json()] == [f"p3_take1 of {hands.name}"]
    assert Recording.objects.count() == 5
    Dataset.objects.filter(pk=hands.pk).update(deleted_at=long_ago)
    empty_old_trash()
    assert not Recording.objects.exists()


def test_a_label_in_use_can_be_deleted_only_after_a_merge(api, upload, dataset):
    labels = "recording,label,start,end\na,nodding,0,1\na,nod,1,2\nb,nodding,,\nb,nod,,\n"
    upload({"a.csv": logger_csv(), "b.csv": logger_csv(seed=1), "all.csv": labels})
    long, short = (dataset.labels.get(name=name) for name in ("nodding", "nod"))
    assert api.delete(f"/api/labels/{long.pk}/").status_code == 400
    assert api.post(f"/api/labels/{long.pk}/merge/", {"into": short.pk}).status_code == 204
    assert api.delete(f"/api/labels/{long.pk}/").status_code == 204
    timed, ordered = load_dataset(dataset).entries
    assert (*(event.label for event in timed.events), *ordered.order) == ("nod",) * 4


def test_erasing_a_participant_leaves_no_file_that_held_them(api, upload, dataset, django_capture_on_commit_callbacks):
    upload({"p1.zip": zipped(dataset_files(hand_dataset(people=2, recordings=1, gestures=2)))})
    upload({"later.csv": "recording,label,start,end\np1_take1,nod,0,1\n"})
    upload({"p1_timeless.csv": logger_csv(times=False)}, participant="p1")
    before = {file.original.name for file in UploadedFile.objects.all()}
    with django_capture_on_commit_callbacks(execute=True):
        assert api.post(f"/api/datasets/{dataset.pk}/erase/", {"participant": "p1"}).json() == {"recordings": 1}
    (left,) = UploadedFile.objects.all()
    assert (left.name, left.recording.participant) == ("p2_take1.parquet", "p2")
    assert set(filter(left.original.storage.exists, before)) == {left.original.name}
    assert not Job.objects.filter(title__contains="p1").exists()


@pytest.mark.parametrize("page", ["/datasets/{}/", "/datasets/{}/labels/", "/api/datasets/{}/recordings/"])
def test_queries_do_not_grow_with_the_recordings(api, project, hands, page):
    counts = []
    for dataset in (store_dataset(project, hand_dataset(people=1, recordings=2, gestures=2)), hands):
        with CaptureQueriesContext(connection) as queries:
            assert api.get(page.format(dataset.pk)).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_every_page_shows_users_text_as_text(api, upload, dataset, member):
    tag = "<img src=x>"
    files = upload(
        {f"{tag}.csv": logger_csv().replace("ax", tag), f"{tag}.txt": f"0\t1\t{tag}\n1\t0\t{tag}\n"}, participant=tag
    )
    file = files[f"{tag}.csv"]
    pages = [f"/datasets/{dataset.pk}/{tab}" for tab in ("", "labels/", "settings/")]
    pages += [f"/uploads/{file.upload_id}/", file.get_absolute_url(), f"/recordings/{file.recording_id}/details/"]
    for page in pages:
        text = api.get(page).text
        assert "&lt;img" in text, page
        assert tag not in text, page
    assert [member("viewer").get(page).status_code for page in pages] == [200, 200, 403, 403, 403, 200]


def test_a_participant_can_be_erased_from_a_data_set_in_the_trash(api, member, hands):
    api.delete(f"/api/datasets/{hands.pk}/")
    assert f'action="/datasets/{hands.pk}/erase/"' in api.get("/trash/").text
    assert member("annotator").post(f"/api/datasets/{hands.pk}/erase/", {"participant": "p1"}).status_code == 403
    assert api.post(f"/api/datasets/{hands.pk}/erase/", {"participant": "p1"}).json() == {"recordings": 2}
    assert api.post(f"/datasets/{hands.pk}/erase/", {"participant": "p2"}, format="multipart").url == "/trash/"
    assert set(hands.recordings.values_list("participant", flat=True)) == {"p3", "p4"}
