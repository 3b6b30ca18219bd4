import type { Span } from "../sheet/types";
import type { Piece } from "./source";
import { indexAt } from "./tile";

/** The least and the greatest value of a channel in each column of pixels, so that no peak is lost at any zoom. */
export class Columns {
  readonly low: Float32Array;
  readonly high: Float32Array;
  /** 1 where the data is loaded: a column there that has `low` above `high` is a gap. */
  readonly loaded: Uint8Array;
  private readonly parts;

  constructor(pieces: Piece[], view: Span, width: number, period: number) {
    this.low = new Float32Array(width);
    this.high = new Float32Array(width);
    this.loaded = new Uint8Array(width);
    const toX = (time: number) => ((time - view.start) / (view.end - view.start)) * width;
    this.parts = pieces.map(({ tile, start, end }) => {
      const { times } = tile;
      const first = Math.max(0, indexAt(times, Math.max(start, view.start)));
      const last = Math.min(times.length - 1, indexAt(times, Math.min(end, view.end)) + 1);
      const xs = times.slice(first, last + 1).map(toX);
      const [left, right] = [Math.max(0, Math.floor(toX(start))), Math.min(width - 1, Math.floor(toX(end)))];
      this.loaded.fill(1, left, right + 1);
      // A point with none after it lasts a period if it is a sample, and as long as its neighbour if it is a bucket.
      const lasts = tile.isRaw ? toX(view.start + period) : (xs.at(-1) ?? 0) - (xs.at(-2) ?? 0);
      return { tile, first, xs, left, right, lasts };
    });
  }

  read(channel: number): void {
    const { low, high } = this;
    low.fill(Number.POSITIVE_INFINITY);
    high.fill(Number.NEGATIVE_INFINITY);
    const reach = (column: number, value: number) => {
      if (value < (low[column] as number)) low[column] = value;
      if (value > (high[column] as number)) high[column] = value;
    };
    for (const { tile, first, xs, left, right, lasts } of this.parts) {
      const lows = tile.low[channel]?.subarray(first) as Float32Array;
      const highs = tile.high[channel]?.subarray(first) as Float32Array;
      for (let at = 0; at < xs.length; at++) {
        const bottom = lows[at] as number;
        const top = highs[at] as number;
        if (Number.isNaN(bottom)) continue;
        const x = xs[at] as number;
        const next = at + 1 < xs.length ? (lows[at + 1] as number) : Number.NaN;
        const nextX = Number.isNaN(next) ? Math.min(xs[at + 1] ?? x + lasts, x + lasts) : (xs[at + 1] as number);
        const from = Math.max(left, Math.floor(x));
        const to = Math.min(right, Math.max(Math.floor(x), Math.ceil(nextX) - 1));
        if (tile.isRaw) {
          const slope = nextX > x && !Number.isNaN(next) ? (next - bottom) / (nextX - x) : 0;
          for (let column = from; column <= to; column++) {
            reach(column, bottom + slope * (Math.max(column, x) - x));
            reach(column, column + 1 >= nextX ? next : bottom + slope * (column + 1 - x));
          }
        } else if (from <= to) {
          for (let column = from; column <= to; column++) {
            reach(column, bottom);
            reach(column, top);
          }
          if (next > top) reach(to, next);
          else if ((highs[at + 1] as number) < bottom && at + 1 < xs.length) reach(to, highs[at + 1] as number);
        }
      }
    }
  }
}
