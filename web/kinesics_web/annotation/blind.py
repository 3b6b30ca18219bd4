"""Blind annotation: give recordings out, take the work in, and settle it into the shared sheet."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import transaction
from django.db.models import Count, F, QuerySet

from kinesics_ml.errors import InputError
from kinesics_ml.labels.consensus import SAME_EDGES, Proposal, overlap, propose_consensus
from kinesics_ml.labels.event import Event, to_seconds
from kinesics_web.accounts.models import User
from kinesics_web.annotation import edits
from kinesics_web.annotation.items import Change, read_items, tidy, values_of
from kinesics_web.annotation.labels import ensure_labels, read_labels, to_event, to_value
from kinesics_web.annotation.models import Purpose, Sheet, Stage
from kinesics_web.annotation.sheets import TRUSTED, lock_shared_sheets, withheld_from
from kinesics_web.annotation.values import new_key
from kinesics_web.datasets.models import Dataset, Recording
from kinesics_web.projects.models import Role

SETTLED_AT_ONCE = 200  # a few seconds' work


def blind_sheets(dataset: Dataset) -> QuerySet[Sheet]:
    return Sheet.objects.filter(recording__dataset=dataset, purpose=Purpose.BLIND)


def finished_sheets(dataset: Dataset) -> QuerySet[Sheet]:
    """The work that agreement and consensus rest on. A sheet that was closed unfinished covers no time."""
    return blind_sheets(dataset).filter(TRUSTED, covered_us__gt=0).exclude(stage=Stage.OPEN)


def possible_annotators(dataset: Dataset) -> QuerySet[User]:
    members = dataset.project.memberships.exclude(grants=Role.VIEWER)
    return User.objects.filter(pk__in=members.values("user")).order_by("username")


def choose_recordings(dataset: Dataset, scope: str, sample: int | None = None, only: str = "") -> list[int]:
    """`scope` is "all", "unfinished" or a split. `only` names recordings or participants, separated by commas."""
    recordings = dataset.recordings.all()
    if scope == "unfinished":
        complete = Sheet.objects.filter(purpose=Purpose.SHARED, covered_us=F("recording__duration_us"))
        recordings = recordings.exclude(pk__in=complete.values("recording"))
    elif scope != "all":
        recordings = recordings.filter(split=scope)
    rows = list(recordings.values_list("pk", "name", "participant"))
    if names := {name.strip() for name in only.split(",")} - {""}:
        if unknown := names - {name for row in rows for name in row[1:]}:
            raise InputError(f"Among these recordings, there is no name or participant “{min(unknown)}”.")
        rows = [row for row in rows if names.intersection(row[1:])]
    if not (ids := [row[0] for row in rows]):
        raise InputError("The data set has no such recordings.")
    return sorted(random.sample(ids, min(sample, len(ids)))) if sample else ids


@transaction.atomic
def assign(dataset: Dataset, recordings: Sequence[int], annotators: Collection[User], per_recording: int) -> int:
    """Top each recording up to `per_recording` people, spreading the work and the pairings. Returns the new sheets."""
    if len(annotators) < per_recording:
        raise InputError(f"{per_recording} people are to annotate each recording, so choose at least that many.")
    if not set(annotators) <= set(possible_annotators(dataset)):
        raise InputError("Annotators must be members of the project, and more than viewers.")
    Dataset.objects.select_for_update().get(pk=dataset.pk)
    given = defaultdict(list)
    for recording, annotator in blind_sheets(dataset).exclude(annotator=None).values_list("recording", "annotator"):
        given[recording].append(annotator)
    load = Counter(annotator for team in given.values() for annotator in team)
    met: Counter[frozenset[int]] = Counter()
    made = []
    for recording in recordings:
        team = given[recording]
        while len(team) < per_recording:
            free = (user.pk for user in annotators if user.pk not in team)
            *_, chosen = min((load[pk], sum(met[frozenset((pk, other))] for other in team), pk) for pk in free)
            met.update(frozenset((chosen, other)) for other in team)
            load[chosen] += 1
            team.append(chosen)
            made.append(Sheet(recording_id=recording, purpose=Purpose.BLIND, annotator_id=chosen))
    return len(Sheet.objects.bulk_create(made))


def withdraw(dataset: Dataset, annotator: int) -> int:
    """Take back the recordings that someone has not started."""
    return (
        blind_sheets(dataset)
        .filter(annotator__in=User.objects.filter(pk=annotator), revision=0)
        .delete()[1]
        .get(Sheet._meta.label, 0)
    )


@transaction.atomic
def hand_in(sheet: Sheet) -> None:
    if sheet.is_shared:
        raise InputError("Only blind work is handed in. Mark the shared sheet complete instead.")
    locked = edits.lock(sheet)
    if locked.stage == Stage.OPEN:
        edits.record(locked, sheet.author, "Handed in", _complete(locked, sheet.recording))
        _move(Sheet.objects.filter(pk=sheet.pk), Stage.HANDED_IN)


def reopen(sheet: Sheet) -> None:
    if not _move(Sheet.objects.filter(pk=sheet.pk, stage=Stage.HANDED_IN, crowd=None), Stage.OPEN):
        raise InputError("Only a member's work that is handed in, and not yet settled, can be given back.")


def read_work(sheets: QuerySet[Sheet]) -> defaultdict[int, dict[str, tuple[Event, ...]]]:
    """By recording, each annotator's events."""
    authors = {sheet.pk: sheet.author for sheet in sheets.select_related("annotator", "crowd")}
    work: defaultdict[int, dict[str, tuple[Event, ...]]] = defaultdict(dict)
    for pk, (recording, labels) in read_labels(sheets, ["event"]).items():
        if pk in authors:
            work[recording][authors[pk]] = labels.events
    return work


