"""Save an edit once, against the versions that it was based on, and tell everyone who has the sheet open."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.shortcuts import get_object_or_404

from kinesics_ml.errors import InputError
from kinesics_ml.labels.event import to_seconds
from kinesics_web.annotation.items import Change, Item, read_items, tidy, write_changes
from kinesics_web.annotation.models import Edit, Sheet, Stage
from kinesics_web.annotation.values import NewEdit, Value, new_key
from kinesics_web.datasets.models import Label, Recording
from kinesics_web.shell.sockets import announce

PROVENANCE = ("author", "origin", "model", "confidence", "threshold")
CROWD_EDITS, CROWD_CHANGES = 20_000, 4  # anyone with the link can write, so what they can store is bounded


class ConflictError(InputError):
    """Someone else changed the same thing first. Nothing was saved."""


def group_of(sheet: Sheet) -> str:
    return f"sheet-{sheet.pk}"


def lock(sheet: Sheet) -> Sheet:
    """The sheet as it is now. Writers take turns from here to the end of the transaction."""
    try:
        return Sheet.objects.select_for_update().get(pk=sheet.pk)
    except Sheet.DoesNotExist:
        raise InputError("This recording has been deleted.") from None


def describe_sheet(sheet: Sheet) -> dict[str, Any]:
    # The revision is read first, so the items are at least as new, and an edit applied on top of them does no harm.
    now = get_object_or_404(Sheet, pk=sheet.pk)
    items = read_items([sheet.pk])[sheet.pk]
    return {
        "id": sheet.pk,
        "revision": now.revision,
        "stage": now.stage,
        "labels": list(Label.objects.filter(dataset=sheet.recording.dataset_id).values("id", "name", "colour")),
        "items": [{"kind": kind, "id": key, **item._asdict()} for (kind, key), item in items.items()],
    }


def describe_edit(edit: Edit) -> dict[str, Any]:
    about = {"author": edit.author, "action": edit.action, "made_at": edit.made_at.isoformat()}
    return {"id": edit.key, "revision": edit.revision, **about, "changes": edit.changes}


def save_edit(sheet: Sheet, author: str, edit: NewEdit) -> Edit:
    """An edit that is already saved fails as a conflict, or on its key. The caller then gets the saved one."""
    try:
        return _save_new(sheet, author, edit)
    except (InputError, IntegrityError) as error:
        if saved := Edit.objects.filter(sheet=sheet, key=edit.id).first():
            return saved
        if isinstance(error, IntegrityError):
            raise InputError("A label that this edit uses has just been deleted.") from error
        raise


@transaction.atomic
def _save_new(sheet: Sheet, author: str, edit: NewEdit) -> Edit:
    locked = lock(sheet)
    keys = [(change.kind, change.id) for change in edit.changes]
    if len(set(keys)) < len(keys):
        raise InputError("An edit can change each thing only once.")
    if not sheet.is_shared and any(kind != "event" for kind, _ in keys):
        raise InputError("Blind work holds only events. Handing it in marks it complete.")
    if sheet.crowd_id and (len(keys) > CROWD_CHANGES or locked.revision >= CROWD_EDITS):
        raise InputError(f"A task takes up to {CROWD_EDITS:,} edits, each of up to {CROWD_CHANGES} events.")
    held = read_items([sheet.pk], {kind for kind, _ in keys}, [key for _, key in keys])[sheet.pk]
    undone = Edit.objects.filter(sheet=sheet, key=edit.reverts).first() if edit.reverts else None
    deleted = {old["id"]: old["before"] for old in undone.changes if old["kind"] == "event"} if undone else {}

    changes = []
    for change in edit.changes:
        item = held.get((change.kind, change.id))
        # A newer model may have taken a suggestion away while someone was deciding on it. Their decision still counts.
        if change.base != (item.version if item else None) and (item or change.kind != "suggestion"):
            raise _conflict(sheet, change.kind, item)
        before, after = item.value if item else None, tidy(change.value.model_dump()) if change.value else None
        if after and change.kind == "event":
            first = before or deleted.get(change.id) or {**after, "author": author}
            after = tidy(after | {name: first.get(name) for name in PROVENANCE})
        elif after and change.kind == "suggestion":
            after = {**(before or after), "decision": after["decision"]}
        if before or after:
            changes.append(Change(change.kind, change.id, before, after))
    _check(changes, sheet.recording)
    return record(locked, author, edit.action, changes, edit.id)


@transaction.atomic
def restore_deleted(sheet: Sheet, author: str, edit: Edit) -> Edit:
    """Bring back what the edit deleted and is still gone, whatever has happened since."""
    locked = lock(sheet)
    held = read_items([sheet.pk])[sheet.pk]
    changes = [
        Change(old["kind"], old["id"], None, old["before"])
        for old in edit.changes
        if not old["after"] and (old["kind"], old["id"]) not in held
    ]
    if not changes:
        raise InputError("Nothing that this edit deleted is missing.")
    _check(changes, sheet.recording)
    return record(locked, author, "Restored", changes)


@transaction.atomic
def revert_edit(sheet: Sheet, author: str, edit: Edit) -> Edit:
    """Put everything that the edit changed back as it was, unless it has been changed again since."""
    locked = lock(sheet)
    held = read_items([sheet.pk])[sheet.pk]
    changes = []
    for old in edit.changes:
        item = held.get((old["kind"], old["id"]))
        if (item.value if item else None) == old["after"]:
            changes.append(Change(old["kind"], old["id"], old["after"], old["before"]))
        elif item or old["kind"] != "suggestion":
            raise _conflict(sheet, old["kind"], item)
    _check(changes, sheet.recording)
    return record(locked, author, f"Reverted: {edit.action.removeprefix('Reverted: ')}", changes)


def record(locked: Sheet, author: str, action: str, changes: Sequence[Change], key: str = "") -> Edit:
    if locked.stage != Stage.OPEN:
        raise InputError("This work has been handed in, and can no longer be changed.")
    key = key or new_key()
    write_changes({locked: changes}, key)
    edit = _make_edit(locked, key, author, action, changes)
    edit.save()
    # As text, it is encoded once, and the channel layer has nothing to copy for each listener.
    announce(group_of(locked), {"text": json.dumps({"type": "edit", "edit": describe_edit(edit)})})
    return edit


def record_many(changes: Mapping[Sheet, Sequence[Change]], author: str, action: str) -> None:
    """One edit for each of many locked sheets. It sends no notices: open workspaces find it with their next pulse."""
    key = new_key()
    write_changes(changes, key)
    Edit.objects.bulk_create(_make_edit(sheet, key, author, action, listed) for sheet, listed in changes.items())


def _make_edit(sheet: Sheet, key: str, author: str, action: str, changes: Sequence[Change]) -> Edit:
    listed = [change._asdict() for change in changes]
    return Edit(sheet=sheet, key=key, revision=sheet.revision, author=author, action=action[:100], changes=listed)


def _conflict(sheet: Sheet, kind: str, item: Item | None) -> ConflictError:
    if not item:
        return ConflictError(f"This {kind} has been deleted.")
    who = Edit.objects.filter(sheet=sheet, key=item.version).values_list("author", flat=True).first()
    return ConflictError(f"{who or 'Someone'} changed this {kind} first.")


def _check(changes: Sequence[Change], recording: Recording) -> None:
    """Refuse unknown labels and times past the end. Half a period past it is rounding, and is cut off."""
    duration = to_seconds(recording.duration_us)
    for value in (change.after for change in changes):
        if value and value.get("end", 0) > duration:
            if value["start"] >= duration or value["end"] > duration + 0.5 / recording.rate:
                raise InputError(f"The end, {value['end']:g} s, is outside the recording, which lasts {duration:g} s.")
            value |= {name: min(value[name], duration) for name in ("end", "nucleus") if name in value}
    if new := {label for change in changes for label in _labels_in(change.after) - _labels_in(change.before)}:
        known = Label.objects.filter(dataset=recording.dataset_id).values_list("pk", flat=True)
        if unknown := new - set(known):
            raise InputError(f"This data set has no label with the id {min(unknown)}.")


def _labels_in(value: Value | None) -> set[int]:
    return set(filter(None, value.get("labels", [value.get("label")]))) if value else set()
