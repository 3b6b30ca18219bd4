import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from kinesics_web.studies.models import Answer, Clip, Participant, Proposal
from tests.web.studies.people import EASE, PROLIFIC, QUIZ, WEBM, Person, edit

CHECK = {"question": "Choose B.", "options": ["A", "B"], "correct": 1, "after": 1}
AGE = {"name": "age", "question": "Age?", "takes": "number"}


def texts():
    return list(Proposal.objects.order_by("pk").values_list("text", flat=True))


def test_a_person_goes_through_every_kind_of_page_and_gets_a_code(new_study):
    devices = {"name": "devices", "question": "Which?", "takes": "several", "options": ["TV", "Phone", "Watch"]}
    closing = [devices, {"name": "remark", "question": "More?", "required": False}]
    pages = {"briefing": "Read", "reference": "Ideas", "quiz": QUIZ, "checks": [CHECK], "ratings": [EASE]}
    person = Person(new_study(opening=[AGE], closing=closing, **pages)).start()
    person.answer(text="31,5").answer().answer().answer(choices=[1]).propose("smile", mark=5).answer(choices=[1])
    person.propose("frown", mark=2).answer(choices=[2, 0]).answer()
    assert (person.page["outcome"], person.page["code"]) == ("completed", person.row.code)
    assert person.row.code.lower() not in person.screen["ticket"]
    assert person.row.attributes == {"age": "31.5", "devices": "TV; Watch"}
    assert list(Proposal.objects.order_by("pk").values_list("referent__name", "text", "ratings")) == [
        ("Play", "smile", {"ease": 5}),
        ("Stop", "frown", {"ease": 2}),
    ]


def test_opening_the_link_and_refusing_consent_store_nothing(new_study):
    person = Person(new_study(recruiting=PROLIFIC), "?PROLIFIC_PID=abc").start(consents=False)
    assert person.page["redirect"] == "https://app.prolific.com/submissions/complete?cc=NO"
    assert not Participant.objects.exists()


def test_nobody_consents_to_a_text_that_they_have_not_seen(api, new_study):
    person = Person(new_study())
    edit(api, person.study, consent="New terms")
    assert person.start(terms=person.page["terms"]).screen["nudge"]["word"] == "new_terms"
    assert not Participant.objects.exists()
    assert person.start(terms=person.page["terms"]).page["kind"] == "referent"


@pytest.mark.parametrize(("recruiting", "query"), [(None, ""), (PROLIFIC, "?PROLIFIC_PID=abc")])
def test_a_reload_or_a_return_through_the_link_loses_nothing_and_makes_no_new_participant(new_study, recruiting, query):
    person = Person(new_study(recruiting=recruiting), query).open().start().propose("smile")
    assert person.open().page["name"] == person.start().page["name"] == "Stop"
    assert person.finish().open().page["outcome"] == "completed"
    assert (Participant.objects.count(), texts()) == (1, ["smile", "nod"])


def test_a_start_or_an_answer_whose_reply_was_lost_can_be_sent_again(new_study):
    person = Person(new_study())
    consent = {"ticket": person.screen["ticket"], "consents": True}
    person.call("start/", consent).call("start/", consent).propose("smile").call("answers/", person.last)
    assert (person.page["name"], person.screen["superseded"]) == ("Stop", False)
    assert (Participant.objects.count(), texts()) == (1, ["smile"])


def test_a_second_tab_cannot_overwrite_an_answer_and_is_told_so(new_study):
    person = Person(new_study()).start()
    stale = person.screen
    person.propose("smile").screen = stale
    assert person.propose("frown").screen["superseded"]
    assert (person.page["name"], texts()) == ("Stop", ["smile"])


def test_someone_with_the_id_but_no_cookie_goes_on_and_neither_sees_nor_changes_earlier_answers(new_study):
    study = new_study(recruiting=PROLIFIC)
    Person(study, "?PROLIFIC_PID=abc").start().propose("wiggle my ears")
    other = Person(study, "?prolific_pid=ABC")
    assert other.page["name"] == "Stop"
    assert b"wiggle" not in other.response.content
    replies = []
    for guess in ("wiggle my ears", "frown"):
        body = {"ticket": other.screen["ticket"], "turn": 0, "value": {"proposals": [{"text": guess}]}}
        replies.append(other.call("answers/", body).screen)
    assert replies[0] == replies[1]
    other.finish()
    assert texts() == ["wiggle my ears", "nod"]


