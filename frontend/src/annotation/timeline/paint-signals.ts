import { signal } from "@preact/signals";
import { ink } from "../../shell/canvas";
import { page, rate } from "../page";
import { Columns } from "../signal/columns";
import { Raster, toInk } from "../signal/raster";
import type { Piece } from "../signal/source";
import { type Extent, extentsOf } from "../signal/tile";
import { fitsToView, showsHeatMap, source } from "../state";
import { view } from "../viewport";
import { fill, type Painter, write } from "./canvas";
import { GUTTER, ROOM_FOR_VALUE, rowHeightIn, rows, signalsTop } from "./layout";

const AXES = ["label-0", "label-5", "label-2", "label-3"];
const FILLER = /[_ .]finger(?=[_ .])|[_ .]position$/gi; // words that tell no two joints apart
const QUIET = 0.12; // a channel is never magnified past this share of its whole range, or noise would look like movement

/** True once the view has been drawn at its own resolution. */
export const isSharp = signal(false);

let raster: Raster | undefined;

/** Taken from whole tiles, which reach past the view, so that the scale holds still while scrolling. */
function extentOf(channel: number, pieces: Piece[]): Extent {
  const parts = pieces.flatMap(({ tile }) => extentsOf(tile)[channel] ?? []).filter((part) => part.low <= part.high);
  const [least, most] = page.recording.ranges[channel] ?? [0, 0];
  const mean = parts.reduce((sum, part) => sum + part.mean, 0) / parts.length;
  if (!fitsToView.value || !parts.length) return { low: least, high: most, mean };
  const [low, high] = [Math.min(...parts.map((part) => part.low)), Math.max(...parts.map((part) => part.high))];
  const margin = Math.max(0, (most - least) * QUIET - (high - low)) / 2;
  return { low: low - margin, high: high + margin, mean };
}

export const paintSignals: Painter = (context, { width, height }) => {
  const ratio = devicePixelRatio;
  const top = signalsTop.value;
  const [across, down] = [Math.round((width - GUTTER) * ratio), Math.round((height - top) * ratio)];
  if (across < 1 || down < 1) return;
  if (raster?.width !== across || raster.height !== down) raster = new Raster(across, down);
  raster.clear();
  const pieces = source.pieces(view.value, width - GUTTER);
  const columns = new Columns(pieces, view.value, across, 1 / rate);
  const shown = rows.value;
  const rowHeight = Math.min(down / shown.length, rowHeightIn(height) * ratio);
  const gaps = new Uint8Array(across);
  const narrowGaps = () => {
    for (let x = 0; x < across; x++) if ((columns.low[x] as number) <= (columns.high[x] as number)) gaps[x] = 0;
  };
  const band = (from: number, to: number) => ({
    top: Math.round(from * rowHeight),
    bottom: Math.round(to * rowHeight),
  });

  for (const [index, { channels }] of shown.entries()) {
    const extents = channels.map((channel) => extentOf(channel, pieces));
    const range = Math.max(...extents.map(({ low, high }) => high - low));
    gaps.set(columns.loaded);
    for (const [axis, channel] of channels.entries()) {
      const extent = extents[axis] as Extent;
      columns.read(channel);
      narrowGaps();
      if (showsHeatMap.value) {
        const part = band(index + axis / channels.length, index + (axis + 1) / channels.length);
        if (part.bottom > part.top) raster.heat(columns, part, extent, toInk(ink("label-0")), toInk(ink("label-5")));
      } else {
        const style = toInk(ink(channels.length > 1 ? (AXES[axis] as string) : "accent"));
        raster.trace(columns, band(index, index + 1), (extent.low + extent.high) / 2, range, style, 1.15 * ratio);
      }
    }
    raster.hatch(gaps, band(index, index + 1), toInk(ink("edge")), Math.round(7 * ratio));
  }
  context.putImageData(raster.image, Math.round(GUTTER * ratio), Math.round(top * ratio));

  const step = rowHeight / ratio;
  const every = Math.ceil(13 / step);
  for (const [index, { name, channels }] of shown.entries()) {
    if (index % every) continue;
    if (index) fill(context, ink("line"), 0.55, 0, Math.round(top + index * step), width, 1);
    context.fillStyle = ink("muted");
    const lift = step >= ROOM_FOR_VALUE && channels.length === 1 ? 7 : 0;
    write(
      context,
      name.replace(FILLER, ""),
      10,
      top + index * step + Math.max(step / 2, 7) - lift,
      GUTTER - 14,
      "middle",
    );
  }
  const grouped = showsHeatMap.value ? undefined : shown.find((row) => row.channels.length > 1);
  for (const [axis, channel] of grouped?.channels.entries() ?? []) {
    fill(context, ink(AXES[axis] as string), 1, 10 + axis * 24, 13, 8, 2);
    context.fillStyle = ink("muted");
    context.fillText(page.recording.channels[channel]?.at(-1) ?? "", 21 + axis * 24, 14);
  }
  isSharp.value = pieces.length > 0 && pieces.every((piece) => piece.isSharp);
};
