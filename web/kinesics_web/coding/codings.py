"""Storing what coders decide, and working out each proposal's final coding."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from kinesics_ml.elicitation import proposals as library
from kinesics_ml.elicitation.reliability import Reliability, measure_reliability
from kinesics_ml.elicitation.spelling import fold_text
from kinesics_ml.errors import InputError
from kinesics_web.coding.codebooks import Codes, changing, list_codings
from kinesics_web.coding.models import Coding, Source
from kinesics_web.projects.models import Role
from kinesics_web.studies.models import Proposal, Study

STATES = {"uncoded": "Not coded", "coded": "Coded", "disputed": "Coders differ", "settled": "Settled"}


class Vote(NamedTuple):
    source: str
    user_id: int | None
    coder: str
    coding: library.Coding
    suggested: bool


@dataclass(slots=True)
class Item:
    """A proposal with all its codings."""

    id: int
    participant: str
    referent: str
    text: str
    clip: int | None
    votes: Sequence[Vote]
    settled: library.Coding | None

    @property
    def final(self) -> library.Coding | None:
        """None until it is coded, and while its coders differ on the sign."""
        if self.settled or not self.votes:
            return self.settled
        first = self.votes[0].coding
        return first if all(vote.coding.sign == first.sign for vote in self.votes[1:]) else None

    @property
    def is_disputed(self) -> bool:
        return (
            len(self.votes) > 1
            and not self.settled
            and len({(v.coding.sign, v.coding.frequency) for v in self.votes}) > 1
        )

    @property
    def key(self) -> str | int:
        """Equal for proposals that are coded at once. A clip has to be watched, whatever its text says."""
        return fold_text(self.text) if self.text and not self.clip else self.id

    def find_vote(self, user: Any) -> Vote | None:
        return next((vote for vote in self.votes if vote.user_id == user.pk), None)

    @property
    def state(self) -> str:
        return "settled" if self.settled else "disputed" if self.is_disputed else "coded" if self.votes else "uncoded"


class Listed(NamedTuple):
    id: int
    participant: str
    referent: str
    text: str
    state: str
    mine: library.Coding | None
    final: library.Coding | None


def may_see_codings(study: Study) -> bool:
    """Whether this member may see codes beside the texts they were given to. Annotators are the blind coders."""
    return study.role != Role.ANNOTATOR


def list_proposals(study: Study) -> QuerySet[Proposal]:
    return Proposal.objects.filter(participant__study=study, participant__excluded=False).order_by("pk")


def load_items(study: Study) -> tuple[list[Item], Codes]:
    fields = ("proposal_id", "source", "user_id", "coder", "suggested", "gestures", "combination", "frequency")
    stored = list(list_codings(study).values_list(*fields))
    codes = Codes(study)  # read second, so that it has every code that the codings use
    votes: dict[int, list[Vote]] = defaultdict(list)
    settled = {}
    for proposal, source, user, coder, suggested, *coding in stored:
        if source == "settled":
            settled[proposal] = codes.read(*coding)
        else:
            votes[proposal].append(Vote(source, user, coder, codes.read(*coding), suggested))
    rows = list_proposals(study).values_list("pk", "participant__name", "referent__name", "text", "clip")
    return [Item(*row, votes.get(row[0], ()), settled.get(row[0])) for row in rows], codes


def search_proposals(study: Study, user: Any, search: str = "", state: str = "") -> tuple[list[Listed], Codes]:
    """An editor who codes too is shown another person's coding of a proposal only after coding it."""
    items, codes = load_items(study)
    is_coder = any(item.find_vote(user) for item in items)
    wanted, found = search.casefold(), []
    for item in items:
        own = item.find_vote(user)
        is_blind = not may_see_codings(study) or (is_coder and not own and any(vote.user_id for vote in item.votes))
        shown = "coded" if is_blind and item.votes else item.state
        mine, final = own.coding if own else None, None if is_blind else item.final
        if state in ("", shown):
            names = (f"{c.sign} {codes.codebook.describe_coding(c)}" for c in (mine, final) if c and wanted)
            if wanted in " ".join((item.text, item.referent, item.participant, *names)).casefold():
                found.append(Listed(item.id, item.participant, item.referent, item.text, shown, mine, final))
    return found, codes


def store_coding(
    study: Study, user: Any, proposals: Collection[int], coding: library.Coding, source: Source, suggested: bool = False
) -> None:
    """Replaces the user's earlier coding of these proposals, or the earlier settlement."""
    with changing(study):
        gestures = Codes(study).write(coding.gestures)
        for batch in _batch(proposals):
            if Proposal.objects.filter(participant__study=study, pk__in=batch).count() < len(batch):
                raise InputError("One of these proposals is not in this study, or has been erased.")
            _list_own(study, user, source).filter(proposal__in=batch).delete()
            Coding.objects.bulk_create(
                Coding(
                    proposal_id=proposal,
                    source=source,
                    user=user,
                    coder=user.username,
                    gestures=gestures,
                    combination=coding.combination if len(coding.gestures) > 1 else "",
                    frequency=coding.frequency if coding.gestures else "once",
                    suggested=suggested,
                )
                for proposal in batch
            )


def withdraw_coding(study: Study, user: Any, proposals: Collection[int], source: Source) -> None:
    with changing(study):
        for batch in _batch(proposals):
            _list_own(study, user, source).filter(proposal__in=batch).delete()


def build_codings(codes: Codes, source: Source, coder: str, codings: dict[int, library.Coding]) -> list[Coding]:
    """Unsaved rows for codings that no user made, by the id of their proposal."""
    written = {coding: codes.write(coding.gestures) for coding in set(codings.values())}
    return [
        Coding(
            proposal_id=pk,
            source=source,
            coder=coder,
            gestures=written[c],
            combination=c.combination,
            frequency=c.frequency,
        )
        for pk, c in codings.items()
    ]


def measure_coders(items: Sequence[Item]) -> dict[str, Reliability]:
    """On the proposals with several codings, as they were before any settling."""
    shared = [item for item in items if len(item.votes) > 1]
    valid = [item for item in shared if all(vote.coding.gestures for vote in item.votes)]
    distinct = {item.key: item for item in reversed(shared)}.values()
    return {
        "signs": measure_reliability([{v.coder: v.coding.sign for v in item.votes} for item in shared]),
        "texts": measure_reliability([{v.coder: v.coding.sign for v in item.votes} for item in distinct]),
        "frequency": measure_reliability([{v.coder: v.coding.frequency for v in item.votes} for item in valid]),
    }


def _list_own(study: Study, user: Any, source: Source) -> QuerySet[Coding]:
    rows = list_codings(study).filter(source=source)
    return rows if source == Source.SETTLED else rows.filter(user=user)


def _batch(ids: Collection[int]) -> Iterator[list[int]]:
    rest = iter(sorted(set(ids)))
    return iter(lambda: list(islice(rest, 500)), [])
