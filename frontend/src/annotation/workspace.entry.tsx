import "./styles/desk.css";
import "./styles/side.css";
import "./styles/centre.css";
import "./styles/dialogs.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { api } from "../shell/api";
import { attempt } from "../shell/requests";
import { toast } from "../shell/toast";
import { select, visit } from "./editing";
import { listenToKeys } from "./keyboard";
import { duration, isMember, page, rate } from "./page";
import { Conflicts } from "./panels/conflicts";
import { Dialogs } from "./panels/dialogs";
import { Inspector } from "./panels/inspector";
import { Lists } from "./panels/lists";
import { Palette } from "./panels/palette";
import { Skeleton, Video } from "./panels/stage";
import { Tools } from "./panels/tools";
import { Transport } from "./panels/transport";
import { seek } from "./playback";
import type { SheetState } from "./sheet/types";
import * as state from "./state";
import { Overview } from "./timeline/overview";
import { Timeline } from "./timeline/timeline";
import { centre } from "./viewport";

const { connection, sheet } = state;

function Workspace() {
  const { layout, video } = page.recording;
  return (
    <>
      <div class="side">
        {layout.bodies.length > 0 && <Skeleton />}
        {video && <Video url={video.url} />}
        <Inspector />
        <Lists />
      </div>
      <div class="centre">
        <section class="panel signals-panel" aria-label="Timeline">
          <Transport />
          <Timeline />
          <Overview />
          <Conflicts />
        </section>
        <Palette />
      </div>
      <Dialogs />
    </>
  );
}

/** ?at=SECONDS, and perhaps &end=SECONDS, opens at that moment with what lies there selected. */
function openAtLink(): boolean {
  const query = new URLSearchParams(location.search);
  const start = Math.max(0, Math.min(duration, Number.parseFloat(query.get("at") ?? "")));
  if (Number.isNaN(start)) return false;
  const end = Math.min(duration, Math.max(start, Number.parseFloat(query.get("end") ?? "") || 0));
  const there = [...state.events.value, ...state.suggestions.value]
    .filter(({ value }) => value.start <= end + 0.001 && value.end > start)
    .sort((a, b) => Math.abs(a.value.start - start) - Math.abs(b.value.start - start))[0];
  const span = end > start ? { start, end } : (there?.value ?? { start, end });
  select(there);
  if (!there && end > start) state.draggedRange.value = span;
  centre(span, Math.max((span.end - span.start) * 6, Math.min(15, 3000 / rate)));
  seek(start);
  return true;
}

function visitFirstSuggestion(): void {
  const [first] = state.suggestions.value;
  if (first && state.mayWrite.value) visit(first);
}

async function proposeConsensus(): Promise<void> {
  sheet.load(await api<SheetState>("POST", `${page.urls.recording}consensus/`));
  visitFirstSuggestion();
}

async function sendLeftovers(): Promise<void> {
  for (const path of await state.outbox.sendLeftovers(sheet.id)) {
    toast(`Some edits from an earlier visit could not be saved. Open ${path} to decide on them.`, "error");
  }
}

connection.onRefused = (id, reason) => (id ? state.undoStack.forget(id) : toast(reason, "error"));
effect(() => {
  const span = state.draft.value ?? state.range.value;
  const selected = state.selected.value?.id ?? null;
  connection.tell({ playhead: state.playhead.value, selected, span: span ? [span.start, span.end] : null });
});
effect(() => state.source.prepare(state.playhead.value));
addEventListener("focus", () => connection.sync()); // labels may have been added or renamed in another tab
addEventListener("beforeunload", (event) => {
  const isSafe = connection.state.value === "open" && state.outbox.isDurable;
  if (sheet.unsaved.value.length && !isSafe) event.preventDefault();
});

if (page.mode === "settle") void attempt(proposeConsensus);
else if (!openAtLink()) visitFirstSuggestion();
listenToKeys();
render(<Tools />, document.getElementById("tools") as HTMLElement);
render(<Workspace />, document.getElementById("workspace") as HTMLElement);
if (isMember) void sendLeftovers();
