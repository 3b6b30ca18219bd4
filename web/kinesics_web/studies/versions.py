"""Saving designs so that an edit never changes what a stored answer means."""

from collections.abc import Sequence
from functools import lru_cache
from uuid import UUID

from django.db import transaction
from django.http import Http404

from kinesics_ml.errors import InputError
from kinesics_web.studies import media
from kinesics_web.studies.design import Design, DesignQuestion, DesignRating
from kinesics_web.studies.models import Referent, Study, StudyKind, Version


def lock_study(study: Study) -> Study:
    """A fresh copy, held until the transaction ends. On SQLite the transaction is itself the lock."""
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


@lru_cache(maxsize=64)
def load_design(version_id: UUID) -> Design:
    """Shared between requests: copy it before you change it."""
    return Design.model_validate(Version.objects.get(pk=version_id).design)


def current_version(study: Study) -> Version:
    if version := study.versions.defer("design").last():
        return version
    raise Http404("An imported study has no design.")


def current_design(study: Study) -> Design:
    try:
        return load_design(current_version(study).pk)
    except Version.DoesNotExist:  # a save has just replaced it, as nobody had used it
        return current_design(study)


def used_versions(study: Study) -> list[Version]:
    return list(study.versions.filter(pk__in=study.participants.values("version")))


def save_design(study: Study, design: Design, *, revision: int | None = None, corrects: bool = False) -> Version:
    """A changed referent, rating or question starts afresh, unless the change only `corrects` its wording."""
    if (study.kind == StudyKind.IDENTIFICATION) != bool(design.gestures):
        raise InputError("An identification study needs gestures to show, and no other study takes them.")
    design = design.model_copy(deep=True)
    with transaction.atomic():
        locked = lock_study(study)
        if revision is not None and revision != locked.revision:
            raise InputError("Someone has saved this design since you opened it. Copy your changes, then reload.")
        media.require_present(study, design.media)
        used = used_versions(study)
        number = used[-1].number + 1 if used else 1
        earlier = [(version.number, load_design(version.pk)) for version in reversed(used)]
        _bind_referents(study, design, earlier, corrects)
        _bind_columns(design.ratings, [each for _, old in earlier for each in old.ratings], number, corrects)
        _bind_columns(design.questions, [each for _, old in earlier for each in old.questions], number, corrects)
        study.versions.exclude(pk__in=[version.pk for version in used]).delete()
        study.media.exclude(name__in=design.media.union(*(old.media for _, old in earlier))).delete()
        study.revision = locked.revision + 1
        study.save(update_fields=["revision"])
        if earlier and earlier[0][1] == design:
            return used[-1]
        return study.versions.create(number=number, design=design.model_dump())


def _bind_referents(study: Study, design: Design, earlier: list[tuple[int, Design]], corrects: bool) -> None:
    """Give each referent its row. A row that anyone has been asked about keeps its meaning."""
    rows = {row.pk: row for row in study.referents.all()}
    asked = {old.id: (number, old) for number, version in reversed(earlier) for old in version.referents}
    by_meaning = {old.meaning: old.id for _, version in reversed(earlier) for old in version.referents}
    free = set(rows)
    for position, referent in enumerate(design.referents):
        reusable = referent.id if corrects or referent.id not in asked else None
        match = next((pk for pk in (by_meaning.get(referent.meaning), reusable) if pk in free), None)
        row = rows[match] if match else Referent(study=study)
        row.name, row.category, row.pair, row.action = referent.name, referent.category, referent.pair, referent.action
        row.position, row.retired = position, False
        row.save()
        referent.id = row.pk
        free.discard(row.pk)

    study.referents.filter(pk__in=free - asked.keys()).delete()
    taken = {referent.name.casefold() for referent in design.referents}
    for position, pk in enumerate(sorted(free & asked.keys(), reverse=True), len(design.referents)):
        number, old = asked[pk]
        name = f"{old.name} (version {number})" if old.name.casefold() in taken else old.name
        taken.add(name.casefold())
        study.referents.filter(pk=pk).update(name=name, position=position, pair="", retired=True)


def _bind_columns(
    items: Sequence[DesignRating | DesignQuestion],
    earlier: Sequence[DesignRating | DesignQuestion],
    number: int,
    corrects: bool,
) -> None:
    """Answers to a changed question go into a new column. A changed scale is never a mere correction."""
    taken = {old.column for old in earlier}
    for item in items:
        alike = [old for old in earlier if (old.name, old.scale) == (item.name, item.scale)]
        same = [old for old in alike if old.meaning == item.meaning] or (alike if corrects else [])
        item.column = same[0].column if same else item.name
        while not same and item.column in taken:
            item.column += f" (version {number})"
        taken.add(item.column)
