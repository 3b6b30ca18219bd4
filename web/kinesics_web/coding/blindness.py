"""Who may see which text got which code. A second opinion is worth something only if it was given blind."""

from typing import Any

from django.db.models import Q, QuerySet
from rest_framework.request import Request

from kinesics_web.accounts.tokens import BearerAuthentication
from kinesics_web.coding.codebooks import list_codings
from kinesics_web.coding.items import Item, list_proposals
from kinesics_web.coding.models import Coding, Source
from kinesics_web.projects.models import Role
from kinesics_web.studies.models import Study


def is_blind(study: Study, user: Any) -> bool:
    """An annotator always is. An editor is while a second opinion of theirs could follow."""
    if study.role == Role.ANNOTATOR:
        return True
    return study.can_edit and not has_finished(study, user) and lacks_opinions(study, user)


def lacks_opinions(study: Study, user: Any) -> bool:
    """Whether another person has coded something that this one has not."""
    own = _list_own(study, user)
    others = list_codings(study).filter(~Q(user=user), source=Source.PERSON)
    waiting = list_proposals(study).filter(pk__in=others.values("proposal")).exclude(pk__in=own.values("proposal"))
    return waiting.exists()


def awaits_opinion(item: Item, user_id: int) -> bool:
    """Whether another person has coded it, and this one has not."""
    return not item.find_vote(user_id) and any(vote.source == Source.PERSON for vote in item.votes)


def has_begun(study: Study, user: Any) -> bool:
    return _list_own(study, user).exists()


def has_finished(study: Study, user: Any) -> bool:
    return study.finished_coders.filter(user=user).exists()


def finish_coding(study: Study, user: Any) -> None:
    study.finished_coders.get_or_create(user=user)


def show_to_program(study: Study, request: Request) -> None:
    """A program cannot press the button. For an editor who has coded nothing, reading the codings does."""
    is_program = isinstance(request.successful_authenticator, BearerAuthentication)
    if is_program and study.can_edit and not has_begun(study, request.user) and is_blind(study, request.user):
        finish_coding(study, request.user)


def _list_own(study: Study, user: Any) -> QuerySet[Coding]:
    return list_codings(study).filter(source=Source.PERSON, user=user)
