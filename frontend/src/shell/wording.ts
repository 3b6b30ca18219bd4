export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function roughly(seconds: number): string {
  return seconds < 90 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
] as const;

export function ago(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= 1.5 * size) ?? [];
  return unit && size ? new Intl.RelativeTimeFormat("en").format(-Math.round(seconds / size), unit) : "just now";
}

/** 1:02.500, with hours where there are any. */
export function clock(seconds: number, digits = 3): string {
  const units = Math.round(seconds * 10 ** digits);
  const whole = Math.floor(units / 10 ** digits);
  const two = (value: number) => String(value).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const fraction = digits ? `.${String(units % 10 ** digits).padStart(digits, "0")}` : "";
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction}`;
}

/** Rounded down, so that what shows as 90% passes a threshold of 90%. */
export function percent(share: number): string {
  return `${Math.floor(share * 100 + 1e-9)}%`;
}
