// The gallery, and the styles of the annotation pages that the server renders.
import "./annotation.css";
import { computed, effect, signal } from "@preact/signals";
import { render } from "preact";
import { api, explain, pageData } from "../../shell/api";
import { newestOnly } from "../../shell/requests";
import { labelToken } from "../../shell/theme";
import { count } from "../../shell/wording";
import type { Label } from "../sheet/types";
import { Card, ODD, phase, TRACE_COLOURS } from "./card";
import { commonSwings, decodeClip, type GalleryPage } from "./clip";

const ORDERS = {
  unusual: "Most unusual first",
  recording: "By recording",
  shortest: "Shortest first",
  longest: "Longest first",
  doubtful: "Least confident first",
};
const STEP_MS = 70;
const STEPS = 31;

const { labels, may_write } = pageData<{ labels: (Label & { gestures: number })[]; may_write: boolean }>(
  "gallery-data",
);
const linked = new URLSearchParams(location.search);
const asked = signal({
  label: (
    labels.find(({ id }) => String(id) === linked.get("label")) ??
    labels.find((one) => one.gestures) ??
    labels[0]
  )?.id,
  order: Object.keys(ORDERS).find((order) => order === linked.get("order")) ?? "unusual",
  page: Math.max(1, Number.parseInt(linked.get("page") ?? "", 10) || 1),
});
const loaded = signal<GalleryPage | string | undefined>(undefined);
const isPlaying = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);

function ask(change: Partial<typeof asked.value>): void {
  asked.value = { ...asked.value, page: 1, ...change };
}

const newest = newestOnly();

const shown = new Set<string>();
const keyOf = (event: GalleryPage["events"][number]) => `${event.sheet} ${event.item.id}`;

async function fetchPage({ label, order, page }: typeof asked.value): Promise<GalleryPage | string> {
  const query = `order=${order === "unusual" ? "recording" : order}&page=${page}`;
  const found = await newest(api<GalleryPage>("GET", `/api/labels/${label}/gallery/?${query}`)).catch(explain);
  if (order === "unusual" && typeof found !== "string") found.events.sort((a, b) => b.oddness - a.oddness);
  return found;
}

function show(found: GalleryPage | string): void {
  for (const event of typeof found === "string" ? [] : found.events) shown.add(keyOf(event));
  loaded.value = found;
}

async function load(wanted: typeof asked.value): Promise<void> {
  history.replaceState(null, "", `?label=${wanted.label}&order=${wanted.order}&page=${wanted.page}`);
  const found = await fetchPage(wanted);
  shown.clear();
  show(found);
}

/** Relabelled events leave the page, and later ones move up into it. Those come first, or they would be skipped. */
async function goOn(): Promise<void> {
  const found = await fetchPage(asked.value);
  if (typeof found === "string") return show(found);
  const events = found.events.filter((event) => !shown.has(keyOf(event)));
  if (events.length) show({ ...found, events });
  else ask({ page: asked.value.page + 1 });
}

const cards = computed(() => {
  if (typeof loaded.value !== "object") return [];
  const { events, layouts } = loaded.value;
  const clips = events.map((event) => decodeClip(event.clip, layouts[event.layout]?.channels.length ?? 1));
  const swings = layouts.map((layout, at) =>
    commonSwings(
      clips.filter((_, n) => events[n]?.layout === at),
      layout,
    ),
  );
  return events.flatMap((event, at) => {
    const layout = layouts[event.layout];
    return layout ? { event, layout, frames: clips[at] ?? [], swings: swings[event.layout] ?? [] } : [];
  });
});

function Player() {
  const toggle = () => {
    isPlaying.value = !isPlaying.value;
  };
  const scrub = (to: number) => {
    isPlaying.value = false;
    phase.value = to;
  };
  return (
    <div class="row">
      <button type="button" class="small" onClick={toggle}>
        {isPlaying.value ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Moment in the events"
        max="1"
        step="any"
        value={phase}
        onInput={({ currentTarget }) => scrub(currentTarget.valueAsNumber)}
      />
    </div>
  );
}

function Events({ found }: { found: GalleryPage }) {
  const [layout] = found.layouts;
  const odd = found.events.filter((event) => event.oddness >= ODD).length;
  const { page, order } = asked.value;
  if (!layout)
    return <p class="empty">No event has this label yet. Gestures known only by their order have no times to show.</p>;
  return (
    <>
      <div class="row spread">
        <p class="help">
          {count(found.count, "event")}, each stretched to one length.{" "}
          {odd ? `${odd} ${odd === 1 ? "is" : "are"} far from all the others` : "None is far from the others"}
          {found.pages > 1 && " on this page"}. Traces:{" "}
          {layout.traces.map((channel, at) => (
            <span key={channel} class={`label ${TRACE_COLOURS[at]}`}>
              {layout.channels[channel]}
            </span>
          ))}
        </p>
        <div class="row">
          {found.layouts.some(({ bodies }) => bodies.length) && <Player />}
          <select
            aria-label="Order"
            value={order}
            onChange={({ currentTarget }) => ask({ order: currentTarget.value })}
          >
            {Object.entries(ORDERS).map(([name, title]) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        </div>
      </div>
      <ul class="gallery">
        {cards.value.map((card) => (
          <Card
            key={`${keyOf(card.event)} ${card.event.item.version}`}
            {...card}
            labels={labels}
            mayWrite={may_write}
          />
        ))}
      </ul>
      {found.pages > 1 && (
        <nav class="row pager" aria-label="Pages">
          <button type="button" disabled={page <= 1} onClick={() => ask({ page: page - 1 })}>
            Previous
          </button>
          <span class="muted">
            Page {page} of {found.pages}
          </span>
          <button type="button" disabled={page >= found.pages} onClick={goOn}>
            Next
          </button>
        </nav>
      )}
    </>
  );
}

function Gallery() {
  const found = loaded.value;
  return (
    <>
      <div class="row gallery-labels">
        {labels.map(({ id, name, colour, gestures }) => (
          <button
            key={id}
            type="button"
            class="small"
            aria-pressed={id === asked.value.label}
            onClick={() => ask({ label: id })}
          >
            <span class={`label ${labelToken(colour)}`}>{name}</span>{" "}
            <span class="muted">{gestures.toLocaleString("en")}</span>
          </button>
        ))}
      </div>
      {typeof found === "string" ? <p class="notice error">{found}</p> : found && <Events found={found} />}
    </>
  );
}

effect(() => void load(asked.value));
setInterval(() => {
  if (isPlaying.value && !document.hidden) phase.value = ((Math.round(phase.value * STEPS) + 1) % (STEPS + 1)) / STEPS;
}, STEP_MS);
render(<Gallery />, document.getElementById("gallery") as HTMLElement);
