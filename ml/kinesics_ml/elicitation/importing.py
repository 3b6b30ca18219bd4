"""Studies that were run elsewhere: long or wide tables, such as Google Forms exports and MTurk batch files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from kinesics_ml.elicitation.codebook import MAX_CODE_LENGTH, Codebook, load_codebook, recognise_codebook
from kinesics_ml.elicitation.proposals import INVALID, Coding, Combination, Frequency, Proposal, Referent
from kinesics_ml.elicitation.spelling import fold_text
from kinesics_ml.errors import InputError
from kinesics_ml.tables import Row, Source, Table, column_key, find_header, parse_number, read_rows

Role = Literal["", "participant", "referent", "proposal", "code", "category", "attribute", "frequency", "rating"]
ROLES: dict[Role, str] = {
    "": "Leave out",
    "participant": "Participant",
    "referent": "Referent",
    "proposal": "Proposal (text)",
    "code": "Code",
    "rating": "Rating (a number)",
    "category": "Referent's category",
    "attribute": "About the participant",
    "frequency": "Flow (once, held, repeated)",
}
NAMES: dict[Role, tuple[str, ...]] = {
    "participant": ("participant", "participant id", "worker id", "prolific pid", "prolific id", "subject",
                    "subject id", "pid", "person", "user", "user id", "respondent", "response id"),
    "referent": ("referent", "referent name", "task", "command", "cmd", "function", "input referent", "input task"),
    "proposal": ("proposal", "description", "text", "answer", "response", "answer proposal",
                 "answer description", "answer gesture"),
    "code": ("code", "codes", "sign", "gesture", "label"),
    "category": ("category",),
    "frequency": ("frequency",),
}  # fmt: skip
EXPECTED = tuple(name for names in NAMES.values() for name in names)
MAX_REFERENTS = 200
MAX_PARTICIPANTS = 20_000
MAX_PROPOSALS = 200_000
MAX_COLUMNS = 5000
MAX_NAME_LENGTH = 200
MAX_SCALES = 20

_ATTRIBUTE = re.compile(
    r"\b(age|gender|sex|group|condition|country|nationality|language|handedness|experience)\b", re.I
)
_BOOKKEEPING = re.compile(
    r"\b(timestamp|e-?mail|consent|agree|comments?|feedback|score|username|(start|completion) time)\b", re.I
)
_RATING = re.compile(
    r"rating|[a-z]score|\b(rate|eas[ey]|fit|good|suit|match|comfort|natural|intuitiv|memor|confiden|prefer|accept"
    r"|difficult|effort|fatigu|social|obvious)",
    re.I,
)
_MARK = re.compile(r"([-+]?\d{1,3}(?:[.,]\d+)?(?:[eE][-+]?0\d)?)(?:[:.)]?\s\D*)?")  # "6", "5,5" or "7 - Very easy"
_NOTHING = {"na", "n/a", "#n/a", "null", "nan"}  # how statistics programs and spreadsheets write an empty cell
_FREQUENCIES: dict[str, Frequency] = {"once": "once", "held": "held", "repeated": "repeated"}


@dataclass(frozen=True)
class Column:
    role: Role = ""
    # In a wide table, whose proposal, code or rating this column holds: a referent's where each row is a person, and
    # a person's where each row is a referent. A rating without one is of the nearest proposal or code on its left.
    owner: str = ""


@dataclass
class _Block:
    """The columns of one proposal."""

    columns: dict[Role, int] = field(default_factory=dict)
    ratings: dict[str, int] = field(default_factory=dict)  # by scale


@dataclass(frozen=True)
class ImportedStudy:
    referents: list[Referent]
    proposals: list[Proposal]
    attributes: dict[str, dict[str, str]]  # by participant
    codebook: Codebook | None  # the built-in one that the codes come from, if any

    @property
    def participants(self) -> list[str]:
        return list(dict.fromkeys(proposal.participant for proposal in self.proposals))

    @property
    def codes(self) -> list[str]:
        codings = dict.fromkeys(proposal.coding for proposal in self.proposals)
        return list(dict.fromkeys(code for coding in codings if coding for code in coding.codes))


def read_study_table(source: Source, name: str, *, has_header: bool | None = None) -> Table:
    """Unless told, a table has a header if its first row holds anything but numbers."""
    rows = read_rows(source, name, expect=EXPECTED)
    if not rows:
        raise InputError(f"{name} is empty.")
    width = max(len(row.cells) for row in rows)
    if width > MAX_COLUMNS:
        raise InputError(f"{name} has {width:,} columns. The limit is {MAX_COLUMNS:,}.")
    header, *body = rows[find_header(rows, EXPECTED) :]
    if has_header is None:
        has_header = any(cell and parse_number(cell) is None for cell in header.cells)
    if not has_header:
        return Table(name, Row(header.line, tuple(f"Column {at + 1}" for at in range(width))), (header, *body))
    return Table(name, header, tuple(row for row in body if row.cells != header.cells))


def guess_columns(table: Table) -> list[Column]:
    """A first mapping, for the user to correct."""
    titles = table.header.cells
    columns = [Column("attribute" if _ATTRIBUTE.search(title.replace("_", " ")) else "") for title in titles]
    keys = [column_key(title) for title in titles]
    for role, names in NAMES.items():
        if (at := next((keys.index(key) for key in map(column_key, names) if key in keys), None)) is not None:
            columns[at] = Column(role)
    for at, title in enumerate(titles):
        if not columns[at].role and _RATING.search(title.replace("_", " ")) and _holds_marks(table, at):
            columns[at] = Column("rating")
    roles = {column.role for column in columns}
    if "referent" in roles and roles & {"proposal", "code"}:
        return columns
    if "participant" not in roles and "referent" not in roles and re.match(r"id(?![a-z])", titles[0], re.I):
        columns[0] = Column("participant")
    free = {at: title for at, title in enumerate(titles) if title and not columns[at].role}
    for at, column in (_guess_numbered(free) or _guess_questions(table, free, "referent" in roles)).items():
        columns[at] = column
    owners = sorted({column.owner for column in columns} - {""}, key=len, reverse=True)
    for at in (at for at, column in enumerate(columns) if column.role == "rating"):
        columns[at] = Column("rating", next((one for one in owners if _name_scale(titles[at], one) != titles[at]), ""))
    return columns if owners else [Column() if column.role == "rating" else column for column in columns]


def _holds_marks(table: Table, column: int) -> bool:
    cells = [cell for row in table.rows[:200] if (cell := _read_cell(row, column))]
    return 2 * sum(bool(_MARK.fullmatch(cell)) for cell in cells) > len(cells)


def _name_scale(title: str, owner: str) -> str:
    """A rating's title without its owner: “Ease [Mute]” and “ease12” are on the scales “Ease” and “ease”."""
    edge = r"\d" if owner.isdecimal() else r"[^\W_]"
    named = rf"[\s_.\[(“\"]*(?<!{edge}){re.escape(owner)}(?!{edge})[_.\])”\"]*"
    return (owner and re.sub(named, "", title, count=1, flags=re.I).strip()) or title


