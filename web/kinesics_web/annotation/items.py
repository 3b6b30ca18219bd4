"""Read and write what sheets hold: events, suggestions, complete stretches and the order of gestures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, F, Model, QuerySet, Sum

from kinesics_ml.labels.coverage import merge_spans
from kinesics_ml.labels.event import to_microseconds, to_seconds
from kinesics_web.annotation.models import Event, Sheet, Step, Stretch, Suggestion
from kinesics_web.annotation.values import ORDER, Kind, Value
from kinesics_web.shell.batches import BATCH, in_batches

KINDS: tuple[Kind, ...] = ("event", "suggestion", "stretch", "order")
TABLES: dict[Kind, type[Event | Suggestion | Stretch]] = {"event": Event, "suggestion": Suggestion, "stretch": Stretch}
_GESTURE = ("start", "end", "label", "nucleus", "model", "confidence")
FIELDS: dict[Kind, tuple[str, ...]] = {
    "event": (*_GESTURE, "comment", "author", "origin", "threshold"),
    "suggestion": (*_GESTURE, "alternatives", "disputes", "voters", "decision"),
    "stretch": ("start", "end"),
}
TIMES = ("start", "end", "nucleus")
COLUMNS = {name: f"{name}_us" for name in TIMES} | {"label": "label_id"}


class Item(NamedTuple):
    version: str
    value: Value  # without the fields that are empty


class Change(NamedTuple):
    kind: Kind
    id: str
    before: Value | None
    after: Value | None


Items = dict[tuple[Kind, str], Item]


def tidy(value: Value) -> Value:
    """The value as it will be read back."""
    return {
        name: to_seconds(to_microseconds(field)) if name in TIMES else field
        for name, field in value.items()
        if field is not None and field != ""
    }


def read_items(
    sheets: Collection[int] | QuerySet[Sheet], kinds: Iterable[Kind] = KINDS, keys: Collection[str] | None = None
) -> defaultdict[int, Items]:
    """By sheet, in one query for each kind."""
    found: defaultdict[int, Items] = defaultdict(dict)
    for kind in kinds:
        if kind == "order":
            steps = Step.objects.filter(sheet__in=sheets).order_by("position")
            for sheet, version, label in steps.values_list("sheet", "version", "label"):
                found[sheet].setdefault((kind, ORDER), Item(version, {"labels": []})).value["labels"].append(label)
            continue
        rows = TABLES[kind].objects.filter(sheet__in=sheets, **({} if keys is None else {"key__in": keys}))
        columns = [COLUMNS.get(name, name) for name in FIELDS[kind]]
        for sheet, key, version, *fields in rows.values_list("sheet_id", "key", "version", *columns):
            value = {
                name: to_seconds(field) if name in TIMES else field
                for name, field in zip(FIELDS[kind], fields, strict=True)
                if field is not None and field != ""
            }
            found[sheet][kind, key] = Item(version, value)
    return found


def values_of(items: Items, kind: Kind) -> dict[str, Value]:
    """By key, in order of time."""
    found = [(key, item.value) for (other, key), item in items.items() if other == kind]
    return dict(sorted(found, key=lambda pair: (pair[1].get("start"), pair[1].get("end"), pair[0])))


def span_of(value: Value) -> tuple[int, int]:
    return to_microseconds(value["start"]), to_microseconds(value["end"])


def write_changes(changes: Mapping[Sheet, Sequence[Change]], version: str) -> None:
    """Store the changes, and give each sheet its next revision. The caller has locked the sheets."""
    rows: defaultdict[Kind, list[Any]] = defaultdict(list)
    for sheet, listed in changes.items():
        gone = defaultdict(list)
        for kind, key, before, after in listed:
            if kind == "order":
                if before:
                    Step.objects.filter(sheet=sheet).delete()
                labels = after["labels"] if after else []
                rows[kind] += [Step(sheet=sheet, version=version, position=n, label_id=x) for n, x in enumerate(labels)]
                sheet.step_count = len(labels)
            elif after:
                rows[kind].append(_make_row(kind, sheet, key, version, after))
            else:
                gone[kind].append(key)
            if kind == "event":
                sheet.event_count += bool(after) - bool(before)
        for kind, keys in gone.items():
            for batch in in_batches(keys):
                TABLES[kind].objects.filter(sheet=sheet, key__in=batch).delete()
        sheet.revision += 1
    Step.objects.bulk_create(rows.pop("order", []))
    for kind, made in rows.items():
        fields = ["version", *(COLUMNS.get(name, name) for name in FIELDS[kind])]
        TABLES[kind].objects.bulk_create(
            made, BATCH, update_conflicts=True, unique_fields=["sheet", "key"], update_fields=fields
        )
    _store_counts(changes)


def _make_row(kind: Kind, sheet: Sheet, key: str, version: str, value: Value) -> Model:
    fields = {COLUMNS.get(name, name): to_microseconds(x) if name in TIMES else x for name, x in value.items()}
    return TABLES[kind](sheet_id=sheet.pk, key=key, version=version, **fields)


def _store_counts(changes: Mapping[Sheet, Sequence[Change]]) -> None:
    def touching(kind: Kind) -> Iterator[list[Sheet]]:
        return in_batches(sheet for sheet, listed in changes.items() if any(change.kind == kind for change in listed))

    for batch in touching("stretch"):
        stretches = read_items([sheet.pk for sheet in batch], ["stretch"])
        for sheet in batch:
            spans = merge_spans(span_of(item.value) for item in stretches[sheet.pk].values())
            sheet.covered_us = sum(end - start for start, end in spans)
    for batch in touching("suggestion"):
        waiting = Suggestion.objects.filter(sheet__in=batch, decision="open").values_list("sheet")
        sums = {pk: rest for pk, *rest in waiting.annotate(Count("pk"), doubt=Sum(1 - F("confidence")))}
        for sheet in batch:
            sheet.waiting, sheet.priority = sums.get(sheet.pk, (0, 0))
    counts = ["revision", "event_count", "step_count", "covered_us", "waiting", "priority"]
    if len(changes) == 1:
        next(iter(changes)).save(update_fields=counts)
    else:  # bulk_update would take ten times as long
        Sheet.objects.bulk_create(changes, BATCH, update_conflicts=True, unique_fields=["id"], update_fields=counts)
