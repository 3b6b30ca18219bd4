import { signal } from "@preact/signals";
import type { Replica } from "./replica";
import { type Address, keyOf, newId, type SavedEdit, type Value } from "./types";

export interface Wish extends Address {
  value: Value | null;
  /** The version that the person was looking at, if that may not be the present one. */
  base?: string;
}

type Step = Pick<SavedEdit, "id" | "action" | "changes">;

// A larger edit would fit neither the browser's storage nor a socket's message. The history can revert it.
const LARGEST_STEP = 4000;
const COMPARED = ["start", "end", "label", "nucleus", "comment", "decision", "labels"];

export function isSame(a: Value | null | undefined, b: Value | null | undefined): boolean {
  return JSON.stringify(a ?? null, COMPARED) === JSON.stringify(b ?? null, COMPARED);
}

/** One person's edits, to undo and redo. Undoing is a new edit, and never takes back a colleague's work. */
export class UndoStack {
  readonly done = signal<Step[]>([]);
  readonly undone = signal<Step[]>([]);

  constructor(private readonly replica: Replica) {}

  make(action: string, wishes: Wish[]): void {
    const items = this.replica.items.value;
    const real = wishes.filter((wish) => !isSame(items.get(keyOf(wish))?.value, wish.value));
    if (real.length) this.remember(this.send(action, real));
  }

  remember(step: Step): void {
    this.done.value = step.changes.length > LARGEST_STEP ? [] : [...this.done.value, step];
    this.undone.value = [];
  }

  forget(id: string): void {
    for (const stack of [this.done, this.undone]) stack.value = stack.value.filter((step) => step.id !== id);
  }

  /** What was put back, or "changed" if someone has changed it since. */
  turn(direction: "undo" | "redo"): Step | "changed" | undefined {
    const [from, to] = direction === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    const step = from.value.at(-1);
    if (!step) return;
    from.value = from.value.slice(0, -1);
    const items = this.replica.items.value;
    const isUntouched = step.changes.every((change) => isSame(items.get(keyOf(change))?.value, change.after));
    if (!isUntouched) return "changed";
    const wishes = step.changes.map(({ kind, id, before }) => ({ kind, id, value: before }));
    const verb = direction === "undo" ? "Undid" : "Redid";
    const made = { ...this.send(`${verb}: ${step.action}`, wishes, step.id), action: step.action };
    to.value = [...to.value, made];
    return made;
  }

  private send(action: string, wishes: Wish[], reverts?: string): Step {
    const items = this.replica.items.value;
    const id = newId();
    const changes = wishes.map((wish) => ({ ...wish, base: wish.base ?? items.get(keyOf(wish))?.version ?? null }));
    this.replica.make({ id, action: action.slice(0, 100), reverts, changes });
    const before = (wish: Wish) => items.get(keyOf(wish))?.value ?? null;
    return {
      id,
      action,
      changes: wishes.map((wish) => ({ kind: wish.kind, id: wish.id, before: before(wish), after: wish.value })),
    };
  }
}
