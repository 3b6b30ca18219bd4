// Everything that a person can do to a sheet's events, stretches and order.
import { batch } from "@preact/signals";
import { toast } from "../shell/toast";
import { count } from "../shell/wording";
import { duration, isShared, page } from "./page";
import { seek } from "./playback";
import type { Letter } from "./sheet/outbox";
import { type EventValue, type Item, newId, type Span } from "./sheet/types";
import type { Wish } from "./sheet/undo";
import {
  activeLabel,
  dialog,
  draggedRange,
  events,
  isComplete,
  mark,
  mayWrite,
  order,
  playhead,
  range,
  selected,
  selection,
  sheet,
  source,
  stepsAfterCursor,
  stretches,
  suggestions,
  type Timed,
  undoStack,
} from "./state";
import { reveal } from "./viewport";

export function save(action: string, wishes: Wish[]): void {
  if (mayWrite.value) undoStack.make(action, wishes);
}

export function select(item?: Timed): void {
  batch(() => {
    selection.value = item && { kind: item.kind, id: item.id };
    draggedRange.value = mark.value = undefined;
  });
}

export function visit(item: Timed): void {
  select(item);
  reveal(item.value);
  seek(item.value.start);
}

/** The next or previous of `items`, from the selected one or else from the playhead. It goes round at the ends. */
export function visitNeighbour(items: Timed[], direction: -1 | 1): void {
  const at = items.findIndex((item) => item.id === selected.value?.id);
  const following = items.filter((item) => item.value.start < playhead.value).length;
  const item = items.at((at >= 0 ? at + direction : following + Math.min(0, direction)) % items.length);
  if (item) visit(item);
}

export function selectedEvent(): Item<"event"> | undefined {
  return selected.value?.kind === "event" ? selected.value : undefined;
}

/** A nucleus that the new edges leave outside is dropped. */
function fitted(value: EventValue): EventValue {
  const [start, end] = [source.round(value.start), source.round(value.end)];
  const nucleus = value.nucleus === undefined ? undefined : source.round(value.nucleus);
  const isInside = nucleus !== undefined && nucleus >= start && nucleus < end;
  return { ...value, start, end, nucleus: isInside ? nucleus : undefined, comment: value.comment || undefined };
}

export function draw(span: Span, label = activeLabel.value?.id): void {
  if (label === undefined) {
    draggedRange.value = span;
    dialog.value = "label";
    return;
  }
  const value = fitted({ start: span.start, end: span.end, label, origin: "drawn", author: page.me });
  if (value.end <= value.start) return;
  const id = newId();
  save("Drew", [{ kind: "event", id, value }]);
  select({ kind: "event", id, version: "", value });
}

/** `event` is as the person saw it, so the server can tell if a colleague has changed it since. */
export function change(event: Item<"event">, action: string, fields: Partial<EventValue>): void {
  const value = fitted({ ...event.value, ...fields });
  if (value.end <= value.start) toast("An event must end after it starts.", "warning");
  else save(action, [{ kind: "event", id: event.id, base: event.version, value }]);
}

function onSample(): number {
  return source.stepNow(playhead.value, 0);
}

export function markStart(): void {
  select();
  mark.value = onSample();
}

/** The frame under the playhead is part of the event. */
export function markedSpan(): Span | undefined {
  if (mark.value === undefined) return range.value;
  return { start: Math.min(mark.value, onSample()), end: source.stepNow(Math.max(mark.value, playhead.value), 1) };
}

export function markEnd(): void {
  const span = markedSpan();
  if (span) draw(span);
  else toast("Mark the start first, with I.");
}

export function moveEdge(event: Item<"event">, edge: "start" | "end"): void {
  change(event, "Resized", { [edge]: source.stepNow(playhead.value, edge === "end" ? 1 : 0) });
}

export function nudge(event: Item<"event">, direction: -1 | 1): void {
  const { start, end, nucleus } = event.value;
  if (direction < 0 ? start <= 0 : end >= duration) return;
  const step = (time: number) => source.stepNow(time, direction);
  change(event, "Moved", {
    start: step(start),
    end: step(end),
    nucleus: nucleus === undefined ? nucleus : step(nucleus),
  });
}

/** The selected event if the playhead is in it, else any that it is in. */
function underPlayhead(): Item<"event"> | undefined {
  const holds = (item?: Item<"event">) => item && item.value.start <= onSample() && onSample() < item.value.end;
  const event = [selectedEvent(), ...events.value].find(holds);
  if (!event) toast("Put the playhead inside an event first.");
  return event;
}

