import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kinesics_ml.labels.event import Event
from kinesics_ml.recordings.folders import dataset_files
from kinesics_ml.recordings.simulation import hand_dataset
from kinesics_web.annotation.labels import Labels, store_labels
from kinesics_web.datasets import importing
from kinesics_web.datasets.loading import load_dataset
from kinesics_web.datasets.models import Recording, UploadedFile
from kinesics_web.jobs.models import Job
from kinesics_web.jobs.queue import retry_job
from kinesics_web.projects import trash
from tests.recording_files import MP4, logger_csv, zipped, zipped_folder


def entries(dataset):
    return {entry.name: entry for entry in load_dataset(dataset).entries}


def spans(entry):
    return [(event.label, event.start_us / 1e6, event.end_us / 1e6) for event in entry.events]


def read_again(api, run_jobs, file, reuse=False, **reading):
    assert api.post(f"/api/uploaded-files/{file.pk}/read/", {"reading": reading, "reuse": reuse}).status_code == 200
    assert [job.state for job in run_jobs()] == ["done"]
    file.refresh_from_db()


def test_a_zipped_data_set_folder_arrives_with_its_splits_labels_and_samples(upload, dataset):
    source = hand_dataset(people=2, recordings=2, gestures=3)
    upload({"hands.zip": zipped((f"hands/{name}", content) for name, content in dataset_files(source))})
    stored = entries(dataset)
    assert len(stored) == 4
    for entry in source.entries:
        copy = stored[entry.name]
        assert (copy.split, copy.participant, copy.coverage) == (entry.split, entry.participant, entry.coverage)
        assert copy.events == entry.events
        assert np.array_equal(copy.load().values, entry.load().values)
        assert copy.load().layout == entry.load().layout


def test_one_bad_file_does_not_stop_the_others(upload, dataset):
    files = upload({"a.csv": logger_csv(), "b.csv": b"\xff\xfe\0junk", "c.zip": b"no zip", "d.csv": logger_csv(seed=1)})
    assert [file.state for file in files.values()] == ["imported", "failed", "failed", "imported"]
    assert "b.csv is not UTF-8" in files["b.csv"].message
    assert list(entries(dataset)) == ["a", "d"]
    assert dataset.uploads.get().summary == "2 recordings imported, 2 files were not imported."


def test_a_fault_in_a_reader_does_not_stop_the_others_either(upload, monkeypatch):
    monkeypatch.setattr(importing, "read_labels", lambda *_: 1 / 0)
    files = upload({"a.txt": "0\t1\tnod\n", "a.csv": logger_csv()})
    assert [file.state for file in files.values()] == ["failed", "imported"]


def test_a_listing_gives_its_splits_to_files_that_were_picked_beside_it(upload, dataset):
    upload({"recordings.csv": "recording,split\na,test\n", "a.csv": logger_csv()})
    assert entries(dataset)["a"].split == "test"


def test_the_same_file_twice_is_noticed_under_any_name(upload, dataset):
    first = upload({"a.csv": logger_csv(), "copy.csv": logger_csv()})
    second = upload({"later.csv": logger_csv(), "a.csv": logger_csv(seed=1)})
    assert first["copy.csv"].state == second["later.csv"].state == "duplicate"
    assert list(entries(dataset)) == ["a", "a (2)"]


def test_originals_are_kept_byte_for_byte(upload, api):
    text = b"\xef\xbb\xbfA title\r\n" + logger_csv().replace("\n", "\r\n").encode()
    archive = zipped({"inner/a.csv": text})
    files = upload({"all.zip": archive})
    assert files["all.zip"].original.read() == archive
    assert files["all.zip/inner/a.csv"].original.read() == text
    response = api.get(f"/api/uploaded-files/{files['all.zip/inner/a.csv'].pk}/original/")
    assert response["Content-Length"] == str(len(text))


def test_a_faulty_label_is_reported_with_its_line_and_the_rest_is_imported(upload, dataset):
    labels = "label,start,end\nnod,0.2,0.5\nnod,1.0,0.8\nshake,1.5,9\nshake,1.2,1.4\n"
    files = upload({"a.csv": logger_csv(), "a_labels.csv": labels}, complete=True)
    problems = [problem[:20] for problem in files["a.csv"].problems]
    assert problems == ["a_labels.csv, line 3", "a_labels.csv, line 4", "“a” may lack a label"]
    assert spans(entries(dataset)["a"]) == [("nod", 0.2, 0.5), ("shake", 1.2, 1.4)]
    assert entries(dataset)["a"].coverage == ()  # the gestures that were left out are not background


@pytest.mark.parametrize("labels", [b"a,nod,1,0.5\n", b"a,nod,one,2\n", b"a,n\xf6d,0,1\n"])
def test_a_folders_recording_is_not_complete_without_all_its_labels(upload, dataset, labels):
    tables = {"recordings.csv": "recording,split\na,train\n", "labels.csv": b"recording,label,start,end\n" + labels}
    upload(tables | {"recordings/a.csv": logger_csv()})
    assert entries(dataset)["a"].coverage == ()


