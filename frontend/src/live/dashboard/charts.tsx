// The two scrolling charts, which share one axis of time.
import { useState } from "preact/hooks";
import { ink, labelInk } from "../../shell/canvas";
import type { Feed } from "../feed";
import type { Trace } from "../trace";
import { Canvas, type Painter } from "./canvas";

const SECONDS = 12;
const AXIS = 18; // pixels below the plot
const GAP = 0.5; // seconds without a sample break the line
const FAINT = 0.03; // lower probabilities would only clutter the axis
const LANES = 20;

/** The chart's right edge. It glides with the clock, and rests when the stream does. */
function edgeOf(feed: Feed): number {
  return Math.min(feed.now(), feed.samples.newest + 0.15);
}

/** Draws the grid and the events, and gives the x of a time. */
function frame(pen: CanvasRenderingContext2D, feed: Feed, width: number, height: number) {
  const [left, edge, bottom] = [gutterOf(width), edgeOf(feed), height - AXIS];
  const x = (time: number) => width - ((edge - time) / SECONDS) * (width - left);
  for (let back = 0; back < SECONDS; back += 2) {
    pen.fillStyle = ink("line");
    pen.fillRect(Math.round(x(edge - back)) - 1, 0, 1, bottom);
    Object.assign(pen, { fillStyle: ink("muted"), textAlign: back ? "center" : "right" });
    pen.fillText(back ? `−${back} s` : "now", x(edge - back), height - 6);
  }
  const events = feed.events.value.filter((event) => event.end > edge - SECONDS && !event.false_alarm);
  for (const { label, start, end } of events) {
    const colour = feed.device.value.labels.find(({ name }) => name === label)?.colour;
    Object.assign(pen, { fillStyle: colour === undefined ? ink("edge") : labelInk(colour), globalAlpha: 0.14 });
    pen.fillRect(Math.max(left, x(start)), 0, x(end) - Math.max(left, x(start)), bottom);
  }
  pen.globalAlpha = 1;
  return { x, left, bottom, events, since: edge - SECONDS };
}

function gutterOf(width: number): number {
  return width < 500 ? 62 : 84;
}

function trace(pen: CanvasRenderingContext2D, rows: Trace, first: number, place: (row: number) => [number, number]) {
  pen.beginPath();
  for (let row = first, broken = true; row < rows.length; row++) {
    const [x, y] = place(row);
    if (Number.isNaN(y)) broken = true;
    else if (broken || rows.time(row) - rows.time(row - 1) > GAP) {
      pen.moveTo(x, y);
      broken = false;
    } else pen.lineTo(x, y);
  }
  pen.stroke();
}

export function Probabilities({ feed }: { feed: Feed }) {
  const { labels } = feed.device.value;
  const paint: Painter = (pen, width, height) => {
    const { x, left, bottom, events, since } = frame(pen, feed, width, height);
    const rows = feed.probabilities;
    const y = (probability: number) => bottom - 2 - probability * (bottom - 22);
    for (const share of [0, 0.5, 1]) {
      pen.fillStyle = ink("line");
      pen.fillRect(left, Math.round(y(share)), width - left, 1);
      Object.assign(pen, { fillStyle: ink("muted"), textAlign: "right" }).fillText(
        `${share * 100}%`,
        left - 8,
        y(share),
      );
    }
    pen.lineWidth = 2;
    for (const [index, { colour }] of labels.entries()) {
      pen.strokeStyle = labelInk(colour);
      const at = (row: number) => rows.value(Math.max(0, Math.min(row, rows.length - 1)), index + 1);
      const rises = (row: number) => Math.max(at(row - 1), at(row), at(row + 1)) > FAINT;
      trace(pen, rows, rows.find(since), (row) => [x(rows.time(row)), rises(row) ? y(at(row)) : Number.NaN]);
    }
    Object.assign(pen, { fillStyle: ink("text"), textAlign: "left" });
    let free = left; // names must not run into each other
    for (const { label, start } of [...events].sort((one, other) => one.start - other.start)) {
      if (start <= since || x(start) < free) continue;
      pen.fillText(label, x(start) + 3, 9, (width - left) / 5);
      free = x(start) + 3 + Math.min(pen.measureText(label).width, (width - left) / 5);
    }
  };
  return (
    <section class="card stack tight">
      <div class="row spread">
        <h2>Probabilities</h2>
        <p class="help">How likely the model finds each gesture. Shading marks those that it announced.</p>
      </div>
      <Canvas
        class="probabilities"
        label="The probability of each gesture over the last 12 seconds"
        paint={paint}
        version={() => `${edgeOf(feed)} ${feed.probabilities.newest}`}
      />
    </section>
  );
}

export function Signals({ feed }: { feed: Feed }) {
  const [asked, setAsked] = useState(0);
  const [spans] = useState(() => new Map<string, number>());
  const channels = feed.device.value.stream?.channels ?? [];
  const pages = Math.ceil(channels.length / LANES);
  const size = Math.ceil(channels.length / pages);
  const offset = Math.min(asked, pages - 1) * size;
  const names = channels.slice(offset, offset + size);
  const paint: Painter = (pen, width, height) => {
    const { x, left, bottom, since } = frame(pen, feed, width, height);
    const rows = feed.samples;
    const [first, lane] = [rows.find(since), bottom / names.length];
    Object.assign(pen, { textAlign: "right", lineWidth: 1 });
    for (const [index, name] of names.entries()) {
      let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
      for (let row = first; row < rows.length; row++) {
        const value = rows.value(row, offset + index);
        if (value < low) low = value;
        if (value > high) high = value;
      }
      // A lane's scale shrinks slowly, so that noise does not swell to look like a gesture.
      const span = Math.max(high - low, (spans.get(name) ?? 0) * 0.9995, 1e-9);
      spans.set(name, span);
      const middle = (index + 0.5) * lane;
      const faulty = feed.status.value.faults?.[name];
      Object.assign(pen, { fillStyle: ink(faulty ? "bad" : "muted"), strokeStyle: ink(faulty ? "bad" : "accent") });
      pen.fillText(name, left - 8, middle, left - 10);
      const y = (value: number) => middle - ((value - (low + high) / 2) / span) * lane * 0.9;
      trace(pen, rows, first, (row) => [x(rows.time(row)), y(rows.value(row, offset + index))]);
    }
  };
  return (
    <section class="card stack tight">
      <div class="row spread">
        <h2>Signals</h2>
        {pages > 1 ? (
          <select aria-label="Channels shown" onChange={(event) => setAsked(Number(event.currentTarget.value))}>
            {Array.from({ length: pages }, (_, page) => (
              <option value={page} key={page}>
                {channels[page * size]} to {channels[Math.min(channels.length, (page + 1) * size) - 1]}
              </option>
            ))}
          </select>
        ) : (
          <p class="help">Each channel on its own scale.</p>
        )}
      </div>
      <Canvas
        class={`signals ${names.length > 10 ? "many" : ""}`}
        label="The device's channels over the last 12 seconds"
        paint={paint}
        version={() => `${edgeOf(feed)} ${offset}`}
      />
    </section>
  );
}
