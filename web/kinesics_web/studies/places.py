"""Quotas and the rows of the Latin square. Whoever gives out a place holds the study's lock."""

from collections import Counter
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from kinesics_web.studies import orders
from kinesics_web.studies.design import Design
from kinesics_web.studies.models import Participant, ParticipantState, Study
from kinesics_web.studies.versions import lock_study

SAFE_MARGIN = timedelta(minutes=1)  # a reservation with this long to go cannot be given away while we extend it


def list_holders(study: Study) -> QuerySet[Participant]:
    """Those who have completed or are still at it. A dropout, or anyone excluded, frees their place."""
    answering = Q(state=ParticipantState.ANSWERING, reserved_until__gt=timezone.now())
    return study.participants.filter(Q(state=ParticipantState.COMPLETED) | answering, excluded=False)


def is_full(study: Study) -> bool:
    return study.quota is not None and study.started >= study.quota and list_holders(study).count() >= study.quota


def pick_row(study: Study, design: Design) -> int:
    """The row that the fewest people hold, so a dropout's row is the next to be given out."""
    held = Counter(list_holders(study).filter(square=orders.name_square(design)).values_list("row", flat=True))
    return min(range(orders.count_rows(len(orders.list_blocks(design)))), key=lambda row: held[row])


def lapse_time(study: Study) -> datetime:
    return timezone.now() + timedelta(minutes=study.lapse_minutes)


def renew_place(participant: Participant) -> bool:
    """In a transaction: extend the reservation, or take a free place if it has lapsed. False if none is left."""
    study = participant.study
    if not (participant.reserved_until and participant.reserved_until > timezone.now() + SAFE_MARGIN):
        study = lock_study(study)
        is_held = participant.reserved_until and participant.reserved_until > timezone.now()
        if not is_held and is_full(study):
            return False
    participant.reserved_until = lapse_time(study)
    return True
