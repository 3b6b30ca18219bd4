import { computed } from "@preact/signals";
import { leaveField } from "../keyboard";
import { playhead, source } from "../state";
import { useCanvas } from "./canvas";
import { paintCursors, paintLanes } from "./paint-lanes";
import { isSharp, paintSignals } from "./paint-signals";
import { cursorAt, follow, grip, turnWheel, zoomToBlock } from "./pointer";

const isLoading = computed(() => !isSharp.value || !source.hasSamplesAt(playhead.value));

/** Three canvases, so that playing paints neither signals nor lanes, and an edit paints no signals. */
export function Timeline() {
  const [signals] = useCanvas(paintSignals);
  const [lanes] = useCanvas(paintLanes);
  const [cursors, size] = useCanvas(paintCursors);
  return (
    <div class="timeline" aria-busy={isLoading}>
      <canvas ref={signals} class="signals" />
      <canvas ref={lanes} class="lanes" />
      <canvas
        ref={cursors}
        role="img"
        aria-label="The timeline of events and channels. The list of events and the keys offer the same."
        onPointerDown={(event) => {
          leaveField();
          const pans = event.button === 1 || event.shiftKey;
          if (event.button < 2) follow(event, grip(event.offsetX, event.offsetY, size.value, pans));
        }}
        onPointerMove={({ buttons, currentTarget, offsetX, offsetY }) => {
          if (!buttons) currentTarget.style.cursor = cursorAt(offsetX, offsetY, size.value);
        }}
        onDblClick={(event) => zoomToBlock(event.offsetX, event.offsetY, size.value)}
        onWheel={(event) => turnWheel(event, size.value)}
      />
      {source.summaries.isFailing.value && (
        <p class="notice warning">The signals for this view cannot be loaded. Trying again…</p>
      )}
    </div>
  );
}
