/** A window of a recording, as /signal/ and /frames/ send it. */
export interface Tile {
  times: Float64Array;
  /** By channel. For raw samples, `high` is `low`. NaN is a gap. */
  low: Float32Array[];
  high: Float32Array[];
  isRaw: boolean;
}

export async function fetchTile(url: string): Promise<Tile> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  const buffer = await response.arrayBuffer();
  const [points = 0, channels = 0, level = 0] = new Uint32Array(buffer, 0, 4);
  const block = (first: number) =>
    Array.from({ length: channels }, (_, at) => new Float32Array(buffer, 16 + points * (8 + 4 * (first + at)), points));
  const low = block(0);
  return { times: new Float64Array(buffer, 16, points), low, high: level ? block(channels) : low, isRaw: !level };
}

/** Times are stored to the microsecond, so one that was rounded down still means its own sample. */
export const TICK = 1e-6;

/** The last point at or before `time`, or -1. */
export function indexAt(times: Float64Array, time: number): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((times[middle] as number) <= time + TICK) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export function frameOf(tile: Tile, index: number): number[] {
  return tile.low.map((low, channel) => ((low[index] ?? Number.NaN) + (tile.high[channel]?.[index] ?? Number.NaN)) / 2);
}

export interface Extent {
  low: number;
  high: number;
  mean: number;
}

const extents = new WeakMap<Tile, Extent[]>();

/** By channel. A channel with no value has `low` above `high`. */
export function extentsOf(tile: Tile): Extent[] {
  const known = extents.get(tile);
  if (known) return known;
  const found = tile.low.map((lows, channel) => {
    const highs = tile.high[channel] as Float32Array;
    let [low, high, sum, count] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY, 0, 0];
    for (let at = 0; at < lows.length; at++) {
      const bottom = lows[at] as number;
      const top = highs[at] as number;
      if (!Number.isFinite(bottom + top)) continue;
      if (bottom < low) low = bottom;
      if (top > high) high = top;
      sum += bottom + top;
      count += 2;
    }
    return { low, high, mean: sum / count };
  });
  extents.set(tile, found);
  return found;
}
