// The workspace's state. Panels and canvases read it, and editing.ts, playback.ts and viewport.ts change it.
import { computed, signal } from "@preact/signals";
import { duration, page, rate } from "./page";
import { Connection } from "./sheet/connection";
import { Outbox } from "./sheet/outbox";
import { Replica } from "./sheet/replica";
import { type Address, type Gesture, type Item, keyOf, type Label, type Span } from "./sheet/types";
import { UndoStack } from "./sheet/undo";
import { SignalSource } from "./signal/source";

export type Timed = Item<"event"> | Item<"suggestion"> | Item<"stretch">;

export const outbox = new Outbox(page.outbox);
export const sheet = new Replica(page.sheet, outbox);
export const connection = new Connection(page.urls.socket, sheet);
export const undoStack = new UndoStack(sheet);
export const source = new SignalSource(page.urls.recording, duration, rate);

function inOrder<K extends Timed["kind"]>(kind: K): Item<K>[] {
  const items = [...sheet.items.value.values()].filter((item): item is Item<K> => item.kind === kind);
  return items.sort((a, b) => a.value.start - b.value.start || a.value.end - b.value.end || (a.id < b.id ? -1 : 1));
}

export const events = computed(() => inOrder("event"));
export const allSuggestions = computed(() => inOrder("suggestion"));
export const suggestions = computed(() => allSuggestions.value.filter((item) => item.value.decision === "open"));
export const stretches = computed(() => inOrder("stretch"));
export const order = computed(
  () => (sheet.items.value.get("order order") as Item<"order"> | undefined)?.value.labels ?? [],
);
export const isComplete = computed(
  () =>
    stretches.value.reduce((reach, { value }) => (value.start <= reach ? Math.max(reach, value.end) : reach), 0) >=
    duration,
);
export const mayWrite = computed(
  () => page.may_write && sheet.stage.value === "open" && connection.state.value !== "revoked",
);

const labelsById = computed(() => new Map(sheet.labels.value.map((label) => [label.id, label])));
export function labelOf(id: number): Label {
  return labelsById.value.get(id) ?? { id, name: "a deleted label", colour: 14 };
}

export const chosenLabel = signal<number | undefined>(undefined);
/** The label that the next new event gets. */
export const activeLabel = computed(() => labelsById.value.get(chosenLabel.value ?? 0) ?? sheet.labels.value[0]);

export const selection = signal<Address | undefined>(undefined);
export const selected = computed(() => {
  const item = selection.value && (sheet.items.value.get(keyOf(selection.value)) as Timed | undefined);
  return item?.kind === "suggestion" && item.value.decision !== "open" ? undefined : item;
});

export const playhead = signal(0);
export const isPlaying = signal(false);
/** Where a start was marked by key. The end follows the playhead. */
export const mark = signal<number | undefined>(undefined);
export const draggedRange = signal<Span | undefined>(undefined);
/** Time that is picked out, to label, complete or zoom to. */
export const range = computed((): Span | undefined => {
  if (mark.value === undefined) return draggedRange.value;
  return { start: Math.min(mark.value, playhead.value), end: Math.max(mark.value, playhead.value) };
});
/** An event while it is being drawn or dragged. */
export const draft = signal<(Gesture & { id?: string }) | undefined>(undefined);

export const isOrdering = signal(order.value.length > events.value.length);
/** How many steps of the order lie after the place where the next one goes. */
export const stepsAfterCursor = signal(0);
export const showsHeatMap = signal(page.recording.channels.length > 160);
export const fitsToView = signal(true);
export const showsTrails = signal(true);
export const channelQuery = signal("");
export const listTab = signal<"events" | "history">("events");
export const dialog = signal<"keys" | "label" | "threshold" | undefined>(undefined);
