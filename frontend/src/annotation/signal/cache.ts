import { signal } from "@preact/signals";
import { fetchTile, type Tile } from "./tile";

const AT_ONCE = 4;
const MAX_VALUES = 12_000_000;
const RETRY_MS = 2000;

/** Tiles of 2^k seconds that start at multiples of their length, so the browser's cache knows them again. */
export class TileCache {
  /** Counts arrivals. Whatever reads tiles runs again, and asks for those that it still lacks. */
  private readonly arrivals = signal(0);
  readonly isFailing = signal(false);
  private readonly tiles = new Map<string, Tile>();
  private readonly loading = new Map<string, Promise<void>>();
  private values = 0;

  constructor(
    private readonly address: string,
    private readonly duration: number,
  ) {}

  /** What is here already. */
  peek(span: number, index: number): Tile | undefined {
    this.arrivals.value;
    const key = `${span} ${index}`;
    const tile = this.tiles.get(key);
    if (tile && this.tiles.delete(key)) this.tiles.set(key, tile); // the least recently used comes first
    return tile;
  }

  /** The tile if it is here. If not, it is sent for. */
  want(span: number, index: number): Tile | undefined {
    const tile = this.peek(span, index);
    if (!tile && this.loading.size < AT_ONCE) void this.load(span, index);
    return tile;
  }

  async load(span: number, index: number): Promise<void> {
    const key = `${span} ${index}`;
    if (this.tiles.has(key) || index < 0 || index * span >= this.duration) return;
    if (!this.loading.has(key)) this.loading.set(key, this.fetch(key, index * span, (index + 1) * span));
    await this.loading.get(key);
  }

  private async fetch(key: string, start: number, end: number): Promise<void> {
    const size = (tile: Tile) => tile.times.length * tile.low.length * 2;
    try {
      const tile = await fetchTile(`${this.address}start=${start}&end=${Math.min(end, this.duration)}`);
      for (const [oldest, old] of this.tiles) {
        if (this.values < MAX_VALUES || this.tiles.size < 12) break;
        this.tiles.delete(oldest);
        this.values -= size(old);
      }
      this.tiles.set(key, tile);
      this.values += size(tile);
      this.isFailing.value = false;
    } catch {
      this.isFailing.value = true;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.loading.delete(key);
    this.arrivals.value++;
  }
}
