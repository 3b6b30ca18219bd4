import { signal } from "@preact/signals";
import { duration, rate } from "./page";
import type { Span } from "./sheet/types";

const NARROWEST = Math.min(duration, 12 / rate);

/** The time that the timeline shows. */
export const view = signal<Span>({ start: 0, end: duration });

export function lengthOf({ start, end }: Span): number {
  return end - start;
}

export function show(start: number, length = lengthOf(view.peek())): void {
  const shown = Math.max(NARROWEST, Math.min(duration, length));
  const from = Math.max(0, Math.min(duration - shown, start));
  view.value = { start: from, end: from + shown };
}

/** `anchor` stays where it is on the screen. */
export function zoom(factor: number, anchor: number): void {
  const { start, end } = view.value;
  const length = Math.max(NARROWEST, Math.min(duration, (end - start) * factor));
  const held = anchor < start || anchor > end ? 0.5 : (anchor - start) / (end - start);
  show(anchor - held * length, length);
}

export function pan(screens: number): void {
  show(view.value.start + screens * lengthOf(view.value));
}

export function centre(span: Span, length = lengthOf(view.peek())): void {
  show((span.start + span.end - Math.max(length, NARROWEST)) / 2, length);
}

/** Bring a span into view at a size that can be judged, moving no more than that needs. */
export function reveal(span: Span): void {
  const shown = lengthOf(view.value);
  const wanted = lengthOf(span);
  if (wanted > shown * 0.9) centre(span, wanted * 1.5);
  else if (wanted > 0 && wanted < shown / 80) centre(span, Math.min(shown, Math.max(wanted * 16, 100 / rate)));
  else if (span.start < view.value.start || span.end > view.value.end) centre(span);
}
