"""Codebooks: the codes that proposals are described in."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from kinesics_ml.elicitation.proposals import Coding, Gesture, order_codes
from kinesics_ml.errors import InputError
from kinesics_ml.tables import Source, read_table

BUILT_IN = {"facs": "Standard FACS", "face-commands": "The groups of Face Commands (Table 4)"}
COLUMNS = ("code", "name", "area", "valence", "opposite", "facs")
VALENCES = ("positive", "negative")
MAX_CODE_LENGTH = 200

# Movements that everyday words name as one, though FACS takes several codes for them.
_COMPOUND_NAMES = {
    frozenset({"AU1", "AU2"}): "Raise eyebrows",
    frozenset({"AU1", "AU2", "AU5"}): "Surprised face",
    frozenset({"AU55", "AU56"}): "Head tilt to either side",
    frozenset({"AU51", "AU52"}): "Head turn to either side",
    frozenset({"AU61", "AU62"}): "Eyes to either side",
}
_ANTONYMS = (
    "on off,up down,in out,open close,left right,next previous,next back,forward back,forward backward,start stop,"
    "play stop,play pause,raise lower,increase decrease,maximize minimize,accept reject,answer ignore,show hide,"
    "grab release,push pull,enlarge shrink,louder quieter,enable disable,redo undo,top bottom,cw ccw,"
    "clockwise counterclockwise,clockwise anticlockwise,away towards"
)
_OPPOSED = {frozenset(pair.split()) for pair in _ANTONYMS.split(",")}


@dataclass(frozen=True)
class Code:
    code: str
    name: str = ""
    area: str = ""
    valence: str = ""  # "positive" takes in high arousal and "negative" low arousal (Masai et al., §3.2.3)
    opposite: str = ""  # a code that makes a natural pair with this one
    facs: tuple[str, ...] = ()  # the standard codes that mean this one, whatever its own number

    @property
    def short_name(self) -> str:
        """“Smile” for FACS's “Smile (lip corner puller)”."""
        return (self.name.partition(" (")[0] if self.facs else self.name) or self.code


@dataclass(frozen=True)
class Codebook:
    codes: tuple[Code, ...] = ()

    @cached_property
    def _by_code(self) -> dict[str, Code]:
        return {code.code: code for code in self.codes}

    def __contains__(self, code: str) -> bool:
        return code in self._by_code

    def __getitem__(self, code: str) -> Code:
        """A code that is not listed has only its name."""
        return self._by_code.get(code) or Code(code)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {_spell(code.code): code.code for code in self.codes}

    def find(self, text: str) -> str | None:
        """The code as this codebook spells it. “au 19”, “AD19” and “19” are one code."""
        return text if text in self else self._by_spelling.get(_spell(text))

    def describe(self, gesture: Gesture) -> str:
        if all(self[code].facs == (code,) for code in gesture) and frozenset(gesture) in _COMPOUND_NAMES:
            return _COMPOUND_NAMES[frozenset(gesture)]
        return " + ".join(self[code].short_name for code in gesture)

    @property
    def compounds(self) -> list[Gesture]:
        """The movements that take several of these codes."""
        return [order_codes(codes) for codes in _COMPOUND_NAMES if all(self[code].facs == (code,) for code in codes)]

    def describe_coding(self, coding: Coding) -> str:
        joint = ", then " if coding.combination == "sequence" else " + "
        return joint.join(map(self.describe, coding.gestures)) or "Invalid"

    def factor(self, codes: Iterable[str]) -> tuple[Gesture, ...]:
        """Each code is a gesture of its own, except those that make one movement between them."""
        rest = dict.fromkeys(codes)
        gestures = []
        for compound in sorted(_COMPOUND_NAMES, key=len, reverse=True):
            if compound <= rest.keys():
                gestures.append(order_codes(compound))
                rest = {code: None for code in rest if code not in compound}
        return (*gestures, *((code,) for code in rest))

    def find_area(self, gesture: Gesture) -> str:
        areas = {self[code].area for code in gesture} - {""}
        return "several" if len(areas) > 1 else next(iter(areas), "")

    def find_valence(self, gesture: Gesture) -> str:
        """Negative wins, since a sad or a fearful face also raises the inner brow."""
        valences = {self[code].valence for code in gesture}
        return "negative" if "negative" in valences else "positive" if "positive" in valences else ""

    def are_opposite(self, one: Gesture, other: Gesture) -> bool:
        declared = any(self[a].opposite == b or self[b].opposite == a for a in one for b in other)
        return declared or are_opposite_names(self.describe(one), self.describe(other))


def list_lookalikes(codes: Iterable[str]) -> list[list[str]]:
    """Codes that differ only in letter case. They stay apart, since for keys “A” and “a” can be two signs."""
    alike: dict[str, list[str]] = {}
    for code in codes:
        alike.setdefault(code.casefold(), []).append(code)
    return [spellings for spellings in alike.values() if len(spellings) > 1]


def are_opposite_names(one: str, other: str) -> bool:
    """Such as “Volume up” and “Volume down”, or “Mute” and “Unmute”."""
    these, those = (set(re.findall(r"\w+", name.casefold())) for name in (one, other))
    if len(these - those) != 1 or len(those - these) != 1:
        return False
    shorter, longer = sorted(these ^ those, key=len)
    return longer == f"un{shorter}" or frozenset(these ^ those) in _OPPOSED


@cache
def load_codebook(name: str) -> Codebook:
    """One of `BUILT_IN`."""
    return read_codebook(Path(__file__).parent / "codebooks" / f"{name}.csv")


def read_codebook(source: Source, name: str = "") -> Codebook:
    table = read_table(source, name, expect=COLUMNS)
    columns = [table.require("code"), table.find("name", "description", "label"), table.find("area", "region")]
    columns += map(table.find, COLUMNS[3:])
    codes: dict[str, Code] = {}
    for row in table.rows:
        table.check_width(row)
        code, title, area, valence, opposite, facs = (" ".join(row.cell(column).split()) for column in columns)
        if not code or len(code) > MAX_CODE_LENGTH:
            raise InputError(f"{table.place(row)}: a code needs 1 to {MAX_CODE_LENGTH} characters.")
        if code in codes:
            raise InputError(f"{table.place(row)}: the code “{code}” is listed twice.")
        if valence.lower() not in ("", "neutral", *VALENCES):
            raise InputError(f"{table.place(row)}: the valence “{valence}” is not positive, negative or neutral.")
        valence = valence.lower().replace("neutral", "")
        meanings = tuple(re.findall(r"[A-Z]*\d+|\w+", re.sub(r"(?<=[A-Z]) (?=\d)", "", facs.upper())))
        codes[code] = Code(code, title, area.lower().replace("_", " "), valence, opposite, meanings)
    if not codes:
        raise InputError(f"{table.name} lists no codes below its header.")
    return Codebook(tuple(codes.values()))


def recognise_codebook(codes: Iterable[str]) -> str | None:
    """The built-in codebook that lists all of these codes. A bare number could be anybody's, so it does not count."""
    codes = set(codes)
    if codes and not any(code.isdigit() for code in codes):
        return next((name for name in BUILT_IN if all(map(load_codebook(name).find, codes))), None)
    return None


def _spell(code: str) -> str:
    return re.sub(r"^(?:au|ad)(?=\d+$)", "", "".join(code.casefold().split()))