export function setNucleus(): void {
  const event = underPlayhead();
  if (!event) return;
  change(event, "Set the nucleus", { nucleus: event.value.nucleus === onSample() ? undefined : onSample() });
  select(event);
}

export function split(): void {
  const event = underPlayhead();
  if (!event) return;
  const at = onSample();
  if (at === event.value.start) {
    toast("The playhead is at the event's start, so there is nothing to split off.");
    return;
  }
  const second = { ...event, id: newId(), value: fitted({ ...event.value, start: at, comment: undefined }) };
  save("Split", [
    { kind: "event", id: event.id, value: fitted({ ...event.value, end: at }) },
    { kind: "event", id: second.id, value: second.value },
  ]);
  select(second);
}

export function mergeWithNext(event: Item<"event">): void {
  const next = events.value[events.value.findIndex((other) => other.id === event.id) + 1];
  if (!next) {
    toast("No event follows this one.");
    return;
  }
  const comment = [event.value.comment, next.value.comment].filter(Boolean).join("\n").slice(0, 2000);
  const [end, nucleus] = [Math.max(event.value.end, next.value.end), event.value.nucleus ?? next.value.nucleus];
  // If either came from a model, that one is kept, so that scores still know of it.
  const [kept, gone] = event.value.origin === "drawn" && next.value.origin !== "drawn" ? [next, event] : [event, next];
  const { start, label } = event.value;
  save("Merged", [
    { kind: "event", id: kept.id, value: fitted({ ...kept.value, start, end, label, nucleus, comment }) },
    { kind: "event", id: gone.id, value: null },
  ]);
  select(kept);
}

export function remove({ kind, id }: Timed): void {
  save(kind === "event" ? "Deleted" : "Marked incomplete", [{ kind, id, value: null }]);
}

export function completeStretch({ start, end }: Span): void {
  if (end <= start) return;
  const touching = stretches.value.filter(({ value }) => value.start <= end && value.end >= start);
  if (touching.some(({ value }) => value.start <= start && value.end >= end)) return;
  const value = {
    start: source.round(Math.min(start, ...touching.map((item) => item.value.start))),
    end: source.round(Math.max(end, ...touching.map((item) => item.value.end))),
  };
  const replaced = touching.map(({ kind, id }) => ({ kind, id, value: null }));
  save("Marked complete", [...replaced, { kind: "stretch", id: newId(), value }]);
  const left = suggestions.value.filter((one) => !one.value.disputes && one.value.start < end && one.value.end > start);
  if (left.length)
    toast(
      `It has ${count(left.length, "undecided suggestion")}. Unless accepted, that time counts as no gesture.`,
      "warning",
    );
  select();
}

/** The picked-out time if there is any, else the whole recording, which a second time is unmarked. */
export function toggleComplete(): void {
  const span = markedSpan();
  if (span || !isComplete.value) completeStretch(span ?? { start: 0, end: duration });
  else
    save(
      "Marked incomplete",
      stretches.value.map(({ kind, id }) => ({ kind, id, value: null })),
    );
}

export function changeOrder(at: number, removed: number, ...added: number[]): void {
  if (!isShared || at < 0) return;
  const labels = order.value.toSpliced(at, removed, ...added);
  const action = added.length ? "Added to the order" : "Took from the order";
  save(action, [{ kind: "order", id: "order", value: labels.length ? { labels } : null }]);
}

export function orderCursor(): number {
  return Math.max(0, order.value.length - stepsAfterCursor.value);
}

export function turn(direction: "undo" | "redo"): void {
  const step = undoStack.turn(direction);
  if (step === "changed") {
    toast(`That has been changed since, so the ${direction} was skipped. The history has every version.`, "warning");
    return;
  }
  const touched = step?.changes.find(({ kind, after }) => kind !== "order" && kind !== "stretch" && after);
  const shown = step?.changes.findLast(({ kind, after }) => kind === "event" && after) ?? touched;
  if (!shown) return;
  selection.value = { kind: shown.kind, id: shown.id };
  if (selected.value) reveal(selected.value.value);
}

/** Make the refused edit again, on top of what is there now. */
export function insist(conflict: Letter): void {
  const wishes = conflict.changes.map(({ kind, id, value }) => ({ kind, id, value }));
  save(`${conflict.action}, over a conflict`, wishes);
  sheet.dismiss(conflict);
}