def _guess_numbered(titles: dict[int, str]) -> dict[int, Column]:
    """Blocks such as c1_command, c1_description, c2_command … or key1, gesture1, key2 …"""
    stems: dict[str, dict[int, str]] = {}
    for at, title in titles.items():
        if match := re.fullmatch(r"([^\W\d_]{0,2}\d+)[\W_]+(\w+)", title):
            stems.setdefault(column_key(match[2]), {})[at] = match[1]
        elif match := re.fullmatch(r"(\D+?)[\W_]*(\d+)", title):
            stems.setdefault(column_key(match[1]), {})[at] = match[2]
    guessed = {}
    wanted: dict[Role, tuple[str, ...]] = {"proposal": NAMES["proposal"], "code": (*NAMES["code"], "command")}
    for role, names in wanted.items():
        block = next((stems[key] for key in map(column_key, names) if len(stems.get(key, ())) > 1), {})
        guessed.update({at: Column(role, owner) for at, owner in block.items()})
    return guessed


def _guess_questions(table: Table, titles: dict[int, str], rows_are_referents: bool) -> dict[int, Column]:
    """One column for each referent, as a form writes them, or one for each person."""
    if rows_are_referents:
        return {at: Column("code", title) for at, title in titles.items()}
    if answers := {at: title[7:] for at, title in titles.items() if title.startswith("Answer.")}:
        titles = answers
    guessed = {}
    for at, title in titles.items():
        cells = [cell for row in table.rows[:200] if (cell := row.cell(at))]
        worded = 2 * sum(bool(re.search(r"[^\W\d_]", cell)) for cell in cells) > len(cells)
        if worded and not _BOOKKEEPING.search(title) and not {cell.lower() for cell in cells} <= {"yes", "no"}:
            quoted = re.search(r"\[(.+)\]|[“\"](.+)[”\"]", title)
            guessed[at] = Column("proposal", ((quoted[1] or quoted[2]) if quoted else title)[:MAX_NAME_LENGTH])
    return guessed


