"""Signs of careless answers: a nudge for one text, and flags for a person's whole set.

Nothing here looks at how a text was typed, since dictation, switches and screen readers all type in their own way.
A text that is not in English is given the benefit of the doubt.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from kinesics_ml.elicitation.spelling import fold_text, load_english
from kinesics_ml.elicitation.wording import read_wording

Expected = Literal["face", "movement", "anything"]
Fault = Literal["", "empty", "no_gesture", "referent"]

FLAG_TITLES = {
    "speeding": "Speeding",
    "repeated": "Repeated text",
    "straight_lined": "Straight-lined",
    "pasted": "Pasted",
    "machine": "Chatbot wording",
    "referent": "Describes the referent",
    "no_gesture": "No gesture",
    "attention": "Missed a check",
}
FEWEST_PAGES = 4  # a habit cannot be told from fewer
FEWEST_RATINGS = 10
PASTED_CHARACTERS = 15  # a pasted word, as from a dictionary or a spelling aid, is no pasted answer


def _forms(words: str) -> frozenset[str]:
    stems = {stem for word in words.split() for stem in (word, word.removesuffix("e"), word + word[-1])}
    plurals = {word + ending for word in words.split() for ending in ("", "s", "es")}
    return frozenset(plurals | {stem + ending for stem in stems for ending in ("ing", "ed")})


_SMALL = _forms(
    "a an the i you it its this that is are was be to of for on off in my me we and or so would will can just by with "
    "do use want when very really too much"
)
_FILLER = _forms(
    "good nice great fine ok okay bad yes no not none nothing na n idk dont know idea sure test thanks thank easy "
    "excellent best well cool like love survey study task gesture answer useful interesting helpful whatever anything "
    "something skip pass asdf qwerty lol hello hi"
)
_FACE = _forms(
    "face facial head eye eyebrow brow eyelid lid mouth lip cheek nose nostril tongue jaw chin teeth tooth ear neck "
    "forehead gaze expression"
)
_BODY = _forms(
    "hand finger fingertip thumb index pinky palm fist wrist arm forearm elbow shoulder body torso chest hip leg knee "
    "foot feet toe heel knuckle nail clap snap pinch swipe tap wave point grab"
)
_MOTION = _forms(
    "move movement motion raise lift lower drop push pull press touch slide drag flick scroll rotate twist turn spin "
    "circle draw trace shake tilt lean bend stretch spread squeeze hold open close cover cross cut chop throw jump "
    "step kick walk stand sit crouch swing sweep rub knock flip roll click blow say mime sign salute stroke scratch "
    "left right up down upward downward forward backward clockwise"
)
_ENGLISH = load_english()  # on import, or each thread of a rush would load a copy of its own
_KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_CHATBOT = re.compile(
    r"\bas an ai\b|\blanguage model\b|^(sure|certainly|of course|absolutely)[,!] here|\*\*[^*\n]{1,80}\*\*"
    r"|^here(’s|'s| is| are) (a|an|some|one)\b.{0,60}\bgesture|\bwould you like me to\b|\blet me know if\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Page:
    """What one person sent for one referent."""

    texts: Sequence[str]
    faults: Sequence[Fault]
    ratings: Sequence[int]
    seconds: float
    pasted: int = 0  # characters
    uses_tool: bool = False  # they said that a tool, such as dictation or a translator, pastes for them


@dataclass(frozen=True)
class Flag:
    kind: str
    reason: str


def find_fault(text: str, referent: str = "", description: str = "", expected: Expected = "movement") -> Fault:
    """Why a proposal deserves a nudge, or "" if it does not."""
    if not text.strip():
        return "empty"
    words = _split(text)
    content = [word for word in words if word not in _SMALL]
    named = _forms(" ".join(word for word in _split(referent) if word not in _SMALL))
    shown = named | _forms(" ".join(_split(referent + " " + description)))
    if named & set(content) and all(word in shown or word in _FILLER for word in content):
        is_part = set(content) & (_FACE | _BODY) - named
        if not is_part and not (expected != "anything" and _reads_as_face(content, named)):
            return "referent"
    if not words:
        is_symbol = expected == "anything" or not text.isascii() or read_wording(text).gestures
        return "" if is_symbol else "no_gesture"
    if expected == "anything":
        return "no_gesture" if content and set(content) <= _FILLER - {"yes", "no", "ok", "okay", "skip"} else ""
    if content and all(map(_is_mashed, content)):
        return "no_gesture"
    rest = set(content) - shown if named & set(content) else set(content)
    if set(content) & _FACE or (expected == "movement" and (rest & _MOTION or set(content) & _BODY)):
        return ""
    if read_wording(text).gestures or not _is_english(content):
        return ""
    return "referent" if named & set(content) and not set(content) & _BODY else "no_gesture"


def find_flags(pages: Sequence[Page], missed_checks: int = 0) -> list[Flag]:
    """Reasons for a researcher to look at this person. None of them is proof."""
    flags = [Flag("attention", f"Attention checks missed: {missed_checks}.")] if missed_checks else []
    texts = [text for page in pages for text in page.texts]
    if written := sum(bool(_CHATBOT.search(text)) for text in texts):
        flags.append(Flag("machine", f"Phrases typical of a chatbot are in {written} of {len(texts)} answers."))
    if len(pages) < FEWEST_PAGES:
        return flags

    # Time to take in the referent, to give a word or two, and to choose each rating, however they are entered.
    if median(page.seconds / (1.5 + 1.5 * len(page.texts) + 0.75 * len(page.ratings)) for page in pages) < 1:
        seconds = median(page.seconds for page in pages)
        flags.append(Flag("speeding", f"The median time on a referent was {seconds:.1f} s."))

    repeats = Counter(text for page in pages for text in {fold_text(text) for text in page.texts})
    most = max(repeats.values(), default=0)
    if most >= FEWEST_PAGES and most > len(pages) / 2:  # a favourite such as "smile" rightly serves a few referents
        flags.append(Flag("repeated", f"The same text answers {most} of {len(pages)} referents."))

    ratings = [rating for page in pages for rating in page.ratings]
    if len(ratings) >= FEWEST_RATINGS and len(set(ratings)) == 1:
        flags.append(Flag("straight_lined", f"All {len(ratings)} ratings are {ratings[0]}."))

    counts = {
        "pasted": ("Most of the text was pasted", sum(map(_is_pasted, pages))),
        "referent": ("The answer only describes the referent", sum("referent" in page.faults for page in pages)),
        "no_gesture": (
            "The answer is empty or names no gesture",
            sum(bool({"empty", "no_gesture"} & set(page.faults)) for page in pages),
        ),
    }
    for kind, (finding, count) in counts.items():
        if count >= max(2, len(pages) / 4):
            flags.append(Flag(kind, f"{finding} for {count} of {len(pages)} referents."))
    return flags


def _split(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", fold_text(text).replace("'", ""))


def _reads_as_face(content: list[str], named: frozenset[str]) -> bool:
    return bool(read_wording(" ".join(word for word in content if word not in named)).gestures)


def _is_mashed(word: str) -> bool:
    if not word.isascii() or word in _FACE | _BODY | _MOTION:
        return False
    runs = (word[at : at + 4] for at in range(len(word) - 3))
    return (
        not re.search("[aeiouy]", word) or len(set(word)) == 1 or any(r in row for r in runs for row in _KEYBOARD_ROWS)
    )


def _is_english(words: list[str]) -> bool:
    return not words or sum(word in _FILLER or word in _ENGLISH for word in words) >= 0.75 * len(words)


def _is_pasted(page: Page) -> bool:
    return not page.uses_tool and page.pasted >= max(PASTED_CHARACTERS, sum(map(len, page.texts)) / 2)
