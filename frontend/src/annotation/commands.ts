// Every action, with its keys. The keyboard, the buttons and the list behind ? all read this table.
import * as edit from "./editing";
import { duration, isMember, isShared, page } from "./page";
import * as playback from "./playback";
import * as review from "./reviewing";
import type { Item } from "./sheet/types";
import * as state from "./state";
import { centre, lengthOf, pan, show, zoom } from "./viewport";

export interface Command {
  title: string;
  keys: string[];
  run: () => unknown;
  /** False where this page never offers it. */
  exists?: boolean;
  writes?: boolean;
  repeats?: boolean;
  isReady?: () => unknown;
}

type Options = Omit<Command, "title" | "keys" | "run">;

function command(title: string, keys: string, run: () => unknown, options: Options = {}): Command {
  return { title, keys: keys.split(" "), run, ...options };
}

function onEvent(title: string, keys: string, run: (event: Item<"event">) => void, options: Options = {}): Command {
  const act = () => run(edit.selectedEvent() as Item<"event">);
  return command(title, keys, act, { writes: true, isReady: edit.selectedEvent, ...options });
}

/** With none selected, the key goes to the next suggestion, so nothing is decided unseen. */
function onSuggestion(title: string, keys: string, run: (suggestion: Item<"suggestion">) => void): Command {
  const act = () => {
    const suggestion = review.selectedSuggestion();
    if (suggestion) run(suggestion);
    else edit.visitNeighbour(state.suggestions.value, 1);
  };
  return command(title, keys, act, { ...forSuggestions, writes: true });
}

function toggle(flag: { value: boolean }): () => void {
  return () => {
    flag.value = !flag.value;
  };
}

function open(name: typeof state.dialog.value): () => void {
  return () => {
    state.dialog.value = name;
  };
}

function focus(selector: string): () => void {
  return () => document.querySelector<HTMLElement>(selector)?.focus();
}

function orbit(yaw: number, pitch: number): () => void {
  return () => dispatchEvent(new CustomEvent("orbit", { detail: [yaw, pitch] }));
}

function zoomToSelection(): void {
  const span = state.selected.value?.value ?? state.range.value;
  if (span) centre(span, lengthOf(span) * 1.6);
}

function removeSelected(): void {
  const item = state.selected.value;
  if (item?.kind === "suggestion") review.reject(item);
  else if (item) edit.remove(item);
  else if (state.isOrdering.value) edit.changeOrder(edit.orderCursor() - 1, 1);
}

function switchList(): void {
  state.listTab.value = state.listTab.value === "history" ? "events" : "history";
}

/** What a label's key or button does depends on what is picked out. */
export function applyLabel(label: number): void {
  const [event, suggestion, span] = [edit.selectedEvent(), review.selectedSuggestion(), edit.markedSpan()];
  state.chosenLabel.value = label;
  if (!state.mayWrite.value) return;
  if (span) edit.draw(span, label);
  else if (event) edit.change(event, "Relabelled", { label });
  else if (suggestion) review.accept(suggestion, label);
  else if (state.isOrdering.value) edit.changeOrder(edit.orderCursor(), 0, label);
}

const repeats = { repeats: true };
const writes = { writes: true };
const forSuggestions = { exists: isShared, isReady: () => state.suggestions.value.length };
const forBodies = { exists: page.recording.layout.bodies.length > 0 };
const { playhead } = state;

export const playing = {
  play: command("Play or pause", "Space", () => (state.isPlaying.value ? playback.pause() : playback.play())),
  back: command("One frame back", "←", () => playback.stepFrame(-1), repeats),
  forward: command("One frame on", "→", () => playback.stepFrame(1), repeats),
  secondBack: command(
    "One second back",
    "Shift+←",
    () => playback.goTo(state.source.snap(playhead.value - 1)),
    repeats,
  ),
  secondOn: command("One second on", "Shift+→", () => playback.goTo(state.source.snap(playhead.value + 1)), repeats),
  start: command("To the start", "Home", () => playback.goTo(0)),
  end: command("To the end", "End", async () => playback.goTo(await state.source.step(duration, -1))),
  slower: command("Slower", "[", () => playback.changeSpeed(-1)),
  faster: command("Faster", "]", () => playback.changeSpeed(1)),
  loop: command("Loop the selection", "L", playback.toggleLoop),
};

