import { signal } from "@preact/signals";
import { Socket, type SocketState } from "../shell/socket";
import { Trace } from "./trace";
import type { Detection, Device, Frame, Status } from "./types";

type Message =
  | ({ type: "device" } & Device)
  | ({ type: "status" } & Status)
  | ({ type: "event" } & Detection)
  | ({ type: "frame" } & Frame)
  | { type: "subscribed" };

const LOG_LENGTH = 200;
const CONFIRM_EVERY = 8; // frames
const SILENCE = 1.5; // seconds

const clock = () => performance.now() / 1000;

/** What the server tells about one device. */
export class Feed {
  readonly device;
  readonly status;
  readonly state = signal<SocketState>("connecting");
  readonly events = signal<Detection[]>([]); // newest first
  readonly flowing = signal(false);
  samples = new Trace(0);
  probabilities = new Trace(0);

  private readonly socket: Socket<Message>;
  private frames = 0;
  private heard = 0;
  private leads: [number, number][] = []; // when each recent frame came, and by how much the stream's clock led ours

  constructor(path: string, device: Device) {
    this.device = signal(device);
    this.status = signal(device.status);
    this.describe(device);
    this.socket = new Socket(
      path,
      (message) => this.read(message),
      (state) => {
        this.state.value = state;
        this.frames = 0;
      },
    );
    setInterval(() => {
      this.flowing.value = clock() - this.heard < SILENCE && this.heard > 0;
    }, 250);
  }

  /** The stream's time now, judged by the frame that came quickest. */
  now(): number {
    if (!this.leads.length) return Date.now() / 1000;
    return clock() + Math.max(...this.leads.map(([, lead]) => lead));
  }

  amend(number: number, change: Partial<Detection>): void {
    this.events.value = this.events.value.map((event) => (event.number === number ? { ...event, ...change } : event));
  }

  private read(message: Message): void {
    if (message.type === "frame") this.add(message);
    if (message.type === "device") this.describe(message);
    if (message.type === "status") this.status.value = message;
    if (message.type === "event") {
      const others = this.events.value.filter((event) => event.number !== message.number);
      this.events.value = [message, ...others].sort((a, b) => b.number - a.number).slice(0, LOG_LENGTH);
    }
  }

  private describe(device: Device): void {
    const width = device.stream?.channels.length ?? 0;
    if (width !== this.samples.width) this.samples = new Trace(width);
    if (device.model !== this.device.value.model || device.labels.length + 1 !== this.probabilities.width) {
      this.probabilities = new Trace(device.labels.length + 1);
    }
    this.device.value = device;
    this.status.value = device.status;
  }

  private add(frame: Frame): void {
    this.samples.add(frame.times, frame.values);
    if (frame.model === this.device.value.model) this.probabilities.add(frame.steps ?? [], frame.probabilities ?? []);
    this.heard = clock();
    this.leads = this.leads.filter(([came]) => this.heard - came < 3);
    this.leads.push([this.heard, (frame.times.at(-1) ?? 0) - this.heard]);
    this.flowing.value = true;
    if (++this.frames % CONFIRM_EVERY === 0) this.socket.send({ type: "seen", frames: this.frames });
  }
}
