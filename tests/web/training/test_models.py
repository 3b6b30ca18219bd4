import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kinesics_ml.recordings.simulation import eyewear_dataset, simulate_eyewear, simulate_hand
from kinesics_ml.tables import read_table
from kinesics_web.annotation.labels import settled_labels
from kinesics_web.annotation.progress import with_progress
from kinesics_web.datasets import loading
from kinesics_web.datasets.models import Dataset
from kinesics_web.datasets.storing import store_dataset
from kinesics_web.jobs.models import Job
from kinesics_web.training.models import TrainedModel
from kinesics_web.training.reports import compare_models
from kinesics_web.training.starting import load_material
from tests.web.stored import store_recording

BRIEF = {"effort": 0.03, "rounds": 0}


@pytest.fixture
def dataset(project, owner):
    dataset = store_dataset(project, eyewear_dataset(people=3, recordings=2), owner)
    store_recording(dataset, "unlabelled", simulate_eyewear(8, seed=9)[0])
    return dataset


@pytest.fixture
def train(api, dataset, run_jobs):
    def start(**settings):
        made = api.post(f"/api/projects/{dataset.project_id}/models/", {"dataset": dataset.pk, **BRIEF, **settings})
        assert [(job.state, job.error) for job in run_jobs()] == [("done", "")]
        return made.json()["id"]

    return start


def waiting(dataset, owner):
    return dict(with_progress(dataset.recordings.all(), owner).values_list("name", "waiting"))


def test_too_little_data_is_refused_before_any_job_with_what_to_add(api, project):
    dataset = Dataset.objects.create(project=project, name="Few")
    recording, events = simulate_eyewear(["smile", "frown"])
    store_recording(dataset, "one", recording, split="train", events=events, coverage=None)
    refusal = api.post(f"/api/projects/{project.pk}/models/", {"dataset": dataset.pk})
    assert "2 more of frown, 2 more of smile" in refusal.json()["detail"]
    assert "2 more of frown" in api.post(f"/datasets/{dataset.pk}/annotate-the-rest/").text
    assert not Job.objects.exists()


def test_another_projects_data_set_cannot_be_trained_on(dataset, member):
    outsider = member(None)
    own = outsider.post("/api/projects/", {"name": "Own"}).json()["id"]
    assert "no data set" in outsider.post(f"/api/projects/{own}/models/", {"dataset": dataset.pk}).json()["detail"]


def test_an_annotator_suggests_but_never_reads_the_test_split_or_changes_a_label(
    api, owner, dataset, train, run_jobs, monkeypatch
):
    read, open_samples = set(), loading.open_samples
    monkeypatch.setattr(loading, "open_samples", lambda row: read.add(row.split) or open_samples(row))
    before = settled_labels(dataset.recordings.all())
    model = train(effort=0.1)
    assert read == {"train", "calibration", "unlabelled"}
    assert waiting(dataset, owner)["unlabelled"] > 0
    assert settled_labels(dataset.recordings.all()) == before

    table = read_table(TrainedModel.objects.get().pseudo_labels.read(), "labels.csv")
    assert {(row.cell(0), row.cell(table.find("origin"))) for row in table.rows} == {("unlabelled", "pseudo")}

    store_recording(dataset, "later", simulate_eyewear(8, seed=10)[0])
    store_recording(dataset, "a hand", simulate_hand()[0])
    fitting, foreign = run_jobs()
    assert (fitting.state, waiting(dataset, owner)["later"] > 0) == ("done", True)
    assert foreign.error.startswith("a hand: The model reads the layout eyewear")

    cell = api.get(f"/api/models/{model}/").json()["card"]["validation"]["confusion"]["smile"]
    for predicted, count in cell.items():
        assert len(api.get(f"/api/models/{model}/outcomes/", {"true": "smile", "predicted": predicted}).json()) == count


