import { useEffect, useRef } from "preact/hooks";
import { ink, startPainting } from "../../shell/canvas";
import { useFrames } from "../hooks";

export type Painter = (pen: CanvasRenderingContext2D, width: number, height: number) => void;

interface Props {
  class: string;
  label: string;
  paint: Painter;
  /** It is painted again only when this changes. */
  version(): unknown;
}

export function Canvas({ label, paint, version, ...props }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const painted = useRef("");
  const size = useRef({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry) size.current = entry.contentRect;
    });
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);
  useFrames(() => {
    const { width, height } = size.current;
    const state = `${version()} ${width} ${height} ${ink("text")}`;
    const pen = canvas.current?.getContext("2d");
    if (!pen || !width || state === painted.current) return;
    painted.current = state;
    startPainting(pen, size.current);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", lineJoin: "round" });
    paint(pen, width, height);
  });
  return <canvas ref={canvas} class={props.class} role="img" aria-label={label} />;
}
