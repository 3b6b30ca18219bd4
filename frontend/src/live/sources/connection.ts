import { signal } from "@preact/signals";
import { Socket } from "../../shell/socket";
import type { Cue } from "../types";
import { type Sensor, SensorError, type Sink, stopped } from "./sensor";
import { REVOKED, Uplink } from "./uplink";

const LISTEN_SECONDS = 1.2; // to measure the rate

/** A phone that sleeps stops sensing. The browser takes the lock away whenever the page is hidden. */
function keepAwake(stop: AbortSignal): void {
  const lock = async () => {
    const held = await navigator.wakeLock?.request().catch(() => undefined);
    await stopped(stop);
    await held?.release();
  };
  document.addEventListener("visibilitychange", () => document.hidden || lock(), { signal: stop });
  void lock();
}

/** This page's stream to one device. */
export class Connection {
  readonly source = signal(""); // what is streaming, in words
  readonly state = signal<"idle" | "starting" | "streaming" | "reconnecting">("idle");
  readonly error = signal("");
  readonly heard = signal<{ label: string; command: string } | undefined>(undefined);
  onCue: (cue: Cue) => void = () => {};
  private running?: AbortController;

  constructor(
    private readonly path: string,
    private readonly token?: string,
  ) {}

  async start(source: string, sensor: Sensor): Promise<void> {
    const stop = this.begin(source);
    keepAwake(stop);
    try {
      await sensor(this.makeSink(stop), stop);
      if (!stop.aborted) this.stop();
    } catch (error) {
      if (!stop.aborted) this.stop(error instanceof SensorError ? error.message : `${source} failed. ${error}`);
    }
  }

  /** The simulator runs on the server for as long as this socket is open. */
  simulate(path: string, source: string): void {
    const stop = this.begin(source);
    const socket = new Socket<{ type: string; reason?: string }>(
      path,
      ({ type, reason }) => {
        if (type === "welcome") this.state.value = "streaming";
        if (type === "refused") this.stop(reason);
      },
      (state) => {
        if (state === "offline") this.state.value = "reconnecting";
        if (state === "revoked") this.stop(REVOKED);
      },
    );
    stop.addEventListener("abort", () => socket.close());
  }

  stop(error = ""): void {
    this.running?.abort();
    [this.source.value, this.state.value, this.error.value] = ["", "idle", error];
  }

  private begin(source: string): AbortSignal {
    this.stop();
    this.running = new AbortController();
    [this.source.value, this.state.value] = [source, "starting"];
    return this.running.signal;
  }

  private makeSink(stop: AbortSignal): Sink {
    let format: Parameters<Sink["describe"]>[0] = { channels: 0 };
    let uplink: Uplink | undefined;
    const early: number[] = [];
    stop.addEventListener("abort", () => uplink?.close());
    const open = (rate: number) =>
      new Uplink(
        this.path,
        { ...format, rate, token: this.token },
        {
          onState: (state) => {
            this.state.value = state;
          },
          onRefused: (reason) => this.stop(reason),
          onEvent: (event) => {
            this.heard.value = event;
          },
          onCue: (cue) => this.onCue(cue),
        },
      );
    return {
      describe: (given) => {
        format = given;
      },
      skip: () => uplink?.skip(),
      sample: (seconds, values) => {
        if (stop.aborted) return;
        if (!uplink) {
          early.push(seconds);
          const [first = seconds] = early;
          if (!format.rate && seconds - first < LISTEN_SECONDS) return;
          // What came in the first burst had been waiting.
          const measured = early.filter((time) => time > first).length / (seconds - first);
          uplink = open(format.rate ?? Number(measured.toPrecision(3)));
        }
        uplink.add(seconds, values);
      },
    };
  }
}
