import { ink, labelInk } from "../../shell/canvas";
import { clock } from "../../shell/wording";
import { duration } from "../page";
import type { Span } from "../sheet/types";
import { extentsOf, type Tile } from "../signal/tile";
import { connection, events, labelOf, playhead, source, stretches, suggestions } from "../state";
import { lengthOf, show, view } from "../viewport";
import { fill, type Painter, useCanvas } from "./canvas";
import { colourOfPerson, GUTTER, scaleOf } from "./layout";
import { follow, turnWheel } from "./pointer";

const WHOLE = { start: 0, end: duration };
const activities = new WeakMap<Tile, number[]>();

/** How much all the channels move at each point, from 0 to 1. */
function activityOf(tile: Tile): number[] {
  const extents = extentsOf(tile);
  const sums = Array.from(tile.times, (_, at) =>
    extents.reduce((sum, { low, high }, channel) => {
      const [lows, highs] = [tile.low[channel] as Float32Array, tile.high[channel] as Float32Array];
      const swing = (highs[at] as number) - (lows[tile.isRaw ? at - 1 : at] as number);
      return sum + (Math.abs(swing) / (high - low) || 0);
    }, 0),
  );
  const most = sums.toSorted((a, b) => a - b)[Math.floor(sums.length * 0.995)] || 1;
  return sums.map((sum) => Math.min(1, sum / most));
}

const paintWhole: Painter = (context, { width, height }) => {
  const { toX } = scaleOf(width, WHOLE);
  const bar = ({ start, end }: Span, style: string, alpha: number, top: number, thickness: number) =>
    fill(context, style, alpha, toX(start), top, Math.max(1, toX(end) - toX(start)), thickness);
  context.fillStyle = ink("muted");
  context.fillText("Overview", 10, height / 2 - 7);
  context.fillText(clock(duration, 0), 10, height / 2 + 9);
  fill(context, ink("line"), 1, GUTTER - 1, 0, 1, height);
  const tile = source.whole();
  if (tile) {
    if (!activities.has(tile)) activities.set(tile, activityOf(tile));
    const peaks = new Float32Array(Math.ceil(width));
    for (const [at, activity] of activities.get(tile)?.entries() ?? []) {
      const [from, to] = [toX(tile.times[at] as number), toX(tile.times[at + 1] ?? duration)];
      for (let x = Math.floor(from); x <= to; x++) peaks[x] = Math.max(peaks[x] ?? 0, activity);
    }
    for (const [x, peak] of peaks.entries()) fill(context, ink("edge"), 0.45, x, height, 1, -peak * (height - 17));
  }
  for (const { value } of stretches.value) bar(value, ink("good"), 0.55, 0, 3);
  for (const { value } of events.value) bar(value, labelInk(labelOf(value.label).colour), 1, 5, 6);
  for (const { value } of suggestions.value) bar(value, labelInk(labelOf(value.label).colour), 0.5, 12, 3);
};

const paintWindow: Painter = (context, { width, height }) => {
  const { toX } = scaleOf(width, WHOLE);
  if (lengthOf(view.value) < duration) {
    const left = Math.round(toX(view.value.start));
    const shown = Math.max(4, Math.round(toX(view.value.end)) - left);
    fill(context, ink("accent"), 0.13, left, 0, shown, height);
    Object.assign(context, { strokeStyle: ink("accent") }).strokeRect(left + 0.5, 0.5, shown - 1, height - 1);
  }
  for (const peer of connection.peers.value) {
    fill(context, labelInk(colourOfPerson(peer.name)), 1, Math.round(toX(peer.playhead)), 0, 2, height);
  }
  fill(context, ink("text"), 1, Math.round(toX(playhead.value)), 0, 1, height);
};

/** The whole recording. A drag moves the view, or picks one out while everything is shown. */
export function Overview() {
  const [whole] = useCanvas(paintWhole);
  const [moving, size] = useCanvas(paintWindow);
  const press = (event: PointerEvent) => {
    const { toTime } = scaleOf(size.value.width, WHOLE);
    const [time, shown] = [toTime(event.offsetX), view.value];
    if (time < 0) return;
    const held = time >= shown.start && time <= shown.end ? time - shown.start : lengthOf(shown) / 2;
    const pick = (x: number) => show(Math.min(time, toTime(x)), Math.abs(toTime(x) - time));
    show(time - held);
    follow(event, { move: lengthOf(shown) < duration ? (x) => show(toTime(x) - held) : pick });
  };
  return (
    <div class="overview">
      <canvas ref={whole} />
      <canvas
        ref={moving}
        role="img"
        aria-label="An overview of the whole recording"
        onPointerDown={press}
        onWheel={(event) => turnWheel(event, size.value)}
      />
    </div>
  );
}
