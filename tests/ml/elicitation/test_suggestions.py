from benchmarks.suggestions import guess_in_order
from kinesics_ml.elicitation.codebook import Code, Codebook, load_codebook
from kinesics_ml.elicitation.proposals import INVALID, Coding
from kinesics_ml.elicitation.suggestions import Suggester
from tests.ml.elicitation.studies import read_study


def first(suggester, text):
    return next((found.coding.sign for found in suggester.suggest(text)), None)


def taught(codebook, **examples):
    suggester = Suggester(codebook)
    for code, text in examples.items():
        suggester.learn(text, Coding(((code,),)))
    return suggester


def test_the_papers_groups_are_suggested_by_meaning():
    suggester = Suggester(load_codebook("face-commands"))
    texts = ("nod", "shake head", "blink", "open eyes", "tilt head left", "flare nostrils")
    assert [first(suggester, text) for text in texts] == ["M60", "M59", "AU43AU45", "AU1AU2AU5", "AU55AU56", None]


def test_an_own_codebook_is_understood_through_its_names():
    suggester = Suggester(Codebook((Code("G1", "Smile"), Code("G2", "Raise eyebrows"), Code("G3", "Swipe left"))))
    texts = ("a big grin", "lift my brows", "swipe to the left", "good")
    assert [first(suggester, text) for text in texts] == ["G1", "G2", "G3", None]


def test_any_codebook_is_learnt_from_examples_and_new_compounds_are_assembled():
    suggester = taught(Codebook(), wave="wave the open hand", clap="clap both hands", point="手のひらを上に向ける")
    texts = ("waving my hand", "clap hands then wave the hand", "手のひらを上に", "good")
    assert [first(suggester, text) for text in texts] == ["wave", "clap then wave", "point", None]


def test_the_coders_habit_replaces_the_lexicons_code():
    suggester = taught(load_codebook("facs"), AU26="open mouth")
    assert first(suggester, "Open  mouth.") == "AU26"
    assert first(suggester, "I would open my mouth") == "AU27"
    suggester.learn("mouth open", Coding((("AU26",),)))
    assert first(suggester, "I would open my mouth") == "AU26"


def test_a_look_alike_does_not_override_the_side():
    suggester = taught(load_codebook("facs"), AU51="slowly turn your whole head to the left")
    assert first(suggester, "slowly turn your whole head to the right") == "AU52"


def test_the_flow_comes_from_the_text_and_not_from_its_neighbour():
    suggester = taught(Codebook(), clap="clap hands")
    assert suggester.suggest("clap hands twice")[0].coding.frequency == "repeated"


def test_nothing_is_offered_for_what_was_marked_invalid():
    suggester = Suggester(load_codebook("facs"))
    suggester.learn("happy", INVALID)
    assert suggester.suggest("Happy") == []


def test_suggestions_beat_the_nearest_string_on_munzlinger(data):
    guesses = list(guess_in_order(read_study(data / "elicitation/munzlinger2025.csv").proposals[:400]))
    assert sum(g.ours[:1] == [g.truth] for g in guesses) > sum(g.baseline[:1] == [g.truth] for g in guesses)
