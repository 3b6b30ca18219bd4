"""Erasing participants for good. Their answers, clips, worker id and codings go with their row."""

from django.db import transaction
from django.db.models import QuerySet

from kinesics_web.projects.erasures import record_erasures
from kinesics_web.projects.models import Project
from kinesics_web.shell.batches import in_batches
from kinesics_web.studies.models import Participant


def erase(participants: QuerySet[Participant]) -> int:
    with transaction.atomic():
        # The lock keeps an answer that is on its way from adding rows behind us.
        uids = list(participants.select_for_update(of=["self"]).values_list("uid", flat=True))
        record_erasures(uids)
        for batch in in_batches(uids):
            Participant.objects.filter(uid__in=batch).delete()
    return len(uids)


def erase_worker(project: Project, worker_id: str) -> int:
    """From every study of the project, also those in the trash."""
    return erase(Participant.objects.filter(study__project=project, worker__folded=worker_id.strip().lower()))
