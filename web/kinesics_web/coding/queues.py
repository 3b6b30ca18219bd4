"""What a coder sees next: texts with their suggestions, and disagreements with their coders' choices."""

import threading
import zlib
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from kinesics_ml.elicitation.codebook import Codebook
from kinesics_ml.elicitation.proposals import Coding
from kinesics_ml.elicitation.spelling import fold_text
from kinesics_ml.elicitation.suggestions import Suggester
from kinesics_ml.elicitation.wording import read_wording
from kinesics_ml.errors import InputError
from kinesics_web.coding import blindness
from kinesics_web.coding.items import Item, Reading, read_study
from kinesics_web.coding.models import Source
from kinesics_web.studies.models import Clip, Study

MAX_LESSONS = 300  # learnt in one request; more would keep a coder waiting after a restart
KEPT_SUGGESTERS = 8
REASONS = {"identical": "This text was coded so before", "wording": "From the wording", "similar": "Like earlier texts"}

Lesson = tuple[str, Coding, str]
_suggesters: OrderedDict[Hashable, tuple[Suggester, set[Lesson]]] = OrderedDict()
_suggesting = threading.Lock()


@dataclass(frozen=True)
class Option:
    coding: Coding
    name: str
    reason: str


@dataclass(frozen=True)
class Task:
    proposals: list[int]
    text: str
    referents: list[str]
    clip: str | None
    frequency: str  # as the wording has it
    is_second_opinion: bool
    options: list[Option]


@dataclass(frozen=True)
class Queue:
    total: int  # proposals
    done: int
    waiting: int  # tasks
    tasks: list[Task]


def queue_texts(study: Study, user: Any, skip: int = 0, limit: int = 1, proposal: int | None = None) -> Queue:
    """First the texts that nobody has coded, commonest first. Then the others' in a shuffled order, so that any
    stretch of them is a fair sample for reliability. `proposal` asks for that one alone, to code it again."""
    reading, user_id = read_study(study), user.pk
    codable = [item for item in reading.items if item.text or item.clip]
    if blindness.has_finished(study, user):
        codable = [item for item in codable if not blindness.awaits_opinion(item, user_id)]
    uncoded = [item.key for item in codable if not item.votes]
    groups = _group((item for item in codable if not item.find_vote(user_id)), attrgetter("key"))
    order = sorted(dict.fromkeys(uncoded), key=lambda key: -len(groups[key]))
    if len(order) < skip + limit:
        order += sorted(groups.keys() - set(order), key=lambda key: zlib.crc32(b"%d" % groups[key][0].id))
    chosen = [[_find(reading, proposal)]] if proposal else [groups[key] for key in order[skip : skip + limit]]

    tasks, codebook = [], reading.codes.codebook
    for group in chosen:
        is_second = any(vote.user_id != user_id for item in group for vote in item.votes)
        lessons = _list_lessons(codable, user_id, only_own=is_second)
        with _suggesting:
            suggester = _teach((study.pk, user_id, is_second, codebook), codebook, lessons, group[0].text)
            found = suggester.suggest(group[0].text, group[0].referent)
        options = [Option(s.coding, codebook.describe_coding(s.coding), REASONS[s.basis]) for s in found]
        tasks.append(_make_task(group, options, is_second and not uncoded))
    left = len(uncoded) or sum(map(len, groups.values()))
    return Queue(len(codable), len(codable) - left, len(groups), tasks)


def queue_disputes(study: Study, user: Any, skip: int = 0, limit: int = 1, proposal: int | None = None) -> Queue:
    reading = read_study(study)
    items, codes = reading.items, reading.codes
    if blindness.is_blind(study, user):
        items = [item for item in items if not blindness.awaits_opinion(item, user.pk)]
        if proposal and blindness.awaits_opinion(_find(reading, proposal), user.pk):
            raise InputError("You are coding blind. Code this proposal first, or say that you have finished coding.")
    disputed = (item for item in items if item.state == "disputed")
    groups = list(
        _group(disputed, lambda item: (item.key, frozenset((v.coder, v.coding) for v in item.votes))).values()
    )
    tasks = []
    for group in [[_find(reading, proposal)]] if proposal else groups[skip : skip + limit]:
        sides: dict[Coding, list[str]] = defaultdict(list)
        for vote in group[0].votes:
            sides[vote.coding].append(vote.coder)
        ranked = sorted(sides, key=lambda coding: -len(sides[coding]))
        tasks.append(
            _make_task(
                group, [Option(c, codes.codebook.describe_coding(c), ", ".join(sides[c])) for c in ranked], False
            )
        )
    settled = sum(bool(item.settled) for item in items)
    return Queue(settled + sum(map(len, groups)), settled, len(groups), tasks)


def _find(reading: Reading, proposal: int) -> Item:
    found = reading.by_id.get(proposal)
    if found is None:
        raise InputError("This proposal is not in the study, or its participant is excluded.")
    return found


def _group(items: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _make_task(group: Sequence[Item], options: list[Option], is_second_opinion: bool) -> Task:
    first = group[0]
    return Task(
        proposals=[item.id for item in group],
        text=first.text,
        referents=[name for name, _ in Counter(item.referent for item in group).most_common()],
        clip=Clip(pk=first.clip).get_absolute_url() if first.clip else None,
        frequency=read_wording(first.text).frequency,
        is_second_opinion=is_second_opinion,
        options=options,
    )


def _list_lessons(items: Iterable[Item], user_id: int, only_own: bool) -> list[Lesson]:
    """Never another person's coding, which would reach a blind coder through the suggestions."""
    lessons = []
    for item in items:
        if not item.votes:
            continue
        if own := item.find_vote(user_id):
            lessons.append((item.text, item.settled or own.coding, item.referent))
        elif not only_own and item.votes[0].source != Source.PERSON:
            lessons.append((item.text, item.votes[0].coding, item.referent))
    return lessons


def _teach(key: Hashable, codebook: Codebook, lessons: Sequence[Lesson], text: str) -> Suggester:
    """A kept suggester learns only what is new. It cannot forget, so a changed coding starts it afresh.

    It catches up over several requests: first on the text that is asked about, then on the latest lessons.
    """
    suggester, known = _suggesters.pop(key, (None, set()))
    current = set(lessons)
    if suggester is None or not known <= current:
        suggester, known = Suggester(codebook), set()
    new = list(dict.fromkeys(lesson for lesson in lessons if lesson not in known)) if known != current else []
    new.sort(key=lambda lesson: fold_text(lesson[0]) == fold_text(text))
    for lesson in new[-MAX_LESSONS:]:
        suggester.learn(*lesson)
        known.add(lesson)
    _suggesters[key] = suggester, known
    while len(_suggesters) > KEPT_SUGGESTERS:
        _suggesters.popitem(last=False)
    return suggester
