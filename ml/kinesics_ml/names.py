"""Telling when two spellings of a label, a code or a person are one name."""

import re
from collections import Counter
from collections.abc import Iterable
from unicodedata import normalize


def name_key(name: str) -> str:
    """Equal for “Swipe left” and “swipe  LEFT.”. A lone letter keeps its case: “A” and “a” can be two gestures."""
    plain = re.sub(r"(?<=\w\w)\.$", "", " ".join(normalize("NFKC", name).split()))
    return re.sub(r"[^\W_]{2,}", lambda word: word[0].casefold(), plain)


def unify_names(names: Iterable[str], known: Iterable[str] = ()) -> dict[str, str]:
    """The spelling to use for each name: as it is `known` already, or else as it is written most often."""
    counts, exact = Counter(names), dict.fromkeys(known)
    spellings: dict[str, str] = {}
    for name in (*exact, *(name for name, _ in counts.most_common())):
        spellings.setdefault(name_key(name), name)
    return {name: name if name in exact else spellings[name_key(name)] for name in counts}
