"""What a participant's browser is told: the next page, and never an earlier answer or a right option."""

import random
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from pydantic import BaseModel, Field

from kinesics_web.shell.links import digest
from kinesics_web.studies import media
from kinesics_web.studies.design import Design, DesignCheck, DesignGesture, DesignQuestion, DesignReferent, Shown
from kinesics_web.studies.models import Participant, ParticipantState, Study
from kinesics_web.studies.recruiting import Outcome, Recruiting
from kinesics_web.studies.steps import MAX_TEXT, Nudge, Step, list_steps
from kinesics_web.studies.words import WORDS


class SurveyNudge(BaseModel):
    word: str = Field(description="A key of `words`. One that starts with nudge_ can be overruled with `insists`.")
    place: int


class SurveyScreen(BaseModel):
    ticket: str = Field(description="Stands for the person. Send it with every call, and keep it private.")
    turn: int = Field(default=-1, description="Send it with the answer. It is -1 before the start.")
    title: str
    language: str
    words: dict[str, str]
    step: int = 0
    steps: int = 0
    page: dict[str, Any] = Field(
        description="Its `kind` is consent, text, quiz, question, referent, gesture, end or unavailable."
    )
    nudge: SurveyNudge | None = Field(default=None, description="The answer was not stored, for this reason.")
    superseded: bool = Field(
        default=False, description="The page had been answered from elsewhere, and that answer stands."
    )


@lru_cache(maxsize=256)
def render_markdown(text: str) -> str:
    """HTML in the text stays text. Links open in a new tab, so that nobody loses their place."""
    markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")
    html: str = markdown.render(text)
    return html.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')


def make_screen(design: Design, ticket: str, page: dict[str, Any], nudge: Nudge | None = None) -> SurveyScreen:
    return SurveyScreen(
        ticket=ticket,
        title=design.title,
        language=design.language,
        words=WORDS | design.words,
        page=page,
        nudge=SurveyNudge(word=nudge.word, place=nudge.place) if nudge else None,
    )


def describe_consent(design: Design, *, asks_id: bool) -> dict[str, Any]:
    clips = design.clip_consent if design.clips and not design.gestures else ""
    shown = {"html": render_markdown(design.consent), "clip_consent": clips, "terms": name_terms(design)}
    return {"kind": "consent", **shown, "asks_id": asks_id}


def name_terms(design: Design) -> str:
    """It changes with the consent text, so that nobody is held to one that they have not seen."""
    return digest(repr((design.consent, design.clips and design.clip_consent)))[:16]


def describe_end(study: Study, design: Design, outcome: Outcome, worker_id: str = "", code: str = "") -> dict[str, Any]:
    leaving = Recruiting(**study.recruiting).leave(outcome, worker_id, code)
    return {
        "kind": "end",
        "outcome": "screened_out" if outcome == "failed_check" else outcome,
        "html": render_markdown(design.debriefing) if outcome == "completed" else "",
        "code": leaving.code,
        "redirect": leaving.redirect,
        "restarts": study.shared_computer,
    }


def show_screen(design: Design, participant: Participant, ticket: str, nudge: Nudge | None = None) -> SurveyScreen:
    steps = list_steps(design, participant.order)
    if participant.state == ParticipantState.ANSWERING:
        page = _describe_step(design, participant, steps[participant.step])
    else:
        worker_id = participant.worker.value if hasattr(participant, "worker") else ""
        outcome: Any = participant.state
        page = describe_end(participant.study, design, outcome, worker_id, participant.code)
    screen = make_screen(design, ticket, page, nudge)
    screen.turn, screen.step, screen.steps = participant.turn, participant.step, len(steps)
    return screen


def _describe_step(design: Design, participant: Participant, step: Step) -> dict[str, Any]:
    item = step.item
    if isinstance(item, DesignQuestion):
        shown = item.model_dump(include={"question", "takes", "options", "required"})
        return {"kind": "question", **shown, "max_length": MAX_TEXT}
    if isinstance(item, DesignCheck):
        shown = {"question": item.question, "takes": "one", "options": item.options, "required": True}
        return {"kind": "question", **shown, "max_length": MAX_TEXT}
    if isinstance(item, DesignReferent):
        return _describe_referent(design, participant, item)
    if isinstance(item, DesignGesture):
        options = [{"place": place, "name": referent.name} for place, referent in enumerate(design.referents)]
        random.Random(participant.uid.int).shuffle(options)  # so that no referent gains from always being first
        return {
            "kind": "gesture",
            **_describe_shown(participant.study, item),
            "prompt": design.prompt,
            "options": options,
        }
    if step.kind == "quiz":
        return {
            "kind": "quiz",
            "questions": [each.model_dump(include={"question", "options"}) for each in design.quiz],
            "tries_left": design.quiz_tries - participant.tries,
            "failed": participant.tries > 0,
            "briefing": render_markdown(design.briefing),
            "reference": render_markdown(design.reference),
        }
    return {"kind": "text", "heading": design.say(step.kind), "html": render_markdown(getattr(design, step.kind))}


def _describe_shown(study: Study, shown: Shown) -> dict[str, Any]:
    return {
        "description": shown.description,
        "media": media.find_url(study, shown.media),
        "is_video": media.is_video(shown.media),
        "alt": shown.alt or shown.description,
    }


def _describe_referent(design: Design, participant: Participant, referent: DesignReferent) -> dict[str, Any]:
    fewest, most = design.count_proposals(referent)
    clips = participant.clips.filter(turn=participant.turn) if participant.allows_clips and participant.pk else []
    return {
        "kind": "referent",
        "name": referent.name,
        **_describe_shown(participant.study, referent),
        "prompt": design.prompt,
        "hint": design.hint,
        "fewest": fewest,
        "most": most,
        "max_length": MAX_TEXT,
        "ratings": [each.model_dump(include={"question", "low", "high", "points"}) for each in design.ratings],
        "reference": render_markdown(design.reference),
        "films": participant.allows_clips,
        "filmed": [clip.number for clip in clips],
    }
