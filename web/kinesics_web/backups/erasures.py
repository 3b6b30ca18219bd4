"""Erasures outlive a restore: whom the site has erased is erased again in the backup's data."""

from uuid import UUID

from kinesics_web.annotation.models import CrowdAnnotator
from kinesics_web.datasets.erasing import erase_again
from kinesics_web.projects.erasures import record_erasures
from kinesics_web.projects.models import Erasure
from kinesics_web.studies.erasing import erase
from kinesics_web.studies.models import Participant


def known_erasures() -> set[UUID]:
    return set(Erasure.objects.values_list("uid", flat=True))


def apply_erasures(uids: set[UUID]) -> None:
    record_erasures(uids)
    erase(Participant.objects.filter(uid__in=Erasure.objects.values("uid")))
    CrowdAnnotator.objects.filter(uid__in=Erasure.objects.values("uid")).delete()
    erase_again(uids)
