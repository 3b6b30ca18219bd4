import { signal } from "@preact/signals";
import { labelToken, onThemeChange } from "./theme";

export interface Size {
  width: number;
  height: number;
}

const inks = signal(new Map<string, string>());
onThemeChange(() => {
  inks.value = new Map();
});

/** It forces a style pass. */
function readColour(token: string): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** A colour of tokens.css, such as "accent", as rgb(...). An effect that reads it runs again when the theme changes. */
export function ink(token: string): string {
  const known = inks.value;
  if (!known.has(token)) known.set(token, readColour(token));
  return known.get(token) as string;
}

export function labelInk(index: number): string {
  return ink(labelToken(index));
}

/** Clear the canvas and give it the screen's resolution, to be painted in CSS pixels. */
export function startPainting(context: CanvasRenderingContext2D, { width, height }: Size): void {
  const { canvas } = context;
  const pixels = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
  if (pixels.width !== canvas.width || pixels.height !== canvas.height) Object.assign(canvas, pixels);
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
}
