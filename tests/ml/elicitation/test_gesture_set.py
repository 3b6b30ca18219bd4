from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from kinesics_ml.elicitation.codebook import Codebook, load_codebook
from kinesics_ml.elicitation.gesture_set import choose_gesture_set, guess_pairs
from kinesics_ml.elicitation.patterns import score_candidates
from kinesics_ml.elicitation.proposals import Referent

PAPER = load_codebook("face-commands")
PAIRS = {"T5": "T6", "M7": "M8", "M9": "M10", "M11": "M12", "L14": "L15"}


def choose(counts, **pinned):
    referents = [Referent(task, task[0], PAIRS.get(task, "")) for task in counts if task != "elsewhere"]
    return {c.referent.name: c for c in choose_gesture_set(referents, score_candidates(counts), PAPER, pinned)}


def test_the_papers_counts_give_its_gesture_set(paper_counts):
    chosen = choose(paper_counts)
    assert {task: PAPER.describe(choice.gesture) for task, choice in chosen.items()} == {
        **{
            "C1": "Lift eyebrows",
            "C2": "Smile",
            "C3": "Sad",
            "C4": "Close eyes",
            "T5": "Lift eyebrows",
            "T6": "Close eyes",
        },
        **{"M7": "Smile", "M8": "Sad", "M9": "Lift eyebrows", "M10": "Frown", "M11": "Head right", "M12": "Head left"},
        **{"P13": "Wink", "L14": "Raise head", "L15": "Head down"},
    }
    assert chosen["C1"].reason == "“Smile” ranks first, but serves “C2”."
    assert "pairs better" in chosen["L15"].reason
    assert [PAPER.describe(tie.gesture) for task in ("M8", "M11") for tie in chosen[task].ties] == [
        "Frown",
        "Eyes right",
    ]


def test_the_rest_is_chosen_around_the_researchers_choice(paper_counts):
    chosen = choose(paper_counts, M11=("AU62",), C1=("AU12",))
    assert [PAPER.describe(chosen[task].gesture) for task in ("M12", "C2")] == ["Eyes left", "Open mouth"]


def test_two_pins_may_conflict_and_are_told_so(paper_counts):
    chosen = choose(paper_counts, C1=("AU12",), C2=("AU12",))
    assert (chosen["C1"].conflicts, chosen["C2"].conflicts) == (["C2"], ["C1"])


@given(st.lists(st.dictionaries(st.sampled_from("abcd"), st.integers(1, 12)), min_size=1, max_size=5))
def test_no_gesture_serves_two_referents_of_a_category_and_none_is_left_unused(tallies):
    counts = {str(at): Counter({(sign,): n for sign, n in tally.items()}) for at, tally in enumerate(tallies)}
    referents = [Referent(name, pair=str(int(name) ^ 1)) for name in counts]
    chosen = choose_gesture_set(referents, score_candidates(counts), Codebook())
    used = [choice.gesture for choice in chosen if choice.gesture]
    assert len(used) == len(set(used))
    assert all(set(counts[choice.referent.name]) <= set(used) for choice in chosen if not choice.gesture)


def test_opposite_referents_are_recognised_by_name():
    names = ["volume up", "mute", "camera off", "Volume down", "unmute", "camera on", "end call"]
    assert guess_pairs(names) == [("volume up", "Volume down"), ("mute", "unmute"), ("camera off", "camera on")]


def test_every_referent_can_be_pinned():
    counts = {"x": Counter({("a",): 1})}
    (choice,) = choose_gesture_set([Referent("x")], score_candidates(counts), Codebook(), {"x": ("b",)})
    assert (choice.gesture, choice.candidate, choice.reason) == (("b",), None, "Your choice.")
