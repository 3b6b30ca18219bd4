"""How a study is going: the funnel, and the latest answers."""

from datetime import datetime
from heapq import nlargest
from statistics import median
from uuid import UUID

from django.db.models import Count
from django.utils import timezone
from pydantic import BaseModel, Field

from kinesics_web.studies import places
from kinesics_web.studies.models import Answer, ParticipantState, Study
from kinesics_web.studies.review import FILTERS
from kinesics_web.studies.steps import list_steps
from kinesics_web.studies.versions import load_design

LATEST = 8
STAGES = ("Consented", "Passed the screening", "Halfway", "Answered every task", "Completed")


class FunnelStage(BaseModel):
    name: str
    count: int


class ArrivedAnswer(BaseModel):
    id: int
    participant: int
    name: str
    title: str
    texts: list[str]
    at: datetime


class StudyProgress(BaseModel):
    funnel: list[FunnelStage]
    quota: int | None
    places_taken: int
    answering: int
    lapsed: int = Field(description="Silent for so long that their place was given up. They can still finish.")
    screened: int
    flagged: int
    waiting: int = Field(description="Completed, and neither approved nor rejected.")
    over_quota: int
    simulated: int
    median_seconds: float | None
    latest: list[ArrivedAnswer]


def measure_progress(study: Study) -> StudyProgress:
    fields = ("pk", "version_id", "state", "step", "reserved_until", "started_at", "seen_at", "over_quota", "simulated")
    people = list(study.participants.exclude(version=None).values_list(*fields, named=True))
    marks = {version: _list_marks(version) for version in {person.version_id for person in people}}
    now = timezone.now()
    unfinished = [person for person in people if person.state == ParticipantState.ANSWERING]
    answering = sum(person.reserved_until > now for person in unfinished)
    completed = [person for person in people if person.state == ParticipantState.COMPLETED]
    times = [(person.seen_at - person.started_at).total_seconds() for person in completed]
    counts = {name: Count("pk", filter=FILTERS[name][1]) for name in ("screened", "flagged", "waiting")}
    recent = [person.pk for person in nlargest(5 * LATEST, people, key=lambda person: person.seen_at)]
    answers = Answer.objects.filter(participant__in=recent, kind__in=["referent", "gesture"])
    return StudyProgress(
        funnel=[
            FunnelStage(name=name, count=sum(person.step >= marks[person.version_id][at] for person in people))
            for at, name in enumerate(STAGES)
        ],
        quota=study.quota,
        places_taken=places.list_holders(study).count(),
        answering=answering,
        lapsed=len(unfinished) - answering,
        over_quota=sum(person.over_quota for person in people),
        simulated=sum(person.simulated for person in people),
        median_seconds=median(times) if times else None,
        latest=[_describe(each) for each in answers.select_related("participant").order_by("-pk")[:LATEST]],
        **study.participants.aggregate(**counts),
    )


def _list_marks(version_id: UUID) -> list[int]:
    """The step that a person must have reached for each stage."""
    design = load_design(version_id)
    steps = list_steps(design, list(range(len(design.gestures or design.referents))))
    tasks = [at for at, step in enumerate(steps) if step.kind in ("referent", "gesture")]
    return [0, tasks[0], tasks[(len(tasks) - 1) // 2] + 1, tasks[-1] + 1, len(steps)]


def _describe(answer: Answer) -> ArrivedAnswer:
    return ArrivedAnswer(
        id=answer.pk,
        participant=answer.participant_id,
        name=answer.participant.name,
        title=answer.title,
        texts=answer.texts,
        at=answer.created_at,
    )
