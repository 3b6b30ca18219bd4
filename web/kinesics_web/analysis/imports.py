"""Storing a study that was run elsewhere. The file itself is not kept, so erasing a participant leaves no copy."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils import timezone

from kinesics_ml.elicitation.codebook import Code, list_lookalikes, recognise_codebook
from kinesics_ml.elicitation.gesture_set import guess_pairs
from kinesics_ml.elicitation.importing import Column, ImportedStudy, guess_columns, import_proposals, read_study_table
from kinesics_ml.errors import InputError
from kinesics_ml.tables import Table
from kinesics_web.analysis.models import WaitingTable
from kinesics_web.coding.codebooks import Codes, add_codes, start_codebook
from kinesics_web.coding.codings import build_codings
from kinesics_web.coding.models import Coding, Source
from kinesics_web.datasets.storing import discarding_on_failure
from kinesics_web.jobs.models import Job, JobState
from kinesics_web.jobs.queue import start_job
from kinesics_web.projects.models import Project
from kinesics_web.studies.models import Participant, Proposal, Referent, Study, WorkerId

MAX_BYTES = 50_000_000
BATCH = 2000  # rows in one transaction; on SQLite, participants' answers wait for it
_PSEUDONYM = re.compile(r"[A-Za-z]{0,3}[ _-]?\d{1,6}")


def preview_import(file: Any, has_header: bool | None, columns: Sequence[Column] | None) -> dict[str, Any]:
    table, columns = _read(file, has_header, columns)
    spread = table.rows[:: len(table.rows) // 50 + 1]  # in a sorted table, the first rows all look alike
    preview: dict[str, Any] = {
        "has_header": not table.rows or table.rows[0].line != table.header.line,
        "columns": [
            {
                "title": title,
                "samples": [*dict.fromkeys(row.cell(at)[:80] for row in spread)][:4],
                "role": c.role,
                "owner": c.owner,
            }
            for at, (title, c) in enumerate(zip(table.header.cells, columns, strict=True))
        ],
        "problem": "",
        "found": None,
    }
    try:
        study = import_proposals(table, columns)
    except InputError as error:
        return preview | {"problem": str(error)}
    preview["found"] = {
        "participants": len(study.participants),
        "referents": [referent.name for referent in study.referents],
        "proposals": len(study.proposals),
        "coded": sum(proposal.coding is not None for proposal in study.proposals),
        "lookalikes": list_lookalikes(study.codes),
        "rows": [
            [p.participant, p.referent, p.text[:200], p.coding.sign if p.coding else ""] for p in study.proposals[:5]
        ],
    }
    return preview


def import_study(
    project: Project, name: str, file: Any, has_header: bool | None, columns: Sequence[Column] | None
) -> Study:
    with staging_study(project, name, file, has_header, columns) as study:
        study.save()
    return study


def start_import(
    project: Project, user: Any, name: str, file: Any, has_header: bool | None, columns: Sequence[Column] | None
) -> Job:
    _check_size(file)
    waiting, described = WaitingTable(), [asdict(column) for column in columns or ()]
    waiting.file.save("table", file, save=False)
    with discarding_on_failure([waiting.file]), transaction.atomic():
        options = {"name": name, "filename": file.name, "has_header": has_header, "columns": described}
        waiting.job = start_job(project, user, f"Import the study {name or file.name}", "analysis.import", **options)
        waiting.save()
    return waiting.job


def forget_tables() -> None:
    """Those whose job has failed or was cancelled."""
    for waiting in WaitingTable.objects.exclude(job__state__in=[JobState.QUEUED, JobState.RUNNING]):
        waiting.delete()


@contextmanager
def staging_study(
    project: Project,
    name: str,
    file: Any,
    has_header: bool | None,
    columns: Sequence[Column] | None,
    report: Callable[[float, str], None] = lambda progress, message: None,
) -> Iterator[Study]:
    """It is written in many short transactions, and waits in the trash until it is saved, so nobody sees half of it."""
    report(0, "Reading the table")
    found = import_proposals(*_read(file, has_header, columns))
    name = (name or file.name.rsplit(".", 1)[0])[:200]
    study = Study.objects.create(project=project, name=f"Unfinished import of {name}"[:200], deleted_at=timezone.now())
    try:
        _store(study, found, report)
        study.name, study.deleted_at, study.started = name, None, len(found.participants)
        yield study
    except BaseException:
        study.delete()
        raise


def _check_size(file: Any) -> None:
    if file.size > MAX_BYTES:
        raise InputError(f"{file.name} is larger than {MAX_BYTES // 10**6} MB, the limit for a study.")


def _read(file: Any, has_header: bool | None, columns: Sequence[Column] | None) -> tuple[Table, Sequence[Column]]:
    _check_size(file)
    table = read_study_table(file.read(), file.name, has_header=has_header)
    if columns and len(columns) != len(table.header.cells):
        raise InputError(f"{file.name} has {len(table.header.cells)} columns, and {len(columns)} were described.")
    return table, columns or guess_columns(table)


def _store(study: Study, found: ImportedStudy, report: Callable[[float, str], None]) -> None:
    pairs = {name: pair[0][:100] for pair in guess_pairs([r.name for r in found.referents]) for name in pair}
    referents = {
        r.name: Referent(study=study, name=r.name, position=at, category=r.category[:100], pair=pairs.get(r.name, ""))
        for at, r in enumerate(found.referents)
    }
    _insert(list(referents.values()))

    # Anything but a short number may be a worker id or a name, which is stored apart.
    ids = found.participants
    is_anonymous = all(map(_PSEUDONYM.fullmatch, ids))
    people = {
        given: Participant(study=study, name=given if is_anonymous else f"P{at}", attributes=found.attributes[given])
        for at, given in enumerate(ids, 1)
    }
    _insert(list(people.values()))
    if not is_anonymous:
        _insert(list(_list_workers(study, people)))

    report(0.25, "Storing the proposals")
    numbers: Counter[tuple[str, str]] = Counter()
    rows = []
    for p in found.proposals:
        numbers[p.participant, p.referent] += 1
        number = numbers[p.participant, p.referent]
        rows.append(
            Proposal(
                participant_id=people[p.participant].pk,
                referent_id=referents[p.referent].pk,
                number=number,
                text=p.text,
                ratings=p.ratings,
            )
        )
    _insert(rows)

    if codings := {row.pk: p.coding for row, p in zip(rows, found.proposals, strict=True) if p.coding}:
        report(0.6, "Storing the codes")
        start_codebook(study, recognise_codebook(found.codes) or "own")
        add_codes(study, map(Code, found.codes))
        _insert(build_codings(Codes(study), Source.IMPORTED, "Imported table", codings))


def _list_workers(study: Study, people: dict[str, Participant]) -> Iterator[WorkerId]:
    taken = set()
    for given, person in people.items():
        folded = given.lower()[:128]  # two people's ids can differ in case alone
        yield WorkerId(
            participant=person, study=study, value=given[:128], folded=str(person.uid) if folded in taken else folded
        )
        taken.add(folded)


def _insert(rows: Sequence[Referent | Participant | WorkerId | Proposal | Coding]) -> None:
    for at in range(0, len(rows), BATCH):
        type(rows[0]).objects.bulk_create(rows[at : at + BATCH])  # type: ignore[arg-type]
