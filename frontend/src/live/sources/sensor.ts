import type { Hello } from "./uplink";

/** Why a sensor cannot be used, in words for its user. */
export class SensorError extends Error {}

export interface Sink {
  /** Call it before the first sample. The rate is measured unless given. */
  describe(format: Omit<Hello, "rate"> & { rate?: number }): void;
  sample(seconds: number, values: number[]): void;
  skip(): void;
}

/** Feeds the sink until it is stopped, and fails if the sensor does. */
export type Sensor = (sink: Sink, stop: AbortSignal) => Promise<void>;

export function stopped(stop: AbortSignal): Promise<void> {
  return new Promise((resolve) => (stop.aborted ? resolve() : stop.addEventListener("abort", () => resolve())));
}

export function unlessSecure(): string {
  return isSecureContext ? "" : "Browsers offer this only on HTTPS or on localhost.";
}
