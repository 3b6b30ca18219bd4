import { type Sensor, SensorError, type Sink, stopped, unlessSecure } from "./sensor";

interface Port {
  readable: ReadableStream<Uint8Array> | null;
  open(options: { baudRate: number; bufferSize: number }): Promise<void>;
  close(): Promise<void>;
}

const serial = () => (navigator as { serial?: { requestPort(): Promise<Port> } }).serial;
const LISTEN_LINES = 12; // to learn how many values a line has
const SILENCE_MS = 8000;
const LONGEST_LINE = 1 << 16;
const TIME_NAME = /^(t|time|timestamp)([\s_([]*(ms|us|ns)|[\s_([]+s)?[)\]]?$/i;
const DECIMAL_COMMAS = /^-?\d+(,\d+)?( +-?\d+(,\d+)?)+$/;

export function whyNoSerial(): string {
  return serial() ? "" : unlessSecure() || "This browser has no Web Serial. Use Chrome or Edge, or the command below.";
}

interface Line {
  names: string[];
  values: number[]; // none in a line of words
}

/** As `kinesics stream --serial` reads it. */
function readLine(line: string): Line {
  const text = line.replace(/^[\s,;]+|[\s,;]+$/g, "");
  const separator = [";", "\t", ","].find((mark) => text.includes(mark) && !DECIMAL_COMMAS.test(text)) ?? /(?<![:=]) +/;
  const fields = text.split(separator).map((field) => field.replace(/^[ ",]+|[ ",]+$/g, ""));
  const pairs = fields.map((field) => field.split(/[:=]/, 2));
  const numbers = pairs.map((pair) => (pair.at(-1) ?? "").trim().replace(",", "."));
  if (numbers.some((number) => Number.isNaN(Number(number)) && !/^-?(nan|inf)$/i.test(number))) {
    return { names: fields, values: [] };
  }
  const names = pairs.filter((pair) => pair.length === 2).map(([name = ""]) => name.trim());
  return { names, values: numbers.map((number) => (number ? Number(number) : Number.NaN)) };
}

/** Turns lines into samples, once it has seen how many values most of them have. */
class LineReader {
  private heard: Line[] = [];
  private width = 0;
  private timeColumn = -1;

  constructor(
    private readonly sink: Sink,
    private readonly options: SerialOptions,
  ) {}

  get understands(): boolean {
    return this.width > 0;
  }

  read(text: string, seconds: number): void {
    const line = readLine(text);
    if (!this.width) this.listen(line);
    else if (line.values.length === this.width) {
      this.sink.sample(
        seconds,
        line.values.filter((_, column) => column !== this.timeColumn),
      );
    } else if (line.values.length || line.names.filter((name) => /\d$/.test(name)).length > this.width / 2) {
      this.sink.skip(); // a damaged sample, and not a message
    }
  }

  private listen(line: Line): void {
    this.heard = [...this.heard.slice(-100), line];
    const alike = this.heard.filter(({ values }) => values.length === line.values.length);
    if (!line.values.length || alike.length < LISTEN_LINES) return;
    this.width = line.values.length;
    const named = this.heard.findLast(({ names }) => names.length === this.width && new Set(names).size === this.width);
    const names = this.options.names.length ? this.options.names : (named?.names ?? []);
    if (names.length && names.length !== this.width) {
      throw new SensorError(`You gave ${names.length} names, and each line has ${this.width} values.`);
    }
    this.timeColumn = names.findIndex((name) => TIME_NAME.test(name));
    const channels = names.filter((_, column) => column !== this.timeColumn);
    const { layout, rate } = this.options;
    const count = this.width - Number(this.timeColumn >= 0);
    this.sink.describe({ channels: layout || !channels.length ? count : channels, layout, rate, clock: "arrival" });
  }
}

export interface SerialOptions {
  baudRate: number;
  names: string[];
  layout?: string;
  rate?: number;
}

export function serialSensor(options: SerialOptions): Sensor {
  return async (sink, stop) => {
    const port = await serial()
      ?.requestPort()
      .catch(() => undefined);
    if (!port) return; // the person closed the list of ports
    await port.open({ baudRate: options.baudRate, bufferSize: 1 << 16 }).catch(() => {
      throw new SensorError(
        "The port cannot be opened. Close any other program that uses it, and switch the device on.",
      );
    });
    const lines = new LineReader(sink, options);
    let reader = port.readable?.getReader();
    let silent = false;
    const cancel = () => void reader?.cancel().catch(() => {});
    const timer = setTimeout(() => {
      silent = !lines.understands;
      if (silent) cancel();
    }, SILENCE_MS);
    void stopped(stop).then(cancel);
    try {
      const decoder = new TextDecoder();
      for (let rest = ""; reader; ) {
        const chunk = await reader.read().catch(() => undefined);
        if (chunk?.done) break;
        if (chunk) {
          const whole = (rest + decoder.decode(chunk.value, { stream: true })).split(/[\r\n]/);
          rest = (whole.pop() ?? "").slice(-LONGEST_LINE);
          const seconds = performance.now() / 1000;
          for (const line of whole) if (line.trim()) lines.read(line, seconds);
        } else {
          // After an overrun or a framing error the port has a new stream; after it was unplugged it has none.
          reader.releaseLock();
          reader = port.readable?.getReader();
        }
      }
    } finally {
      clearTimeout(timer);
      await reader?.cancel().catch(() => {});
      reader?.releaseLock();
      await port.close().catch(() => {});
    }
    if (silent) throw new SensorError("No lines of numbers came. Each line must be one sample. Check the baud rate.");
    throw new SensorError("The serial device was disconnected.");
  };
}