def import_proposals(table: Table, columns: Sequence[Column], *, ignore_case: bool = False) -> ImportedStudy:
    """`columns` says what each column holds. Without a participant column, each row of a wide table is a person."""
    single, blocks = _check_columns(table, columns)
    referents: dict[str, Referent] = {}
    attributes: dict[str, dict[str, str]] = {}
    found: list[tuple[str, str, str, str, str, dict[str, float]]] = []
    described = [(at, table.header.cell(at)) for at, column in enumerate(columns) if column.role == "attribute"]
    for row, participant, name, block in _walk(table, single, blocks):
        text, code = (_read_cell(row, block.columns.get(role)) for role in ("proposal", "code"))
        if not (text or code):
            continue
        for role, value in (("participant", participant), ("referent", name)):
            if not value:
                raise InputError(f"{table.place(row)}: the {role} is missing. Give it on every row.")
        if max(len(name), len(participant)) > MAX_NAME_LENGTH:
            raise InputError(f"{table.place(row)}: “{max(name, participant, key=len)[:40]}…” is too long for a name.")
        if len(code) > MAX_CODE_LENGTH:
            raise InputError(f"{table.place(row)}: a code may have {MAX_CODE_LENGTH} characters. Is this column text?")
        referent = referents.get(_fold(name)) or referents.setdefault(
            _fold(name), Referent(" ".join(name.split()), row.cell(single.get("category")))
        )
        if len(referents) > MAX_REFERENTS or len(attributes) > MAX_PARTICIPANTS or len(found) >= MAX_PROPOSALS:
            raise InputError(
                f"{table.place(row)}: a study may have {MAX_REFERENTS} referents, {MAX_PARTICIPANTS:,} participants "
                f"and {MAX_PROPOSALS:,} proposals."
            )
        attributes.setdefault(participant, {}).update({title: row.cell(at) for at, title in described if row.cell(at)})
        ratings = {scale: _read_mark(table, row, at) for scale, at in block.ratings.items() if _read_cell(row, at)}
        found.append((participant, referent.name, text, code, row.cell(single.get("frequency")).lower(), ratings))
    if not found:
        raise InputError(f"{table.name} holds no proposals in the chosen columns.")

    people = _match_participants((participant, referent) for participant, referent, *_ in found)
    codings, codebook = read_codings((code for _, _, _, code, *_ in found if code), ignore_case)
    proposals = []
    for participant, name, text, code, frequency, ratings in found:
        coding = codings.get(code)
        if coding and coding.gestures and frequency in _FREQUENCIES:
            coding = replace(coding, frequency=_FREQUENCIES[frequency])
        proposals.append(Proposal(people[participant], name, coding, text, ratings))
    return ImportedStudy(
        list(referents.values()), proposals, {name: attributes[name] for name in people.values()}, codebook
    )


def _check_columns(table: Table, columns: Sequence[Column]) -> tuple[dict[Role, int], dict[str, _Block]]:
    """The columns that describe a row, and those of each owner."""
    single: dict[Role, int] = {}
    blocks: dict[str, _Block] = {}
    is_long = {"participant", "referent"} <= {column.role for column in columns}
    for at, column in enumerate(columns):
        if column.role in ("", "attribute", "rating"):
            continue
        places = single
        if column.role in ("proposal", "code"):
            places = blocks.setdefault(column.owner or ("" if is_long else table.header.cell(at)), _Block()).columns
        if column.role in places:
            first, second = table.header.cell(places[column.role]), table.header.cell(at)
            raise InputError(f"“{first}” and “{second}” cannot both hold the same {column.role}. Leave one out.")
        places[column.role] = at
    if not blocks:
        raise InputError("Choose at least one column that holds proposals or codes.")
    for at in (at for at, column in enumerate(columns) if column.role == "rating"):
        _add_rating(blocks, at, table.header.cell(at) or "Rating", columns[at].owner)
    return single, blocks


