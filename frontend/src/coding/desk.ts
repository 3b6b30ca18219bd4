// The state of the coding and settling pages. Every decision is stored before the next text is shown.
import { batch, signal } from "@preact/signals";
import { api, explain, pageData } from "../shell/api";
import { makeQueue } from "../shell/requests";

export interface Gesture {
  codes: string[];
  name: string;
  full_name: string;
}

export interface Coding {
  gestures: string[][];
  combination: string;
  frequency: string;
}

export interface Task {
  proposals: number[];
  text: string;
  referents: string[];
  clip: string | null;
  frequency: string;
  is_second_opinion: boolean;
  options: { coding: Coding; name: string; reason: string }[];
}

interface Queue {
  total: number;
  done: number;
  waiting: number;
  tasks: Task[];
}

export const setup = pageData<{ study: number; kind: "codings" | "settlements" }>("desk-setup");
export const isSettling = setup.kind === "settlements";
export const onlyProposal = new URLSearchParams(location.search).get("proposal");
export const known = signal<Gesture[]>([]);
export const queue = signal<Queue | null>(null);
export const task = signal<Task | undefined>(undefined);
export const draft = signal<Coding>({ gestures: [], combination: "together", frequency: "once" });
export const history = signal<{ task: Task; coding: Coding }[]>([]);
export const skipped = signal(0);
export const error = signal("");
export const busy = signal(false);

const path = `/api/studies/${setup.study}/${setup.kind}/`;
const inTurn = makeQueue();

/** A key that is pressed while the last one is being stored is dropped, so that it cannot code an unseen text. */
async function attempt(work: () => Promise<void>): Promise<void> {
  if (busy.value) return;
  busy.value = true;
  try {
    await work();
    error.value = "";
  } catch (failure) {
    error.value = explain(failure);
  }
  busy.value = false;
}

async function advance(skip: number, instead?: Task): Promise<void> {
  const query = new URLSearchParams(onlyProposal ? { proposal: onlyProposal } : { skip: String(skip) });
  const next = await api<Queue>("GET", `${path}?${query}`);
  batch(() => {
    queue.value = next;
    skipped.value = skip;
    task.value = instead ?? next.tasks[0];
    draft.value = { gestures: [], combination: "together", frequency: task.value?.frequency ?? "once" };
  });
}

export const start = () => attempt(() => reloadCodebook().then(() => advance(0)));
export const skip = () => attempt(() => advance(skipped.value + 1));

function decide(coding: Coding, suggested: boolean): Promise<void> {
  return attempt(async () => {
    const decided = task.value;
    if (!decided) return;
    await api("POST", path, { proposals: decided.proposals, ...coding, suggested });
    if (onlyProposal) return location.assign(`/studies/${setup.study}/coding/proposals/`);
    // If the next text failed to load, this one is decided a second time.
    history.value = [...history.value.filter(({ task }) => task !== decided), { task: decided, coding }];
    await advance(skipped.value);
  });
}

export function accept(at: number): void {
  const option = task.value?.options[at];
  if (option) void decide(option.coding, !isSettling);
}

/** The draft if there is one, and otherwise the first option. */
export function confirm(): void {
  if (draft.value.gestures.length) void decide(draft.value, false);
  else accept(0);
}

export const markInvalid = () => decide({ gestures: [], combination: "", frequency: "once" }, false);

export function undo(): Promise<void> {
  return attempt(async () => {
    const last = history.value.at(-1);
    if (!last) return;
    await api("POST", `${path}withdraw/`, { proposals: last.task.proposals });
    history.value = history.value.slice(0, -1);
    await advance(skipped.value, last.task);
  });
}

export function change(part: Partial<Coding>): void {
  draft.value = { ...draft.value, ...part };
}

export function editFirstOption(): void {
  const coding = task.value?.options[0]?.coding;
  if (coding) change({ ...coding, combination: coding.combination || "together" });
}

/** As a gesture of its own, or as more codes of the last gesture. */
export function addCodes(codes: string[], joinsLast: boolean): void {
  const { gestures } = draft.value;
  const last = joinsLast ? gestures.at(-1) : undefined;
  change({ gestures: last ? [...gestures.slice(0, -1), [...new Set([...last, ...codes])]] : [...gestures, codes] });
}

export function createCode(code: string, joinsLast: boolean): Promise<void> {
  return attempt(async () => {
    const created = await api<{ code: string }>("POST", `/api/studies/${setup.study}/codes/`, { code });
    await reloadCodebook();
    addCodes([created.code], joinsLast);
  });
}

/** Somebody else may have added or renamed a code. */
export async function reloadCodebook(): Promise<void> {
  known.value = await inTurn(() => api<Gesture[]>("GET", `/api/studies/${setup.study}/codebook/gestures/`));
}

export function nameGesture(codes: string[]): string {
  const find = (wanted: string[]) => known.value.find((gesture) => String(gesture.codes) === String(wanted))?.name;
  return find(codes) ?? codes.map((code) => find([code]) ?? code).join(" + ");
}

/** Those that hold every typed word: an exact match first, then those with a word that starts so. */
export function findGestures(query: string): { gesture: Gesture; isExact: boolean }[] {
  const typed = query.trim().toLowerCase();
  const words = typed.split(/\s+/);
  const rank = ({ codes, name, full_name }: Gesture) => {
    const code = codes.join("+").toLowerCase();
    const text = `${code} ${name} ${full_name}`.toLowerCase();
    if ([code, code.replace(/^a[ud](?=\d+$)/, ""), name.toLowerCase()].includes(typed)) return 0;
    if (!words.every((word) => text.includes(word))) return 3;
    return words.every((word) => text.split(/[\s()]+/).some((own) => own.startsWith(word))) ? 1 : 2;
  };
  return known.value
    .map((gesture) => ({ gesture, rank: rank(gesture) }))
    .filter((found) => found.rank < 3)
    .sort((a, b) => a.rank - b.rank)
    .map(({ gesture, rank }) => ({ gesture, isExact: rank === 0 }));
}
