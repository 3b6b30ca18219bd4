// A study's design. See studies/design.py.

export interface Shown {
  description: string;
  media: string;
  alt: string;
}
export interface Referent extends Shown {
  id: number | null;
  name: string;
  category: string;
  pair: string;
  action: "" | "starting" | "ending";
  proposals: number | null;
}
export interface Gesture extends Shown {
  /** The places of its right answers. A name would not do: while it is typed, it may pass through another's. */
  referents: number[];
}
export interface Rating {
  name: string;
  question: string;
  low: string;
  high: string;
  points: number;
}
export interface Question {
  name: string;
  question: string;
  takes: "text" | "number" | "one" | "several";
  options: string[];
  required: boolean;
  screens_out: string[];
}
export interface QuizItem {
  question: string;
  options: string[];
  correct: number;
}
export interface Design {
  title: string;
  language: string;
  consent: string;
  clips: boolean;
  clip_consent: string;
  opening: Question[];
  briefing: string;
  reference: string;
  quiz: QuizItem[];
  quiz_tries: number;
  referents: Referent[];
  gestures: Gesture[];
  order: "fixed" | "random" | "latin";
  pairs_together: boolean;
  prompt: string;
  hint: string;
  expects: "face" | "movement" | "anything";
  min_proposals: number;
  max_proposals: number;
  ratings: Rating[];
  checks: (QuizItem & { after: number })[];
  allowed_misses: number | null;
  closing: Question[];
  debriefing: string;
  words: Record<string, string>;
}
/** As the server has it, where gestures name their right answers. */
export interface StoredDesign extends Omit<Design, "gestures"> {
  gestures: (Shown & { referents: string[] })[];
}
export interface Saved {
  design: StoredDesign;
  revision: number;
  version: number;
  participants: number;
}
export interface BuilderData extends Saved {
  id: number;
  canEdit: boolean;
  isRunning: boolean;
  words: [string, string][];
}

export function newReferent(name: string): Referent {
  return { id: null, name, description: "", media: "", alt: "", category: "", pair: "", action: "", proposals: null };
}

export function freeName(stem: string, taken: { name: string }[]): string {
  let number = taken.length + 1;
  while (taken.some(({ name }) => name === `${stem} ${number}`)) number++;
  return `${stem} ${number}`;
}

export function withoutBlanks(lines: string[]): string[] {
  return lines.map((line) => line.trim()).filter(Boolean);
}

export function toEditable(design: StoredDesign): Design {
  const placeOf = (name: string) => design.referents.findIndex((referent) => referent.name === name);
  return { ...design, gestures: design.gestures.map((each) => ({ ...each, referents: each.referents.map(placeOf) })) };
}

export function rightAnswers(design: Design, gesture: Gesture): string[] {
  return gesture.referents.flatMap((place) => design.referents[place]?.name ?? []);
}

/** Blank lines are kept while someone types, and dropped before the server sees the design. */
export function toStored(design: Design): StoredDesign {
  const tidyQuestion = (question: Question) => {
    const options = withoutBlanks(question.options);
    return { ...question, options, screens_out: question.screens_out.filter((option) => options.includes(option)) };
  };
  return {
    ...design,
    gestures: design.gestures.map((each) => ({ ...each, referents: rightAnswers(design, each) })),
    opening: design.opening.map(tidyQuestion),
    closing: design.closing.map(tidyQuestion),
    words: Object.fromEntries(Object.entries(design.words).filter(([, text]) => text.trim())),
  };
}
