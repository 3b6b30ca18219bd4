import { signal } from "@preact/signals";
import type { Cue } from "../types";
import { type Sensor, SensorError, type Sink } from "./sensor";
import { socketAddress, Uplink } from "./uplink";

const LISTEN_SECONDS = 1.2; // to measure the rate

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
    const awake = navigator.wakeLock?.request().catch(() => undefined); // a phone that sleeps stops sensing
    try {
      await sensor(this.makeSink(stop), stop);
      if (!stop.aborted) this.stop();
    } catch (error) {
      if (!stop.aborted) this.stop(error instanceof SensorError ? error.message : `${source} failed. ${error}`);
    }
    void (await awake)?.release();
  }

  /** The simulator runs on the server for as long as this socket is open. */
  simulate(path: string, source: string): void {
    const stop = this.begin(source);
    const open = () => {
      if (stop.aborted) return;
      const socket = new WebSocket(socketAddress(path));
      const close = () => socket.close();
      stop.addEventListener("abort", close);
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type === "welcome") this.state.value = "streaming";
        if (message.type === "refused") this.stop(message.reason);
      };
      socket.onclose = () => {
        stop.removeEventListener("abort", close);
        if (stop.aborted) return;
        this.state.value = "reconnecting";
        setTimeout(open, 2000);
      };
    };
    open();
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
