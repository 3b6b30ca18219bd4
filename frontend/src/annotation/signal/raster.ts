// Traces and heat maps, written pixel by pixel: stroking tens of thousands of segments takes ten times as long.
import type { Columns } from "./columns";
import type { Extent } from "./tile";

/** Rows of pixels from `top` up to `bottom`. */
export interface Band {
  top: number;
  bottom: number;
}

/** "rgb(…)" as the low three bytes of a pixel. */
export function toInk(colour: string): number {
  const [red = 0, green = 0, blue = 0] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
  return red | (green << 8) | (blue << 16);
}

export class Raster {
  readonly image: ImageData;
  private readonly pixels: Uint32Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  clear(): void {
    this.pixels.fill(0);
  }

  /** The value `middle` lies in the middle of the band, and `range` fills it. */
  trace({ low, high }: Columns, band: Band, middle: number, range: number, ink: number, thickness: number): void {
    const { pixels, width } = this;
    const centre = (band.top + band.bottom) / 2;
    const scale = (Math.max(1, band.bottom - band.top - thickness) * 0.88) / (range || 1);
    const spread = thickness > 1.6 ? 1 : 0; // a steep line is as wide as the columns that it borrows from
    for (let x = 0; x < width; x++) {
      if ((low[x] as number) > (high[x] as number)) continue;
      const beside = Math.max(0, x - spread);
      const most = Math.max(high[x] as number, high[beside] as number);
      const least = Math.min(low[x] as number, low[beside] as number);
      const top = Math.max(band.top, centre - (most - middle) * scale - thickness / 2);
      const bottom = Math.min(band.bottom, centre - (least - middle) * scale + thickness / 2);
      for (let y = Math.floor(top), at = y * width + x; y < bottom; y++, at += width) {
        const alpha = (Math.min(y + 1, bottom) - Math.max(y, top)) * 235;
        if (alpha >= (pixels[at] as number) >>> 24) pixels[at] = ink | (alpha << 24);
      }
    }
  }

  /** Each column shows its value that is farthest from the mean. */
  heat({ low, high }: Columns, band: Band, extent: Extent, below: number, above: number): void {
    const scale = 1 / (Math.max(extent.high - extent.mean, extent.mean - extent.low) || 1);
    this.fill(band, (x) => {
      const [down, up] = [extent.mean - (low[x] as number), (high[x] as number) - extent.mean];
      if (!Number.isFinite(down)) return 0;
      return (up >= down ? above : below) | ((Math.min(1, Math.max(up, down) * scale) ** 0.8 * 255) << 24);
    });
  }

  /** Hatch the columns where `gaps` is 1. */
  hatch(gaps: Uint8Array, band: Band, ink: number, spacing: number): void {
    const { pixels, width } = this;
    for (let x = gaps.indexOf(1); x >= 0; x = gaps.indexOf(1, x + 1)) {
      for (let y = band.top; y < band.bottom; y++) {
        pixels[y * width + x] = ink | (((x + y) % spacing === 0 ? 80 : 16) << 24);
      }
    }
  }

  private fill({ top, bottom }: Band, pixelAt: (x: number) => number): void {
    const { pixels, width } = this;
    for (let x = 0; x < width; x++) pixels[top * width + x] = pixelAt(x);
    for (let y = top + 1; y < bottom; y++) pixels.copyWithin(y * width, top * width, (top + 1) * width);
  }
}
