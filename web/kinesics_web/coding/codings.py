"""Storing what coders decide, and showing it to those who may see it."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db.models import QuerySet

from kinesics_ml.elicitation import proposals as library
from kinesics_ml.elicitation.charts import IntervalChart
from kinesics_ml.elicitation.reliability import Reliability, measure_reliability
from kinesics_ml.errors import InputError
from kinesics_web.coding import blindness
from kinesics_web.coding.codebooks import Codes, changing, list_codings
from kinesics_web.coding.items import Item, read_study
from kinesics_web.coding.models import Coding, Source
from kinesics_web.projects.models import Role
from kinesics_web.shell.batches import in_batches
from kinesics_web.studies.models import Proposal, Study

RATED = {"signs": "Signs", "texts": "Signs, each text once", "frequency": "Once, held or repeated"}


class Listed(NamedTuple):
    id: int
    participant: str
    referent: str
    text: str
    state: str
    mine: library.Coding | None
    final: library.Coding | None


def search_proposals(study: Study, user: Any, search: str = "", state: str = "") -> tuple[list[Listed], Codes]:
    """An editor who codes too is shown another person's coding of a proposal only after coding it."""
    reading, user_id, may_see = read_study(study), user.pk, study.role != Role.ANNOTATOR
    items, codes = reading.items, reading.codes
    is_coder = blindness.is_blind(study, user)
    name = cache(lambda coding: f"{coding.sign} {codes.codebook.describe_coding(coding)}" if coding else "")
    wanted, found = search.casefold(), []
    for item in items:
        own = item.find_vote(user_id)
        is_blind = not may_see or (is_coder and blindness.awaits_opinion(item, user_id))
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
    if source == Source.PERSON and blindness.has_finished(study, user):
        items = read_study(study).by_id
        if any(blindness.awaits_opinion(items[pk], user.pk) for pk in proposals if pk in items):
            raise InputError(
                "You have seen the others' codings, so yours would be no second opinion. Settle it instead."
            )
    with changing(study):
        gestures = Codes(study).write(coding.gestures)
        for batch in in_batches(sorted(set(proposals))):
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
        for batch in in_batches(sorted(set(proposals))):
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


def chart_reliability(measured: dict[str, Reliability]) -> IntervalChart:
    rows = [(f"{RATED[name]} ({found.units:,})", (found.kappa, found.alpha)) for name, found in measured.items()]
    return IntervalChart("Reliability", "With 95% intervals", ("Fleiss's κ", "Krippendorff's α"), rows)


def _list_own(study: Study, user: Any, source: Source) -> QuerySet[Coding]:
    rows = list_codings(study).filter(source=source)
    return rows if source == Source.SETTLED else rows.filter(user=user)
