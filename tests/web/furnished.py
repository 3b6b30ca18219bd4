"""A small simulated project with a row of every kind."""

from types import SimpleNamespace
from urllib.parse import urlsplit

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from kinesics_ml.recordings.layouts import EYEWEAR_CHANNELS
from kinesics_ml.recordings.simulation import eyewear_dataset, simulate_eyewear
from kinesics_web.annotation.models import Campaign
from kinesics_web.coding.demo import code_demo_study
from kinesics_web.datasets.models import UploadedFile
from kinesics_web.datasets.storing import store_dataset
from kinesics_web.datasets.videos import attach_video
from kinesics_web.studies.demo import add_demo_study
from tests.web.stored import store_recording

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(32)
FILM = b"\x1a\x45\xdf\xa3" + bytes(32)


def furnish(api, project, run_jobs):
    """Gives the rows' ids, and the secrets of their links."""

    def post(path, body=None, **options):
        response = api.post(path, body or {}, **options)
        assert response.status_code < 300, (path, response.content)
        assert {job.state for job in run_jobs()} <= {"done"}
        return response.json()

    def send(path, field, name, content):
        return post(path, {field: SimpleUploadedFile(name, content)}, format="multipart")

    ids = SimpleNamespace(project=project.pk, owner=api.user.pk)
    ids.token = post("/api/tokens/", {"name": "Script"})["id"]
    ids.invitation = post(f"/api/projects/{project.pk}/invitations/", {"role": "viewer"})["id"]
    colleague = type(api.user).objects.create(username="colleague")
    ids.colleague, ids.member = colleague.pk, project.memberships.create(user=colleague, grants="annotator").pk

    study = add_demo_study(project, api.user)
    code_demo_study(study, api.user)
    send(f"/api/studies/{study.pk}/media/", "file", "picture.png", PICTURE)
    person = study.participants.first()
    ids.study, ids.study_slug, ids.media = study.pk, study.slug, study.media.get().name
    ids.participant, ids.referent, ids.code = person.pk, study.referents.first().pk, study.codes.first().pk
    clip = {"proposal": person.proposals.first(), "file": ContentFile(FILM, "clip"), "ending": "webm"}
    ids.clip = person.clips.create(turn=0, number=0, **clip).pk

    dataset = store_dataset(project, eyewear_dataset(people=2, recordings=2, gestures=16), api.user)
    labelled, gold, *_ = dataset.recordings.filter(split="train")
    fresh, blind = (store_recording(dataset, "Fresh", simulate_eyewear(3, seed=seed)[0]) for seed in (8, 9))
    attach_video(labelled, SimpleUploadedFile("film.webm", FILM), "film.webm", 0.5)
    ids.dataset, ids.recording, ids.label = dataset.pk, labelled.pk, dataset.labels.first().pk
    ids.upload = send(f"/api/datasets/{dataset.pk}/uploads/", "files", "take.csv", as_csv(simulate_eyewear(1)[0]))["id"]
    ids.uploaded_file = UploadedFile.objects.get(upload=ids.upload).pk
    ids.reading = dataset.readings.create(columns_key="none", example="take.csv", reading={"version": 1}).pk
    post(f"/api/datasets/{dataset.pk}/exports/")
    ids.export = dataset.exports.get().pk
    model = post(f"/api/projects/{project.pk}/models/", {"dataset": dataset.pk, "effort": 0.02, "rounds": 0})
    ids.model, ids.job = model["id"], model["job"]
    report = project.models.get(pk=ids.model).card["validation"]  # it has learnt from all that could score it
    dataset.scores.create(model_id=ids.model, split="train", report=report)

    ids.sheet = api.get(f"/api/recordings/{labelled.pk}/sheet/").json()["id"]
    change = {"kind": "event", "value": {"label": ids.label, "start": 0.1, "end": 0.3}}
    ids.edit = post(f"/api/sheets/{ids.sheet}/edits/", {"changes": [change]})["id"]
    post(
        f"/api/datasets/{dataset.pk}/blind/",
        {"annotators": [colleague.pk], "per_recording": 1, "recordings": [blind.pk]},
    )
    crowd = {
        "name": "Crowd",
        "instructions": "Mark each gesture.",
        "is_open": True,
        "recordings": [fresh.pk],
        "gold": [gold.pk],
    }
    campaign = Campaign.objects.get(pk=post(f"/api/datasets/{dataset.pk}/campaigns/", crowd)["id"])
    type(api)().post(campaign.public_path, format="multipart", follow=True)
    person = campaign.people.get()
    ids.campaign, ids.campaign_slug, ids.crowd, ids.task = (
        campaign.pk,
        campaign.slug,
        person.pk,
        person.sheets.first().pk,
    )

    ids.device = post(f"/api/projects/{project.pk}/devices/", {"name": "Glasses"})["id"]
    share = post(f"/api/devices/{ids.device}/shares/")
    ids.share, ids.share_secret = share["id"], urlsplit(share["link"]).path.split("/")[-2]
    stream = {"channels": EYEWEAR_CHANNELS, "rate": 100}
    ids.capture = dataset.captures.create(device_id=ids.device, name="Take", stream=stream, start=0, end=1).pk
    ids.deleted = project.datasets.create(name="Deleted", deleted_at=timezone.now()).pk
    return ids


def as_csv(recording):
    rows = [["time", *recording.channels], *zip(recording.times, *recording.values.T, strict=True)]
    return "\n".join(",".join(map(str, row)) for row in rows).encode()
