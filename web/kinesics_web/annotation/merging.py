"""Merge or delete a label, everywhere that sheets use it."""

from typing import Any

from django.db import transaction
from django.db.models import F

from kinesics_ml.errors import InputError
from kinesics_web.annotation.items import Change, in_batches, read_items, write_changes
from kinesics_web.annotation.models import Edit, Event, Sheet, Step, Suggestion
from kinesics_web.annotation.values import new_key
from kinesics_web.datasets.models import Label


@transaction.atomic
def merge_label(source: Label, target: Label) -> None:
    """`source` becomes `target` on every sheet and in the history, so that old edits can still be restored."""
    if source.pk == target.pk or source.dataset_id != target.dataset_id:
        raise InputError("Choose another label of the same data set to merge into.")
    sheets = Sheet.objects.filter(recording__dataset=source.dataset_id, revision__gt=0)
    sheets.update(revision=F("revision") + 1)
    for model in (Event, Step, Suggestion):
        model.objects.filter(label=source).update(label=target)

    def rename(value: dict[str, Any] | None) -> bool:
        if value and source.pk in value.get("labels", ()):
            value["labels"] = [target.pk if label == source.pk else label for label in value["labels"]]
        elif value and value.get("label") == source.pk:
            value["label"] = target.pk
        else:
            return False
        return True

    history = Edit.objects.filter(sheet__in=sheets).only("changes").iterator()
    renamed = [edit for edit in history if sum(rename(c[side]) for c in edit.changes for side in ("before", "after"))]
    Edit.objects.bulk_update(renamed, ["changes"], 200)
    source.delete()


@transaction.atomic
def delete_label(label: Label) -> None:
    """Only a label that no person has used can go. Its suggestions go with it."""
    if Event.objects.filter(label=label).exists() or Step.objects.filter(label=label).exists():
        raise InputError(f"“{label.name}” is in use. Merge it into another label instead.")
    suggested = Suggestion.objects.filter(label=label).values("sheet")
    for sheets in in_batches(Sheet.objects.select_for_update().filter(pk__in=suggested)):
        held = read_items([sheet.pk for sheet in sheets], ["suggestion"])
        changes = {
            sheet: [Change(*key, x.value, None) for key, x in held[sheet.pk].items() if x.value["label"] == label.pk]
            for sheet in sheets
        }
        write_changes(changes, new_key())
    label.delete()
