"""A study's answers as tables."""

from collections.abc import Iterable, Sequence
from typing import Any

from kinesics_ml.tables import write_csv, write_xlsx
from kinesics_web.studies.models import Answer, Participant, Proposal, Study, StudyKind, list_texts
from kinesics_web.studies.versions import load_design, used_versions

TABLES = ("proposals", "participants", "pages")
Sheet = tuple[Sequence[str], list[list[Any]]]


def export_answers(study: Study, table: str, form: str, *, everyone: bool = False, worker_ids: bool = False) -> bytes:
    """A workbook holds every table. People who are left out are listed, but their answers come only with `everyone`."""
    chosen = {"participant__study": study} | ({} if everyone else {"participant__excluded": False})
    makers = {
        "proposals": lambda: _tabulate_proposals(study, chosen),
        "participants": lambda: _tabulate_participants(study, worker_ids),
        "pages": lambda: _tabulate_pages(chosen),
    }
    if form == "csv":
        return write_csv(*makers[table]())
    idle = {StudyKind.IDENTIFICATION.value: "proposals", StudyKind.IMPORTED.value: "pages"}.get(study.kind)
    return write_xlsx({name: make() for name, make in makers.items() if name != idle})


def _list_columns(designed: Iterable[str], stored: Iterable[dict[str, Any]]) -> list[str]:
    """In the design's order, since the database keeps no order of keys."""
    return list(dict.fromkeys([*designed, *sorted({name for values in stored for name in values})]))


def _join_header(own: list[str], columns: list[str]) -> list[str]:
    return own + [f"{name} (answer)" if name.casefold() in own else name for name in columns]


def _tabulate_proposals(study: Study, chosen: dict[str, Any]) -> Sheet:
    header = ["participant", "referent", "number", "proposal", "version", "excluded"]
    fields = ["participant__name", "referent__name", "number", "text", "participant__version__number"]
    proposals = Proposal.objects.filter(**chosen).order_by("participant_id", "referent__position", "number")
    rows = list(proposals.values_list(*fields, "participant__excluded", "ratings"))
    designed = [rating.column for version in used_versions(study) for rating in load_design(version.pk).ratings]
    columns = _list_columns(designed, (row[-1] for row in rows))
    cells = [[*row, _say(excluded), *map(ratings.get, columns)] for *row, excluded, ratings in rows]
    return _join_header(header, columns), cells


def _tabulate_participants(study: Study, worker_ids: bool) -> Sheet:
    people = list(study.participants.select_related("worker", "version").defer("version__design"))
    designed = [each.column for version in used_versions(study) for each in load_design(version.pk).questions]
    columns = _list_columns(designed, (person.attributes for person in people))
    header = ["participant", "state", "decision", "excluded", "over quota", "simulated", "flags", "version"]
    header += ["started", "seconds"] + (["worker id", "service details", "code"] if worker_ids else [])
    rows = []
    for person in people:
        row: list[Any] = [person.name, person.state, person.decision]
        row += map(_say, (person.excluded, person.over_quota, person.simulated))
        row.append("; ".join(flag["kind"] for flag in person.flags))
        if person.version:
            row += [person.version.number, person.started_at.isoformat(timespec="seconds"), round(person.seconds)]
        else:
            row += [None] * 3
        rows.append(row + (_identify(person) if worker_ids else []) + [person.attributes.get(c) for c in columns])
    return _join_header(header, columns), rows


def _identify(person: Participant) -> list[str]:
    if not hasattr(person, "worker"):
        return ["", "", person.code if person.version else ""]
    details = "; ".join(f"{name}={value}" for name, value in sorted(person.worker.extras.items()))
    return [person.worker.value, details, person.code]


def _tabulate_pages(chosen: dict[str, Any]) -> Sheet:
    answers = Answer.objects.filter(**chosen).order_by("participant_id", "turn")
    fields = ("participant__name", "turn", "kind", "title", "value", "seconds")
    rows = []
    for name, turn, kind, title, value, seconds in answers.values_list(*fields).iterator():
        text = "\n".join(list_texts(value))
        correct = _say(value["correct"]) if "correct" in value else ""
        rows.append([name, turn + 1, kind, title, text, correct, round(seconds, 1)])
    return ["participant", "page", "kind", "shown", "answer", "correct", "seconds"], rows


def _say(truth: bool) -> str:
    return "yes" if truth else "no"
