import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { api } from "../../shell/api";
import { attempt, makeQueue } from "../../shell/requests";
import { SkeletonView } from "../../skeleton/view";
import { looking } from "../commands";
import { page, rate } from "../page";
import { attachVideo, placeVideo, videoOffset } from "../playback";
import { playhead, showsTrails, source } from "../state";
import { paintOnChange } from "../timeline/canvas";
import { Button } from "./parts";

const TRAIL_SECONDS = 0.6;
const TRAIL_STEPS = Math.max(2, Math.min(24, Math.round(TRAIL_SECONDS * rate)));

export function Skeleton() {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (!ref.current) return;
    const view = new SkeletonView(ref.current, page.recording.layout.bodies);
    addEventListener("orbit", (event) => view.orbit(...(event as CustomEvent<[number, number]>).detail));
    return paintOnChange(() => {
      const frame = source.frameAt(playhead.value);
      const before = Array.from(
        { length: TRAIL_STEPS },
        (_, at) => playhead.value - TRAIL_SECONDS * (1 - at / TRAIL_STEPS),
      );
      const trail = before.filter((time) => time >= 0).map((time) => source.frameAt(time) ?? []);
      view.showsTrails = showsTrails.value;
      if (frame) view.show(frame, trail);
    });
  }, []);
  return (
    <section class="panel skeleton">
      <canvas ref={ref} role="img" aria-label="The pose at the playhead, in 3D" title="Drag to turn, scroll to zoom" />
      <Button does={looking.trails} pressed={showsTrails.value}>
        Trails
      </Button>
    </section>
  );
}

const inTurn = makeQueue();

function saveOffset(offset: number): void {
  if (!Number.isFinite(offset)) return;
  videoOffset.value = offset;
  placeVideo();
  const save = () => api("PUT", `${page.urls.recording}video/`, { offset });
  void attempt(() => inTurn(save), "The offset was not saved.");
}

export function Video({ url }: { url: string }) {
  const ref = useRef<HTMLVideoElement>(null);
  const isBroken = useSignal(false);
  useEffect(() => {
    if (ref.current) attachVideo(ref.current);
  }, []);
  const onError = () => {
    isBroken.value = true;
  };
  return (
    <section class="panel video">
      <video ref={ref} src={url} muted playsInline preload="auto" hidden={isBroken.value} onError={onError} />
      {isBroken.value && <p class="help">This browser cannot play the video. MP4 (H.264) and WebM play in most.</p>}
      {page.may_edit && (
        <label class="help" title="The video's time at the recording's first sample. It is saved for everyone.">
          Offset in seconds
          <input
            type="number"
            step="0.01"
            defaultValue={String(videoOffset.peek())}
            onChange={({ currentTarget }) => saveOffset(currentTarget.valueAsNumber)}
          />
        </label>
      )}
    </section>
  );
}
