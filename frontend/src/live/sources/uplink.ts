import { Socket, type SocketState } from "../../shell/socket";
import type { Cue } from "../types";

export interface Hello {
  channels: string[] | number;
  rate: number;
  layout?: string;
  clock?: "device" | "arrival";
}

interface Listener {
  onState(state: "streaming" | "reconnecting"): void;
  onRefused(reason: string): void;
  onEvent(event: { label: string; command: string }): void;
  onCue(cue: Cue): void;
}

type Message =
  | { type: "welcome"; next: number | null }
  | { type: "ack"; next: number; sent: number }
  | { type: "refused"; reason: string }
  | { type: "event"; label: string; command: string }
  | ({ type: "cue" } & Cue);

export const REVOKED = "You may no longer use this device.";

const BATCH_MS = 40;
const BATCH_VALUES = 20_000;
const BACKLOG_CHARACTERS = 32e6;
const SILENCE_MS = 30_000; // the server acknowledges every second

/** The device's side of docs/device-protocol.md. It keeps each batch until the server has acknowledged it. */
export class Uplink {
  private readonly socket: Socket<Message>;
  private welcomed = false;
  private stopped = false;
  private seq = 0;
  private heard = 0;
  private times: number[] = [];
  private values: number[][] = [];
  private backlog: { end: number; text: string }[] = [];
  private backlogSize = 0;
  private readonly run = `${Date.now()}-${Math.random()}`;
  private readonly timer = setInterval(() => this.tick(), BATCH_MS);

  constructor(
    path: string,
    private readonly hello: Hello & { token?: string },
    private readonly listener: Listener,
  ) {
    this.socket = new Socket<Message>(
      path,
      (message) => this.read(message),
      (state) => this.enter(state),
    );
  }

  add(time: number, values: number[]): void {
    // A hidden tab's timers hardly run, but its samples still come.
    const waited = time - (this.times[0] ?? time) >= BATCH_MS / 1000;
    if (waited || this.values.length * Math.max(values.length, 20) >= BATCH_VALUES) this.flush();
    this.times.push(time);
    this.values.push(values);
  }

  /** Count a sample that could not be read. */
  skip(): void {
    this.flush();
    this.seq++;
  }

  close(): void {
    if (this.stopped) return;
    this.flush();
    this.stopped = true;
    clearInterval(this.timer);
    this.socket.close(this.welcomed ? { type: "bye" } : undefined);
  }

  private tick(): void {
    this.flush();
    if (this.welcomed && performance.now() - this.heard > SILENCE_MS) this.socket.reconnect();
  }

  private flush(): void {
    if (!this.times.length || this.stopped) return;
    const text = JSON.stringify({ type: "samples", seq: this.seq, times: this.times, values: this.values });
    this.seq += this.times.length;
    [this.times, this.values] = [[], []];
    this.backlog.push({ end: this.seq, text });
    this.backlogSize += text.length;
    while (this.backlogSize > BACKLOG_CHARACTERS) this.forget(this.backlog[0]?.end ?? 0);
    if (this.welcomed) this.socket.send(text);
  }

  private forget(acknowledged: number): void {
    while (this.backlog[0] && this.backlog[0].end <= acknowledged) {
      this.backlogSize -= this.backlog.shift()?.text.length ?? 0;
    }
  }

  private enter(state: SocketState): void {
    this.welcomed = false;
    if (state === "open") this.socket.send({ type: "hello", protocol: 1, run: this.run, ...this.hello });
    else if (state === "revoked") this.refuse(REVOKED);
    else this.listener.onState("reconnecting");
  }

  private read(message: Message): void {
    if (this.stopped) return;
    this.heard = performance.now();
    if (message.type === "welcome") {
      this.forget(message.next ?? 0);
      for (const { text } of this.backlog) this.socket.send(text);
      this.welcomed = true;
      this.listener.onState("streaming");
    } else if (message.type === "ack") {
      this.forget(message.next);
      this.socket.send({ type: "pong", sent: message.sent });
    } else if (message.type === "refused") this.refuse(message.reason);
    else if (message.type === "event") this.listener.onEvent(message);
    else if (message.type === "cue") this.listener.onCue(message);
  }

  private refuse(reason: string): void {
    this.welcomed = false;
    this.close();
    this.listener.onRefused(reason);
  }
}
