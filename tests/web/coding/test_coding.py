import pytest
from rest_framework.test import APIClient

from kinesics_web.coding.demo import code_demo_study
from kinesics_web.coding.models import Coding
from kinesics_web.studies.demo import add_demo_study
from tests.web.coding.studies import code, import_study, make_study, next_task, signs


@pytest.fixture
def study(project):
    return make_study(project, on=["wink", "Smile", "smile.", "good"], off=["smile", "frown twice"])


def suggested(task):
    return [option["coding"]["gestures"] for option in task["options"]]


def test_identical_texts_come_first_and_are_coded_at_once(api, study):
    task = next_task(api, study)
    assert (len(task["proposals"]), task["referents"], suggested(task)) == (3, ["on", "off"], [[["AU12"]]])
    api.post(f"/api/studies/{study.pk}/codings/", {"proposals": task["proposals"], **task["options"][0]["coding"]})
    assert signs(api, study) == {"AU12": 2}
    queue = api.get(f"/api/studies/{study.pk}/codings/").json()
    assert (queue["done"], queue["total"], queue["tasks"][0]["text"]) == (3, 6, "wink")


def test_a_non_gesture_gets_no_suggestion_and_an_invalid_proposal_does_not_count(api, study):
    assert next_task(api, study, skip=2)["options"] == []
    code(api, study, "good")
    code(api, study, "wink", "AU46")
    assert signs(api, study) == {"AU46": 1}


def test_coding_again_replaces_and_withdrawing_puts_it_back(api, study):
    code(api, study, "wink", "AU45")
    ids = code(api, study, "wink", "au46", "AU2+AU1", combination="sequence")
    assert signs(api, study) == {"AU46 then AU1+AU2": 1}
    api.post(f"/api/studies/{study.pk}/codings/withdraw/", {"proposals": ids})
    assert signs(api, study) == {}


def test_suggestions_learn_an_own_codebook_and_forget_a_withdrawn_coding(api, project):
    study = make_study(project, "own", on=["wave the hand", "waving hand twice"])
    api.post(f"/api/studies/{study.pk}/codes/", {"code": "W"})
    assert suggested(next_task(api, study, skip=1)) == []
    ids = code(api, study, "wave the hand", "W")
    assert next_task(api, study)["options"][0]["coding"] == {
        "gestures": [["W"]],
        "combination": "",
        "frequency": "repeated",
    }
    api.post(f"/api/studies/{study.pk}/codings/withdraw/", {"proposals": ids})
    assert suggested(next_task(api, study, skip=1)) == []


def test_a_coder_learns_nothing_of_anothers_choice(api, member, project):
    study = make_study(project, on=["wink", "wink", "blink"])
    other = member("annotator")
    code(api, study, "wink", "AD97")
    code(other, study, "blink", "AU45")
    task = next_task(other, study)
    assert (task["is_second_opinion"], suggested(task)) == (True, [[["AU46"]]])
    base = f"/api/studies/{study.pk}"
    assert [row["final"] for row in other.get(f"{base}/coded-proposals/").json()["results"]] == [None] * 3
    assert other.get(f"{base}/coded-proposals/", {"search": "AD97"}).json()["count"] == 0
    assert b"wink" not in other.get(f"{base}/tables/index.csv").content
    assert [other.get(f"{base}/{path}").status_code for path in ("tables/proposals.csv", "settlements/")] == [403, 403]


def test_an_editor_who_codes_is_blind_until_they_finish_and_then_gives_no_second_opinion(api, member, project):
    study = make_study(project, on=["wink", "blink", "nod"])
    base = f"/api/studies/{study.pk}"

    def seen():
        return [
            api.get(f"{base}/coded-proposals/").json()["results"][1]["final"] is not None,
            b"blink" in api.get(f"{base}/tables/index.csv").content,
            b"blink<" in api.get(f"/studies/{study.pk}/analysis/gestures/").content,
            api.get(f"{base}/tables/proposals.csv").status_code == 200,
            api.get(f"{base}/settlements/", {"proposal": blink}).status_code == 200,
        ]

    [blink] = code(member("annotator"), study, "blink", "AU45")
    code(api, study, "wink", "AU46")
    assert seen() == [False] * 5
    assert api.post(f"{base}/codings/finish/").status_code == 204
    assert seen() == [True] * 5
    assert [task["text"] for task in api.get(f"{base}/codings/", {"limit": 5}).json()["tasks"]] == ["nod"]
    assert api.post(f"{base}/codings/", {"proposals": [blink], "gestures": [["AU45"]]}).status_code == 400


@pytest.mark.parametrize("path", ["coded-proposals/", "settlements/", "tables/proposals.csv", "tables/all.xlsx"])
def test_an_editor_who_has_not_begun_sees_codings_only_by_giving_up_second_opinions(api, owner, member, project, path):
    study = make_study(project, on=["wink", "blink"])
    browser, program, url = APIClient(), APIClient(), f"/api/studies/{study.pk}/{path}"
    browser.force_login(owner)
    program.credentials(
        HTTP_AUTHORIZATION=f"Bearer {browser.post('/api/tokens/', {'name': 'script'}).json()['secret']}"
    )
    program.get(url)
    code(member("annotator"), study, "blink", "AD97")

    browser.get(url)
    page = browser.get(f"/studies/{study.pk}/coding/proposals/", {"search": "AD97"}).text
    assert "No proposal matches" in page
    assert "Show everybody’s codings" in page
    assert next_task(api, study, skip=1)["text"] == "blink"

    assert program.get(url).status_code == 200
    assert [task["text"] for task in api.get(f"/api/studies/{study.pk}/codings/?limit=5").json()["tasks"]] == ["wink"]
    assert "You have seen everybody’s codings" in browser.get(f"/studies/{study.pk}/coding/").text


