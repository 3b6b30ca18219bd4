"""The pages of one person's way through a design, and what an answer to each does. Nothing here stores anything."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from kinesics_web.studies.design import (
    MAX_OPTIONS,
    MAX_PROPOSALS,
    Design,
    DesignCheck,
    DesignGesture,
    DesignQuestion,
    DesignReferent,
    clean_text,
)
from kinesics_web.studies.models import Participant, ParticipantState

MAX_TEXT = 5000
_NUMBER = re.compile(r"[-+]?\d{1,12}(\.\d{1,6}|,\d{1,2})?")  # "1,000" could be one or a thousand, so it is asked again
Typed = Annotated[str, StringConstraints(max_length=MAX_TEXT), AfterValidator(clean_text)]


class SurveyProposal(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Typed = ""
    ratings: list[int | None] = Field(
        default=[], max_length=10, description="From 1, in the order of the page's ratings."
    )


class SurveyValue(BaseModel):
    """What a person entered on a page. Each kind of page reads the fields that it needs."""

    model_config = ConfigDict(extra="forbid")

    text: Typed = ""
    choices: list[int | None] = Field(default=[], max_length=MAX_OPTIONS, description="Options by their place, from 0.")
    proposals: list[SurveyProposal] = Field(default=[], max_length=MAX_PROPOSALS)
    insists: bool = Field(default=False, description="Keep the proposals as they are, in spite of a nudge.")
    pasted: int = Field(default=0, ge=0, le=10**9, description="How many characters were pasted.")
    uses_tool: bool = False


@dataclass(frozen=True)
class Step:
    kind: str  # question, briefing, reference, quiz, referent, gesture or check
    item: DesignQuestion | DesignReferent | DesignGesture | DesignCheck | None = None


@dataclass
class Reply:
    """An accepted answer, in words that keep their meaning whatever happens to the design."""

    kind: str
    title: str = ""
    value: dict[str, Any] = field(default_factory=dict)


class Nudge(Exception):
    """The page is not done. `place` is the proposal or quiz question concerned."""

    def __init__(self, word: str, place: int = 0) -> None:
        self.word, self.place = word, place


def list_steps(design: Design, order: list[int]) -> list[Step]:
    steps = [Step("question", question) for question in design.opening]
    steps += [Step(kind) for kind in ("briefing", "reference", "quiz") if getattr(design, kind)]
    for count, place in enumerate(order, 1):
        steps.append(
            Step("gesture", design.gestures[place]) if design.gestures else Step("referent", design.referents[place])
        )
        steps += [Step("check", check) for check in design.checks if min(check.after, len(order)) == count]
    return steps + [Step("question", question) for question in design.closing]


def take_step(design: Design, participant: Participant, value: SurveyValue) -> Reply:
    """Move the participant on, in memory, or raise a Nudge."""
    steps = list_steps(design, participant.order)
    step = steps[participant.step]
    reply = Reply(step.kind)
    if isinstance(step.item, DesignQuestion):
        reply = _answer_question(step.item, participant, value)
    elif isinstance(step.item, DesignReferent):
        reply = _propose(design, step.item, value)
    elif isinstance(step.item, DesignGesture):
        reply = _identify(design, step.item, value)
    elif isinstance(step.item, DesignCheck):
        reply = _answer_check(design, step.item, participant, value)
    elif step.kind == "quiz":
        reply = _answer_quiz(design, participant, value)

    participant.turn += 1
    if participant.state == ParticipantState.ANSWERING and reply.value.get("passed", True):
        participant.step += 1
        if participant.step == len(steps):
            participant.state = ParticipantState.COMPLETED
    return reply


def _choose(value: SurveyValue, options: list[str], place: int = 0) -> str:
    choice = value.choices[place] if place < len(value.choices) else None
    if choice is None or not 0 <= choice < len(options):
        raise Nudge("choose", place)
    return options[choice]


def _answer_question(question: DesignQuestion, participant: Participant, value: SurveyValue) -> Reply:
    text = value.text
    if question.options:
        count = len(value.choices) if question.takes == "several" else min(1, len(value.choices))
        chosen = {_choose(value, question.options, place) for place in range(count)}
        text = "; ".join(option for option in question.options if option in chosen)
        if chosen & set(question.screens_out):
            participant.state = ParticipantState.SCREENED_OUT
    elif question.takes == "number" and text:
        text = unicodedata.normalize("NFKC", text)  # Japanese keyboards give digits of full width
        if not _NUMBER.fullmatch(text):
            raise Nudge("number")
        text = f"{float(text.replace(',', '.')):.15g}"
    if question.required and not text:
        raise Nudge("choose" if question.options else "fill_in")
    if text:
        participant.attributes[question.column] = text
    return Reply("question", question.question, {"text": text})


def _answer_quiz(design: Design, participant: Participant, value: SurveyValue) -> Reply:
    chosen = [_choose(value, item.options, place) for place, item in enumerate(design.quiz)]
    passed = chosen == [item.options[item.correct] for item in design.quiz]
    if not passed:
        participant.tries += 1
        if participant.tries >= design.quiz_tries:
            participant.state = ParticipantState.SCREENED_OUT
    return Reply("quiz", "Quiz", {"text": "; ".join(chosen), "correct": passed, "passed": passed})


def _answer_check(design: Design, check: DesignCheck, participant: Participant, value: SurveyValue) -> Reply:
    chosen = _choose(value, check.options)
    correct = chosen == check.options[check.correct]
    participant.misses += not correct
    if design.allowed_misses is not None and participant.misses > design.allowed_misses:
        participant.state = ParticipantState.FAILED_CHECK
    return Reply("check", check.question, {"text": chosen, "correct": correct})


def _identify(design: Design, gesture: DesignGesture, value: SurveyValue) -> Reply:
    chosen = _choose(value, [referent.name for referent in design.referents])
    stored = {
        "text": chosen,
        "correct": chosen in gesture.referents,
        "referent": next(referent.id for referent in design.referents if referent.name == chosen),
        "right": sorted(referent.id or 0 for referent in design.referents if referent.name in gesture.referents),
        "options": len(design.referents),
        "media": gesture.media,
    }
    return Reply("gesture", gesture.description, stored)


def _propose(design: Design, referent: DesignReferent, value: SurveyValue) -> Reply:
    from kinesics_ml.elicitation.quality import find_fault  # it loads a dictionary, which only a survey needs

    expected = design.expects if design.language.split("-")[0] == "en" else "anything"
    fewest, most = design.count_proposals(referent)
    given = (value.proposals + [SurveyProposal()] * fewest)[: max(fewest, min(most, len(value.proposals)))]
    faults = [
        find_fault(each.text, referent.name, referent.description, expected) if each.text or at < fewest else ""
        for at, each in enumerate(given)
    ]
    for place, fault in enumerate(faults):
        if fault and not value.insists:
            raise Nudge("nudge_face" if (fault, design.expects) == ("no_gesture", "face") else f"nudge_{fault}", place)

    proposals = []
    for place, proposal in enumerate(given):
        if not proposal.text:
            continue
        rated = list(zip(design.ratings, proposal.ratings, strict=False))
        if len(rated) < len(design.ratings) or not all(mark and 1 <= mark <= scale.points for scale, mark in rated):
            raise Nudge("rate", place)
        ratings = {scale.column: mark for scale, mark in rated}
        proposals.append({"place": place, "text": proposal.text, "ratings": ratings})
    stored = {"referent": referent.id, "proposals": proposals, "faults": faults}
    return Reply("referent", referent.name, stored | {"pasted": value.pasted, "uses_tool": value.uses_tool})
