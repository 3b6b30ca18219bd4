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
  referents: string[];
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
export interface Saved {
  design: Design;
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

/** Blank lines are kept while someone types, and dropped before the server sees the design. */
export function tidy(design: Design): Design {
  const tidyQuestion = (question: Question) => {
    const options = withoutBlanks(question.options);
    return { ...question, options, screens_out: question.screens_out.filter((option) => options.includes(option)) };
  };
  return {
    ...design,
    opening: design.opening.map(tidyQuestion),
    closing: design.closing.map(tidyQuestion),
    words: Object.fromEntries(Object.entries(design.words).filter(([, text]) => text.trim())),
  };
}