def work_on(recording: Recording) -> dict[str, tuple[Event, ...]]:
    return read_work(finished_sheets(recording.dataset).filter(recording=recording))[recording.pk]


@transaction.atomic
def propose(recording: Recording, author: str) -> Sheet:
    """Put what most annotators agree on into the shared sheet, and the rest beside it as suggestions.

    The same work is proposed only once, so that opening it again undoes nothing.
    """
    sheet = lock_shared_sheets([recording])[recording.pk]
    work = work_on(recording)
    if not work:
        raise InputError("Nobody has handed in work on this recording yet.")
    key = hashlib.sha256(repr(sorted(work.items())).encode()).hexdigest()[:24]
    if not sheet.edits.filter(key=key).exists():
        edits.record(sheet, author, "Proposed the consensus", _plan(sheet, recording, propose_consensus(work)), key)
    return sheet


@transaction.atomic
def settle(recording: Recording, author: str) -> None:
    """The shared sheet now stands for the blind work, and is complete. Sheets that are still open are closed."""
    sheet = propose(recording, author)
    suggestions = values_of(read_items([sheet.pk], ["suggestion"])[sheet.pk], "suggestion").values()
    if left := sum(value["decision"] == "open" and "voters" in value for value in suggestions):
        raise InputError(f"Accept or reject each disagreement first: {left} left.")
    edits.record(sheet, author, "Settled", _complete(sheet, recording))
    _move(recording.sheets.filter(purpose=Purpose.BLIND), Stage.SETTLED)


def ready_to_settle(dataset: Dataset, user: Any) -> QuerySet[Recording]:
    """The recordings with work handed in, and none that a member is still on or that a campaign still asks for."""
    return (
        dataset.recordings.filter(pk__in=finished_sheets(dataset).filter(stage=Stage.HANDED_IN).values("recording"))
        .exclude(pk__in=blind_sheets(dataset).filter(stage=Stage.OPEN, crowd=None).values("recording"))
        .exclude(pk__in=withheld_from(user))
        .exclude(pk__in=_short_of_crowd(dataset))
    )


def find_agreed(dataset: Dataset, user: User, among: Sequence[int] | None = None) -> Iterator[int]:
    """The recordings that have no shared events yet, and on which two or more people leave nothing to decide."""
    labelled = Sheet.objects.filter(purpose=Purpose.SHARED, event_count__gt=0).values("recording")
    ready = ready_to_settle(dataset, user).exclude(pk__in=labelled)
    ready = ready if among is None else ready.filter(pk__in=among)
    works = read_work(finished_sheets(dataset).filter(recording__in=ready.values("pk"))).items()
    return (pk for pk, work in works if len(work) > 1 and all(one.agreed for one in propose_consensus(work)))


def settle_agreed(dataset: Dataset, user: User) -> int:
    """As many as fit in a request. The job `annotation.settle` does them all."""
    recordings = dataset.recordings.filter(pk__in=list(islice(find_agreed(dataset, user), SETTLED_AT_ONCE)))
    for recording in recordings:
        settle(recording, user.username)
    return len(recordings)


def _short_of_crowd(dataset: Dataset) -> QuerySet[Any]:
    campaigns = dataset.campaigns.filter(is_open=True, deleted_at=None)
    sheets = finished_sheets(dataset).filter(crowd__campaign__in=campaigns)
    counted = sheets.values("recording", "crowd__campaign__per_recording").annotate(people=Count("pk"))
    return counted.filter(people__lt=F("crowd__campaign__per_recording")).values("recording")


def _move(sheets: QuerySet[Sheet], stage: Stage) -> int:
    """The new revision makes open workspaces read the stage again."""
    return sheets.update(stage=stage, revision=F("revision") + 1)


def _complete(sheet: Sheet, recording: Recording) -> list[Change]:
    whole = {"start": 0.0, "end": to_seconds(recording.duration_us)}
    return [Change("stretch", new_key(), None, whole)] if sheet.covered_us < recording.duration_us else []


def _plan(sheet: Sheet, recording: Recording, proposals: Sequence[Proposal]) -> list[Change]:
    ids = ensure_labels(recording.dataset, ())
    names = {pk: name for name, pk in ids.items()}
    held = read_items([sheet.pk])[sheet.pk]
    events = {key: to_event(value, names) for key, value in values_of(held, "event").items()}
    earlier = values_of(held, "suggestion")
    decided = [
        to_event(value, names) for value in earlier.values() if "voters" in value and value["decision"] != "open"
    ]
    # A model's guesses go too: people have now done the whole recording, and accepting one would double their event.
    changes = [Change("suggestion", key, value, None) for key, value in earlier.items() if value["decision"] == "open"]
    for proposal in proposals:
        there = {key: event for key, event in events.items() if overlap(event, proposal.event) >= SAME_EDGES / 2}
        seen = [*there.values(), *(event for event in decided if overlap(event, proposal.event) >= SAME_EDGES)]
        if any(event.label == proposal.event.label for event in seen):
            continue
        value, voters = to_value(proposal.event, ids, recording.duration_us), ", ".join(proposal.voters)
        if proposal.agreed and not there:
            value |= {"confidence": None, "origin": "drawn", "author": voters[:200]}
            changes.append(Change("event", new_key(), None, tidy(value)))
        else:
            value |= {"voters": voters, "decision": "open", "disputes": next(iter(there), "")}
            value["alternatives"] = [[ids[label], share] for label, share in proposal.alternatives][:20]
            changes.append(Change("suggestion", new_key(), None, tidy(value)))
    return changes
