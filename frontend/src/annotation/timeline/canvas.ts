import { effect, type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Size, startPainting } from "../../shell/canvas";

export type Painter = (context: CanvasRenderingContext2D, size: Size) => void;

export const FONT = "12px system-ui, sans-serif";

/** Run `paint` now, and again when a signal that it read has changed, but at most once a frame. */
export function paintOnChange(paint: () => void): () => void {
  let [frame, stop] = [0, () => {}];
  const run = () => {
    stop();
    let isFresh = true;
    stop = effect(() => {
      if (isFresh) paint();
      else frame = requestAnimationFrame(run);
      isFresh = false;
    });
  };
  run();
  return () => {
    stop();
    cancelAnimationFrame(frame);
  };
}

/** A canvas that is sized by CSS and painted in CSS pixels. */
export function useCanvas(paint: Painter): [{ current: HTMLCanvasElement | null }, Signal<Size>] {
  const ref = useRef<HTMLCanvasElement | null>(null);
  const size = useSignal<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const canvas = ref.current;
    const context = canvas?.getContext("2d");
    if (!canvas || !context) return;
    const observer = new ResizeObserver(() => {
      size.value = { width: canvas.clientWidth, height: canvas.clientHeight };
    });
    observer.observe(canvas);
    const stop = paintOnChange(() => {
      const { width, height } = size.value;
      if (!width || !height) return;
      startPainting(context, size.value);
      Object.assign(context, { font: FONT, textBaseline: "middle" });
      paint(context, size.value);
    });
    return () => {
      observer.disconnect();
      stop();
    };
  }, [paint]);
  return [ref, size];
}

export function fill(context: CanvasRenderingContext2D, style: string, alpha: number, ...box: Box): void {
  context.fillStyle = style;
  context.globalAlpha = alpha;
  context.fillRect(...box);
  context.globalAlpha = 1;
}

type Box = [x: number, y: number, width: number, height: number];

/** Text that is cut short to fit: at its end, or in the middle where names differ by their ends. */
export function write(
  context: CanvasRenderingContext2D,
  text: string,
  x: number,
  y: number,
  room: number,
  cut = "end",
): void {
  if (room < 16) return;
  const { width } = context.measureText(text);
  const kept = Math.floor((text.length * (room - 9)) / width);
  const tail = cut === "end" ? 0 : Math.floor(kept * 0.4);
  if (width <= room) context.fillText(text, x, y);
  else if (kept > 0) context.fillText(`${text.slice(0, kept - tail)}…${text.slice(text.length - tail)}`, x, y, room);
}