export const looking = {
  zoomIn: command("Zoom in", "+ =", () => zoom(1 / 1.6, playhead.value), repeats),
  zoomOut: command("Zoom out", "-", () => zoom(1.6, playhead.value), repeats),
  zoomTo: command("Zoom to the selection", "Z", zoomToSelection),
  whole: command("Show the whole recording", "W", () => show(0, duration)),
  earlier: command("Scroll back", "PageUp", () => pan(-0.5), repeats),
  later: command("Scroll on", "PageDown", () => pan(0.5), repeats),
  heat: command("Heat map or traces", "H", toggle(state.showsHeatMap)),
  fit: command("Scale to the view or the whole", "V", toggle(state.fitsToView)),
  channels: command("Find channels", "F", focus("#channel-query")),
  trails: command("Trails", "B", toggle(state.showsTrails), forBodies),
  left: command("Turn the 3D view left", "Q", orbit(-0.15, 0), { ...forBodies, ...repeats }),
  right: command("Turn it right", "E", orbit(0.15, 0), { ...forBodies, ...repeats }),
  up: command("Tilt it up", "Shift+Q", orbit(0, -0.15), { ...forBodies, ...repeats }),
  down: command("Tilt it down", "Shift+E", orbit(0, 0.15), { ...forBodies, ...repeats }),
};

export const labelling = {
  markStart: command("Mark a start", "I", edit.markStart, writes),
  markEnd: command("Mark the end, making an event", "O", edit.markEnd, writes),
  findLabel: command(page.may_edit ? "Find or add a label" : "Find a label", "/", open("label"), writes),
  previous: command("Previous event", "↑", () => edit.visitNeighbour(state.events.value, -1), repeats),
  next: command("Next event", "↓", () => edit.visitNeighbour(state.events.value, 1), repeats),
  startHere: onEvent("Start it at the playhead", "Shift+I", (event) => edit.moveEdge(event, "start")),
  endHere: onEvent("End it at the playhead", "Shift+O", (event) => edit.moveEdge(event, "end")),
  moveBack: onEvent("Move it a frame back", ",", (event) => edit.nudge(event, -1), repeats),
  moveOn: onEvent("Move it a frame on", ".", (event) => edit.nudge(event, 1), repeats),
  nucleus: command("Set the nucleus at the playhead", "K", edit.setNucleus, writes),
  split: command("Split at the playhead", "S", edit.split, writes),
  merge: onEvent("Merge with the next event", "M", edit.mergeWithNext),
  comment: onEvent("Comment", "T", focus("#comment")),
  remove: command("Delete", "Delete Backspace", removeSelected, writes),
  deselect: command("Select nothing", "Esc", () => edit.select()),
};

export const suggesting = {
  accept: onSuggestion("Accept, and go to the next", "A", review.accept),
  reject: onSuggestion("Reject, and go to the next", "X", review.reject),
  next: command("Next suggestion", "N", () => edit.visitNeighbour(state.suggestions.value, 1), forSuggestions),
  previous: command("Previous one", "Shift+N", () => edit.visitNeighbour(state.suggestions.value, -1), forSuggestions),
  acceptAll: command("Accept all above a confidence", "Shift+A", open("threshold"), {
    ...writes,
    exists: page.mode === "shared",
    isReady: () => state.suggestions.value.some(({ value }) => !value.voters),
  }),
};

const onShared = { ...writes, exists: isShared };
const completeSoFar = () => edit.completeStretch({ start: 0, end: state.source.snap(playhead.value) });

export const finishing = {
  undo: command("Undo", "Ctrl+Z", () => edit.turn("undo"), {
    ...writes,
    isReady: () => state.undoStack.done.value.length,
  }),
  redo: command("Redo", "Ctrl+Shift+Z Ctrl+Y", () => edit.turn("redo"), {
    ...writes,
    isReady: () => state.undoStack.undone.value.length,
  }),
  history: command("History or events", "Y", switchList, { exists: isMember }),
  order: command("Label by order only", "R", () => [edit.select(), toggle(state.isOrdering)()], onShared),
  complete: command("Mark the recording, or the selected time, complete", "C", edit.toggleComplete, onShared),
  completeSoFar: command("Mark complete up to the playhead", "Shift+C", completeSoFar, onShared),
  handIn: command("Hand in", "Shift+G", review.handIn, { ...writes, exists: ["blind", "crowd"].includes(page.mode) }),
  settle: command("Settle", "Shift+G", review.settle, { ...writes, exists: page.mode === "settle" }),
  goOn: command("Next recording", "G", review.goOn, { exists: page.mode !== "crowd" }),
  keys: command("This list", "?", open("keys")),
};

export const GROUPS: Record<string, Command[]> = Object.fromEntries(
  Object.entries({ Play: playing, Look: looking, Label: labelling, Suggestions: suggesting, Sheet: finishing }).map(
    ([name, group]) => [name, Object.values<Command>(group).filter((one) => one.exists !== false)],
  ),
);

export function canRun({ writes, isReady }: Command): boolean {
  return (!writes || state.mayWrite.value) && Boolean(isReady?.() ?? !isReady);
}
