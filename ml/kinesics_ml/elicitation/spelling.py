"""Turning typed words into the lexicon's concepts, through endings, synonyms and typos."""

import re
import unicodedata
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from kinesics_ml.elicitation import lexicon

RARE = 100  # a word counted less often than this in the English list, such as "clos", is more likely a typo
_TABLES = (lexicon.PARTS, lexicon.ACTIONS, lexicon.FEELINGS, lexicon.DIRECTIONS, lexicon.MANNERS, lexicon.FLOW)
_MAIN = lexicon.PARTS.keys() | lexicon.ACTIONS.keys() | lexicon.DIRECTIONS.keys()
_FILLERS = {"my", "your", "the", "to", "both"}


def _inflect(word: str) -> set[str]:
    stems = {word.removesuffix("e"), word + word[-1]}
    return {word + "s", word + "es", *(stem + ending for stem in stems for ending in ("ing", "ed"))}


def _list_words() -> dict[str, str]:
    words = {word: concept for table in _TABLES for concept, others in table.items() for word in (concept, *others)}
    words["sideways"] = "side"  # the concept of that name is "side to side"
    # "news" is no form of "new", nor "being" of "be": very short words and manners take no endings.
    inflected = {
        form: concept
        for word, concept in words.items()
        if len(word) > 2 and (concept not in lexicon.MANNERS or concept in ("move", "corner"))
        for form in _inflect(word)
    }
    return inflected | words


WORDS = _list_words()


@lru_cache(maxsize=20_000)
def fold_text(text: str) -> str:
    """Equal for texts that differ only in case, spacing or a final full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()).rstrip(" .!。")


def read_concepts(text: str) -> list[str]:
    """Words outside the lexicon, and punctuation, pass through."""
    text = fold_text(re.sub(r"\s*\n\s*", ", ", text.strip()))
    for meaning, faces in lexicon.EMOJI.items():
        for face in faces.split():
            if face in text:
                text = re.sub(re.escape(face) + r"(?![a-z])", f" {meaning} ", text)
    for pattern, replacement in lexicon.IDIOMS:
        text = re.sub(pattern, replacement, text)
    typed = re.findall(r"[^\W\d_]+|\d+|[,;.!?+&/>→()]", text.replace("'", ""))
    words = [concept for word in typed for concept in _read_word(word)]
    content = [at for at, word in enumerate(words) if word not in _FILLERS]
    for place, at in enumerate(content):
        if meant := lexicon.SLIPS.get(words[at]):
            beside = {words[other] for other in content[max(0, place - 1) : place + 2]}
            fitting = (
                lexicon.ACTIONS.keys() if meant in lexicon.PARTS else lexicon.PARTS.keys() | lexicon.DIRECTIONS.keys()
            )
            if beside & (fitting | {"eye", "look"}) and (meant != "nose" or "wrinkle" in beside):
                words[at] = meant
    return words


@lru_cache(maxsize=20_000)
def _read_word(word: str) -> tuple[str, ...]:
    if word in WORDS:
        return (WORDS[word],)
    if not 3 <= len(word) <= 20 or not word.isascii() or word in lexicon.SLIPS or load_english()[word] >= RARE:
        return (word,)
    word = re.sub(r"(.)\1{2,}", r"\1", word)
    near = process.extract(word, list(WORDS), scorer=OSA.distance, score_cutoff=1 + (len(word) >= 6), limit=None)
    # A typo keeps most of its word, so the further it strays the more of the outline has to match.
    likely = [
        (
            distance,
            WORDS[known] not in _MAIN,
            not known.startswith(WORDS[known][:3]),
            sorted(known) != sorted(word),
            -len(known),
            known,
        )
        for known, distance, _ in near
        if (known[0] == word[0] or (distance == 1 and (len(word) >= 4 or sorted(known) == sorted(word))))
        and (distance < 2 or _keeps_outline(word, known))
    ]
    cuts = ((WORDS.get(word[:cut], ""), WORDS.get(word[cut:], "")) for cut in range(2, len(word) - 1))
    joined = next((halves for halves in cuts if set(halves) <= _MAIN), None)  # "headshake", "lookup"
    if likely and (min(likely)[0] < 2 or not joined):
        return (WORDS[min(likely)[-1]],)
    return joined or (word,)


def _keeps_outline(typed: str, known: str) -> bool:
    """Two slips are believed only where no English word is nearer, as “volume” is to “volumme”."""
    return len(known) >= 6 and not load_english().known(load_english().edit_distance_1(typed))


@cache
def load_english() -> SpellChecker:
    return SpellChecker(distance=1)
