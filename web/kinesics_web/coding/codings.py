"""Storing what coders decide, and showing it to those who may see it."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from kinesics_ml.elicitation import proposals as library
from kinesics_ml.elicitation.reliability import Reliability, measure_reliability
from kinesics_ml.errors import InputError
from kinesics_web.coding.codebooks import Codes, changing, list_codings
from kinesics_web.coding.items import Item, read_study
from kinesics_web.coding.models import Coding, Source
from kinesics_web.projects.models import Role
from kinesics_web.studies.models import Proposal, Study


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


def search_proposals(study: Study, user: Any, search: str = "", state: str = "") -> tuple[list[Listed], Codes]:
    """An editor who codes too is shown another person's coding of a proposal only after coding it."""
    reading, user_id, may_see = read_study(study), user.pk, may_see_codings(study)
    items, codes = reading.items, reading.codes
    is_coder = any(item.find_vote(user_id) for item in items)
    name = cache(lambda coding: f"{coding.sign} {codes.codebook.describe_coding(coding)}" if coding else "")
    wanted, found = search.casefold(), []
    for item in items:
        own = item.find_vote(user_id)
        is_blind = not may_see or (is_coder and not own and any(vote.user_id for vote in item.votes))
        shown = "coded" if is_blind and item.votes else item.state
        mine, final = own.coding if own else None, None if is_blind else item.final
        row = Listed(item.id, item.participant, item.referent, item.text, shown, mine, final)
        if state in ("", shown) and (not wanted or wanted in " ".join((*row[1:4], name(mine), name(final))).casefold()):
            found.append(row)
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
    valid = [item for item in shared if all(vote.coding.gestures and vote.coding.frequency for vote in item.votes)]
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
