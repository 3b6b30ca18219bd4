import type { Body } from "../skeleton/view";

export interface Format {
  channels: string[];
  layout: { name: string; bodies: Body[] };
  rate: number;
  simulated: boolean;
}

export interface Status {
  rate?: number;
  received?: number;
  lost?: number;
  restarts?: number;
  latency?: number | null;
  faults?: Record<string, "missing" | "flat" | "saturated">;
}

export interface Label {
  name: string;
  colour: number;
  command: string;
}

export interface Device {
  id: number;
  project: number;
  name: string;
  wearer?: string;
  has_token?: boolean;
  model: number | null;
  labels: Label[];
  sensitivity: number;
  trigger: string;
  armed_seconds: number;
  online: boolean;
  time: number;
  stream: Format | null;
  status: Status;
  problem: string;
  capture: { id: number; name: string; start: number } | null;
  last: Detection | null;
}

/** Times are Unix seconds on the stream's clock. */
export interface Span {
  start: number;
  end: number;
}

export interface Detection extends Span {
  device: number;
  number: number;
  label: string;
  command: string;
  outcome: "command" | "trigger" | "unarmed" | "late";
  confidence: number;
  announced: number;
  false_alarm?: boolean;
}

export interface Cue {
  gestures: (Span & { label: string })[];
  until: number;
}

export interface Frame {
  times: number[];
  values: (number | null)[][];
  model?: number;
  steps?: number[];
  probabilities?: number[][];
}

export interface Page {
  device: Device;
  socket: string;
  shared?: boolean;
  canAnnotate?: boolean;
  canEdit?: boolean;
  demo?: boolean;
}
