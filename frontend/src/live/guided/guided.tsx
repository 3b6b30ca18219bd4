import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../../shell/api";
import { attempt } from "../../shell/requests";
import { toast } from "../../shell/toast";
import { roughly } from "../../shell/wording";
import type { Feed } from "../feed";
import { useKeys } from "../hooks";
import type { Capture } from "../requests";
import { Faults } from "../status";
import { openCamera } from "./film";
import { Outcome } from "./outcome";
import { type Part, type Plan, partsOf, secondsOf } from "./plan";
import { Setup } from "./setup";
import { Stage } from "./stage";
import { Take } from "./take";

/** A wearer's way through the parts of a plan. */
class Session {
  readonly parts: Part[];
  readonly index = signal(0);
  readonly take = signal<Take | undefined>(undefined);
  readonly busy = signal(false);
  readonly saved: Capture[] = [];

  constructor(
    private readonly feed: Feed,
    readonly plan: Plan,
    readonly camera?: MediaStream,
  ) {
    this.parts = partsOf(plan);
    this.keepStill();
  }

  start(): void {
    const [part, { participant, dataset, gestures }] = [this.parts[this.index.value], this.plan];
    if (!part || this.take.value) return;
    void this.alone(async () => {
      const named = gestures.map(({ name, command }) => ({ name, command }));
      const fields = {
        ...dataset,
        participant,
        name: `${participant} ${part.name}`,
        split: part.split,
        gestures: named,
      };
      const capture = await api<Capture>("POST", `/api/devices/${this.feed.device.value.id}/captures/`, fields);
      this.take.value = new Take(this.feed, this.plan, part, capture, this.camera, () => this.finish(true));
    });
  }

  finish(complete: boolean): void {
    this.leave(async (take) => {
      this.saved.push(await take.finish(complete));
      this.skip();
    });
  }

  restart(): void {
    this.leave((take) => take.discard());
  }

  skip(count = 1): void {
    this.index.value += count;
    if (this.index.value < this.parts.length) this.keepStill();
    else for (const track of this.camera?.getTracks() ?? []) track.stop();
  }

  /** A simulated wearer would go on making gestures at random between the parts. */
  private keepStill(): void {
    const cue = { gestures: [], until: this.feed.now() + 60 };
    api("POST", `/api/devices/${this.feed.device.value.id}/cue/`, cue).catch(() => {});
  }

  private leave(work: (take: Take) => Promise<void>): void {
    const take = this.take.value;
    this.take.value = undefined;
    if (take) void this.alone(() => work(take));
  }

  private async alone(work: () => Promise<void>): Promise<void> {
    if (this.busy.value) return;
    this.busy.value = true;
    await attempt(work);
    this.busy.value = false;
  }
}

function Ready({ feed, session, part }: { feed: Feed; session: Session; part: Part }) {
  const waits = session.busy.value || !feed.flowing.value;
  useKeys({ " ": waits ? undefined : () => session.start() });
  return (
    <>
      <div class="stage">
        <p class="instruction">{session.busy.value ? "One moment…" : part.advice}</p>
        <p class="muted">
          {feed.flowing.value
            ? `This part takes about ${roughly(secondsOf(part, session.plan))}.`
            : "No samples are coming."}
        </p>
      </div>
      <p class="row" data-once>
        <button type="button" class="primary" disabled={waits} onClick={() => session.start()}>
          Start <kbd>Space</kbd>
        </button>
        <button type="button" class="quiet" disabled={session.busy.value} onClick={() => session.skip()}>
          Skip this part
        </button>
        <button
          type="button"
          class="quiet"
          disabled={session.busy.value}
          onClick={() => session.skip(session.parts.length)}
        >
          End the session
        </button>
      </p>
    </>
  );
}

/** It stays mounted behind the other tabs, so that a session, or its form, outlives a look at them. */
export function Guided({ feed, shown, offline }: { feed: Feed; shown: boolean; offline: ComponentChildren }) {
  const [session, setSession] = useState<Session>();
  const wasShown = useRef(false);
  wasShown.current ||= shown;
  const device = feed.device.value;
  const take = session?.take.value;
  const part = session?.parts[session.index.value];
  const unsaved = Boolean(take || session?.busy.value);
  useEffect(() => {
    const warn = (event: Event) => unsaved && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [unsaved]);
  useEffect(() => {
    if (!shown && take?.part.kind === "prompted") take.pause();
  }, [shown]);

  const begin = async (plan: Plan) => {
    const camera = plan.film ? await openCamera().catch(() => undefined) : undefined;
    if (plan.film && !camera) return toast("The camera cannot be used. Allow it, or record without filming.", "error");
    void attempt(() => api("PATCH", `/api/devices/${device.id}/`, { wearer: plan.participant }));
    setSession(new Session(feed, plan, camera));
  };
  if (session && !part && session.saved.length) {
    return (
      <div hidden={!shown}>
        <Outcome device={device} plan={session.plan} saved={session.saved} onAgain={() => setSession(undefined)} />
      </div>
    );
  }
  if (!wasShown.current) return null;
  return (
    <>
      {shown && offline}
      {shown && device.online && <Faults status={feed.status.value} />}
      {session && part && shown && (
        <section class="card stack">
          <div class="row spread">
            <h2>
              Part {session.index.value + 1} of {session.parts.length}: {part.name}
            </h2>
            {session.camera && (
              <video class="camera" srcObject={session.camera} autoPlay muted playsInline aria-label="The camera" />
            )}
          </div>
          {take ? (
            <Stage
              feed={feed}
              plan={session.plan}
              take={take}
              onFinish={(complete) => session.finish(complete)}
              onRestart={() => session.restart()}
            />
          ) : (
            <Ready feed={feed} session={session} part={part} />
          )}
        </section>
      )}
      {!part && (
        <div hidden={!shown}>
          <Setup device={device} onStart={begin} />
        </div>
      )}
    </>
  );
}
