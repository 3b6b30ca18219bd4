"""Walking through a design without storing anything: the whole state travels in the ticket."""

import random
from typing import Literal
from uuid import UUID

from django.core import signing
from django.shortcuts import get_object_or_404
from pydantic import BaseModel, ConfigDict, Field

from kinesics_web.studies import orders, screens
from kinesics_web.studies.design import Design
from kinesics_web.studies.models import Participant, ParticipantState, Study
from kinesics_web.studies.screens import SurveyScreen
from kinesics_web.studies.steps import Nudge, SurveyValue, list_steps, take_step
from kinesics_web.studies.versions import current_design, load_design

_CARRIED = ("step", "turn", "tries", "misses", "allows_clips")
Section = Literal[
    "consent", "opening", "briefing", "reference", "quiz", "referents", "gestures", "checks", "closing", "debriefing"
]


class PreviewCall(BaseModel):
    """Without a ticket it opens the page of `section`. With one it answers that ticket's page."""

    model_config = ConfigDict(extra="forbid")

    design: Design | None = Field(default=None, description="Null for the saved design.")
    version: int | None = Field(default=None, ge=1, le=10**6, description="An earlier saved design.")
    section: Section = "consent"
    item: int = Field(default=0, ge=0)
    ticket: str = Field(default="", max_length=1000)
    value: SurveyValue | None = Field(default=None, description="Null skips the page.")
    consents: bool = True
    clips: bool = False


def preview(study: Study, call: PreviewCall) -> SurveyScreen:
    if call.version:
        design = load_design(get_object_or_404(study.versions, number=call.version).pk)
    else:
        design = call.design or current_design(study)
    order = orders.make_order(design, 0, random.Random(0))
    steps = list_steps(design, order)
    person = Participant(study=study, uid=UUID(int=0), code="PREVIEW", order=order, state=ParticipantState.ANSWERING)
    try:
        carried = signing.loads(call.ticket, salt="preview")
    except signing.BadSignature:
        carried = None

    nudge = None
    if carried is None and call.section == "consent":
        page = screens.describe_consent(design, asks_id=False)
        return screens.make_screen(design, signing.dumps({}, salt="preview"), page)
    if carried is None:
        part = getattr(design, call.section)
        item = part[call.item] if isinstance(part, list) and call.item < len(part) else None
        matches = (at for at, step in enumerate(steps) if step.kind == call.section or (item and step.item is item))
        person.step = next(matches, len(steps) if call.section == "debriefing" else 0)
        person.allows_clips = design.clips
    elif not carried:
        if not call.consents:
            return _keep_here(screens.make_screen(design, "", screens.describe_end(study, design, "no_consent")))
        person.allows_clips = call.clips and design.clips
    else:
        for name in _CARRIED:
            setattr(person, name, carried[name])
        try:
            if call.value and person.step < len(steps):
                take_step(design, person, call.value)
            else:
                person.step, person.turn = person.step + 1, person.turn + 1
        except Nudge as raised:
            nudge = raised
    if person.step >= len(steps):
        person.step, person.state = len(steps), ParticipantState.COMPLETED
    ticket = signing.dumps({name: getattr(person, name) for name in _CARRIED}, salt="preview")
    return _keep_here(screens.show_screen(design, person, ticket, nudge))


def _keep_here(screen: SurveyScreen) -> SurveyScreen:
    """A preview earns no real code, and reports to no recruiting service."""
    if screen.page["kind"] == "end":
        screen.page |= {"code": screen.page["code"] and "PREVIEW", "redirect": "", "restarts": False}
    return screen
