"""Starting, resuming and answering. Every call may arrive twice, late, or from two tabs at once."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any
from uuid import UUID, uuid4

from django.core import signing
from django.db import transaction
from django.utils import timezone

from kinesics_web.projects.models import Erasure
from kinesics_web.studies import orders, places, screens
from kinesics_web.studies.design import Design
from kinesics_web.studies.models import (
    Answer,
    Participant,
    ParticipantState,
    Proposal,
    Study,
    StudyState,
    Version,
    WorkerId,
)
from kinesics_web.studies.recruiting import Arrival, Recruiting
from kinesics_web.studies.screens import SurveyScreen
from kinesics_web.studies.steps import Nudge, Reply, SurveyValue, take_step
from kinesics_web.studies.versions import current_design, current_version, load_design, lock_study

_PROGRESS = (
    "state",
    "step",
    "turn",
    "tries",
    "misses",
    "attributes",
    "flags",
    "seen_at",
    "reserved_until",
    "over_quota",
)


def make_ticket(slug: str, uid: UUID) -> str:
    return signing.Signer(salt=f"survey {slug}").sign(uid.hex)


def read_ticket(slug: str, ticket: str) -> UUID | None:
    try:
        return UUID(signing.Signer(salt=f"survey {slug}").unsign(ticket))
    except signing.BadSignature:
        return None


def arrive(study: Study, ticket: str, query: Mapping[str, Any]) -> SurveyScreen:
    """The page for whoever opens the link. It stores nothing, so link previews and second looks are harmless."""
    recruiting = Recruiting(**study.recruiting)
    arrival, uid = recruiting.read_arrival(query), read_ticket(study.slug, ticket)
    if participant := _find_participant(study, uid, arrival):
        return show(participant)
    # The ticket comes before the start, so that a start that is sent twice still makes one participant.
    ticket = make_ticket(study.slug, _pick_uid(uid, arrival))
    design = current_design(study)
    if reason := _find_obstacle(study):
        page = {"kind": "unavailable", "reason": reason}
        return screens.make_screen(design.model_copy(update={"title": ""} if reason == "draft" else {}), ticket, page)
    asks_id = bool(recruiting.id_parameter) and not arrival
    return screens.make_screen(design, ticket, screens.describe_consent(design, asks_id=asks_id))


def decline(study: Study, ticket: str, query: Mapping[str, Any]) -> SurveyScreen:
    screen = arrive(study, ticket, query)
    if screen.page["kind"] == "consent":
        arrival = Recruiting(**study.recruiting).read_arrival(query)
        worker_id = arrival.worker_id if arrival else ""
        screen.page = screens.describe_end(study, current_design(study), "no_consent", worker_id)
    return screen


def start(
    study: Study, ticket: str, query: Mapping[str, Any], *, typed_id: str = "", clips: bool = False, terms: str = ""
) -> SurveyScreen:
    """Record the consent, and reserve a place and an order."""
    recruiting = Recruiting(**study.recruiting)
    named = {**dict(query.items()), recruiting.id_parameter: typed_id} if typed_id else query
    arrival, uid = recruiting.read_arrival(named), read_ticket(study.slug, ticket)
    lacks_id = recruiting.id_parameter and not arrival
    with transaction.atomic():
        study = lock_study(study)
        participant = _find_participant(study, uid, arrival)
        if not (participant or lacks_id or _find_obstacle(study)):
            version = current_version(study)
            if terms in ("", screens.name_terms(load_design(version.pk))):
                participant = _enrol(study, version, _pick_uid(uid, arrival), arrival, clips)
    if participant:
        return show(participant)
    screen = arrive(study, ticket, query)
    if screen.page["kind"] == "consent":
        screen.nudge = screens.SurveyNudge(word="bad_id" if lacks_id else "new_terms", place=0)
    return screen


def show(participant: Participant, nudge: Nudge | None = None) -> SurveyScreen:
    ticket = make_ticket(participant.study.slug, participant.uid)
    return screens.show_screen(design_of(participant), participant, ticket, nudge)


def design_of(participant: Participant) -> Design:
    assert participant.version_id
    return load_design(participant.version_id)


def answer(participant: Participant, turn: int, nonce: str, value: SurveyValue) -> SurveyScreen:
    """Store the answer to the page of `turn`, unless that page has one already."""
    if turn != participant.turn or participant.state != ParticipantState.ANSWERING:
        return _show_after_repeat(participant, turn, nonce)
    try:
        reply = take_step(design_of(participant), participant, value)
    except Nudge as nudge:
        return show(participant, nudge)

    now = timezone.now()
    row = Answer(participant=participant, turn=turn, nonce=nonce, created_at=now, **asdict(reply))
    row.seconds, participant.seen_at = (now - participant.seen_at).total_seconds(), now
    if reply.kind in ("referent", "gesture", "check"):
        earlier = participant.answers.values_list("kind", "value", "seconds", named=True)
        participant.flags = list_flags([*earlier, row], participant.misses)

    with transaction.atomic():
        has_place = places.renew_place(participant)
        participant.over_quota = not has_place and participant.state == ParticipantState.COMPLETED
        changes = {name: getattr(participant, name) for name in _PROGRESS}
        if participant.state in (ParticipantState.SCREENED_OUT, ParticipantState.FAILED_CHECK):
            changes["excluded"] = True
        if Participant.objects.filter(pk=participant.pk, turn=turn).update(**changes):
            row.save()
            _store_proposals(participant, turn, reply)
    if row.pk:
        return show(participant)
    return _show_after_repeat(Participant.objects.get(pk=participant.pk), turn, nonce)


def list_flags(answers: Iterable[Any], misses: int) -> list[dict[str, str]]:
    from kinesics_ml.elicitation.quality import Page, find_flags

    pages = [
        Page(
            texts=[proposal["text"] for proposal in each.value.get("proposals", [])],
            faults=each.value.get("faults", []),
            ratings=[mark for proposal in each.value.get("proposals", []) for mark in proposal["ratings"].values()],
            seconds=each.seconds,
            pasted=each.value.get("pasted", 0),
            uses_tool=each.value.get("uses_tool", False),
        )
        for each in answers
        if each.kind in ("referent", "gesture")
    ]
    return [asdict(flag) for flag in find_flags(pages, misses)]


def make_proposals(participant: Participant, reply: Reply) -> list[Proposal]:
    return [
        Proposal(
            participant=participant,
            referent_id=reply.value["referent"],
            number=number,
            text=proposal["text"],
            ratings=proposal["ratings"],
        )
        for number, proposal in enumerate(reply.value.get("proposals", []), 1)
    ]


def _store_proposals(participant: Participant, turn: int, reply: Reply) -> None:
    proposals = Proposal.objects.bulk_create(make_proposals(participant, reply))
    if participant.allows_clips:
        for proposal, given in zip(proposals, reply.value.get("proposals", []), strict=True):
            participant.clips.filter(turn=turn, number=given["place"]).update(proposal=proposal)
        participant.clips.filter(proposal=None).delete()


def _show_after_repeat(participant: Participant, turn: int, nonce: str) -> SurveyScreen:
    screen = show(participant)
    # By the nonce and not by the content, or a stranger with the person's id could test guesses at their answers.
    screen.superseded = not (nonce and participant.answers.filter(turn=turn, nonce=nonce).exists())
    return screen


def _find_participant(study: Study, uid: UUID | None, arrival: Arrival | None) -> Participant | None:
    """An id in the link outranks the browser's ticket, since people share computers."""
    participants = study.participants.filter(version__isnull=False)
    if arrival:
        known = WorkerId.objects.filter(study=study, folded=arrival.worker_id.lower()).values_list("participant")
        return next((each for (pk,) in known for each in participants.filter(pk=pk)), None)
    return participants.filter(uid=uid).first() if uid else None


