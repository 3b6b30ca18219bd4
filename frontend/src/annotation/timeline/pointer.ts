// What the mouse, a pen or a finger does on the timeline.
import { batch } from "@preact/signals";
import type { Size } from "../../shell/canvas";
import { change, draw, select } from "../editing";
import { duration, rate } from "../page";
import { seek } from "../playback";
import type { Gesture, Item, Span } from "../sheet/types";
import { activeLabel, channelQuery, draft, draggedRange, mayWrite, source, stretches } from "../state";
import { centre, lengthOf, pan, show, view, zoom } from "../viewport";
import {
  type Block,
  bandOf,
  COVERAGE,
  GUTTER,
  type Lane,
  lanes,
  RULER,
  rowHeightIn,
  rows,
  scaleOf,
  signalsTop,
} from "./layout";

type Part = "start" | "end" | "nucleus" | "body";

interface Hit {
  lane?: Lane;
  block?: Block;
  part?: Part;
}

/** What a press turns into: `move` follows a drag that `drop` ends, and `click` is a press that never moved. */
export interface Grip {
  move?: (x: number) => void;
  drop?: () => void;
  click?: () => void;
}

const REACH = 5;

function hit(x: number, y: number, size: Size): Hit {
  const lane = lanes.value.find(({ top, height }) => y >= top && y < top + height);
  if (!lane || x < GUTTER) return { lane };
  const { toX } = scaleOf(size.width);
  const away = ({ value }: Block) => Math.max(toX(value.start) - x, x - toX(value.end), 0);
  const near = lane.blocks.filter((block) => {
    const { top, height } = bandOf(lane, block);
    return away(block) <= REACH && (block.levels === 1 || (y >= top - 1 && y <= top + height + 1));
  });
  const block = near.sort((a, b) => away(a) - away(b))[0];
  if (!block) return { lane };
  const [left, right] = [toX(block.value.start), toX(block.value.end)];
  const inner = Math.min(REACH, (right - left) / 4);
  const { nucleus } = block.value;
  const isOnNucleus = nucleus !== undefined && Math.abs(toX(nucleus) - x) < REACH && y > lane.top + lane.height - 14;
  const part = x <= left + inner ? "start" : x >= right - inner ? "end" : isOnNucleus ? "nucleus" : "body";
  return { lane, block, part };
}

export function cursorAt(x: number, y: number, size: Size): string {
  if (x < GUTTER) return y > signalsTop.value ? "pointer" : "";
  if (y < RULER) return "col-resize";
  const { lane, block, part } = hit(x, y, size);
  if (lane?.kind === "event" && mayWrite.value) return !block ? "crosshair" : part === "body" ? "grab" : "ew-resize";
  return block ? "pointer" : "";
}

function between(a: number, b: number): Span {
  const [start, end] = [source.snap(Math.min(a, b)), source.snap(Math.max(a, b))];
  return { start, end: end > start ? end : source.stepNow(start, 1) };
}

function dragged(value: Gesture, part: Part, from: number, to: number): Gesture {
  const { start, end, nucleus } = value;
  if (part === "nucleus")
    return { ...value, nucleus: Math.max(start, Math.min(source.stepNow(end, -1), source.snap(to))) };
  if (part === "start") return { ...value, start: Math.min(source.snap(start + to - from), source.stepNow(end, -1)) };
  if (part === "end") return { ...value, end: Math.max(source.snap(end + to - from), source.stepNow(start, 1)) };
  const shift = source.snap(Math.min(start + to - from, duration - (end - start))) - start;
  const moved = between(start + shift, end + shift);
  return { ...value, ...moved, nucleus: nucleus === undefined ? nucleus : source.snap(nucleus + shift) };
}

function gripEvent(event: Item<"event">, part: Part, from: number, toTime: (x: number) => number): Grip {
  const action = { start: "Resized", end: "Resized", nucleus: "Set the nucleus", body: "Moved" }[part];
  return {
    move: (x) => {
      const value = dragged(event.value, part, from, toTime(x));
      draft.value = { ...value, id: event.id };
      // The pose follows the edge, since that is how people find it.
      seek(part === "end" ? source.stepNow(value.end, -1) : part === "nucleus" ? (value.nucleus ?? 0) : value.start);
    },
    drop: () => {
      const { start, end, nucleus } = draft.value ?? event.value;
      change(event, action, { start, end, nucleus });
    },
  };
}

