import type { Cue } from "../types";

export interface Hello {
  channels: string[] | number;
  rate: number;
  layout?: string;
  clock?: "device" | "arrival";
}

export interface Listener {
  onState(state: "streaming" | "reconnecting"): void;
  onRefused(reason: string): void;
  onEvent?(event: { label: string; command: string }): void;
  onCue?(cue: Cue): void;
}

const BATCH_MS = 40;
const BATCH_VALUES = 20_000;
const BACKLOG_CHARACTERS = 32e6;
const SILENCE_MS = 30_000; // the server acknowledges every second
const REVOKED = 4403;

export function socketAddress(path: string): string {
  return location.origin.replace("http", "ws") + path;
}

/** The device's side of docs/device-protocol.md. It keeps each batch until the server has acknowledged it. */
export class Uplink {
  private socket?: WebSocket;
  private welcomed = false;
  private stopped = false;
  private failures = 0;
  private seq = 0;
  private heard = 0;
  private times: number[] = [];
  private values: number[][] = [];
  private backlog: { end: number; text: string }[] = [];
  private backlogSize = 0;
  private readonly run = `${Date.now()}-${Math.random()}`;
  private readonly timer = setInterval(() => this.tick(), BATCH_MS);

  constructor(
    private readonly path: string,
    private readonly hello: Hello & { token?: string },
    private readonly listener: Listener,
  ) {
    this.connect();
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
    this.flush();
    this.stopped = true;
    clearInterval(this.timer);
    if (this.welcomed) this.socket?.send('{"type":"bye"}');
    else this.socket?.close();
  }

  private tick(): void {
    this.flush();
    if (this.welcomed && performance.now() - this.heard > SILENCE_MS) this.drop();
  }

  private flush(): void {
    if (!this.times.length || this.stopped) return;
    const text = JSON.stringify({ type: "samples", seq: this.seq, times: this.times, values: this.values });
    this.seq += this.times.length;
    [this.times, this.values] = [[], []];
    this.backlog.push({ end: this.seq, text });
    this.backlogSize += text.length;
    while (this.backlogSize > BACKLOG_CHARACTERS) this.forget(this.backlog[0]?.end ?? 0);
    if (this.welcomed) this.socket?.send(text);
  }

  private forget(acknowledged: number): void {
    while (this.backlog[0] && this.backlog[0].end <= acknowledged) {
      this.backlogSize -= this.backlog.shift()?.text.length ?? 0;
    }
  }

  private connect(): void {
    if (this.stopped) return;
    const socket = new WebSocket(socketAddress(this.path));
    socket.onopen = () => socket.send(JSON.stringify({ type: "hello", protocol: 1, run: this.run, ...this.hello }));
    socket.onmessage = ({ data }) => this.read(socket, JSON.parse(data));
    socket.onclose = ({ code }) => (code === REVOKED ? this.refuse("You may no longer use this device.") : this.drop());
    this.socket = socket;
  }

  // biome-ignore lint/suspicious/noExplicitAny: the protocol's messages, told apart by their type
  private read(socket: WebSocket, message: any): void {
    this.heard = performance.now();
    if (message.type === "welcome" && !this.stopped) {
      this.forget(message.next ?? 0);
      for (const { text } of this.backlog) socket.send(text);
      [this.welcomed, this.failures] = [true, 0];
      this.listener.onState("streaming");
    } else if (message.type === "ack" && !this.stopped) {
      this.forget(message.next);
      socket.send(JSON.stringify({ type: "pong", sent: message.sent }));
    } else if (message.type === "refused") this.refuse(message.reason);
    else if (message.type === "event") this.listener.onEvent?.(message);
    else if (message.type === "cue") this.listener.onCue?.(message);
  }

  private refuse(reason: string): void {
    if (this.stopped) return;
    this.welcomed = false;
    this.close();
    this.listener.onRefused(reason);
  }

  private drop(): void {
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.welcomed = false;
    if (this.stopped) return;
    this.listener.onState("reconnecting");
    setTimeout(() => this.connect(), Math.min(3000, 200 * 2 ** this.failures++));
  }
}