def test_two_ids_on_one_computer_are_two_people(new_study):
    person = Person(new_study(recruiting=PROLIFIC), "?PROLIFIC_PID=first").start().finish()
    person.query = "?PROLIFIC_PID=second"
    assert person.open().page["kind"] == "consent"
    assert person.start().row.worker.value == "second"
    assert Participant.objects.count() == 2


def test_only_a_shared_computer_offers_a_new_start(api, new_study):
    person = Person(new_study()).start().finish()
    assert person.client.post(f"{person.study.public_path}next-person/").status_code == 403
    api.patch(f"/api/studies/{person.study.pk}/", {"shared_computer": True})
    assert person.client.post(f"{person.study.public_path}next-person/").status_code == 204
    assert person.open().start().row.name == "P2"


@pytest.mark.parametrize("query", ["", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?PROLIFIC_PID==1%2B1"])
def test_a_link_without_a_usable_id_asks_for_it(new_study, query):
    person = Person(new_study(recruiting=PROLIFIC), query)
    assert person.page["asks_id"]
    assert person.start().screen["nudge"]["word"] == "bad_id"
    assert person.start(worker_id=" abc@email.prolific.com ").row.worker.value == "abc"
    assert person.open().page["kind"] == "referent"


def test_the_quiz_has_limited_tries_and_screened_out_stays_screened_out(new_study):
    study = new_study(quiz=QUIZ, recruiting=PROLIFIC)
    person = Person(study, "?PROLIFIC_PID=abc").start()
    assert "correct" not in str(person.page)
    person.answer(choices=[0]).call("answers/", person.last)
    assert person.open().page["tries_left"] == 1
    stale = person.screen
    assert person.answer(choices=[0]).page["code"] == "OUT"
    person.screen = stale
    assert person.answer(choices=[1]).page["outcome"] == "screened_out"
    assert person.answer(choices=[1]).open().start().page["outcome"] == "screened_out"
    assert Person(study, "?PROLIFIC_PID=abc").start().page["outcome"] == "screened_out"
    assert person.row.excluded


def test_an_opening_question_can_screen_out(new_study):
    adult = {"name": "adult", "question": "18?", "takes": "one", "options": ["Yes", "No"], "screens_out": ["No"]}
    study = new_study(opening=[adult])
    assert "screens_out" not in Person(study).start().page
    assert Person(study).start().answer(choices=[0]).page["kind"] == "referent"
    refused = Person(study).start().answer(choices=[1]).page
    assert (refused["outcome"], refused["code"]) == ("screened_out", "")


def test_a_missed_check_only_flags_unless_the_design_says_otherwise(api, new_study):
    study = new_study(checks=[CHECK], recruiting=PROLIFIC)
    person = Person(study, "?PROLIFIC_PID=a").start().propose("smile").answer(choices=[0]).finish()
    assert (person.page["code"], person.row.flags[0]["kind"], person.row.excluded) == ("DONE", "attention", False)
    edit(api, study, allowed_misses=0)
    assert Person(study, "?PROLIFIC_PID=b").start().propose("smile").answer(choices=[0]).page["code"] == "FAIL"


@pytest.mark.parametrize(
    ("text", "word"), [(" ", "nudge_empty"), ("good", "nudge_no_gesture"), ("play", "nudge_referent")]
)
def test_a_poor_answer_is_nudged_at_once_and_can_be_kept(new_study, text, word):
    person = Person(new_study()).start().propose(text)
    assert (person.screen["nudge"]["word"], Answer.objects.count()) == (word, 0)
    assert person.propose(text, insists=True).page["name"] == "Stop"
    assert texts() == text.split()


def test_a_study_in_another_language_is_not_judged_by_english(new_study):
    person = Person(new_study(language="de", words={"next": "Weiter"})).start().propose("Mund auf")
    assert (person.screen["nudge"], person.screen["words"]["next"]) == (None, "Weiter")


def test_a_flag_rejects_nobody(new_study):
    person = Person(new_study(referents=[{"name": f"Task {n}"} for n in range(5)])).start().finish("good")
    assert [flag["kind"] for flag in person.row.flags] == ["speeding", "repeated", "no_gesture"]
    assert (person.row.excluded, person.row.decision, person.page["outcome"]) == (False, "undecided", "completed")


def test_several_proposals_are_numbered_and_each_needs_its_ratings(new_study):
    person = Person(new_study(min_proposals=2, max_proposals=3, ratings=[EASE])).start()
    assert person.propose("smile").screen["nudge"] == {"word": "nudge_empty", "place": 1}
    assert person.propose("smile", "nod", mark=6).screen["nudge"] == {"word": "rate", "place": 0}
    person.propose("smile", "nod", "").propose("wink", "frown", "blink", "yawn")
    assert list(Proposal.objects.order_by("pk").values_list("number", flat=True)) == [1, 2, 1, 2, 3]


def test_line_breaks_and_other_scripts_are_stored_as_typed(new_study):
    Person(new_study()).start().propose("ウインク\r\n\r\nthen\tnod\0 ")
    assert texts() == ["ウインク\n\nthen\tnod"]


def test_a_draft_is_hidden_and_a_closed_study_lets_only_those_finish_who_have_started(api, new_study):
    study = new_study(title="Secret")
    api.patch(f"/api/studies/{study.pk}/", {"state": "draft"})
    assert b"Secret" not in Person(study).start().response.content
    api.patch(f"/api/studies/{study.pk}/", {"state": "open"})
    early, late = Person(study).start(), Person(study)
    api.patch(f"/api/studies/{study.pk}/", {"state": "closed"})
    assert (early.open().finish().page["outcome"], late.start().page["reason"]) == ("completed", "closed")
    api.delete(f"/api/studies/{study.pk}/")
    assert early.client.get(study.public_path).status_code == 404


def test_a_ticket_works_only_as_signed_and_in_its_own_study(new_study):
    person, other = Person(new_study()).start(), new_study()
    ticket = person.screen["ticket"]
    for study, given in [(person.study, ticket[:-1]), (person.study, ticket.split(":")[0]), (other, ticket)]:
        assert person.client.post(f"{study.public_path}answers/", {"ticket": given, "turn": 0}).status_code == 403


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"\xff", 400),
        (b"[" * 5000, 400),
        (b'{"ticket": "\\ud800", "turn": 0}', 400),
        (b'{"ticket": "", "turn": 1e99}', 400),
        (b'{"ticket": "", "turn": 0, "value": {"text": "%s"}}' % (b"a" * 5001), 400),
        (b" " * 200_000, 413),
    ],
    ids=range(7),
)
def test_bad_or_large_input_is_refused_with_a_reason(client, new_study, body, status):
    response = client.generic("POST", f"{new_study().public_path}answers/", body, "application/json")
    assert (response.status_code, bool(response.json()["detail"])) == (status, True)