def test_a_recording_that_was_learnt_from_does_not_count_as_a_test_in_any_data_set(
    api, owner, dataset, train, run_jobs
):
    model, exams = train(), dataset.recordings.filter(split="test").count()
    dataset.recordings.filter(split="train").update(split="test")
    api.post(f"/api/models/{model}/evaluate/")
    run_jobs()
    assert api.get(f"/api/models/{model}/").json()["test_report"]["recordings"] == exams

    copy = store_dataset(dataset.project, eyewear_dataset(people=3, recordings=2), owner)
    copy.recordings.filter(split="train").update(split="test")
    recording, events = simulate_eyewear(["smile"], seed=11)
    new = store_recording(copy, "new", recording, split="test", events=events, coverage=None)
    api.post(f"/models/{model}/score/", {"dataset": copy.pk, "split": "test"}, format="multipart")
    (job,) = run_jobs()
    shown = api.get(f"/api/models/{model}/").json()
    (score,) = shown["scores"]
    assert (shown["test_report"]["recordings"], score["report"]["recordings"]) == (exams, exams + 1)
    assert f"On the test split of {copy}" in api.get(job.result_url).text
    cells = [{"split": score["part"], "true": "smile", "predicted": p} for p in score["report"]["confusion"]["smile"]]
    assert new.pk in {o["recording"] for cell in cells for o in api.get(f"/api/models/{model}/outcomes/", cell).json()}

    hands = Dataset.objects.create(project=dataset.project, name="Hands")
    store_recording(hands, "a hand", simulate_hand()[0], split="test")
    for exam, cause in [
        ({"dataset": hands.pk}, "reads the layout eyewear"),
        ({"participant": "?"}, "no recordings of"),
    ]:
        assert cause in api.post(f"/api/models/{model}/evaluate/", exam).json()["detail"]
    assert set(api.get(f"/models/{model}/score/").context["form"].fields["dataset"].queryset) == {dataset, copy}
    trained = TrainedModel.objects.get()
    twin = TrainedModel.objects.create(project=dataset.project, card=trained.card)
    assert compare_models([twin, trained])[f"{copy}, test"][0]["cells"][0] == "–"
    assert compare_models([twin, trained])[f"{copy}, test"][0]["cells"][1].endswith("%")


def test_a_model_survives_download_and_upload_and_a_damaged_one_is_refused(api, project, train):
    model = train(live=True)
    content = TrainedModel.objects.get().archive.read()

    def upload(content):
        file = SimpleUploadedFile("Copy.zip", content)
        return api.post(f"/api/projects/{project.pk}/models/upload/", {"file": file}, format="multipart").json()

    copy = upload(content)
    assert (copy["name"], copy["live"]) == ("Copy", True)
    assert api.get(f"/api/models/{copy['id']}/").json()["card"] == api.get(f"/api/models/{model}/").json()["card"]
    assert api.get(f"/api/models/{copy['id']}/onnx/").content == zipfile.ZipFile(io.BytesIO(content)).read(
        "network.onnx"
    )
    assert "± 0.0%" in api.get(f"/projects/{project.pk}/models/compare/", {"model": [model, copy["id"]]}).text
    assert "not a readable zip" in upload(content[:5000])["detail"]


def test_a_model_is_calibrated_for_a_wearer_and_teaches_a_live_one(api, dataset, train, run_jobs):
    model = train()
    wearer = dataset.recordings.filter(split="calibration").first().participant
    assert api.post(f"/api/models/{model}/calibrate/", {"dataset": dataset.pk, "participant": "?"}).status_code == 400
    fitted = api.post(
        f"/api/models/{model}/calibrate/", {"dataset": dataset.pk, "participant": wearer, "effort": 0.1}
    ).json()
    pupil = api.post(f"/api/models/{model}/teach/", {"effort": 0.03}).json()
    assert [job.state for job in run_jobs()] == ["done", "done"]
    assert api.get(f"/api/models/{fitted['id']}/").json()["card"]["calibrated_for"] == wearer
    assert "before the pseudo-labels" in api.get(f"/models/{pupil['id']}/").text

    def submit(**changes):
        form = {"dataset": dataset.pk, "live": "0", "effort": "1", "seed": 0, "repeat": "once", "recipe": "shen"}
        form |= {"exact_effort": "0.4", "teacher": model}
        return api.post(f"/projects/{dataset.project_id}/models/new/", form | changes, format="multipart")

    assert "at least one round" in submit(rounds=0).text
    assert "above 0" in submit(exact_effort="0").text
    assert "who is left out" in submit(repeat="participants").text
    assert submit().status_code == 302
    taught = TrainedModel.objects.first()
    settings = taught.job.arguments["settings"]
    assert (taught.parent_id, settings["recipe"], settings["effort"]) == (model, "shen", 0.4)


def test_leaving_one_out_makes_a_job_for_each_participant_who_is_then_only_tested(api, dataset):
    body = {"dataset": dataset.pk, "repeat": "participants"}
    runs = api.post(f"/api/projects/{dataset.project_id}/models/runs/", body).json()
    people = set(dataset.recordings.filter(split="train").values_list("participant", flat=True))
    assert {run["held_out"] for run in runs} == people
    assert len({run["job"] for run in runs}) == len(people) > 1
    for person in people:
        assert {
            (entry.participant == person) == (entry.split == "test") for entry in load_material(dataset, person).entries
        } == {True}
