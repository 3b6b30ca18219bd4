"""Labels as the library knows them: read for training and export, and stored from an import."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from kinesics_ml.labels.coverage import Span, merge_spans, share_covered
from kinesics_ml.labels.event import Event, to_microseconds, to_seconds
from kinesics_ml.names import unify_names
from kinesics_web.annotation.edits import record_many
from kinesics_web.annotation.items import KINDS, Change, Items, read_items, span_of, tidy, values_of
from kinesics_web.annotation.models import Purpose, Sheet
from kinesics_web.annotation.sheets import lock_shared_sheets, withheld_from
from kinesics_web.annotation.values import ORDER, Kind, Value, new_key
from kinesics_web.datasets.models import Dataset, Label, Recording
from kinesics_web.shell.batches import in_batches


@dataclass(frozen=True)
class Labels:
    """One recording's labels. `events`, `order` and `coverage` mean what they do in a library Entry."""

    events: tuple[Event, ...] = ()
    order: tuple[str, ...] = ()
    coverage: tuple[Span, ...] | None = ()
    rejected: tuple[Event, ...] = ()  # suggestions that a person turned down

    def for_training(self) -> "Labels":
        """A rejection counts as background, unless a gesture was labelled there. An unfinished order does not count."""
        if self.coverage is None:
            return self
        labelled = merge_spans((event.start_us, event.end_us) for event in self.events)
        rejections = [(event.start_us, event.end_us) for event in self.rejected]
        background = [span for span in rejections if not share_covered(span, labelled)]
        return replace(self, order=(), coverage=merge_spans([*self.coverage, *background]))


def settled_labels(recordings: QuerySet[Recording], reader: Any = None) -> dict[int, Labels]:
    """The shared labels of each recording, by its id, in seven queries. Name the `reader` if a person will see them."""
    ids = list(recordings.values_list("pk", flat=True))
    sheets = Sheet.objects.filter(recording__in=recordings.values("pk"), purpose=Purpose.SHARED)
    if reader:
        sheets = sheets.exclude(recording__in=withheld_from(reader))
    found = dict(read_labels(sheets).values())
    return {pk: found.get(pk, Labels()) for pk in ids}


def read_labels(sheets: QuerySet[Sheet], kinds: Iterable[Kind] = KINDS) -> dict[int, tuple[int, Labels]]:
    """By sheet id: its recording's id and its labels."""
    items = read_items(sheets, kinds)
    names = dict(Label.objects.filter(dataset__in=sheets.values("recording__dataset")).values_list("pk", "name"))
    return {
        pk: (recording, _gather(items[pk], names, duration_us))
        for pk, recording, duration_us in sheets.values_list("pk", "recording", "recording__duration_us")
    }


def _gather(items: Items, names: Mapping[int, str], duration_us: int) -> Labels:
    events = tuple(to_event(value, names) for value in values_of(items, "event").values())
    steps = values_of(items, "order").get(ORDER, {"labels": []})["labels"]
    coverage = merge_spans(map(span_of, values_of(items, "stretch").values()))
    suggestions = values_of(items, "suggestion").values()
    return Labels(
        events,
        tuple(names[label] for label in steps) if len(steps) > len(events) else (),  # until events have replaced it
        None if coverage == ((0, duration_us),) else coverage,
        tuple(to_event(value, names) for value in suggestions if value["decision"] == "rejected"),
    )


def to_event(value: Value, names: Mapping[int, str]) -> Event:
    nucleus = to_microseconds(value["nucleus"]) if "nucleus" in value else None
    origin, author = value.get("origin", "pseudo"), value.get("author", "")
    return Event(names[value["label"]], *span_of(value), nucleus, value.get("confidence"), origin, author)


def to_value(event: Event, label_ids: Mapping[str, int], duration_us: int) -> Value:
    """The fields that events and suggestions share, kept inside the recording."""
    start = min(max(event.start_us, 0), duration_us - 1)
    end = min(max(event.end_us, start + 1), duration_us)
    nucleus = None if event.nucleus_us is None else to_seconds(min(max(event.nucleus_us, start), end))
    times = {"start": to_seconds(start), "end": to_seconds(end), "nucleus": nucleus}
    return tidy({**times, "label": label_ids[event.label], "confidence": event.confidence})


def ensure_labels(dataset: Dataset, names: Iterable[str]) -> dict[str, int]:
    """The ids of all the data set's labels by name, after adding those of `names` that it lacks."""
    ids = dict(dataset.labels.values_list("name", "pk"))
    if missing := sorted(set(names) - set(ids)):
        made = [Label(dataset=dataset, name=name, colour=len(ids) + n) for n, name in enumerate(missing)]
        Label.objects.bulk_create(made, ignore_conflicts=True)
        ids = dict(dataset.labels.values_list("name", "pk"))
    return ids


@transaction.atomic
def store_labels(dataset: Dataset, labels: Mapping[Recording, Labels], author: str, *, action: str = "Imported") -> int:
    """Add the labels to the shared sheets, and return the number of new events. An event already there is skipped."""
    names = [name for given in labels.values() for name in (*given.order, *(event.label for event in given.events))]
    ids, added = _match_labels(dataset, names), 0
    for batch in in_batches(recording for recording, given in labels.items() if given != Labels()):
        sheets = lock_shared_sheets(batch)
        held = read_items([sheet.pk for sheet in sheets.values() if sheet.revision], ["event", "stretch", "order"])
        changes = {}
        for recording in batch:
            sheet = sheets[recording.pk]
            if listed := _plan_import(held[sheet.pk], labels[recording], ids, recording.duration_us):
                changes[sheet] = listed
                added += sum(change.kind == "event" for change in listed)
        record_many(changes, author, action)
    return added


@transaction.atomic
def unmark_complete(recordings: Iterable[Recording], author: str, action: str) -> None:
    for batch in in_batches(recordings):
        sheets = [sheet for sheet in lock_shared_sheets(batch).values() if sheet.covered_us]
        held = read_items([sheet.pk for sheet in sheets], ["stretch"])
        changes = {sheet: [Change(*key, x.value, None) for key, x in held[sheet.pk].items()] for sheet in sheets}
        record_many(changes, author, action)


def _match_labels(dataset: Dataset, names: Sequence[str]) -> dict[str, int]:
    """The id for each name, where “nod” is the label “Nod”."""
    spelt = unify_names(names, dataset.labels.values_list("name", flat=True))
    ids = ensure_labels(dataset, spelt.values())
    return {name: ids[spelling] for name, spelling in spelt.items()}


def _plan_import(held: Items, given: Labels, ids: Mapping[str, int], duration_us: int) -> list[Change]:
    coverage = ((0, duration_us),) if given.coverage is None else merge_spans(given.coverage)
    wanted: dict[Any, list[Value]] = {
        "event": [
            tidy({**to_value(event, ids, duration_us), "origin": event.origin, "author": event.author[:200]})
            for event in given.events
        ],
        "stretch": [
            {"start": to_seconds(max(start, 0)), "end": to_seconds(min(end, duration_us))}
            for start, end in coverage
            if max(start, 0) < min(end, duration_us)
        ],
    }

    def place(value: Value) -> tuple[Any, ...]:
        return value.get("label"), value["start"], value["end"]

    changes = []
    for kind, values in wanted.items():
        there = set(map(place, values_of(held, kind).values()))
        changes += [Change(kind, new_key(), None, value) for value in values if place(value) not in there]
    before = values_of(held, "order").get(ORDER)
    after = {"labels": [ids[name] for name in given.order]} if given.order else None
    if after and after != before:
        changes.append(Change("order", ORDER, before, after))
    return changes