def _pick_uid(uid: UUID | None, arrival: Arrival | None) -> UUID:
    """For a newcomer. Where they bring an id, the browser's ticket may be someone else's."""
    return uid if uid and not arrival and not Erasure.objects.filter(uid=uid).exists() else uuid4()


def _find_obstacle(study: Study) -> str:
    if study.state != StudyState.OPEN:
        return study.state
    return "full" if places.is_full(study) else ""


def _enrol(study: Study, version: Version, uid: UUID, arrival: Arrival | None, clips: bool) -> Participant:
    design = load_design(version.pk)
    row = places.pick_row(study, design) if design.order == "latin" else None
    study.started += 1
    study.save(update_fields=["started"])
    participant = Participant.objects.create(
        study=study,
        uid=uid,
        name=f"P{study.started}",
        version=version,
        state=ParticipantState.ANSWERING,
        order=orders.make_order(design, row, random.Random()),
        square="" if row is None else orders.name_square(design),
        row=row,
        allows_clips=clips and design.clips and not design.gestures,
        reserved_until=places.lapse_time(study),
    )
    if arrival:
        worker_id = arrival.worker_id
        WorkerId.objects.create(
            participant=participant, study=study, value=worker_id, folded=worker_id.lower(), extras=arrival.extras
        )
    return participant
