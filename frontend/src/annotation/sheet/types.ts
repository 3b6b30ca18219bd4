// The shapes of annotation/values.py. Times are seconds from the first sample, and empty fields are left out.
export interface Span {
  start: number;
  end: number;
}

export interface Gesture extends Span {
  label: number;
  nucleus?: number;
  model?: string;
  confidence?: number;
}

export interface EventValue extends Gesture {
  origin: "drawn" | "accepted" | "pseudo";
  comment?: string;
  author?: string;
  threshold?: number;
}

export interface SuggestionValue extends Gesture {
  confidence: number;
  alternatives: [number, number][];
  decision: "open" | "accepted" | "rejected";
  disputes?: string;
  voters?: string;
}

export interface Values {
  event: EventValue;
  suggestion: SuggestionValue;
  stretch: Span;
  order: { labels: number[] };
}

export type Kind = keyof Values;
export type Value = Values[Kind];

export interface Address {
  kind: Kind;
  id: string;
}

export interface Item<K extends Kind = Kind> extends Address {
  kind: K;
  /** The id of the edit that last changed it. */
  version: string;
  value: Values[K];
}

export interface Change extends Address {
  base: string | null;
  value: Value | null;
}

export interface NewEdit {
  id: string;
  action: string;
  reverts?: string;
  changes: Change[];
}

export interface SavedChange extends Address {
  before: Value | null;
  after: Value | null;
}

export interface SavedEdit {
  id: string;
  revision: number;
  author: string;
  action: string;
  made_at: string;
  changes: SavedChange[];
}

export interface Label {
  id: number;
  name: string;
  colour: number;
}

export interface SheetState {
  id: number;
  revision: number;
  stage: "open" | "handed_in" | "settled";
  labels: Label[];
  items: Item[];
}

export function keyOf({ kind, id }: Address): string {
  return `${kind} ${id}`;
}

export function newId(): string {
  // randomUUID needs HTTPS.
  return Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
