"""Deleting recordings so that it can be undone.

They move to a bin: a data set of their own, which is in the trash from the start. So nothing that reads their data set
sees them, and they go for good when the trash is emptied. Their events keep the labels of the data set that they left.
"""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from kinesics_ml.errors import InputError
from kinesics_web.annotation.models import Sheet, Stage
from kinesics_web.datasets.models import Dataset, Recording
from kinesics_web.datasets.storing import make_names_unique
from kinesics_web.shell.batches import in_batches


@transaction.atomic
def discard_recordings(dataset: Dataset, ids: Collection[int]) -> int:
    """Returns how many there were. A crowd's unfinished work on them is dropped, since a crowd cannot wait."""
    holder = dataset.bins.create(project_id=dataset.project_id, deleted_at=timezone.now())
    moved = sum(dataset.recordings.filter(pk__in=batch).update(dataset=holder) for batch in in_batches(ids))
    if not moved:
        holder.delete()
        return 0
    Sheet.objects.filter(recording__dataset=holder, crowd__isnull=False, stage=Stage.OPEN).delete()
    what = holder.recordings.get().name[:120] if moved == 1 else f"{moved:,} recordings"
    holder.name = f"{what} of {dataset.name}"[:200]
    holder.save(update_fields=["name"])
    return moved


@transaction.atomic
def put_back(holder: Dataset, dataset: Dataset) -> Dataset:
    if dataset.deleted_at:
        raise InputError(f"Restore the data set “{dataset}” first.")
    rows = list(holder.recordings.only("name", "dataset"))
    make_names_unique(dataset, rows)
    for row in rows:
        row.dataset = dataset
    Recording.objects.bulk_update(rows, ["name", "dataset"], batch_size=200)
    holder.delete()
    return dataset
