"""The researcher's decisions about participants. Flags only inform them."""

from django.db import transaction
from django.db.models import Q, QuerySet

from kinesics_web.studies.models import Decision, Participant, ParticipantState, Study

_ENDED_EARLY = Q(state__in=[ParticipantState.SCREENED_OUT, ParticipantState.FAILED_CHECK])
_COMPLETED = Q(state=ParticipantState.COMPLETED)

FILTERS = {
    "all": ("Everyone", Q()),
    "waiting": ("To review", _COMPLETED & Q(decision=Decision.UNDECIDED) & ~Q(version=None)),
    "flagged": ("Flagged", ~Q(flags=[])),
    "approved": ("Approved", Q(decision=Decision.APPROVED)),
    "rejected": ("Rejected", Q(decision=Decision.REJECTED)),
    "unfinished": ("Unfinished", Q(state=ParticipantState.ANSWERING)),
    "screened": ("Screened out", _ENDED_EARLY),
    "excluded": ("Left out", Q(excluded=True)),
}


def find_participants(study: Study, show: str = "all", search: str = "") -> QuerySet[Participant]:
    """`study` comes from `access`. Only editors can look a person up by their worker id."""
    found = study.participants.filter(FILTERS.get(show, FILTERS["all"])[1])
    if search := search.replace("\0", "").strip():
        match = Q(name__iexact=search) | Q(code=search.upper())
        found = found.filter(match | Q(worker__folded=search.lower()) if study.can_edit else match)
    return found


def list_unflagged(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(FILTERS["waiting"][1], flags=[])


@transaction.atomic
def decide(participants: QuerySet[Participant], decision: str | None = None, excluded: bool | None = None) -> int:
    """Rejecting leaves a person's answers out and frees their place, and taking it back brings them in again."""
    chosen = Participant.objects.filter(pk__in=list(participants.values_list("pk", flat=True)))
    if decision == Decision.REJECTED:
        chosen.update(decision=decision, excluded=True)
    elif decision:
        chosen.filter(decision=Decision.REJECTED).exclude(_ENDED_EARLY).update(excluded=False)
        chosen.update(decision=decision)
    if excluded is not None:
        chosen.update(excluded=excluded)
    return chosen.count()


def list_ids(study: Study, decision: str) -> list[str]:
    """What the recruiting service knows them by: the worker id, or else the completion code."""
    people = study.participants.filter(decision=decision, simulated=False).exclude(version=None)
    return [worker_id or code for worker_id, code in people.values_list("worker__value", "code")]