@pytest.mark.parametrize("text", ["abc", "1e999", "nan", "3 or 4", "1,000"])
def test_a_number_question_takes_only_numbers(new_study, text):
    assert Person(new_study(opening=[AGE])).start().answer(text=text).screen["nudge"]["word"] == "number"


def film(person, content=WEBM, number=0):
    body = {"ticket": person.screen["ticket"], "turn": person.screen["turn"], "number": number}
    file = {"file": SimpleUploadedFile("clip", content)} if content else {}
    return person.client.post(f"{person.study.public_path}clip/", body | file, format="multipart").status_code


def test_a_clip_needs_the_study_to_ask_and_the_person_to_agree(new_study):
    assert film(Person(new_study()).start(clips=True)) == 400
    assert film(Person(new_study(clips=True)).start()) == 400
    assert not Clip.objects.exists()


def test_a_clip_survives_a_reload_joins_its_proposal_and_is_shown_only_to_coders(new_study, member):
    person = Person(new_study(clips=True, max_proposals=2)).start(clips=True)
    assert [film(person, b"<script>"), film(person, number=2), film(person, WEBM + bytes(4_100_000))] == [400, 400, 413]
    assert [film(person), film(person, None), film(person, WEBM + b"retake"), film(person, number=1)] == [204] * 4
    assert sorted(person.open().page["filmed"]) == [0, 1]
    person.propose("smile")
    clip = Clip.objects.get()
    assert (clip.proposal.text, clip.file.read()) == ("smile", WEBM + b"retake")
    clip.file.close()
    clients = [member("annotator"), member("viewer"), member(None), person.client]
    assert [each.get(clip.get_absolute_url()).status_code for each in clients] == [200, 403, 404, 401]
