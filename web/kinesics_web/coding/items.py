"""A study's proposals with their codings, as coding and analysis read them.

Reading 50,000 proposals takes about a second, which is too long between two keystrokes. So the last reading of a
few studies is kept. Every use checks it against the database, and then fetches only the rows that are new.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet, Sum

from kinesics_ml.elicitation.proposals import Coding
from kinesics_ml.elicitation.spelling import fold_text
from kinesics_web.coding.codebooks import Codes, list_codings
from kinesics_web.studies.models import Proposal, Study

KEPT_STUDIES = 4
STATES = {"uncoded": "Not coded", "coded": "Coded", "disputed": "Coders differ", "settled": "Settled"}


class Vote(NamedTuple):
    source: str
    user_id: int | None
    coder: str
    coding: Coding
    suggested: bool


class Item(NamedTuple):
    """A proposal with all its codings."""

    id: int
    participant: str
    referent: str
    text: str
    clip: int | None
    ratings: Mapping[str, float]
    key: str | int  # equal for proposals that are coded at once
    votes: tuple[Vote, ...]
    settled: Coding | None

    @property
    def final(self) -> Coding | None:
        """None until it is coded, and while its coders differ on the sign."""
        if self.settled or not self.votes:
            return self.settled
        first = self.votes[0].coding
        if len(self.votes) == 1:
            return first
        if any(vote.coding.sign != first.sign for vote in self.votes):
            return None
        return next((vote.coding for vote in self.votes if vote.coding.frequency), first)

    @property
    def state(self) -> str:
        if self.settled:
            return "settled"
        if len(self.votes) > 1 and (self.final is None or len({v.coding.frequency for v in self.votes} - {""}) > 1):
            return "disputed"
        return "coded" if self.votes else "uncoded"

    def find_vote(self, user_id: int) -> Vote | None:
        for vote in self.votes:
            if vote.user_id == user_id:
                return vote
        return None


class _Seen(NamedTuple):
    """Enough about some rows' ids to notice that one has gone, or has come late."""

    last: int = 0
    number: int = 0
    total: int = 0

    def is_true_of(self, rows: QuerySet[Any]) -> bool:
        found = rows.filter(pk__lte=self.last).aggregate(number=Count("pk"), total=Sum("pk", default=0))
        return (found["number"], found["total"]) == (self.number, self.total)

    def add(self, rows: Sequence[tuple[Any, ...]]) -> "_Seen":
        ids = [row[0] for row in rows]
        return _Seen(max(ids, default=self.last), self.number + len(ids), self.total + sum(ids))


@dataclass(frozen=True, eq=False)
class Reading:
    """It never changes, and `read_study` gives the same one for as long as the study does not."""

    codes: Codes
    names: Hashable  # of the codes and referents
    by_id: dict[int, Item] = field(default_factory=dict)
    proposals: _Seen = field(default_factory=_Seen)
    codings: _Seen = field(default_factory=_Seen)

    @property
    def items(self) -> list[Item]:
        return list(self.by_id.values())


_kept: OrderedDict[Hashable, Reading] = OrderedDict()
_keeping = threading.Lock()


def list_proposals(study: Study) -> QuerySet[Proposal]:
    return Proposal.objects.filter(participant__study=study, participant__excluded=False).order_by("pk")


def read_study(study: Study) -> Reading:
    proposals, codings, key = list_proposals(study), list_codings(study), (study.pk, study.slug)
    while True:
        names, reading = _read_names(study), _kept.get(key)
        if not (
            reading
            and reading.names == names
            and reading.proposals.is_true_of(proposals)
            and reading.codings.is_true_of(codings)
        ):
            reading = Reading(Codes(study), names)
        fields = (
            "pk",
            "proposal_id",
            "source",
            "user_id",
            "coder",
            "suggested",
            "gestures",
            "combination",
            "frequency",
        )
        new_codings = list(codings.filter(pk__gt=reading.codings.last).values_list(*fields))
        if not new_codings or _read_names(study) == names:  # else a coding may use a code that came just now
            break
    fields_of_proposal = ("pk", "participant__name", "referent__name", "text", "clip", "ratings")
    new_proposals = list(proposals.filter(pk__gt=reading.proposals.last).values_list(*fields_of_proposal))
    if new_codings or new_proposals:
        reading = _extend(reading, new_proposals, new_codings)
    with _keeping:
        _kept[key] = reading
        _kept.move_to_end(key)
        if len(_kept) > KEPT_STUDIES:
            _kept.popitem(last=False)
    return reading


def _read_names(study: Study) -> Hashable:
    return tuple(study.codes.values_list()), tuple(study.referents.values_list("pk", "name"))


def _extend(reading: Reading, proposals: Sequence[tuple[Any, ...]], codings: Sequence[tuple[Any, ...]]) -> Reading:
    items = dict(reading.by_id)
    for pk, participant, referent, text, clip, ratings in proposals:
        key = fold_text(text) if text and not clip else pk  # a clip has to be watched, whatever its text says
        items[pk] = Item(pk, participant, referent, text, clip, ratings, key, (), None)
    for _, proposal, source, user, coder, suggested, *stored in codings:
        if item := items.get(proposal):
            coding = reading.codes.read(*stored)
            if source == "settled":
                items[proposal] = item._replace(settled=coding)
            else:
                votes = (*item.votes, Vote(source, user, coder, coding, suggested))
                items[proposal] = Item._make((*item[:-2], votes, item.settled))  # `_replace` takes twice as long
    return Reading(reading.codes, reading.names, items, reading.proposals.add(proposals), reading.codings.add(codings))
