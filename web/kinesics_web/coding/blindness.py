"""Who may see which text got which code. A second opinion is worth something only if it was given blind."""

from typing import Any

from django.db.models import Q

from kinesics_web.coding.codebooks import list_codings
from kinesics_web.coding.items import Item, list_proposals
from kinesics_web.coding.models import Source
from kinesics_web.projects.models import Role
from kinesics_web.studies.models import Study


def is_blind(study: Study, user: Any) -> bool:
    """An annotator always is. An editor who has begun coding is, while a second opinion of theirs could follow."""
    if study.role == Role.ANNOTATOR:
        return True
    own = list_codings(study).filter(source=Source.PERSON, user=user)
    if not (study.can_edit and own.exists()) or has_finished(study, user):
        return False
    others = list_codings(study).filter(~Q(user=user), source=Source.PERSON)
    waiting = list_proposals(study).filter(pk__in=others.values("proposal")).exclude(pk__in=own.values("proposal"))
    return waiting.exists()


def awaits_opinion(item: Item, user_id: int) -> bool:
    """Whether another person has coded it, and this one has not."""
    return not item.find_vote(user_id) and any(vote.source == Source.PERSON for vote in item.votes)


def has_finished(study: Study, user: Any) -> bool:
    return study.finished_coders.filter(user=user).exists()


def finish_coding(study: Study, user: Any) -> None:
    study.finished_coders.get_or_create(user=user)
