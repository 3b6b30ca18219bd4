"""A study's codebook: starting it, and adding, changing and merging codes midway."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet

from kinesics_ml.elicitation import codebook as library
from kinesics_ml.elicitation import proposals
from kinesics_ml.errors import InputError
from kinesics_web.coding.models import Code, Codebook, Coding
from kinesics_web.projects import access
from kinesics_web.projects.models import Role
from kinesics_web.studies.models import Study

MAX_CODES = 5000
MAX_FILE_BYTES = 2_000_000


class Codes:
    """Translates between stored codings, which hold ids, and the library's, which hold codes after merging."""

    def __init__(self, study: Study) -> None:
        self.rows = {row.pk: row for row in study.codes.all()}
        self._ids = {row.code: row.pk for row in self.rows.values()}
        self._read: dict[tuple[str, str, str], proposals.Coding] = {}

    def follow(self, row: Code) -> Code:
        while row.merged_into_id:
            row = self.rows[row.merged_into_id]
        return row

    @cached_property
    def codebook(self) -> library.Codebook:
        meanings: dict[Code, list[str]] = {row: [] for row in self.rows.values() if not row.merged_into_id}
        for row in self.rows.values():
            meanings[self.follow(row)] += row.facs.upper().split()
        return library.Codebook(
            tuple(
                library.Code(r.code, r.name, r.area, r.valence, r.opposite, tuple(facs)) for r, facs in meanings.items()
            )
        )

    def read_gesture(self, stored: str) -> proposals.Gesture:
        rows = (self.rows.get(int(pk)) for pk in stored.split("+"))
        return proposals.order_codes(self.follow(row).code for row in rows if row)

    def read(self, gestures: str, combination: Any, frequency: Any) -> proposals.Coding:
        key = gestures, combination, frequency
        if key not in self._read:
            found = tuple(map(self.read_gesture, gestures.split()))
            if len(set(found)) == 1:  # a merge can make two gestures one
                found = found[:1]
            self._read[key] = proposals.Coding(found, combination if len(found) > 1 else "", frequency)
        return self._read[key]

    def write(self, gestures: Iterable[Iterable[str]]) -> str:
        def find(code: str) -> str:
            pk = self._ids.get(code) or self._ids.get(self.codebook.find(code) or "")
            if pk is None:
                raise InputError(f"The codebook has no code “{code}”. Somebody may have renamed it.")
            return str(pk)

        return " ".join("+".join(map(find, gesture)) for gesture in gestures)


def list_codings(study: Study) -> QuerySet[Coding]:
    return Coding.objects.filter(proposal__participant__study=study)


def find_codebook(study: Study) -> Codebook | None:
    return Codebook.objects.filter(study=study).first()


@contextmanager
def changing(study: Study) -> Iterator[None]:
    """Locks the codebook, so that changes to one study's codes and codings take turns."""
    with transaction.atomic():
        if not Codebook.objects.filter(study=study).select_for_update().first():
            raise InputError("Choose a codebook for this study first.")
        yield


def require_may_start(study: Study) -> None:
    """A coder who finds no codebook may choose one. Replacing one is for editors."""
    access.require(study, Role.EDITOR if find_codebook(study) else Role.ANNOTATOR)


@transaction.atomic
def start_codebook(study: Study, base: str) -> None:
    Codebook.objects.get_or_create(study=study, defaults={"base": base})
    with changing(study):
        if list_codings(study).exists():
            raise InputError("Proposals are already coded with this codebook. Add, rename or merge its codes instead.")
        study.codes.all().delete()
        Codebook.objects.filter(study=study).update(base=base)
        if base in library.BUILT_IN:
            add_codes(study, library.load_codebook(base).codes)


def add_codes(study: Study, codes: Iterable[library.Code]) -> int:
    """Codes that the study already has stay as they are."""
    with changing(study):
        known = set(study.codes.values_list("code", flat=True))
        rows = [
            Code(
                study=study,
                code=c.code,
                name=c.name[:200],
                area=c.area[:50],
                valence=c.valence,
                opposite=c.opposite[:200],
                facs=" ".join(c.facs)[:200],
            )
            for c in codes
            if c.code not in known
        ]
        _check_room(len(known) + len(rows))
        return len(Code.objects.bulk_create(rows, batch_size=500))


def add_codes_from_file(study: Study, file: Any) -> int:
    if file.size > MAX_FILE_BYTES:
        raise InputError(f"A codebook file may have {MAX_FILE_BYTES // 10**6} MB.")
    return add_codes(study, library.read_codebook(file.read(), file.name).codes)


def save_code(code: Code) -> Code:
    """A new or a changed code. Codings follow a renamed one."""
    study = code.study
    code.code, code.area = " ".join(code.code.split()), code.area.lower()
    with changing(study):
        rows = Codes(study).rows
        before = rows.pop(code.pk, None)
        if not before or before.code != code.code:
            if "+" in code.code or " then " in code.code or code.code.lower() == "invalid":
                raise InputError("Tables use “+”, “then” and “invalid” to write codings, so a code cannot.")
            if any(row.code == code.code for row in rows.values()):
                raise InputError(f"The code “{code.code}” exists. To make two codes one, merge them.")
        if unknown := [name for name in code.facs.upper().split() if name not in library.load_codebook("facs")]:
            raise InputError(f"“{unknown[0]}” is not a standard FACS code.")
        _check_room(len(rows) + 1)
        code.merged_into_id = before.merged_into_id if before else None
        code.save()
        if before:
            study.codes.filter(opposite=before.code).update(opposite=code.code)
    return code


def merge_code(code: Code, target_id: int) -> None:
    with changing(code.study):
        codes = Codes(code.study)
        target = codes.rows.get(target_id)
        if target is None or target.merged_into_id or target == code:
            raise InputError("Choose another code of this study, one that is not merged itself.")
        Code.objects.filter(pk=code.pk).update(merged_into=target)


def undo_merge(code: Code) -> None:
    with changing(code.study):
        Code.objects.filter(pk=code.pk).update(merged_into=None)


def delete_code(code: Code) -> None:
    with changing(code.study):
        if count_uses(code.study)[code.pk] or Code.objects.filter(merged_into=code).exists():
            raise InputError(f"“{code.code}” is in use. Merge it into another code instead.")
        code.delete()


def count_uses(study: Study) -> Counter[int]:
    """How many codings hold each code, by its id."""
    uses: Counter[int] = Counter()
    for gestures, times in list_codings(study).order_by().values_list("gestures").annotate(Count("pk")):
        uses.update(dict.fromkeys(map(int, gestures.replace("+", " ").split()), times))
    return uses


def _check_room(size: int) -> None:
    if size > MAX_CODES:
        raise InputError(f"A codebook may have {MAX_CODES:,} codes.")
