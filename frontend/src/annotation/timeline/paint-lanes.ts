import { ink, labelInk, type Size } from "../../shell/canvas";
import { clock, percent } from "../../shell/wording";
import type { Gesture, Span } from "../sheet/types";
import {
  activeLabel,
  connection,
  draft,
  events,
  labelOf,
  mark,
  mayWrite,
  playhead,
  range,
  selected,
  showsHeatMap,
  source,
  stretches,
} from "../state";
import { lengthOf, view } from "../viewport";
import { FONT, fill, type Painter, write } from "./canvas";
import {
  type Block,
  bandOf,
  COVERAGE,
  colourOfPerson,
  GUTTER,
  type Lane,
  lanes,
  ROOM_FOR_VALUE,
  RULER,
  rowHeightIn,
  rows,
  type Scale,
  scaleOf,
  signalsTop,
} from "./layout";

type Context = CanvasRenderingContext2D;

const DECADES = [0.001, 0.01, 0.1].flatMap((unit) => [unit, unit * 2, unit * 5]);
const TICKS = [...DECADES, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

function isInView({ start, end }: Span): boolean {
  return end > view.value.start && start < view.value.end;
}

/** Left and width, in whole pixels and cut to just outside the canvas. */
function extent({ start, end }: Span, scale: Scale, size: Size): [number, number] {
  const left = Math.round(Math.max(GUTTER - 8, scale.toX(start)));
  return [left, Math.max(1, Math.round(Math.min(size.width + 8, scale.toX(end))) - left)];
}

function clipToPlot(context: Context, { width, height }: Size): void {
  context.beginPath();
  context.rect(GUTTER, 0, width, height);
  context.clip();
}

function paintRuler(context: Context, scale: Scale, { width }: Size): void {
  const step = TICKS.find((tick) => (tick / lengthOf(view.value)) * (width - GUTTER) > 78) ?? 604_800;
  const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  for (let tick = Math.floor(view.value.start / step); tick * step < view.value.end; tick++) {
    const x = Math.round(scale.toX(tick * step));
    fill(context, ink("edge"), 0.7, x, RULER - 8, 1, 8);
    context.fillStyle = ink("muted");
    context.fillText(clock(tick * step, digits), x + 5, RULER / 2 + 1);
  }
}

function paintBlock(context: Context, lane: Lane, block: Block, scale: Scale, size: Size): void {
  const { item } = block;
  const value = item && draft.value?.id === item.id ? draft.value : block.value;
  const label = labelOf(value.label);
  const style = labelInk(label.colour);
  const [left, width] = extent(value, scale, size);
  const { top, height } = bandOf(lane, block);
  const isSelected = item !== undefined && item.id === selected.value?.id;
  const isGuess = lane.kind === "suggestion";
  if (width < 6 && !isSelected) {
    fill(context, style, isGuess ? 0.55 : 0.9, left, top, width, height);
    return;
  }
  const peer = connection.peers.value.find((other) => item && other.selected === item.id);
  const isUnchecked = isGuess || (item?.kind === "event" && item.value.origin === "pseudo");
  context.beginPath();
  context.roundRect(left + 0.5, top + 0.5, width - 1, height - 1, 4);
  Object.assign(context, { fillStyle: style, globalAlpha: (isGuess ? 0.1 : 0.28) + (isSelected ? 0.12 : 0) }).fill();
  const outline = isSelected ? ink("text") : peer ? labelInk(colourOfPerson(peer.name)) : style;
  context.setLineDash(isUnchecked && !isSelected ? [4, 3] : []);
  Object.assign(context, { strokeStyle: outline, globalAlpha: 1, lineWidth: isSelected || peer ? 2 : 1 }).stroke();
  if (isGuess) fill(context, style, 1, left + 2, top + height - 4, (width - 4) * (value.confidence ?? 0), 2);
  if (value.nucleus !== undefined && !isGuess) {
    const [x, y] = [scale.toX(value.nucleus), top + height - 1];
    context.beginPath();
    for (const [dx, dy] of [
      [-4, 0],
      [0, -5],
      [4, 0],
    ] as const)
      context.lineTo(x + dx, y + dy);
    Object.assign(context, { fillStyle: isSelected ? ink("text") : style }).fill();
  }
  if (item?.kind === "event" && item.value.comment) fill(context, ink("text"), 0.8, left + width - 8, top + 4, 4, 4);
  if (height < 12) return;
  const from = Math.max(left, GUTTER) + 5;
  const text = isGuess ? `${label.name} ${percent(value.confidence ?? 0)}` : label.name;
  const [y, inside] = [top + height / 2 - (isGuess ? 1 : 0), left + width - from - 3];
  // A name that does not fit goes beside its event, where there is room.
  const beside =
    block.levels > 1
      ? 0
      : Math.min(size.width, scale.toX(block.nextStart ?? Number.POSITIVE_INFINITY)) - left - width - 16;
  const needed = context.measureText(text).width;
  const goesBeside = needed > inside && needed <= beside;
  context.fillStyle = ink(goesBeside ? "muted" : "text");
  write(context, text, goesBeside ? left + width + 5 : from, y, goesBeside ? beside : inside);
}

/** An event's time, shaded through all the channels. */
function shade(context: Context, value: Gesture, scale: Scale, size: Size, isSelected: boolean): void {
  const [left, width] = extent(value, scale, size);
  const [style, top] = [labelInk(labelOf(value.label).colour), signalsTop.value];
  if (width < 4 && !isSelected) return;
  if (!showsHeatMap.value) fill(context, style, isSelected ? 0.15 : 0.08, left, top, width, size.height);
  if (!isSelected && !showsHeatMap.value) return;
  for (const x of [left, left + width - 1]) {
    fill(context, showsHeatMap.value ? ink("text") : style, isSelected ? 0.9 : 0.3, x, top, 1, size.height);
  }
}

export const paintLanes: Painter = (context, size) => {
  const scale = scaleOf(size.width);
  fill(context, ink("line"), 1, GUTTER - 1, 0, 1, size.height);
  fill(context, ink("line"), 1, 0, RULER, size.width, 1);
  for (const lane of lanes.value) {
    fill(context, ink("line"), 1, 0, lane.top + lane.height, size.width, 1);
    const isOwn = lane.kind !== "other";
    Object.assign(context, { fillStyle: ink(isOwn ? "text" : "muted"), font: isOwn ? `600 ${FONT}` : FONT });
    write(context, lane.name, 10, lane.top + lane.height / 2 - (lane.kind === "event" ? 3 : 0), GUTTER - 16);
  }
  context.font = FONT;
  clipToPlot(context, size);
  paintRuler(context, scale, size);
  for (const { id, value } of stretches.value) {
    const [left, width] = extent(value, scale, size);
    const isSelected = id === selected.value?.id;
    if (isInView(value)) fill(context, ink("good"), isSelected ? 1 : 0.55, left, RULER + 1, width, COVERAGE - 3);
  }

  const chosen = selected.value?.kind === "stretch" ? undefined : selected.value;
  for (const { id, value } of events.value) {
    if (id !== chosen?.id && isInView(value)) shade(context, value, scale, size, false);
  }
  const held = draft.value ?? chosen?.value;
  if (held && isInView(held)) shade(context, held, scale, size, true);
  for (const lane of lanes.value) {
    let last: Block | undefined;
    for (const block of lane.blocks) {
      if (block.item && block.item.id === chosen?.id) last = block;
      else if (isInView(block.value)) paintBlock(context, lane, block, scale, size);
    }
    if (lane.kind === "event" && draft.value && !draft.value.id) last = { value: draft.value, level: 0, levels: 1 };
    if (last && isInView(held ?? last.value)) paintBlock(context, lane, last, scale, size);
    if (lane.kind === "event" && !lane.blocks.length && !last && mayWrite.value) {
      context.fillStyle = ink("muted");
      context.fillText("Drag here to draw an event", GUTTER + 12, lane.top + lane.height / 2 - 3);
    }
  }
};

function paintValues(context: Context, { height }: Size): void {
  const step = rowHeightIn(height);
  const frame = step >= ROOM_FOR_VALUE && source.frameAt(playhead.value);
  if (!frame) return;
  context.fillStyle = ink("text");
  for (const [index, { channels }] of rows.value.entries()) {
    const value = frame[channels[0] ?? 0] ?? Number.NaN;
    const text = Number.isNaN(value) ? "–" : String(Number(value.toPrecision(4)));
    if (channels.length === 1) context.fillText(text, 10, signalsTop.value + (index + 0.5) * step + 8, GUTTER - 14);
  }
}

/** What moves while the rest stands still: playheads, and time that is being picked out. */
export const paintCursors: Painter = (context, size) => {
  const scale = scaleOf(size.width);
  paintValues(context, size);
  clipToPlot(context, size);
  if (range.value) {
    const [left, width] = extent(range.value, scale, size);
    const label = mark.value === undefined ? undefined : activeLabel.value;
    const style = label ? labelInk(label.colour) : ink("accent");
    fill(context, style, 0.16, left, RULER, width, size.height);
    for (const x of [left, left + width - 1]) fill(context, style, 0.8, x, RULER, 1, size.height);
  }
  for (const peer of connection.peers.value) {
    const [style, x] = [labelInk(colourOfPerson(peer.name)), Math.round(scale.toX(peer.playhead))];
    if (peer.span) {
      const [left, width] = extent({ start: peer.span[0], end: peer.span[1] }, scale, size);
      fill(context, style, 0.14, left, RULER, width, signalsTop.value - RULER);
    }
    fill(context, style, 0.75, x, 4, 1, size.height);
    context.beginPath();
    context.roundRect(x, 4, Math.min(110, context.measureText(peer.name).width + 10), 17, [0, 4, 4, 0]);
    context.fill();
    context.fillStyle = "#fff";
    write(context, peer.name, x + 5, 13, 102);
  }
  const x = Math.round(scale.toX(playhead.value));
  fill(context, ink("text"), 1, x, RULER - 4, 1, size.height);
  context.beginPath();
  for (const [dx, y] of [
    [-5, RULER - 9],
    [6, RULER - 9],
    [0.5, RULER - 1],
  ] as const)
    context.lineTo(x + dx, y);
  context.fill();
};