def test_later_labels_take_the_known_spelling_and_a_lost_one_undoes_complete(upload, dataset):
    upload({"a.csv": logger_csv(), "a.txt": "0.2\t0.5\tNod\n"}, complete=True)
    upload({"a.csv": "label,start,end\nnod,1,1.5\nnod,soon,2\n"})
    assert (spans(entries(dataset)["a"]), entries(dataset)["a"].coverage) == ([("Nod", 0.2, 0.5), ("Nod", 1, 1.5)], ())


def test_labels_are_complete_only_when_the_user_says_so(upload, dataset):
    upload({"a.csv": logger_csv(), "a.txt": "0.2\t0.5\tnod\n"})
    upload({"b.csv": logger_csv(seed=1), "b.txt": "0.2\t0.5\tnod\n", "c.csv": logger_csv(seed=2)}, complete=True)
    found = {name: (entry.split, entry.coverage) for name, entry in entries(dataset).items()}
    assert found == {"a": ("train", ()), "b": ("train", None), "c": ("unlabelled", ())}


def test_labels_can_follow_later_and_a_repeat_does_not_undo_corrections(upload, dataset, api):
    upload({"a.csv": logger_csv(), "b.csv": logger_csv(seed=1)})
    labels = {"all.csv": "recording,label,start,end\nB.csv,nod,0.2,0.5\nmissing,nod,0,1\n"}
    assert "no recording “missing”" in upload(labels)["all.csv"].problems[0]
    assert spans(entries(dataset)["b"]) == [("nod", 0.2, 0.5)]
    sheet = api.get(f"/api/recordings/{dataset.recordings.get(name='b').pk}/sheet/").json()
    [item] = sheet["items"]
    moved = item | {"base": item["version"], "value": item["value"] | {"start": 0.25}}
    api.post(f"/api/sheets/{sheet['id']}/edits/", {"changes": [moved]})
    assert upload(labels)["all.csv"].state == "duplicate"
    assert spans(entries(dataset)["b"]) == [("nod", 0.25, 0.5)]


def test_label_studio_regions_follow_the_clock_of_their_recording(upload, dataset):
    rows = "".join(f"{1602708145000 + 20 * row},{row}\n" for row in range(100))
    upload({"a.csv": "time,x\n" + rows})
    region = {"value": {"start": 1602708145200, "end": 1602708145700, "timeserieslabels": ["nod"]}}
    upload({"export.json": json.dumps({"annotations": [{"result": [region]}]})}, target=dataset.recordings.get().pk)
    assert spans(entries(dataset)["a"]) == [("nod", 0.2, 0.7)]


def test_an_answer_is_reused_for_files_with_the_same_columns(upload, dataset, api, run_jobs):
    files = upload({"a.csv": logger_csv(times=False), "b.csv": logger_csv(seed=1, times=False), "a.txt": "1\t2\tnod\n"})
    assert (files["a.csv"].state, files["a.csv"].understood["question"]) == ("question", "rate")
    assert not entries(dataset)
    read_again(api, run_jobs, files["a.csv"], reuse=True, rate=25)
    upload({"c.csv": logger_csv(seed=2, times=False)})
    assert list(dataset.recordings.values_list("name", "rate")) == [("a", 25), ("b", 25), ("c", 25)]
    assert spans(entries(dataset)["a"]) == [("nod", 1, 2)]
    assert "saved for a.csv" in dataset.recordings.get(name="c").notes[0]


def test_a_correction_replaces_a_recording_only_until_someone_has_worked_on_it(upload, dataset, api, run_jobs):
    file = upload({"a.csv": logger_csv(), "a.txt": "1\t2\tnod\n"})["a.csv"]
    read_again(api, run_jobs, file, channels=["ay"])
    assert list(dataset.recordings.values_list("name", "channels")) == [("a", ["ay"])]
    store_labels(dataset, {file.recording: Labels((Event("shake", 0, 500_000),))}, "someone", action="Drew")
    read_again(api, run_jobs, file, channels=["ax"])
    assert {name: len(entry.events) for name, entry in entries(dataset).items()} == {"a": 2, "a (2)": 1}


def test_bones_may_be_typed_with_any_separator(upload, dataset, api, run_jobs):
    header = ",".join(f"{joint}_{axis}" for joint in "abc" for axis in "xyz")
    file = upload({"a.csv": f"time,{header}\n" + "".join(f"0.0{row}{',1' * 9}\n" for row in range(9))})["a.csv"]
    assert "is not a bone" in api.post(file.get_absolute_url(), {"bones": "a b c"}, format="multipart").text
    api.post(file.get_absolute_url(), {"bones": "a; b\r\n\r\nb -> c"}, format="multipart")
    run_jobs()
    assert dataset.recordings.get().layout["bodies"][0]["bones"] == [[0, 1], [1, 2]]


def test_a_wrong_column_name_ends_with_the_names_that_there_are(upload):
    file = upload({"a.csv": logger_csv()}, reading='{"time_column": "clock"}')["a.csv"]
    assert file.message == "a.csv: It has no column “clock”. Its columns are: time_ms, ax, ay."


