import { batch, computed, signal } from "@preact/signals";
import type { Letter, Outbox } from "./outbox";
import { type Item, keyOf, type Label, type NewEdit, type SavedEdit, type SheetState, type Value } from "./types";

interface Pending extends Letter {
  /** The revision that the server gave it, if our copy has not reached that one yet. */
  savedAs?: number;
}

function place(items: Map<string, Item>, item: Omit<Item, "value">, value: Value | null): void {
  if (value) items.set(keyOf(item), { ...item, value });
  else items.delete(keyOf(item));
}

/** The sheet as the server last gave it, with this person's unsaved edits laid over it. */
export class Replica {
  readonly id: number;
  readonly revision = signal(0);
  readonly stage = signal<SheetState["stage"]>("open");
  readonly labels = signal<Label[]>([]);
  readonly conflicts = signal<Letter[]>([]);
  private readonly confirmed = signal(new Map<string, Item>());
  private readonly pending = signal<Pending[]>([]);

  readonly unsaved = computed(() => this.pending.value.filter((edit) => edit.savedAs === undefined));
  readonly items = computed(() => {
    const items = new Map(this.confirmed.value);
    for (const edit of this.pending.value) {
      for (const { kind, id, value } of edit.changes) place(items, { kind, id, version: edit.id }, value);
    }
    return items;
  });

  constructor(
    state: SheetState,
    private readonly outbox: Outbox,
  ) {
    this.id = state.id;
    const kept = outbox.read().filter((letter) => letter.sheet === state.id);
    this.pending.value = kept.filter((letter) => !letter.refusal);
    this.conflicts.value = kept.filter((letter) => letter.refusal);
    this.load(state);
  }

  make(edit: NewEdit): void {
    const at = Math.max(Date.now(), (this.pending.value.at(-1)?.at ?? 0) + 1);
    const letter = { ...edit, at, sheet: this.id, page: location.pathname };
    this.outbox.put(letter);
    this.pending.value = [...this.pending.value, letter];
  }

  load(state: SheetState): void {
    if (state.revision < this.revision.value) return;
    batch(() => {
      this.confirmed.value = new Map(state.items.map((item) => [keyOf(item), item]));
      this.labels.value = state.labels;
      this.stage.value = state.stage;
      this.reach(state.revision);
    });
  }

  /** Anyone's edit, ours included. False if earlier ones were missed, and the sheet must be loaded again. */
  receive(edit: SavedEdit): boolean {
    const isNext = edit.revision === this.revision.value + 1;
    batch(() => {
      if (this.pending.value.some(({ id }) => id === edit.id)) {
        this.outbox.remove(edit.id);
        this.pending.value = this.pending.value.map((own) =>
          own.id === edit.id ? { ...own, savedAs: edit.revision } : own,
        );
      }
      if (isNext) {
        const items = new Map(this.confirmed.value);
        for (const { kind, id, after } of edit.changes) place(items, { kind, id, version: edit.id }, after);
        this.confirmed.value = items;
      }
      this.reach(isNext ? edit.revision : this.revision.value);
    });
    return edit.revision <= this.revision.value;
  }

  /** The edit becomes a conflict. Later edits of the same things are refused too, and join it. */
  refuse(id: string, reason: string): void {
    const refused = this.pending.value.find((edit) => edit.id === id);
    if (!refused) return;
    const keys = new Set(refused.changes.map(keyOf));
    const related = this.conflicts.value.filter(({ changes }) => changes.some((change) => keys.has(keyOf(change))));
    const latest = new Map([...related, refused].flatMap(({ changes }) => changes.map((one) => [keyOf(one), one])));
    const conflict = { ...refused, changes: [...latest.values()], refusal: related[0]?.refusal ?? reason };
    this.outbox.put(conflict);
    batch(() => {
      for (const earlier of related) this.dismiss(earlier);
      this.conflicts.value = [...this.conflicts.value, conflict];
      this.pending.value = this.pending.value.filter((edit) => edit !== refused);
    });
  }

  dismiss(conflict: Letter): void {
    this.outbox.remove(conflict.id);
    this.conflicts.value = this.conflicts.value.filter((other) => other !== conflict);
  }

  private reach(revision: number): void {
    this.revision.value = revision;
    const waiting = this.pending.value.filter(({ savedAs }) => savedAs === undefined || savedAs > revision);
    if (waiting.length < this.pending.value.length) this.pending.value = waiting;
  }
}
