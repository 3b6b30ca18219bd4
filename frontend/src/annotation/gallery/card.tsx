import { effect, signal, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { api } from "../../shell/api";
import { attempt, makeQueue } from "../../shell/requests";
import { labelToken } from "../../shell/theme";
import { clock, percent } from "../../shell/wording";
import { SkeletonView } from "../../skeleton/view";
import type { Label, SavedEdit } from "../sheet/types";
import { centred, type GalleryEvent, type Layout, tracePath } from "./clip";

export const ODD = 1.75;
export const TRACE_COLOURS = ["label-0", "label-5", "label-2"];

/** How far through its clip every card is, from 0 to 1. */
export const phase = signal(0.5);

const inTurn = makeQueue();

interface Props {
  event: GalleryEvent;
  frames: Float32Array[];
  layout: Layout;
  swings: number[];
  labels: Label[];
  mayWrite: boolean;
}

function Pose({ frames, layout }: Pick<Props, "frames" | "layout">) {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (!ref.current) return;
    const view = new SkeletonView(ref.current, layout.bodies, { interactive: false });
    const trail = view.hold(frames) ? frames.length : 3;
    const isOnScreen = signal(false);
    const observer = new IntersectionObserver((entries) => {
      isOnScreen.value = entries.at(-1)?.isIntersecting ?? false;
    });
    observer.observe(ref.current);
    const stop = effect(() => {
      if (!isOnScreen.value) return;
      const at = Math.round(phase.value * (frames.length - 1));
      view.show(frames[at] ?? [], frames.slice(Math.max(0, at - trail), at));
    });
    return () => {
      stop();
      observer.disconnect();
      view.dispose();
    };
  }, [frames, layout]);
  return <canvas ref={ref} />;
}

export function Card({ event, frames, layout, swings, labels, mayWrite }: Props) {
  const item = useSignal(event.item);
  const { start, end, label, origin, confidence } = item.value.value;
  const relabel = (select: HTMLSelectElement) => {
    const chosen = Number(select.value);
    // The arrow keys choose one label after another, and each edit must build on the one before.
    void inTurn(async () => {
      const { kind, id, version, value } = item.value;
      const change = { kind, id, base: version, value: { ...value, label: chosen } };
      const body = { action: "Relabelled", changes: [change] };
      const edit = await attempt(() => api<SavedEdit>("POST", `/api/sheets/${event.sheet}/edits/`, body), "Not saved.");
      if (edit) item.value = { kind, id, version: edit.id, value: change.value };
      else select.value = String(value.label);
    });
  };
  const place = `${event.recording_name} at ${clock(start, 0)}`;
  const looks = [event.oddness >= ODD && "odd", label !== event.item.value.label && "moved"];
  return (
    <li class={looks.filter(Boolean).join(" ")}>
      <a href={`/recordings/${event.recording}/?at=${start}&end=${end}`} title={place}>
        {layout.bodies.length > 0 && <Pose frames={frames} layout={layout} />}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          {layout.traces.map((channel, at) => (
            <path key={channel} class={TRACE_COLOURS[at]} d={tracePath(centred(frames, channel), swings[at] ?? 1)} />
          ))}
        </svg>
        <span class="caption">
          <span>{event.recording_name}</span>
          <span class="muted number">{(end - start).toFixed(1)} s</span>
        </span>
      </a>
      <div class="flags">
        {event.oddness >= ODD && <span class="badge warn">Unusual</span>}
        {origin === "pseudo" && <span class="badge">Unchecked {confidence !== undefined && percent(confidence)}</span>}
      </div>
      {mayWrite && (
        <select
          class={labelToken(labels.find(({ id }) => id === label)?.colour ?? 0)}
          aria-label={`Label of ${place}`}
          value={label}
          onChange={({ currentTarget }) => relabel(currentTarget)}
        >
          {labels.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </select>
      )}
    </li>
  );
}
