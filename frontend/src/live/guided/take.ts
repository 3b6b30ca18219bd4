import { signal } from "@preact/signals";
import { api } from "../../shell/api";
import { attempt, insist, makeQueue } from "../../shell/requests";
import type { Feed } from "../feed";
import type { Capture } from "../requests";
import type { Cue, Span } from "../types";
import { type Film, startFilm } from "./film";
import { type Gesture, type Part, type Plan, SELF_PACED_SECONDS } from "./plan";

const TAIL_SECONDS = 1; // after the last gesture, in which it ends
const SETTLE_SECONDS = 1; // after a redo, in which the wrong gesture ends
const LEAD_SECONDS = 2; // before the first gesture of a self-paced run
const STALL_SECONDS = 0.5; // if the page stood still for longer, the wearer may not have seen the prompt
const FILM_TRIES = 12; // about half a minute, after which the samples are saved without it

interface Trial {
  gesture: Gesture;
  from: number; // the time that it vouches for begins here
  start: number;
  end: number;
}

/** The recording of one part. All of its times are the stream's, so the labels fit the samples whatever the network does. */
export class Take {
  readonly trial = signal<Trial | undefined>(undefined);
  readonly done = signal<Trial[]>([]);
  readonly paused = signal("");
  readonly began: number;
  private readonly timer = setInterval(() => this.tick(), 25);
  private readonly stopFilm?: () => Promise<Film>;
  private readonly inTurn = makeQueue();
  private ticked: number;

  constructor(
    private readonly feed: Feed,
    private readonly plan: Plan,
    readonly part: Part,
    private readonly capture: Capture,
    camera: MediaStream | undefined,
    private readonly onComplete: () => void,
  ) {
    this.began = this.ticked = feed.now();
    this.stopFilm = camera && startFilm(camera, () => feed.now());
    if (part.kind === "prompted") this.prompt(capture.start, this.began);
    else if (part.kind === "background") this.cue({ gestures: [], until: this.began + plan.backgroundSeconds });
    else if (feed.device.value.stream?.simulated) {
      const gestures = part.gestures.map(({ name }, index) => {
        const start = this.began + LEAD_SECONDS + index * SELF_PACED_SECONDS;
        return { label: name, start, end: start + plan.actSeconds };
      });
      this.cue({ gestures, until: gestures.at(-1)?.end ?? this.began });
    }
  }

  /** Ask again for the gesture that was last asked for. What was recorded of it stays unlabelled. */
  redo(): void {
    const trial = this.trial.value;
    if (!trial || this.feed.now() < trial.start) this.done.value = this.done.value.slice(0, -1);
    this.save(this.labels(false));
    this.resume();
  }

  pause(reason = "Paused."): void {
    this.trial.value = undefined;
    this.paused.value = reason;
    this.cue({ gestures: [], until: this.feed.now() + 300 });
  }

  resume(): void {
    this.paused.value = "";
    const from = this.feed.now() + SETTLE_SECONDS;
    this.prompt(from, from);
  }

  /** Stop, and give the job that stores it. Unless it is `complete`, only the prompts that were finished count. */
  async finish(complete: boolean): Promise<Capture> {
    const end = this.halt();
    const path = `/api/captures/${this.capture.id}/`;
    const labels = this.labels(complete);
    const film = await this.stopFilm?.();
    await this.inTurn(() => attempt(() => insist(() => api("PATCH", path, labels))));
    if (film?.file.size) {
      const form = new FormData();
      form.set("file", film.file);
      form.set("start", `${film.start}`);
      const send = () => api("POST", `${path}video/`, form);
      await attempt(() => insist(send, (failures) => failures < FILM_TRIES), "The film was not saved.");
    }
    return insist(() => api<Capture>("POST", `${path}stop/`, { end }));
  }

  async discard(): Promise<void> {
    this.halt();
    await this.stopFilm?.();
    await this.inTurn(() => attempt(() => insist(() => api("DELETE", `/api/captures/${this.capture.id}/`))));
  }

  private halt(): number {
    clearInterval(this.timer);
    this.cue({ gestures: [], until: this.feed.now() });
    return this.feed.now();
  }

  private tick(): void {
    const [now, trial] = [this.feed.now(), this.trial.value];
    const stalled = now - this.ticked > STALL_SECONDS && trial && now > trial.start;
    this.ticked = now;
    if (this.part.kind === "background" && now >= this.began + this.plan.backgroundSeconds) this.onComplete();
    if (this.part.kind !== "prompted" || this.paused.value) return;
    if (!trial) {
      if (now >= (this.done.value.at(-1)?.end ?? now) + TAIL_SECONDS) this.onComplete();
    } else if (!this.feed.flowing.value) this.pause("Paused, because no samples are coming.");
    else if (document.hidden) this.pause("Paused, because this page was hidden.");
    else if (stalled) this.resume();
    else if (now >= trial.end) {
      this.done.value = [...this.done.value, trial];
      this.save(this.labels(false));
      this.prompt(trial.end, trial.end);
    }
  }

  private prompt(from: number, shown: number): void {
    const gesture = this.part.kind === "prompted" ? this.part.gestures[this.done.value.length] : undefined;
    const start = shown + this.plan.prepareSeconds;
    const end = start + this.plan.actSeconds;
    this.trial.value = gesture && { gesture, from, start, end };
    if (gesture) this.cue({ gestures: [{ label: gesture.name, start, end }], until: end });
  }

  private labels(complete: boolean): object {
    const beyond = this.feed.now() + 60;
    if (this.part.kind === "background") return { coverage: [{ start: this.capture.start, end: beyond }] };
    if (this.part.kind === "self-paced") {
      const order = this.part.gestures.map(({ name }) => name);
      return complete ? { order, coverage: [{ start: this.capture.start, end: beyond }] } : {};
    }
    const coverage: Span[] = [];
    for (const { from, end } of this.done.value) {
      const last = coverage.at(-1);
      if (last?.end === from) last.end = end;
      else coverage.push({ start: from, end });
    }
    if (complete) Object.assign(coverage.at(-1) ?? {}, { end: beyond });
    return {
      events: this.done.value.map(({ gesture, start, end }) => ({ label: gesture.name, start, end })),
      coverage,
    };
  }

  /** After each prompt, so that a closed page loses no label. Each call holds all of them, so one may fail. */
  private save(labels: object): void {
    this.inTurn(() => api("PATCH", `/api/captures/${this.capture.id}/`, labels)).catch(() => {});
  }

  private cue(cue: Cue): void {
    api("POST", `/api/devices/${this.feed.device.value.id}/cue/`, cue).catch(() => {});
  }
}