/** A channel's name shows it alone, and a second click shows them all again. */
function gripGutter(y: number, size: Size): Grip {
  const row = rows.value[Math.floor((y - signalsTop.value) / rowHeightIn(size.height))];
  const click = () => {
    channelQuery.value = channelQuery.value ? "" : (row?.name ?? "");
  };
  return y > signalsTop.value ? { click } : {};
}

export function grip(x: number, y: number, size: Size, pans: boolean): Grip {
  const toTime = (at: number) => scaleOf(size.width).toTime(at);
  const time = toTime(x);
  if (x < GUTTER) return gripGutter(y, size);
  if (pans) return { move: (at) => show(view.value.start + time - toTime(at)) };
  const scrub = (at: number) => seek(Math.min(source.snap(toTime(at)), duration - 1 / rate));
  if (y < RULER) return { move: scrub, click: () => scrub(x) };

  const { lane, block, part = "body" } = hit(x, y, size);
  const stretch = y < RULER + COVERAGE && stretches.value.find(({ value }) => value.start <= time && time < value.end);
  const item = block?.item ?? (stretch || undefined);
  select(item);
  const click = () => scrub(x);
  if (item?.kind === "event" && mayWrite.value) return { ...gripEvent(item, part, time, toTime), click };
  if (item) return { click };
  if (block) {
    // Someone else's event gives its time, so that a label's key copies it.
    draggedRange.value = { start: block.value.start, end: block.value.end };
    return { click };
  }
  const label = lane?.kind === "event" && mayWrite.value ? activeLabel.value?.id : undefined;
  const move = (at: number) => {
    const span = between(time, toTime(at));
    if (label === undefined) draggedRange.value = span;
    else draft.value = { ...span, label };
    scrub(at);
  };
  const drop = () => {
    const span = draft.value ?? draggedRange.value;
    if (span && lane?.kind === "event" && mayWrite.value) draw(span);
  };
  return { move, drop, click };
}

/** Follow one press to its end. Esc, or the system taking the pointer away, cancels a drag. */
export function follow(down: PointerEvent, { move, drop, click }: Grip): void {
  const canvas = down.currentTarget as HTMLElement;
  const stop = new AbortController();
  const options = { signal: stop.signal };
  let hasMoved = false;
  const finish = (act?: () => void) => {
    stop.abort();
    batch(() => {
      act?.();
      draft.value = undefined;
    });
  };
  const onMove = (event: PointerEvent) => {
    hasMoved ||= Math.abs(event.clientX - down.clientX) > 3;
    if (hasMoved) batch(() => move?.(event.clientX - canvas.getBoundingClientRect().left));
  };
  canvas.setPointerCapture(down.pointerId);
  canvas.addEventListener("pointermove", onMove, options);
  canvas.addEventListener("pointerup", () => finish(hasMoved ? drop : click), options);
  canvas.addEventListener("pointercancel", () => finish(), options);
  addEventListener("keydown", (event) => event.key === "Escape" && finish(), options);
}

export function zoomToBlock(x: number, y: number, size: Size): void {
  const { block } = hit(x, y, size);
  if (block) centre(block.value, lengthOf(block.value) * 3);
}

/** The wheel, or a pinch, zooms at the pointer. Sideways, or with Shift, it scrolls. */
export function turnWheel(event: WheelEvent, size: Size): void {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const [sideways, down] = [event.deltaX * unit, event.deltaY * unit];
  if (event.shiftKey || Math.abs(sideways) > Math.abs(down)) pan((sideways || down) / (size.width - GUTTER));
  else
    zoom(Math.exp(down / (event.ctrlKey && Math.abs(down) < 50 ? 90 : 400)), scaleOf(size.width).toTime(event.offsetX));
}
