// What the server says about a participant's page. See studies/screens.py.

export interface Shown {
  description: string;
  media: string;
  is_video: boolean;
  alt: string;
}
export interface Scale {
  question: string;
  low: string;
  high: string;
  points: number;
}
export interface Pages {
  consent: { html: string; clip_consent: string; asks_id: boolean; terms: string };
  text: { heading: string; html: string };
  quiz: {
    questions: { question: string; options: string[] }[];
    tries_left: number;
    failed: boolean;
    briefing: string;
    reference: string;
  };
  question: {
    question: string;
    takes: "text" | "number" | "one" | "several";
    options: string[];
    required: boolean;
    max_length: number;
  };
  referent: Shown & {
    name: string;
    prompt: string;
    hint: string;
    fewest: number;
    most: number;
    max_length: number;
    ratings: Scale[];
    reference: string;
    films: boolean;
    filmed: number[];
  };
  gesture: Shown & { prompt: string; options: { place: number; name: string }[] };
  end: { outcome: string; html: string; code: string; redirect: string; restarts: boolean };
  unavailable: { reason: string };
}
export type Page = { [Kind in keyof Pages]: Pages[Kind] & { kind: Kind } }[keyof Pages];

export interface Nudge {
  word: string;
  place: number;
}
export interface Screen {
  ticket: string;
  turn: number;
  title: string;
  language: string;
  words: Record<string, string>;
  step: number;
  steps: number;
  page: Page;
  nudge: Nudge | null;
  superseded: boolean;
}

export interface Proposal {
  text: string;
  ratings: (number | null)[];
}
export interface Value {
  text?: string;
  choices?: (number | null)[];
  proposals?: Proposal[];
  insists?: boolean;
  pasted?: number;
  uses_tool?: boolean;
}
export interface Consent {
  consents: boolean;
  clips: boolean;
  worker_id: string;
}

/** How a survey reaches the server: for real, or as a preview. */
export interface Transport {
  isPreview: boolean;
  start(screen: Screen, consent: Consent): Promise<Screen>;
  answer(screen: Screen, value: Value | null): Promise<Screen>;
  saveClip(screen: Screen, place: number, clip: Blob | null): Promise<unknown>;
  refresh?(screen: Screen): Promise<Screen>;
  restart(): void;
}
