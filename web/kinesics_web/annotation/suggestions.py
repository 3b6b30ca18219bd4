"""A model's suggestions. They lie beside people's labels, and never change them."""

from collections.abc import Sequence
from typing import Protocol

from django.db import transaction

from kinesics_ml.errors import InputError
from kinesics_ml.evaluation.review import find_disputes
from kinesics_ml.labels.coverage import merge_spans, share_covered
from kinesics_ml.labels.event import Event
from kinesics_web.annotation import edits
from kinesics_web.annotation.items import Change, Items, read_items, span_of, tidy, values_of, write_changes
from kinesics_web.annotation.labels import ensure_labels, to_event, to_value
from kinesics_web.annotation.models import Edit, Sheet, Suggestion
from kinesics_web.annotation.sheets import lock_shared_sheets
from kinesics_web.annotation.values import ORDER, Value, new_key
from kinesics_web.datasets.models import Label, Recording
from kinesics_web.shell.batches import in_batches

SAME_PLACE = 0.3  # with this share of it in labelled time, a suggestion is about a gesture that people know of


class Suggested(Protocol):
    """What `Model.suggest` gives."""

    @property
    def event(self) -> Event: ...

    @property
    def alternatives(self) -> Sequence[tuple[str, float]]: ...


@transaction.atomic
def store_suggestions(recording: Recording, suggestions: Sequence[Suggested], model: str) -> int:
    """Replace the recording's undecided suggestions, and return how many now wait.

    What people have labelled, marked complete or decided on is not offered again, except that a confident suggestion
    may dispute an event's label. Open workspaces notice the new revision, so a worker can call this.
    """
    ids = ensure_labels(recording.dataset, (suggestion.event.label for suggestion in suggestions))
    names = {pk: name for name, pk in ids.items()}
    sheet = lock_shared_sheets([recording])[recording.pk]
    held = read_items([sheet.pk])[sheet.pk]
    old = values_of(held, "suggestion")
    events = {to_event(value, names): key for key, value in values_of(held, "event").items()}
    disputed = {guess: events[event] for event, guess in find_disputes(list(events), [s.event for s in suggestions])}
    known = _known_time(held)
    decided = {
        label: merge_spans(span_of(x) for x in old.values() if x["label"] == label and x["decision"] != "open")
        for label in names
    }

    changes = [Change("suggestion", key, value, None) for key, value in old.items() if _is_models_guess(value)]
    for suggestion in suggestions:
        value = to_value(suggestion.event, ids, recording.duration_us)
        span, disputes = span_of(value), disputed.get(suggestion.event, "")
        if (
            max(share_covered(span, decided[value["label"]]), share_covered(span, () if disputes else known))
            < SAME_PLACE
        ):
            others = [[ids[name], round(float(p), 4)] for name, p in suggestion.alternatives if name in ids]
            value |= {
                "confidence": round(float(value.get("confidence", 0)), 4),
                "alternatives": [other for other in others if other[0] != value["label"]][:5],
                "model": model[:200],
                "disputes": disputes,
                "decision": "open",
            }
            changes.append(Change("suggestion", new_key(), None, tidy(value)))
    if changes:
        write_changes({sheet: changes}, new_key())
    return sheet.waiting


@transaction.atomic
def accept_above(sheet: Sheet, author: str, threshold: float) -> Edit:
    """Turn suggestions into events that are marked as unchecked. A dispute always needs a person."""
    locked = edits.lock(sheet)
    held = read_items([sheet.pk])[sheet.pk]
    known = _known_time(held)
    changes = []
    for key, value in values_of(held, "suggestion").items():
        is_new = "disputes" not in value and share_covered(span_of(value), known) < SAME_PLACE
        if _is_models_guess(value) and value["confidence"] >= threshold and is_new:
            event = {name: field for name, field in value.items() if name not in ("alternatives", "decision")}
            changes.append(Change("suggestion", key, value, {**value, "decision": "accepted"}))
            event |= {"origin": "pseudo", "threshold": threshold, "author": author}
            changes.append(Change("event", new_key(), None, event))
    if not changes:
        raise InputError(f"No suggestion in unlabelled time has a confidence of {threshold:.0%} or more.")
    return edits.record(locked, author, f"Accepted all from {threshold:.0%}, unchecked", changes)


@transaction.atomic
def drop_suggestions(label: Label) -> None:
    """Before a label is deleted, so that the counts and open workspaces learn that its suggestions are gone."""
    suggested = Suggestion.objects.filter(label=label).values("sheet")
    for sheets in in_batches(Sheet.objects.select_for_update().filter(pk__in=suggested)):
        held = read_items([sheet.pk for sheet in sheets], ["suggestion"])
        changes = {
            sheet: [Change(*key, x.value, None) for key, x in held[sheet.pk].items() if x.value["label"] == label.pk]
            for sheet in sheets
        }
        write_changes(changes, new_key())


def _is_models_guess(value: Value) -> bool:
    return value["decision"] == "open" and "voters" not in value


def _known_time(held: Items) -> tuple[tuple[int, int], ...]:
    events, order = values_of(held, "event"), values_of(held, "order").get(ORDER)
    lacks_times = order and len(order["labels"]) > len(events)
    stretches = {} if lacks_times else values_of(held, "stretch")
    return merge_spans(map(span_of, [*events.values(), *stretches.values()]))
