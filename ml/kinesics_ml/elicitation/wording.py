"""Reading a proposal in everyday English as gestures in standard FACS.

The text is cut into phrases, each with one body part and the cues for what it does. A phrase that lacks either
borrows from its neighbour, as in "open eyes and mouth". The lexicon then gives each phrase its codes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from kinesics_ml.elicitation.codebook import load_codebook
from kinesics_ml.elicitation.lexicon import (
    ACTIONS,
    ALSO_MOVES,
    DIRECTIONS,
    FEELINGS,
    IMPLIED,
    MEANINGS,
    PARTS,
    REWRITES,
)
from kinesics_ml.elicitation.proposals import Coding, Combination, Frequency, Gesture, order_codes
from kinesics_ml.elicitation.spelling import read_concepts

MAX_LENGTH = 2000  # characters that are read; a description of a gesture is a sentence or two

_ORDER = {"then", "before", "after"}
_JOINERS = {"and", "or", "nor", "with", "using", "while", "whilst", "as", "by", "plus", "also", "+", "&", "/", "("}
_STOPS = {",", ";", ".", "!", "?", ")", "but", "just", "only", "instead"}
_NEGATIONS = {"not", "without", "never", "avoid", "avoiding", "neither", "except"}
_REASONS = {"because", "since", "like", "which", "when", "if", "until", "so", "cause"}
_PLACES = {"to", "toward", "towards", "in", "of", "from", "on", "at", "over", "between", "through", "across", "near"}
_ARTICLES = {"the", "a", "an", "my", "your", "his", "her", "their", "our", "ones"}
_DIRECTIONS = {*DIRECTIONS, "leftright", "rightleft"}
_ACTING = {*ACTIONS, *FEELINGS}
_SHOWING = {"face", "look", "make", "making", "act", "acting", "show", "pretend", "pretending", "emotion", "gesture"}
# Going back to rest is no gesture.
_RETURNS: dict[Gesture, Gesture] = {("AU43",): ("AU5",), ("AU45",): ("AU5",), ("AU27",): ("AU24",)}
_REWRITES = [(re.compile(rf"(?<!\w)(?:{pattern})(?:(?<= )|(?!\w))"), replacement) for pattern, replacement in REWRITES]


@dataclass(frozen=True)
class _Rule:
    cues: list[set[str]]
    gestures: list[Gesture]
    is_guess: bool


def _read_rule(text: str) -> _Rule:
    cues, codes = text.strip().split("=")
    gestures = [tuple(gesture.split("+")) for gesture in codes.split()]
    return _Rule([set(cue.split("|")) for cue in cues.lstrip("?").split()], gestures, cues.startswith("?"))


_RULES = {part: [_read_rule(r) for r in re.split(r"[;\n]", text) if r.strip()] for part, text in MEANINGS.items()}


@dataclass
class _Phrase:
    link: str = ""  # the word that joins it to the phrase before
    is_negated: bool = False
    part: str = ""
    cues: list[str] = field(default_factory=list)

    @property
    def actions(self) -> list[str]:
        return [cue for cue in self.cues if cue in _ACTING]

    @property
    def directions(self) -> list[str]:
        return [cue for cue in self.cues if cue in _DIRECTIONS]

    @property
    def implied_part(self) -> str:
        feelings = ("face" for action in self.actions if action in FEELINGS)
        return next(feelings, "") or next((IMPLIED[action] for action in self.actions if action in IMPLIED), "")

    def can_move(self, part: str) -> bool:
        return all(_can_move(action, part) for action in self.actions)

    def find_rule(self, without: frozenset[str] = frozenset()) -> _Rule | None:
        part = self.part or self.implied_part
        cues = {part, *self.cues} - without
        rule = next((rule for rule in _RULES.get(part, ()) if all(cue & cues for cue in rule.cues)), None)
        # "turn" or "shake" alone could be said of anything.
        is_vague = not self.part and self.actions == ["turn"] and not cues & {"left", "right", "leftright", "rightleft"}
        return None if is_vague else rule

    @property
    def is_complete(self) -> bool:
        rule = self.find_rule()
        return self.part == "elsewhere" or (rule is not None and not rule.is_guess)

    def read(self) -> list[Gesture]:
        rule = None if self.is_negated else self.find_rule()
        if rule is None:
            return []
        if {"left", "right"} & set(self.cues) and {"up", "down"} & set(self.cues):  # a diagonal
            upright = self.find_rule(without=frozenset({"left", "right"}))
            return [order_codes(rule.gestures[0] + (upright.gestures[0] if upright else ()))]
        return rule.gestures


def _can_move(action: str, part: str) -> bool:
    if action in FEELINGS:
        return part == "face"
    return action not in IMPLIED or part == IMPLIED[action] or part in ALSO_MOVES.get(action, ())


@lru_cache(maxsize=4096)
def read_wording(text: str) -> Coding:
    """No gestures where the text describes no movement of the face, head or eyes. The flow is read for any text."""
    words = _rewrite(text[:MAX_LENGTH])
    phrases = list(_cut_phrases(words))
    _share_between(phrases)
    gestures: list[Gesture] = []
    for phrase in phrases:
        found = phrase.read()
        if gestures and found == [_RETURNS.get(gestures[-1])] and not {"wide", "tight", "press"} & set(phrase.cues):
            continue
        gestures = found + gestures if phrase.link == "after" else gestures + found
    codebook = load_codebook("facs")
    if not gestures:
        named = (codebook.find(code) for code in re.findall(r"\b(?:au|ad|m) ?\d\d?\b", text[:MAX_LENGTH], re.I))
        gestures = list(codebook.factor(code for code in named if code))

    distinct = tuple(dict.fromkeys(gestures))
    frequency: Frequency = "once"
    if "twice" in words or (len(distinct) < len(gestures) and "then" in words):
        frequency = "repeated"
    elif "hold" in words:
        frequency = "held"
    combination: Combination = ""
    if "simultaneously" in words:
        combination = "together"
    elif _ORDER & set(words) or any(codebook.are_opposite(a, b) for a in distinct for b in distinct):
        combination = "sequence"
    if distinct:
        combination = (combination or "together") if len(distinct) > 1 else ""
    return Coding(distinct, combination, frequency)


def _rewrite(text: str) -> list[str]:
    joined = " ".join(read_concepts(text))
    for pattern, replacement in _REWRITES:
        joined = " ".join(pattern.sub(replacement, joined).split())
    words = joined.split()
    if len(set(words) - _ARTICLES - _JOINERS - _STOPS) > 3 and not _SHOWING & set(words):
        return [word for word in words if word not in FEELINGS]  # "I am happy with this survey"
    return words


def _cut_phrases(words: list[str]) -> Iterator[_Phrase]:
    phrase, has_gesture, is_reason = _Phrase(), False, False
    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else ""
        negates = word in _NEGATIONS or (word == "no" and not phrase.actions and following in {*_ACTING, *PARTS})
        if word in _ORDER | _STOPS:
            is_reason = False
        elif word in _REASONS and (has_gesture or phrase.read()):
            is_reason = True
        if is_reason:
            continue
        if word == "so":
            word = ","  # "I cannot wink so I blink"

        joins = negates or word in _ORDER | _JOINERS | _STOPS
        if joins or _starts_phrase(phrase, word, following, words[max(0, at - 4) : at]):
            link = word if joins else ""
            if phrase.part or phrase.actions or phrase.directions:
                has_gesture = has_gesture or bool(phrase.read())
                yield phrase
            elif phrase.link in _ORDER or not link:
                link = phrase.link
            goes_on = phrase.is_negated and (not joins or word in ("or", "nor", "with", "/"))
            phrase = _Phrase(link, negates or goes_on)
        if joins:
            continue
        if word in PARTS and not phrase.part and not (phrase.is_complete and _is_place(words[max(0, at - 4) : at])):
            phrase.part = word
        elif word in ("left", "right") and following in ("eye", "lid", "brow", "cheek", "nostril", "corner", "ear"):
            phrase.cues += ["one", f"the{word}"]
        else:
            phrase.cues.append(word)
    yield phrase


def _is_place(before: list[str]) -> bool:
    """Whether the next part is where a movement goes, as in "tongue in the left cheek"."""
    return next(
        (word in _PLACES for word in reversed(before) if word not in _ARTICLES | {"left", "right", "one"}), False
    )


def _starts_phrase(phrase: _Phrase, word: str, following: str, before: list[str]) -> bool:
    """For gestures that follow each other with no word between, as in "eyes closed mouth open"."""
    if word in PARTS:
        return not _is_place(before) and (phrase.is_complete if phrase.part else not phrase.can_move(word))
    if word not in _ACTING:
        return False
    if phrase.part and not _can_move(word, phrase.part):
        return True
    if word == "close" and phrase.part in ("eye", "eyes") and following not in {*PARTS, *_ARTICLES}:
        return False  # "squeeze the eyes shut"
    return phrase.is_complete and (bool(phrase.actions) or following in {*PARTS, *_ARTICLES})


def _share_between(phrases: list[_Phrase]) -> None:
    for before, phrase in pairwise(phrases):
        is_bare = phrase.part and not (phrase.actions or phrase.directions or phrase.find_rule())
        if phrase.link in ("with", "using", "(") and is_bare:
            if not before.part and before.can_move(phrase.part):  # "look left with your head"
                before.part, before.cues = phrase.part, before.cues + phrase.cues
        elif is_bare and phrase.link in ("and", "&", "then", ",", "+") and before.can_move(phrase.part):
            phrase.cues += before.actions + before.directions  # "open eyes and mouth"
        elif not phrase.part and (before.part or before.implied_part) and _lacks_part(phrase, before):
            phrase.part = before.part or before.implied_part  # "look left, then right"
            if not phrase.actions:
                phrase.cues += [
                    action for action in before.actions if action in ("look", "tilt", "turn", "nod", "blink", "wink")
                ]
    for before, phrase in reversed(list(pairwise(phrases))):
        if phrase.link not in ("and", "&", "then", "/", "or"):
            continue
        if not before.part and before.actions and not before.implied_part:
            before.part = phrase.part  # "raise and lower the eyebrows"
        elif before.part and not before.directions and not before.is_complete and phrase.can_move(before.part):
            before.cues += (
                phrase.directions if before.actions else phrase.actions + phrase.directions
            )  # "head and eyes left"


def _lacks_part(phrase: _Phrase, before: _Phrase) -> bool:
    if before.part == "elsewhere" and phrase.can_move(before.part):
        return True  # "palm open, turning left"
    if phrase.implied_part:
        return bool({"it", "them"} & set(phrase.cues)) and phrase.can_move(before.part)
    # Going back to the middle ends a movement; it is not another one.
    return bool(phrase.actions or set(phrase.directions) - {"back", "forward"}) and "back" not in phrase.cues
