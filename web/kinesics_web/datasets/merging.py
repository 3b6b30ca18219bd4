"""Making two labels one, as after importing both “nod” and “nodding”."""

from collections.abc import Iterator

from django.db import transaction

from kinesics_ml.errors import InputError
from kinesics_web.annotation.edits import record_many
from kinesics_web.annotation.items import Change, Items, read_items
from kinesics_web.annotation.models import Event, Sheet, Step, Suggestion
from kinesics_web.datasets.models import Label
from kinesics_web.shell.batches import in_batches


@transaction.atomic
def merge_labels(source: Label, target_id: int, author: str) -> None:
    """Relabels everything, on every sheet and in its history. The emptied label stays, so that this can be undone."""
    target = source.dataset.labels.exclude(pk=source.pk).filter(pk=target_id).first()
    if not target:
        raise InputError("Choose another label of the same data set.")
    users = (model.objects.filter(label=source).values_list("sheet", flat=True) for model in (Event, Suggestion, Step))
    for batch in in_batches(sorted({sheet for sheets in users for sheet in sheets})):
        sheets = list(Sheet.objects.select_for_update().filter(pk__in=batch))
        items = read_items(batch, ["event", "suggestion", "order"])
        changes = {sheet: list(_relabel(items[sheet.pk], source.pk, target.pk)) for sheet in sheets}
        record_many(changes, author, f"Merged {source.name} into {target.name}")


def _relabel(items: Items, source: int, target: int) -> Iterator[Change]:
    for (kind, key), (_, value) in items.items():
        if value.get("label") == source:
            yield Change(kind, key, value, value | {"label": target})
        elif source in value.get("labels", ()):
            yield Change(
                kind, key, value, {"labels": [target if label == source else label for label in value["labels"]]}
            )
