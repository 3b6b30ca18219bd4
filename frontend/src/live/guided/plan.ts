// What guided recording asks of a wearer (Masai et al., §5.2).

export interface Gesture {
  name: string;
  command: string;
  codes: string[];
  picture?: string; // the person's own, which stays in this browser
}

export interface Plan {
  purpose: "train" | "calibration";
  participant: string;
  dataset: { dataset: number } | { dataset_name: string };
  gestures: Gesture[];
  repetitions: number;
  prepareSeconds: number;
  actSeconds: number;
  backgroundSeconds: number;
  testRuns: number;
  testRepetitions: number;
  selfPaced: boolean;
  film: boolean;
}

/** Each part becomes one recording. */
export type Part = { name: string; split: string; advice: string } & (
  | { kind: "prompted" | "self-paced"; gestures: Gesture[] }
  | { kind: "background" }
);

export const SELF_PACED_SECONDS = 90 / 32; // for each gesture

const BACKGROUNDS = {
  resting: "Sit relaxed, and make none of the gestures.",
  moving: "Move your face, head and body as in daily life, but make none of the gestures.",
  walking: "Walk around the room, and make none of the gestures.",
};

function repeat<T>(items: T[], times: number): T[] {
  return Array.from({ length: times }, () => items).flat();
}

function shuffle<T>(items: T[]): T[] {
  const keyed = items.map((item) => ({ item, key: Math.random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

export function partsOf(plan: Plan): Part[] {
  const prompted = "Make each gesture once when you are told to. Start and end at rest.";
  const gestures = repeat(plan.gestures, plan.repetitions); // in a fixed cycle, which the wearer can foresee
  const name = plan.purpose === "train" ? "gestures" : "calibration";
  const parts: Part[] = [{ kind: "prompted", name, split: plan.purpose, advice: prompted, gestures }];
  for (const [name, advice] of plan.backgroundSeconds ? Object.entries(BACKGROUNDS) : []) {
    parts.push({ kind: "background", name: `background ${name}`, split: plan.purpose, advice });
  }
  for (let run = 1; run <= plan.testRuns; run++) {
    parts.push({
      kind: plan.selfPaced ? "self-paced" : "prompted",
      name: `test ${run}`,
      split: "test",
      advice: plan.selfPaced
        ? "Make the listed gestures in their order, at your own pace. Rest between them."
        : prompted,
      gestures: shuffle(repeat(plan.gestures, plan.testRepetitions)),
    });
  }
  return parts;
}

export function secondsOf(part: Part, plan: Plan): number {
  if (part.kind === "background") return plan.backgroundSeconds;
  return part.gestures.length * (part.kind === "prompted" ? plan.prepareSeconds + plan.actSeconds : SELF_PACED_SECONDS);
}
