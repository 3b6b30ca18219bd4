import type { Body } from "../../skeleton/view";
import type { Item } from "../sheet/types";

// The shapes of annotation/gallery.py.
export interface Layout {
  channels: string[];
  bodies: Body[];
  traces: number[];
}

export interface GalleryEvent {
  item: Item<"event">;
  sheet: number;
  recording: number;
  recording_name: string;
  layout: number;
  oddness: number;
  clip: string;
}

export interface GalleryPage {
  count: number;
  pages: number;
  layouts: Layout[];
  events: GalleryEvent[];
}

export function decodeClip(clip: string, channels: number): Float32Array[] {
  const values = new Float32Array(Uint8Array.from(atob(clip), (letter) => letter.charCodeAt(0)).buffer);
  return Array.from({ length: values.length / channels }, (_, at) =>
    values.subarray(at * channels, (at + 1) * channels),
  );
}

/** One channel of a clip, about its own mean. */
export function centred(frames: Float32Array[], channel: number): number[] {
  const values = frames.map((frame) => frame[channel] ?? Number.NaN);
  const known = values.filter(Number.isFinite);
  const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
  return values.map((value) => value - mean);
}

/** For each traced channel, the swing that nine clips in ten stay within, so that all cards share one scale. */
export function commonSwings(clips: Float32Array[][], { traces }: Layout): number[] {
  return traces.map((channel) => {
    const swings = clips.map((frames) =>
      Math.max(0, ...centred(frames, channel).filter(Number.isFinite).map(Math.abs)),
    );
    return swings.sort((a, b) => a - b)[Math.floor(swings.length * 0.9)] || 1;
  });
}

/** An SVG path in a box of 100 by 100, with a break at each gap. */
export function tracePath(values: number[], swing: number): string {
  const point = (value: number, at: number) => {
    const y = 50 - 42 * Math.max(-1.15, Math.min(1.15, value / swing));
    return `${Number.isFinite(values[at - 1]) ? "L" : "M"}${((100 * at) / (values.length - 1)).toFixed(1)} ${y.toFixed(1)}`;
  };
  return values.map((value, at) => (Number.isFinite(value) ? point(value, at) : "")).join("");
}