def _add_rating(blocks: dict[str, _Block], column: int, title: str, owner: str) -> None:
    if not owner:
        starts = {min(block.columns.values()): name for name, block in blocks.items()}
        owner = starts[max((start for start in starts if start < column), default=min(starts))]
    if owner not in blocks:
        raise InputError(f"“{title}” rates “{owner}”, which has no column of proposals or codes.")
    scale = _name_scale(title, owner)[:MAX_NAME_LENGTH]
    if blocks[owner].ratings.setdefault(scale, column) != column:
        raise InputError(f"Two columns hold the rating “{scale}” of the same proposal. Leave one out.")
    if len({scale for block in blocks.values() for scale in block.ratings}) > MAX_SCALES:
        raise InputError(f"A study may have {MAX_SCALES} kinds of rating. Give the columns of one kind the same title.")


def _read_mark(table: Table, row: Row, column: int) -> float:
    if not (mark := _MARK.fullmatch(row.cell(column))):
        title = table.header.cell(column)[:40]
        raise InputError(f"{table.place(row)}: “{row.cell(column)[:40]}” under “{title}” is not a rating, such as 5.")
    number = float(mark[1].replace(",", "."))
    return int(number) if number.is_integer() else number


def _walk(table: Table, single: dict[Role, int], blocks: dict[str, _Block]) -> Iterator[tuple[Row, str, str, _Block]]:
    """Each proposal's row, participant, referent and columns."""
    for number, row in enumerate(table.rows, 1):
        table.check_width(row)
        for owner, block in blocks.items():
            referent = row.cell(single["referent"]) if "referent" in single else owner
            if "participant" in single:
                yield row, row.cell(single["participant"]), referent, block
            else:
                yield row, owner if "referent" in single else f"Row {number}", referent, block


def _read_cell(row: Row, column: int | None) -> str:
    cell = row.cell(column)
    return "" if cell.lower() in _NOTHING else cell


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return fold_text(name) or name


def _match_participants(answers: Iterable[tuple[str, str]]) -> dict[str, str]:
    """“p1” is “P1”, unless both answered the same referent."""
    pairs = dict.fromkeys(answers)
    counts = Counter((_fold(participant), referent) for participant, referent in pairs)
    apart = {participant for (participant, _), count in counts.items() if count > 1}
    first: dict[str, str] = {}
    return {name: name if _fold(name) in apart else first.setdefault(_fold(name), name) for name, _ in pairs}


def read_codings(cells: Iterable[str], ignore_case: bool = False) -> tuple[dict[str, Coding], Codebook | None]:
    """“x + y” and “x then y” are two gestures in that order, except that FACS codes with + happen together."""
    steps = {cell: [_split(step) for step in re.split(r"(?i)\s+then\s+", cell)] for cell in dict.fromkeys(cells)}
    invalid = {cell: INVALID for cell in steps if cell.lower() == "invalid"}
    parts = {cell: [part for step in steps[cell] for part in step] for cell in steps if cell not in invalid}
    built_in = recognise_codebook(part for listed in parts.values() for part in listed)
    codebook = load_codebook(built_in) if built_in else None
    leading = dict.fromkeys(listed[0] for listed in parts.values())
    spellings = {_fold(part): part for part in reversed(leading)}

    def spell(part: str) -> str:
        """Only a compound's first part is capitalised, so a later one takes its spelling from elsewhere."""
        if codebook:
            return codebook.find(part) or part
        return part if part in leading and not ignore_case else spellings.setdefault(_fold(part), part)

    codings = {}
    for cell, listed in parts.items():
        combination: Combination = "sequence" if len(steps[cell]) > 1 else ""
        if combination:
            gestures = tuple(tuple(map(spell, step)) for step in steps[cell])
        else:
            gestures = tuple((spell(part),) for part in listed)
            if codebook:
                gestures = codebook.factor(code for (code,) in gestures)
                combination = "together" if len(gestures) > 1 else ""
        codings[cell] = Coding(gestures, combination, frequency="")
    return codings | invalid, codebook


def _split(cell: str) -> list[str]:
    """The keys “+” and “ctrl++” stay whole."""
    plain = re.sub(r"(?<=\w\w)\.$", "", unicodedata.normalize("NFKC", cell))
    parts = [" ".join(part.split()) for part in plain.split("+")]
    return parts if all(parts) else [cell]
