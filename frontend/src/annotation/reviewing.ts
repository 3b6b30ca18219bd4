// Deciding on suggestions, and finishing a sheet.
import { effect } from "@preact/signals";
import { api } from "../shell/api";
import { attempt } from "../shell/requests";
import { toast } from "../shell/toast";
import { count } from "../shell/wording";
import { save, select, visit } from "./editing";
import { page } from "./page";
import { type EventValue, type Item, keyOf, newId, type SavedEdit } from "./sheet/types";
import type { Wish } from "./sheet/undo";
import { connection, isComplete, selected, sheet, suggestions, undoStack } from "./state";

type Suggestion = Item<"suggestion">;

export function selectedSuggestion(): Suggestion | undefined {
  return selected.value?.kind === "suggestion" ? selected.value : undefined;
}

export function disputedBy({ value }: Suggestion): Item<"event"> | undefined {
  return sheet.items.value.get(keyOf({ kind: "event", id: value.disputes ?? "" })) as Item<"event"> | undefined;
}

/** A model that disputes an event disputes its label, so the person's edges stay. */
export function accept(suggestion: Suggestion, label = suggestion.value.label): void {
  const { model, voters, alternatives } = suggestion.value;
  const old = disputedBy(suggestion);
  const confidence =
    label === suggestion.value.label ? suggestion.value.confidence : alternatives.find(([id]) => id === label)?.[1];
  const { start, end, nucleus } = old && !voters ? old.value : suggestion.value;
  const value: EventValue = {
    start,
    end,
    nucleus,
    label,
    comment: old?.value.comment,
    author: page.me,
    ...(voters ? { origin: "drawn" } : { origin: "accepted", model, confidence }),
  };
  const replaced: Wish[] = old ? [{ kind: "event", id: old.id, value: null }] : [];
  decide(suggestion, "accepted", [...replaced, { kind: "event", id: newId(), value }]);
}

export function reject(suggestion: Suggestion): void {
  decide(suggestion, "rejected", []);
}

function decide(suggestion: Suggestion, decision: "accepted" | "rejected", others: Wish[]): void {
  const at = suggestions.value.findIndex((other) => other.id === suggestion.id);
  const action = decision === "accepted" ? "Accepted" : "Rejected";
  save(action, [{ kind: "suggestion", id: suggestion.id, value: { ...suggestion.value, decision } }, ...others]);
  const next = suggestions.value[at] ?? suggestions.value[0];
  if (next) {
    visit(next);
    return;
  }
  select();
  if (page.mode === "shared" && !isComplete.value) toast("That was the last. If no gesture is missing, press C.");
}

/** Wait until the server has every edit, and say so if it cannot be now. */
async function allSaved(): Promise<boolean> {
  await new Promise<void>((resume) =>
    effect(function () {
      const state = connection.state.value;
      if (state === "connecting" || (state === "open" && sheet.unsaved.value.length)) return;
      this.dispose();
      resume();
    }),
  );
  if (sheet.conflicts.value.length) toast("Decide on the edits that were not saved first.", "warning");
  else if (sheet.unsaved.value.length) toast("This needs the server. Your edits are kept until it is back.", "warning");
  return !sheet.conflicts.value.length && !sheet.unsaved.value.length;
}

/** Have the server work out an edit, which can then be undone like any other. */
export async function askForEdit(path: string, body?: object): Promise<SavedEdit | undefined> {
  const edit = await attempt(() => api<SavedEdit>("POST", `/api/sheets/${sheet.id}/${path}`, body));
  if (!edit) return;
  if (!sheet.receive(edit)) connection.sync();
  undoStack.remember(edit);
  return edit;
}

export async function acceptFrom(threshold: number): Promise<void> {
  if (!(await allSaved())) return;
  const edit = await askForEdit("accept/", { threshold });
  if (edit) toast(`Accepted ${count(edit.changes.length / 2, "suggestion")}, marked as unchecked.`, "success");
}

export async function goOn(): Promise<void> {
  if (await allSaved()) location.assign(page.urls.next);
}

export async function handIn(): Promise<void> {
  if (!(await allSaved())) return;
  if (!confirm("Hand in this recording? What has no event counts as no gesture, and you cannot change it later."))
    return;
  connection.onHandedIn = () => location.assign(page.urls.next);
  if (!connection.handIn()) toast("This needs the server, which cannot be reached.", "warning");
}

export async function settle(): Promise<void> {
  if (!(await allSaved())) return;
  await attempt(() => api("POST", page.urls.settle ?? "").then(() => location.assign(page.urls.next)));
}
