import { applyLabel, canRun, GROUPS } from "./commands";
import { draw, markedSpan, select } from "./editing";
import { isLooping } from "./playback";
import { chosenLabel, dialog, isOrdering, isPlaying, mark, mayWrite, playhead, sheet, source } from "./state";

const NAMES: Record<string, string> = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};
const HOLD_MS = 220;

/** The key of the label at this position: 1 to 0, and then the same with Shift. */
export function labelKey(position: number): string | undefined {
  return position < 20 ? `${position < 10 ? "" : "⇧"}${(position + 1) % 10}` : undefined;
}

/** Signs take Shift or AltGr on some keyboards, so those count only with letters and named keys. */
function spell(event: KeyboardEvent): string {
  const name = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const isSign = event.key.length === 1 && !/[a-z ]/i.test(event.key);
  if (isSign && (event.altKey || !(event.ctrlKey || event.metaKey))) return name;
  const held = [(event.ctrlKey || event.metaKey) && "Ctrl", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held, name].filter(Boolean).join("+");
}

function labelFor(event: KeyboardEvent): number | undefined {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
  if (!digit || event.ctrlKey || event.metaKey || event.altKey) return;
  return sheet.labels.value[((Number(digit) + 9) % 10) + (event.shiftKey ? 10 : 0)]?.id;
}

let held: { code: string; label: number; start: number; timer: number; isDrawing: boolean } | undefined;

/** During playback, a label's key that is held down draws an event for as long as it is held. */
function hold(code: string, label: number): void {
  release();
  const start = source.stepNow(playhead.value, 0);
  const timer = setTimeout(() => {
    if (held) held.isDrawing = true;
    select();
    chosenLabel.value = label;
    mark.value = start;
  }, HOLD_MS);
  held = { code, label, start, timer, isDrawing: false };
}

function release(): void {
  if (!held) return;
  const { label, timer, isDrawing } = held;
  clearTimeout(timer);
  held = undefined;
  const span = markedSpan();
  if (!isDrawing) applyLabel(label);
  else if (span) draw(span, label);
}

function press(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (dialog.value || event.defaultPrevented) return;
  if (target.matches("input, textarea, select")) {
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && !target.matches("select"))) {
      event.preventDefault();
      target.blur();
    }
    return;
  }
  if (event.key === " " && target.matches("button, summary")) return;
  const label = labelFor(event);
  const command = Object.values(GROUPS)
    .flat()
    .find(({ keys }) => keys.includes(spell(event)));
  if (label === undefined && !command) return;
  event.preventDefault();
  if (label === undefined) {
    if (command && canRun(command) && (command.repeats || !event.repeat)) command.run();
  } else if (!event.repeat) {
    const mayDraw = isPlaying.value && mayWrite.value && !isLooping.value && !isOrdering.value;
    if (mayDraw && mark.value === undefined) hold(event.code, label);
    else applyLabel(label);
  }
}

export function listenToKeys(): void {
  addEventListener("keydown", press);
  addEventListener("keyup", (event) => event.code === held?.code && release());
  addEventListener("blur", release);
  // A clicked button takes no focus, or Space would press it again instead of playing.
  addEventListener("mousedown", (event) => {
    if (!(event.target as Element).closest("button, summary, canvas") || dialog.value) return;
    event.preventDefault();
    leaveField();
  });
  addEventListener("pagehide", leaveField);
}

/** A field saves when it is left. */
export function leaveField(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}