def test_a_file_with_several_tiers_asks_which_are_wanted(upload, dataset, api, run_jobs):
    tiers = "speech\t\t0.100\t0.900\thello\nhead\t\t0.200\t0.400\tnod\n"
    file = upload({"a.csv": logger_csv(), "a.tsv": tiers})["a.tsv"]
    assert file.state == "question"
    read_again(api, run_jobs, file, tiers=["head"])
    assert spans(entries(dataset)["a"]) == [("nod", 0.2, 0.4)]


def test_folders_give_names_splits_and_the_nearest_labels(upload, dataset):
    upload(
        {
            "study/training_set/1.csv": logger_csv(),
            "study/training_set/1.txt": "0.1\t0.2\tnod\n",
            "study/test_set/1.csv": logger_csv(seed=1),
            "study/test_set/1.txt": "0.3\t0.4\tshake\n",
            "study/.DS_Store": b"\0",
        }
    )
    found = {name: (entry.split, entry.events[0].label) for name, entry in entries(dataset).items()}
    assert found == {"test_set_1": ("test", "shake"), "training_set_1": ("train", "nod")}


def test_a_video_goes_to_the_recording_of_its_name(upload, dataset):
    files = upload({"a.csv": logger_csv(), "b.csv": logger_csv(seed=1), "b.mp4": MP4, "a.webm": "<script>"})
    assert dataset.recordings.get(name="b").video.read() == MP4
    assert files["a.webm"].state == "failed"


def test_an_interrupted_import_takes_up_where_it_stopped(upload, dataset, api, run_jobs, monkeypatch):
    understand = importing.understand

    def fail_on_the_third(path, *rest):
        if path.name == "2.csv":
            raise MemoryError
        return understand(path, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(importing, "SAVE_SECONDS", 0)
        patch.setattr(importing, "understand", fail_on_the_third)
        with pytest.raises(AssertionError, match="out of memory"):
            upload({f"{number}.csv": logger_csv(seed=number) for number in range(4)})
    assert list(entries(dataset)) == ["0", "1"]
    retry_job(Job.objects.get())
    run_jobs()
    assert list(entries(dataset)) == ["0", "1", "2", "3"]


def test_files_can_be_sent_in_several_requests_and_repeated(api, dataset, run_jobs):
    address = f"/api/uploads/{api.post(f'/api/datasets/{dataset.pk}/uploads/', {}).json()['id']}"

    def add(path, seed):
        file = SimpleUploadedFile("f", logger_csv(seed=seed).encode())
        return api.post(f"{address}/files/", {"files": [file], "paths": [path]}, format="multipart").status_code

    assert [add("a.csv", 0), add("a.csv", 0), add("../../b.csv", 1)] == [204] * 3
    assert api.post(f"{address}/start/").json()["job"] == api.post(f"{address}/start/").json()["job"]
    assert add("late.csv", 2) == 400
    run_jobs()
    assert [(file["path"], file["state"]) for file in api.get(f"{address}/files/").json()["results"]] == [
        ("a.csv", "imported"),
        ("b.csv", "imported"),
    ]


def test_only_editors_see_uploads(upload, member):
    file = upload({"a.csv": logger_csv()})["a.csv"]
    for path in (f"/api/uploaded-files/{file.pk}/original/", f"/api/uploads/{file.upload_id}/files/"):
        assert [member(role).get(path).status_code for role in ("editor", "annotator", None)] == [200, 403, 404]


def test_a_deleted_recordings_files_go_with_the_trash(upload, api, django_capture_on_commit_callbacks, monkeypatch):
    file = upload({"a.csv": logger_csv()})["a.csv"]
    names = [file.original.name, file.recording.samples.name]
    with django_capture_on_commit_callbacks(execute=True):
        assert api.delete(f"/api/recordings/{file.recording_id}/").status_code == 204
    assert all(map(file.original.storage.exists, names))
    monkeypatch.setattr(trash, "TRASH_DAYS", -1)
    with django_capture_on_commit_callbacks(execute=True):
        trash.empty_old_trash()
    assert not any(map(file.original.storage.exists, names))
    assert not Recording.objects.exists()
    assert not UploadedFile.objects.exists()


def test_the_shrec_and_ipn_layouts_give_the_published_labels(upload, dataset, data):
    samples = data / "samples/recordings"
    files = upload({"s.zip": zipped_folder(samples / "shrec2021"), "i.zip": zipped_folder(samples / "ipn")})
    stored = entries(dataset)
    assert spans(stored["8"]) == [("CROSS", 5.44, 6.16), ("MENU", 8.74, 10.28), ("GRAB", 13.82, 14.24)]
    assert [event.label for event in stored["64"].events] == ["RIGHT", "MENU", "V", "THREE"]
    assert "line 64: “TAP” ends at frame 162" in files["s.zip/shrec2021/sequences/64.txt"].problems[0]
    assert (stored["8"].coverage, stored["64"].coverage) == (None, ())
    hand = stored["1CM1_4_R_#229"]
    assert (hand.participant, spans(hand)[0]) == ("1CM1_4", ("zoom_out", 0.566667, 1.833333))
