"""Finding, counting and changing a data set's recordings and labels."""

import random
from collections import defaultdict
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Count, Q, QuerySet, RestrictedError, Sum

from kinesics_ml.errors import InputError
from kinesics_web.annotation.labels import Labels, store_labels
from kinesics_web.annotation.models import Event, Purpose
from kinesics_web.annotation.progress import Progress, with_progress
from kinesics_web.annotation.sheets import withheld_from
from kinesics_web.annotation.suggestions import drop_suggestions
from kinesics_web.datasets.discarding import discard_recordings
from kinesics_web.datasets.models import Dataset, Label, Recording, Split
from kinesics_web.shell.batches import in_batches

ORDERS = {
    "added": "Oldest first",
    "-added": "Newest first",
    "name": "By name",
    "-duration": "Longest first",
    "-gestures": "Most gestures first",
    "-priority": "Most worth reviewing",
}
_ORDER_FIELDS = {"added": "pk", "-added": "-pk", "-duration": "-duration_us"}


def find_recordings(
    dataset: Dataset,
    user: Any,
    q: str = "",
    split: str = "",
    progress: str = "",
    label: int | None = None,
    order: str = "",
) -> QuerySet[Any]:
    """Each with its progress. `q` is words that must all be in its name or participant."""
    rows = with_progress(dataset.recordings.all(), user)
    for word in q.split()[:10]:
        rows = rows.filter(Q(name__icontains=word) | Q(participant__icontains=word))
    if label:
        events = Event.objects.filter(label=label, sheet__purpose=Purpose.SHARED)
        rows = rows.filter(pk__in=events.values("sheet__recording")).exclude(pk__in=withheld_from(user))
    rows = rows.filter(**{name: value for name, value in (("split", split), ("progress", progress)) if value})
    return rows.order_by(_ORDER_FIELDS.get(order, order or "pk"), "pk")


def describe_dataset(dataset: Dataset, user: Any) -> dict[str, Any]:
    rows = with_progress(dataset.recordings.all(), user).order_by()
    groups = list(
        rows.values("split", "progress").annotate(
            n=Count("pk"), us=Sum("duration_us"), covered=Sum("covered_us"), found=Sum("gestures")
        )
    )

    def total(field: str, **where: str) -> int:
        return sum(int(group[field]) for group in groups if where.items() <= group.items())

    return {
        "recordings": total("n"),
        "participants": dataset.recordings.exclude(participant="").values("participant").distinct().count(),
        "seconds": total("us") / 1e6,
        "reviewed_seconds": total("covered") / 1e6,
        "gestures": total("found"),
        "splits": {split: total("n", split=split) for split in Split.values},
        "progress": {progress: total("n", progress=progress) for progress in Progress.values},
    }


@transaction.atomic
def change_recordings(dataset: Dataset, ids: list[int], action: str, value: str, user: Any) -> int:
    """`action` is "split", "participant", "complete" or "delete". Returns how many it changed."""
    if action == "split" and value not in Split.values:
        raise InputError(f"Choose a split: {', '.join(Split.values)}.")
    if action == "delete":
        return discard_recordings(dataset, ids)
    changed = 0
    for batch in in_batches(ids):
        rows = dataset.recordings.filter(pk__in=batch)
        if action == "complete":
            rows = rows.exclude(pk__in=withheld_from(user))
            complete = dict.fromkeys(rows.only("duration_us", "dataset"), Labels(coverage=None))
            store_labels(dataset, complete, str(user), action="Marked complete")
            changed += len(complete)
        else:
            changed += rows.update(**{action: value})
    return changed


@transaction.atomic
def hold_out(dataset: Dataset, share: float, user: Any) -> str:
    """Moves complete training recordings to the test split until it has this share. Returns what it did."""
    rows = with_progress(dataset.recordings.exclude(split=Split.CALIBRATION), user).filter(progress=Progress.COMPLETE)
    listed = list(rows.values_list("pk", "participant", "split"))
    by_person = len({person for _, person, _ in listed}) > 2 and all(person for _, person, _ in listed)
    groups = defaultdict(list)
    for pk, person, split in listed:
        if split != Split.TEST:
            groups[person if by_person else pk].append(pk)
    if len(groups) < 2:
        raise InputError("This needs at least two complete recordings outside the test split.")
    wanted = max(1, round(share * len(listed))) - sum(split == Split.TEST for _, _, split in listed)
    moved: list[int] = []
    for group in random.Random(dataset.pk).sample(list(groups.values()), len(groups) - 1):
        if len(moved) < wanted:
            moved += group
    change_recordings(dataset, moved, "split", Split.TEST, user)
    how = (
        "whole participants, so that the test shows how a model does on new people" if by_person else "chosen at random"
    )
    return f"Moved {len(moved):,} to the test split: {how}." if moved else "The test split is that large already."


def save_named(row: Label | Recording, fields: list[str] | None = None) -> None:
    try:
        with transaction.atomic():
            row.save(update_fields=fields)
    except IntegrityError:
        raise InputError(f"This data set already has a {row._meta.verbose_name} named “{row.name}”.") from None


def add_label(dataset: Dataset, name: str, command: str = "", colour: int | None = None) -> Label:
    label = Label(
        dataset=dataset, name=name, command=command, colour=dataset.labels.count() if colour is None else colour
    )
    save_named(label)
    return label


@transaction.atomic
def delete_label(label: Label) -> None:
    drop_suggestions(label)
    try:
        label.delete()
    except RestrictedError:
        raise InputError(
            f"“{label.name}” is in use, perhaps in blind work or in the trash. Merge it into another label first."
        ) from None
