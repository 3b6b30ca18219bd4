import pytest

from kinesics_ml.errors import InputError
from kinesics_web.studies.identification import create_identification_study
from tests.web.studies.people import Person, edit, read_design


@pytest.fixture
def study(api, owner, new_study):
    source = new_study(referents=[{"name": name} for name in ("Play", "Stop", "Answer", "Mute")])
    gestures = list(zip(source.referents.all(), ["Smile", "Frown", "Smile"], strict=False))
    study = create_identification_study(source, owner, gestures)
    api.patch(f"/api/studies/{study.pk}/", {"state": "open"})
    return study


def identify(study, **choices):
    person = Person(study).start().answer()
    while person.page["kind"] == "gesture":
        assert "right" not in person.page
        places = {option["name"]: option["place"] for option in person.page["options"]}
        person.answer(choices=[places[choices[person.page["description"]]]])
    return person.row


def test_results_give_accuracy_and_a_confusion_matrix(api, study):
    assert api.get(f"/api/studies/{study.pk}/results/").json()["accuracy"] is None
    for smile, frown in [("Play", "Stop"), ("Answer", "Stop"), ("Play", "Mute"), ("Stop", "Mute")]:
        identify(study, Smile=smile, Frown=frown)
    api.patch(f"/api/participants/{identify(study, Smile='Mute', Frown='Mute').pk}/", {"decision": "rejected"})

    results = api.get(f"/api/studies/{study.pk}/results/").json()
    assert (results["accuracy"], results["chance"], results["participants"]) == (5 / 8, 3 / 8, 4)
    assert results["referents"] == ["Play", "Stop", "Answer", "Mute"]
    assert [(each["gesture"], each["right"], each["counts"], each["accuracy"]) for each in results["gestures"]] == [
        ("Smile", [0, 2], [2, 1, 1, 0], 0.75),
        ("Frown", [1], [0, 2, 0, 2], 0.5),
    ]
    assert results["gestures"][1]["interval"] == pytest.approx([0.1500, 0.8500], abs=1e-4)  # Wilson, 2 of 4
    assert b"62%" in api.get(f"/studies/{study.pk}/results/").content
    assert b"Smile,Play; Answer,4,0.75" in api.get(f"/api/studies/{study.pk}/confusion/").content


def test_changing_the_right_answer_does_not_mark_old_answers_again(api, study):
    identify(study, Smile="Play", Frown="Stop")
    smile, frown = read_design(api, study)["design"]["gestures"]
    edit(api, study, gestures=[smile, frown | {"referents": ["Mute"]}])
    identify(study, Smile="Play", Frown="Stop")
    gestures = api.get(f"/api/studies/{study.pk}/results/").json()["gestures"]
    assert [(each["gesture"], each["accuracy"]) for each in gestures] == [("Smile", 1), ("Frown", 1), ("Frown", 0)]


def test_an_empty_gesture_set_is_refused(owner, new_study):
    with pytest.raises(InputError, match="empty"):
        create_identification_study(new_study(), owner, [])
