"""An open study from the paper's template, with simulated participants. Their answers are made up."""

import random
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from kinesics_web.accounts.models import User
from kinesics_web.projects.models import Project
from kinesics_web.studies import orders
from kinesics_web.studies.creating import create_study
from kinesics_web.studies.design import Design, DesignCheck, DesignQuestion, DesignReferent
from kinesics_web.studies.models import Answer, Participant, ParticipantState, Proposal, Study, StudyState
from kinesics_web.studies.steps import Reply, Step, SurveyProposal, SurveyValue, list_steps, take_step
from kinesics_web.studies.taking_part import list_flags, make_proposals
from kinesics_web.studies.versions import current_version, load_design

PEOPLE = 40
HABITS = {
    4: "careless",
    9: "fails quiz",
    13: "echoes",
    18: "drops out",
    22: "pastes",
    27: "one gesture",
    33: "drops out",
}

WORDINGS = {
    "smile": ["smile", "Smile", "a big smile", "smile broadly", "I would smile", "smile and hold it"],
    "brows": ["raise my eyebrows", "lift both eyebrows", "Raise eyebrows", "raise eyebrows twice", "raise eyebrwos"],
    "wink": ["wink", "Wink with my right eye", "wink twice", "a quick wink"],
    "mouth": ["open my mouth", "open mouth wide", "Open the mouth as if to speak"],
    "shake": ["shake my head", "shake head", "Shake my head from side to side"],
    "nod": ["nod", "nod my head", "Nod twice"],
    "sad": ["make a sad face", "sad face", "pull the corners of my mouth down"],
    "frown": ["frown", "Frown for a second", "furrow my brows"],
    "close": ["close my eyes", "close both eyes for two seconds", "Shut my eyes", "blink twice"],
    "up": ["raise my head", "tilt my head up", "lift head up"],
    "down": ["lower my head", "tilt my head down", "head down"],
    "left": ["turn my head to the left", "turn head left", "Head to the left"],
    "right": ["turn my head to the right", "turn head right", "Head to the right"],
    "eyes left": ["move my eyes to the left", "glance left"],
    "eyes right": ["move my eyes to the right", "glance right"],
    "tilt": ["tilt my head to the right", "tilt my head to one side"],
}
FAVOURITES = [  # for each referent of the template, the likeliest first
    ("tilt", "mouth", "smile"),
    ("smile", "nod", "mouth"),
    ("shake", "sad", "frown"),
    ("close", "frown", "nod"),
    ("brows", "smile", "up"),
    ("close", "shake", "sad"),
    ("smile", "nod", "mouth"),
    ("sad", "close", "frown"),
    ("brows", "up", "mouth"),
    ("frown", "down", "sad"),
    ("right", "eyes right", "wink"),
    ("left", "eyes left", "wink"),
    ("wink", "smile", "close"),
    ("up", "brows", "smile"),
    ("down", "close", "frown"),
]
REMARKS = {
    "advantages": ["My hands stay free.", "It is silent, so it would work in a library.", "Quick and easy.", ""],
    "disadvantages": ["It could go off by accident.", "People might stare.", "Too many to remember.", ""],
}


@transaction.atomic
def add_demo_study(project: Project, user: User) -> Study:
    study = create_study(project, "face-commands", "Face commands (simulated)")
    study.state, study.started = StudyState.OPEN, PEOPLE
    study.save(update_fields=["state", "started"])
    version = current_version(study)
    design, chance = load_design(version.pk), random.Random(0)
    people, answers, proposals = [], [], []
    for number in range(PEOPLE):
        started = timezone.now() - timedelta(hours=1, minutes=7 * (PEOPLE - number))
        person = Participant(study=study, name=f"P{number + 1}", simulated=True, version=version)
        person.order = orders.make_order(design, number % orders.count_rows(len(design.referents)), chance)
        person.state = ParticipantState.ANSWERING
        person.started_at = person.seen_at = person.reserved_until = started
        own = _take_part(design, person, HABITS.get(number, ""), chance)
        person.flags, person.excluded = list_flags(own, person.misses), person.state == ParticipantState.SCREENED_OUT
        people.append(person)
        answers += own
        proposals += [each for row in own for each in make_proposals(person, Reply(row.kind, value=row.value))]
    Participant.objects.bulk_create(people)
    Answer.objects.bulk_create(sorted(answers, key=lambda row: row.created_at))
    Proposal.objects.bulk_create(proposals)
    return study


def _take_part(design: Design, person: Participant, habit: str, chance: random.Random) -> list[Answer]:
    steps, answers = list_steps(design, person.order), []
    last_turn = chance.randint(7, 16) if habit == "drops out" else None
    while person.state == ParticipantState.ANSWERING and person.turn != last_turn:
        seconds = chance.uniform(2, 4) if habit == "careless" else chance.uniform(15, 70)
        person.seen_at += timedelta(seconds=seconds)
        turn = person.turn
        reply = take_step(design, person, _make_up(design, steps[person.step], habit, chance))
        answers.append(
            Answer(participant=person, turn=turn, seconds=seconds, created_at=person.seen_at, **asdict(reply))
        )
    return answers


def _make_up(design: Design, step: Step, habit: str, chance: random.Random) -> SurveyValue:
    item = step.item
    if isinstance(item, DesignQuestion) and item.options:
        return SurveyValue(choices=[min(chance.randrange(len(item.options)) for _ in range(2))])
    if isinstance(item, DesignQuestion):
        return SurveyValue(text=chance.choice(REMARKS[item.name]))
    if isinstance(item, DesignCheck):
        return SurveyValue(choices=[0 if habit == "careless" else item.correct])
    if not isinstance(item, DesignReferent):
        return SurveyValue(choices=[0 if habit == "fails quiz" else each.correct for each in design.quiz])

    favourites = FAVOURITES[design.referents.index(item)]
    sign = chance.choices([*favourites, chance.choice(list(WORDINGS))], weights=[10, 4, 2, 4])[0]
    text = chance.choice(WORDINGS[sign])
    if chance.random() < 0.15 and (second := chance.choice(favourites)) != sign:
        text = WORDINGS[sign][0] + chance.choice([" and ", ", then "]) + WORDINGS[second][0]
    text = {
        "careless": chance.choice(["good", "good", "nice", "ok"]),
        "echoes": item.name.lower() if chance.random() < 0.6 else text,
        "pastes": f"Here is an intuitive gesture for this task: **{WORDINGS[sign][0]}**.",
        "one gesture": "nod my head",
    }.get(habit, text)
    typical = 6 if sign == favourites[0] else 4.6
    ratings: list[int | None] = [
        7 if habit == "careless" else min(7, max(1, round(chance.gauss(typical, 1)))) for _ in design.ratings
    ]
    pasted = len(text) if habit == "pastes" else 0
    return SurveyValue(proposals=[SurveyProposal(text=text, ratings=ratings)], insists=True, pasted=pasted)
