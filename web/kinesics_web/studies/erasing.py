"""Erasing participants for good. Their answers, clips, worker id and codings go with their row."""

from collections.abc import Iterable
from uuid import UUID

from django.db import connection, transaction
from django.db.models import QuerySet

from kinesics_web.projects.models import Project
from kinesics_web.studies.models import Erasure, Participant

BATCH = 500
CHECKPOINT_WAIT_MS = 2000  # answers wait as long as we do, and a backup may be reading for minutes


def erase(participants: QuerySet[Participant]) -> int:
    with transaction.atomic():
        # The lock keeps an answer that is on its way from adding rows behind us.
        uids = list(participants.select_for_update(of=["self"]).values_list("uid", flat=True))
        Erasure.objects.bulk_create([Erasure(uid=uid) for uid in uids], ignore_conflicts=True)
        for at in range(0, len(uids), BATCH):
            Participant.objects.filter(uid__in=uids[at : at + BATCH]).delete()
        if uids and connection.vendor == "sqlite":
            transaction.on_commit(_empty_log, robust=True)
    return len(uids)


def erase_worker(project: Project, worker_id: str) -> int:
    """From every study of the project, also those in the trash."""
    return erase(Participant.objects.filter(study__project=project, worker__folded=worker_id.strip().lower()))


def list_erased() -> list[str]:
    return [str(uid) for uid in Erasure.objects.order_by("erased_at").values_list("uid", flat=True)]


def apply_erasures(uids: Iterable[str | UUID]) -> int:
    """Erase these again, as after a restore, and remember them all. Returns how many had come back."""
    wanted = [UUID(str(uid)) for uid in uids]
    Erasure.objects.bulk_create([Erasure(uid=uid) for uid in wanted], ignore_conflicts=True)
    return erase(Participant.objects.filter(uid__in=Erasure.objects.values("uid")))


def _empty_log() -> None:
    """SQLite overwrites deleted rows in the database, but its write-ahead log still holds them."""
    if connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        usual = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute(f"PRAGMA busy_timeout={CHECKPOINT_WAIT_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout={usual}")
