import pytest

from kinesics_ml.elicitation.codebook import list_lookalikes
from kinesics_ml.elicitation.importing import Column
from kinesics_ml.errors import InputError
from kinesics_ml.tables import write_xlsx
from tests.ml.elicitation.studies import read_study


def rows(study):
    return [(p.participant, p.referent, p.text, p.coding and p.coding.sign) for p in study.proposals]


def test_a_long_table_is_read_in_any_spelling():
    text = "My study\n\nParticipant ID;TASK;Sign;Age\n"
    text += "P1;Volume up;a;30\np1;mute;b;30\nP2;volume  UP ;a;41\nP2;mute;NA;41\n"
    study = read_study(text)
    assert rows(study) == [("P1", "Volume up", "", "a"), ("P1", "mute", "", "b"), ("P2", "Volume up", "", "a")]
    assert study.attributes == {"P1": {"Age": "30"}, "P2": {"Age": "41"}}


def test_accents_full_width_letters_and_a_full_stop_make_no_new_referent_or_code():
    study = read_study("participant,referent,code\n1,Café,né\n2,Cafe\u0301.,ne\u0301\n3,Ｃafé,ｎé.\n")
    assert {(p.referent, p.coding.sign) for p in study.proposals} == {("Café", "né")}


def test_ids_that_differ_only_in_case_stay_apart_where_both_answered():
    assert read_study("participant,referent,code\naB,x,1\nAb,x,2\n").participants == ["aB", "Ab"]


def test_a_google_form_gives_one_referent_for_each_question():
    header = [
        "Timestamp",
        "Email Address",
        "What is your age?",
        "Gesture for “Make a call”",
        "How easy is it?",
        "Gestures [Hang up]",
    ]
    answers = [
        ["2024/01/02 10:00", "a@example.org", 30, "smile", 7, "日本語"],
        ["2024/01/02 11:00", "b@example.org", 22, "nod", 5, ""],
    ]
    study = read_study(write_xlsx({"Form responses": (header, answers)}))
    assert rows(study) == [
        ("Row 1", "Make a call", "smile", None),
        ("Row 1", "Hang up", "日本語", None),
        ("Row 2", "Make a call", "nod", None),
    ]
    assert study.attributes["Row 1"] == {"What is your age?": "30"}


def test_an_mturk_batch_gives_its_answer_columns_or_its_input_as_the_referent():
    wide = read_study("HITId,Title,WorkerId,Answer.call,Answer.light\nh,Gestures,W1,smile,wink\n")
    assert rows(wide) == [("W1", "call", "smile", None), ("W1", "light", "wink", None)]
    long = read_study("HITId,WorkerId,Input.task,Answer.gesture\nh,W1,call,smile\n")
    assert rows(long) == [("W1", "call", "smile", None)]


def test_a_table_with_a_row_for_each_referent_has_a_column_for_each_person():
    assert rows(read_study("referent,Ann,Bo\nx,a,b\n")) == [("Ann", "x", "", "a"), ("Bo", "x", "", "b")]


def test_facs_codes_agree_in_any_order_and_spelling():
    study = read_study("participant,referent,code\n1,x,AU46+AU12\n2,x,au12 + AU 46\n3,x,AU12 then AU46\n4,x,AU2+AU1\n")
    assert [p.coding.sign for p in study.proposals] == ["AU12+AU46", "AU12+AU46", "AU12 then AU46", "AU1+AU2"]
    assert study.proposals[3].coding.gestures == (("AU1", "AU2"),)


def test_codes_that_differ_in_case_stay_apart_and_are_reported():
    study = read_study("participant,referent,code\n1,x,Shift\n2,x,shift\n3,x,+\n")
    assert list_lookalikes(study.codes) == [["Shift", "shift"]]


@pytest.mark.parametrize(
    "text",
    [
        "participant;referent;code;Ease;Trial\n1;Mute;a;5,5;1\n1;Play;b;7 - Very easy;2\n2;Mute;a;NA;1\n",
        "How? [Mute],How? [Play],Ease [Play],Ease [Mute]\nnod,wink,7,5.5\nnod,,,\n",
        "How? [Mute],Ease,How? [Play],Ease\nnod,5.5,wink,7\nnod,,,\n",
        "id,c1_code,c1_Ease,c12_code,c12_Ease\n1,a,5.5,b,7\n2,a,,,\n",
    ],
)
def test_ratings_reach_their_proposals(text):
    assert [p.ratings for p in read_study(text).proposals] == [{"Ease": 5.5}, {"Ease": 7}, {}]


def test_baillys_scores_are_ratings_of_each_persons_gesture(data):
    table = (data / "elicitation/bailly2013_wide.csv").read_text()
    first = dict(zip(*(line.split(",") for line in table.splitlines()[:2]), strict=True))
    rated = {p.participant: p.ratings for p in read_study(table).proposals if p.referent == first["cmd"]}
    assert rated["12"] == {"kscore": int(first["kscore12"]), "gscore": int(first["gscore12"])}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("participant,referent,code\n1,x,a\n,x,b\n", "line 3: the participant is missing"),
        ("participant,referent,code\n1,x,a\n2,x,b\n3,x,big, smile\n", "line 4 has more cells"),
        ("participant,referent,code\n", "no proposals"),
        ("participant,referent,code,fit\n1,x,a,3\n2,x,a,4\n3,x,a,ok\n", "line 4: “ok” under “fit” is not a rating"),
        ("", "empty"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_study(text)


def test_two_columns_cannot_hold_the_same_thing():
    with pytest.raises(InputError, match="“a” and “b”"):
        read_study("a,b,c\nx,y,z\n", lambda table: [Column("participant"), Column("participant"), Column("code")])
