"""What a study shows and asks. This is also the format of a study's file."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

from kinesics_web.studies.words import WORDS

MAX_REFERENTS = 200
MAX_PROPOSALS = 5
MAX_OPTIONS = 250  # enough for a list of countries


def clean_text(text: str) -> str:
    """Line breaks and tabs stay. Other control characters, which databases and spreadsheets refuse, go."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]", "", re.sub(r"\r\n?", "\n", text)).strip()


def _require_text(text: str) -> str:
    if not text:
        raise ValueError("this cannot be empty")
    return text


_Clean, _Required = AfterValidator(clean_text), AfterValidator(_require_text)
Tag = Annotated[str, StringConstraints(max_length=100), _Clean]
Name = Annotated[str, StringConstraints(max_length=180), _Clean, _Required]  # leaves room for " (version 12)"
Line = Annotated[str, StringConstraints(max_length=1000), _Clean]
Wording = Annotated[Line, _Required]
Markdown = Annotated[str, StringConstraints(max_length=30_000), _Clean]
MediaName = Annotated[str, StringConstraints(pattern=r"^(|builtin:[a-z-]{1,30}|[0-9a-f]{32}\.[a-z0-9]{3,4})$")]


def _require_distinct(names: Iterable[str], what: str) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"Two {what} are called “{name}”. Give each its own name.")
        seen.add(name.casefold())


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Shown(Part):
    description: Line = ""
    media: MediaName = ""
    alt: Line = Field(default="", description="What the picture or video shows, for people who cannot see it.")

    @model_validator(mode="after")
    def _check_alt(self) -> Self:
        if self.media and not (self.alt or self.description):
            raise ValueError("say what its picture or video shows, for people who cannot see it")
        return self


class DesignReferent(Shown):
    id: int | None = Field(default=None, description="Set by the server. Send it back when you edit the referent.")
    name: Name
    category: Tag = ""
    pair: Tag = ""
    action: Literal["", "starting", "ending"] = ""
    proposals: int | None = Field(default=None, ge=1, le=MAX_PROPOSALS, description="Exactly this many, for this one.")

    @property
    def meaning(self) -> tuple[str, ...]:
        return self.name, self.description, self.media, self.alt


class DesignGesture(Shown):
    description: Wording
    referents: list[Name] = Field(min_length=1, max_length=MAX_REFERENTS, description="The right answers, by name.")


class Column(Part):
    name: Name
    question: Wording
    column: Line = Field(default="", description="Set by the server: the name under which the answers are stored.")


class DesignRating(Column):
    low: Tag = "Strongly disagree"
    high: Tag = "Strongly agree"
    points: int = Field(default=7, ge=2, le=11)

    @property
    def scale(self) -> tuple[object, ...]:
        return (self.points,)

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.question, self.low, self.high


class DesignQuestion(Column):
    takes: Literal["text", "number", "one", "several"] = "text"
    options: list[Name] = Field(default=[], max_length=MAX_OPTIONS)
    required: bool = True
    screens_out: list[Name] = Field(
        default=[], max_length=MAX_OPTIONS, description="Options that end the study for a person."
    )

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if self.takes in ("text", "number"):
            self.options, self.screens_out = [], []
        elif len(self.options) < 2:
            raise ValueError("give at least two options")
        _require_distinct(self.options, "options")
        if not set(self.screens_out) <= set(self.options):
            raise ValueError("only one of its options can screen a person out")
        if self.screens_out and not self.required:
            raise ValueError("a question that screens people out must be required")
        return self

    @property
    def scale(self) -> tuple[object, ...]:
        return self.takes, len(self.options)

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.question, sorted(self.options)


class DesignQuizItem(Part):
    question: Wording
    options: list[Name] = Field(min_length=2, max_length=10)
    correct: int = Field(ge=0, description="The place of the right option, from 0.")

    @model_validator(mode="after")
    def _check_correct(self) -> Self:
        _require_distinct(self.options, "options")
        if self.correct >= len(self.options):
            raise ValueError("mark one option as right")
        return self


class DesignCheck(DesignQuizItem):
    after: int = Field(ge=1, le=MAX_REFERENTS, description="It comes after this many referents, or after the last.")


class Design(Part):
    """Texts are Markdown without HTML."""

    format: Literal[1] = 1
    title: Name = Field(description="What participants see. They never see the study's own name.")
    language: str = Field(default="en", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$")
    consent: Annotated[Markdown, _Required]
    clips: bool = False
    clip_consent: Wording = "I also agree to film short clips of my gestures. Only the research team will see them."
    opening: list[DesignQuestion] = Field(default=[], max_length=50)
    briefing: Markdown = ""
    reference: Markdown = ""
    quiz: list[DesignQuizItem] = Field(default=[], max_length=20)
    quiz_tries: int = Field(default=2, ge=1, le=10)
    referents: list[DesignReferent] = Field(min_length=1, max_length=MAX_REFERENTS)
    gestures: list[DesignGesture] = Field(
        default=[], max_length=MAX_REFERENTS, description="Only in identification studies."
    )
    order: Literal["fixed", "random", "latin"] = "latin"
    pairs_together: bool = False
    prompt: Wording = "Which gesture would you make for this?"
    hint: Line = ""
    expects: Literal["face", "movement", "anything"] = "movement"
    min_proposals: int = Field(default=1, ge=1, le=MAX_PROPOSALS)
    max_proposals: int = Field(default=1, ge=1, le=MAX_PROPOSALS)
    ratings: list[DesignRating] = Field(default=[], max_length=10)
    checks: list[DesignCheck] = Field(default=[], max_length=20)
    allowed_misses: int | None = Field(
        default=None, ge=0, le=20, description="Null: a missed check only flags the person."
    )
    closing: list[DesignQuestion] = Field(default=[], max_length=50)
    debriefing: Markdown = ""
    words: dict[Tag, Wording] = Field(
        default={}, max_length=len(WORDS), description="Replacements for buttons and messages."
    )

    @field_validator("format", mode="before")
    @classmethod
    def _check_format(cls, number: object) -> object:
        if number != 1:
            raise ValueError("this release reads format 1 only, so the file may need a newer Kinesics")
        return number

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        _require_distinct((referent.name for referent in self.referents), "referents")
        _require_distinct((rating.name for rating in self.ratings), "ratings")
        _require_distinct((question.name for question in self.questions), "questions")
        if self.min_proposals > self.max_proposals:
            raise ValueError("The fewest proposals cannot be more than the most.")
        if unknown := sorted(self.words.keys() - WORDS.keys()):
            raise ValueError(f"There is no button or message called “{unknown[0]}”.")
        names = {referent.name for referent in self.referents}
        for gesture in self.gestures:
            if missing := [name for name in gesture.referents if name not in names]:
                raise ValueError(
                    f"The gesture “{gesture.description}” stands for “{missing[0]}”, which is no referent."
                )
        if self.gestures and len(self.referents) < 2:
            raise ValueError("An identification study needs at least two referents to choose from.")
        return self

    @property
    def questions(self) -> list[DesignQuestion]:
        return self.opening + self.closing

    @property
    def media(self) -> set[str]:
        return {shown.media for shown in (*self.referents, *self.gestures) if shown.media}

    def count_proposals(self, referent: DesignReferent) -> tuple[int, int]:
        return referent.proposals or self.min_proposals, referent.proposals or self.max_proposals

    def say(self, word: str) -> str:
        return self.words.get(word, WORDS[word])
