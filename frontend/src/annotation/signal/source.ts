import type { Span } from "../sheet/types";
import { TileCache } from "./cache";
import { frameOf, indexAt, TICK, type Tile } from "./tile";

const POINTS = 1024;
const HOLE = 4; // in periods: after this long without a sample, the last one no longer stands for the present

/** A tile, and the time for which it is drawn. */
export interface Piece extends Span {
  tile: Tile;
  /** False for a coarser tile that stands in until the right one arrives. */
  isSharp: boolean;
}

/** A recording's samples, loaded by window and resolution as they are needed. */
export class SignalSource {
  readonly summaries: TileCache;
  private readonly frames: TileCache;
  private readonly finest: number;
  private readonly coarsest: number;

  constructor(
    address: string,
    private readonly duration: number,
    private readonly rate: number,
  ) {
    this.summaries = new TileCache(`${address}signal/?points=${POINTS}&`, duration);
    this.frames = new TileCache(`${address}frames/?`, duration);
    this.coarsest = 2 ** Math.ceil(Math.log2(duration));
    this.finest = Math.min(this.coarsest, 2 ** Math.floor(Math.log2((POINTS * 0.6) / rate)));
  }

  whole(): Tile | undefined {
    return this.summaries.want(this.coarsest, 0);
  }

  /** About a point for each pixel. */
  pieces({ start, end }: Span, pixels: number): Piece[] {
    const ideal = 2 ** Math.floor(Math.log2(((end - start) / pixels) * POINTS));
    const span = Math.max(this.finest, Math.min(this.coarsest, ideal));
    const pieces: Piece[] = [];
    const [first, last] = [Math.floor(start / span), Math.ceil(Math.min(end, this.duration) / span) - 1];
    for (let index = first; index <= last; index++) {
      const sharp = this.summaries.want(span, index);
      let tile = sharp;
      for (let wider = 2; !tile && span * wider <= this.coarsest; wider *= 2) {
        tile = this.summaries.peek(span * wider, Math.floor(index / wider));
      }
      if (tile) pieces.push({ tile, start: index * span, end: (index + 1) * span, isSharp: !!sharp });
    }
    if (pieces.length > last - first && pieces.every((piece) => piece.isSharp)) {
      for (const index of [last + 1, first - 1]) this.summaries.want(span, index);
    } else if (pieces.length <= last - first) {
      for (const piece of pieces) piece.isSharp = false;
    }
    return pieces;
  }

  /** The sample that stands for this moment: all NaN in a hole, and undefined until it is loaded. */
  frameAt(time: number): number[] | undefined {
    const tile = this.frames.want(this.finest, this.chunk(time));
    if (!tile) return;
    const index = indexAt(tile.times, time);
    return frameOf(tile, time - (tile.times[index] ?? 0) > Math.max(HOLE / this.rate, 0.1) ? -1 : index);
  }

  /** Have the samples around this moment ready, for playing and snapping. */
  prepare(time: number): void {
    for (const offset of [0, 1, -1]) this.frames.want(this.finest, this.chunk(time) + offset);
  }

  /** Until then, edges near this moment are placed as if the samples were evenly spaced. */
  hasSamplesAt(time: number): boolean {
    return this.frames.peek(this.finest, this.chunk(time)) !== undefined;
  }

  /** The nearest edge between samples: a sample's time, or the recording's end. */
  snap(time: number): number {
    const clamped = Math.max(0, Math.min(this.duration, time));
    const times = this.timesAround(clamped);
    const index = times ? indexAt(times, clamped) : 0;
    const [before, after] = times
      ? [times[index] ?? 0, times[index + 1] ?? this.duration]
      : [Math.floor(clamped * this.rate) / this.rate, Math.ceil(clamped * this.rate) / this.rate];
    return this.round(clamped - before <= after - clamped ? before : after);
  }

  /** The time of the sample that is shown at `time` (0), or of the one after (1) or before it (-1). */
  async step(time: number, direction: -1 | 0 | 1): Promise<number> {
    const from = direction < 0 ? Math.max(0, time - 3 * TICK) : time;
    if (!this.frames.isFailing.peek()) await this.frames.load(this.finest, this.chunk(from));
    return this.stepNow(time, direction);
  }

  /** As `step`, at once. Where the samples are not loaded, it takes them to be evenly spaced. */
  stepNow(time: number, direction: -1 | 0 | 1): number {
    const from = direction < 0 ? Math.max(0, time - 3 * TICK) : time;
    const times = this.timesAround(from);
    const forward = Math.max(0, direction);
    if (!times) return this.round((Math.floor((from + TICK) * this.rate) + forward) / this.rate);
    return this.round(times[Math.max(0, indexAt(times, from)) + forward] ?? this.duration);
  }

  round(time: number): number {
    return Math.max(0, Math.min(this.duration, Math.round(time / TICK) / 1e6));
  }

  private chunk(time: number): number {
    return Math.floor(Math.max(0, Math.min(time + TICK, this.duration - TICK)) / this.finest);
  }

  private timesAround(time: number): Float64Array | undefined {
    return this.frames.want(this.finest, this.chunk(time))?.times;
  }
}
