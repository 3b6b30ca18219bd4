import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.elicitation.quality import FLAG_TITLES, Page, find_fault, find_flags

TV = "Turn on a TV", "The TV is off and you want to watch it."
TEXTS = ["smile", "nod twice", "wink", "raise my eyebrows", "frown", "look up", "open my mouth", "smile"]


def pages(**changes):
    careful = {"faults": [""], "seconds": 25}
    return [
        Page(**careful | {"texts": [text], "ratings": [3 + at % 3, 6, 7]} | changes) for at, text in enumerate(TEXTS)
    ]


def kinds(flags):
    assert all(flag.kind in FLAG_TITLES and flag.reason for flag in flags)
    return [flag.kind for flag in flags]


@pytest.mark.parametrize("expected", ["face", "movement"])
@pytest.mark.parametrize("text", ["good", "VERY NICE.", "n/a", "I don't know", "asdfgh", "...", "7", "same as before"])
def test_an_answer_that_is_no_gesture_is_nudged(text, expected):
    assert find_fault(text, *TV, expected) == "no_gesture"


@pytest.mark.parametrize("text", ["turn on the tv", "Turn on TV", "the TV turns on", "I want to watch the TV"])
def test_an_answer_that_only_describes_the_referent_is_nudged(text):
    assert find_fault(text, *TV, "face") == find_fault(text, *TV, "movement") == "referent"


@pytest.mark.parametrize(
    "text",
    [
        "smile",
        "smiel",
        "stare at the TV",
        "nod to turn on the tv",
        "😉",
        "AU12",
        "ウインクする",
        "guiñar un ojo",
        "lächeln",
    ],
)
def test_a_gesture_passes_with_typos_and_in_other_languages(text):
    assert find_fault(text, *TV, "face") == ""


@pytest.mark.parametrize(
    ("text", "referent"), [("raise eyebrows", "Raise the volume"), ("swipe left", "Scroll left"), ("open hand", "Open")]
)
def test_a_gesture_may_share_a_word_with_its_referent(text, referent):
    assert find_fault(text, referent) == ""


def test_what_counts_as_a_gesture_depends_on_the_study():
    assert [find_fault("wave my hand", *TV, each) for each in ("face", "movement")] == ["no_gesture", ""]
    assert [find_fault("hey television", *TV, each) for each in ("movement", "anything")] == ["no_gesture", ""]
    assert find_fault(" \n", *TV, "anything") == "empty"


def test_none_of_munzlingers_824_real_descriptions_is_nudged(data):
    with (data / "elicitation/munzlinger2025.csv").open(encoding="utf-8-sig") as file:
        faults = [find_fault(row["proposal"], row["referent"]) for row in csv.DictReader(file)]
    assert faults == [""] * 824


@given(st.text(max_size=60), st.text(max_size=20))
def test_only_a_blank_text_is_empty(text, referent):
    assert (find_fault(text, referent) == "empty") == (not text.strip())


def test_a_careful_person_has_no_flags():
    assert find_flags(pages()) == []


@pytest.mark.parametrize(
    ("habit", "kind"),
    [
        ({"seconds": 3}, "speeding"),
        ({"texts": ["Nod."]}, "repeated"),
        ({"ratings": [7, 7, 7]}, "straight_lined"),
        ({"pasted": 40}, "pasted"),
        ({"faults": ["referent"]}, "referent"),
        ({"faults": ["no_gesture"]}, "no_gesture"),
    ],
)
def test_each_habit_raises_its_own_flag_and_needs_several_pages(habit, kind):
    assert kinds(find_flags(pages(**habit))) == [kind]
    assert find_flags(pages(**habit)[:3]) == []


def test_chatbot_wording_and_missed_checks_are_flagged_at_once():
    page = Page(["Sure! Here is a gesture: **nod**"], [""], [], 30)
    assert kinds(find_flags([page], missed_checks=1)) == ["attention", "machine"]


def test_assistive_tools_raise_no_flag():
    dictated = "I would raise both of my eyebrows, hold them for a moment, and then look slowly to the left. " * 3
    quick_and_long = [Page([f"{dictated} {text}"], [""], [2, 5, 7], 9) for text in TEXTS]
    assert find_flags(quick_and_long) == []
    assert find_flags(pages(pasted=40, uses_tool=True)) == []
    assert find_flags(pages(pasted=8)) == []  # one word, from a spelling aid
    assert find_flags(pages(seconds=900)) == []