def test_imported_codes_teach_a_first_coding_but_not_a_second_opinion(api, project):
    study = import_study(api, project, "participant,referent,proposal,code\n1,x,clap both hands,C\n2,x,clap hands,\n")
    assert suggested(next_task(api, study)) == [[["C"]]]
    assert suggested(next_task(api, study, skip=1)) == []


def test_a_disagreement_counts_only_once_it_is_settled_and_reliability_remembers_it(api, member, study):
    other = member("annotator")
    for coder, wink in ((api, "AU46"), (other, "AU45")):
        code(coder, study, "wink", wink)
        code(coder, study, "Smile", "AU12")
    assert signs(api, study) == {"AU12": 1}
    dispute = next_task(api, study, "settlements")
    assert [(o["name"], o["reason"]) for o in dispute["options"]] == [("Wink", "owner"), ("Blink", other.user.username)]
    code(api, study, "wink", "AU45", kind="settlements")
    assert (signs(api, study), next_task(api, study, "settlements")) == ({"AU12": 1, "AU45": 1}, None)
    reliability = api.get(f"/api/studies/{study.pk}/reliability/").json()["signs"]
    assert (reliability["agreement"]["value"], reliability["pairs"][0]["kappa"]["value"]) == (0.5, pytest.approx(1 / 3))
    assert b"Signs (2),0.2" in api.get(f"/api/studies/{study.pk}/tables/reliability.csv").content


def test_coders_who_differ_only_on_the_flow_are_asked_to_settle_but_the_sign_counts(api, member, study):
    code(api, study, "wink", "AU46", frequency="held")
    code(member("annotator"), study, "wink", "AU46")
    assert (signs(api, study), next_task(api, study, "settlements")["text"]) == ({"AU46": 1}, "wink")


def test_a_table_without_the_flow_claims_none_and_a_coder_can_add_it(api, project):
    study = import_study(api, project, "participant,referent,proposal,code\n1,x,nod twice,M59\n2,x,nod,M59\n")
    assert "made once" not in api.get(f"/api/studies/{study.pk}/report/").json()["results"]
    code(api, study, "nod twice", "M59", frequency="repeated")
    assert next_task(api, study, "settlements") is None
    assert api.get(f"/api/studies/{study.pk}/patterns/").json()["complexity"] == {
        "x": {"repeated": 1, "one gesture": 1}
    }


def test_an_unknown_code_or_another_studys_proposal_is_refused(api, project, study):
    ids = next_task(api, make_study(project, x=["nod"]))["proposals"]
    path = f"/api/studies/{study.pk}/codings/"
    assert "not in this study" in api.post(path, {"proposals": ids, "gestures": [["AU12"]]}).json()["detail"]
    assert "no code “AU999”" in api.post(path, {"proposals": ids, "gestures": [["AU999"]]}).json()["detail"]
    assert not Coding.objects.exists()


def test_viewers_cannot_code_and_outsiders_see_nothing(member, study):
    path = f"/api/studies/{study.pk}/codings/"
    assert [member(role).post(path, {}).status_code for role in ("viewer", None)] == [403, 404]


def test_excluded_and_erased_participants_leave_the_queue_and_the_results(api, study):
    code(api, study, "wink", "AU46")
    code(api, study, "Smile", "AU12")
    assert signs(api, study) == {"AU12": 1, "AU46": 1}
    study.participants.filter(name="P1").update(excluded=True)
    assert signs(api, study) == {"AU12": 1}
    study.participants.get(name="P2").delete()
    assert (signs(api, study), len(next_task(api, study)["proposals"])) == ({}, 1)


def test_answers_that_arrive_during_coding_join_the_queue_and_the_results(api, study):
    code(api, study, "wink", "AU46")
    assert signs(api, study) == {"AU46": 1}
    study.participants.create(name="P9").proposals.create(referent=study.referents.first(), text="nod")
    code(api, study, "nod", "M59")
    assert signs(api, study) == {"AU46": 1, "M59": 1}


def test_proposals_with_clips_are_coded_one_by_one(api, project):
    study = make_study(project, on=["like this", "like this"])
    for person in study.participants.all():
        clip = person.clips.create(proposal=person.proposals.get(), turn=1, number=1, ending="webm")
    task = next_task(api, study, skip=1)
    assert (task["proposals"], task["clip"]) == ([clip.proposal_id], clip.get_absolute_url())


def test_the_demo_is_model_labelled_with_something_left_to_code_and_to_settle(api, project, owner):
    study = add_demo_study(project, owner)
    code_demo_study(study, owner)
    queue = api.get(f"/api/studies/{study.pk}/codings/").json()
    assert 0.8 < queue["done"] / queue["total"] < 1
    assert next_task(api, study, "settlements")
    methods = api.get(f"/api/studies/{study.pk}/report/").json()["methods"]
    assert "model-labelled" in methods
    assert "simulated" in methods
