// Deciding on suggestions, and finishing a sheet.
import { api, explain } from "../shell/api";
import { toast } from "../shell/toast";
import { save, select, visit } from "./editing";
import { count } from "./format";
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
  const { start, end, nucleus, model, voters, alternatives } = suggestion.value;
  const old = disputedBy(suggestion);
  const confidence =
    label === suggestion.value.label ? suggestion.value.confidence : alternatives.find(([id]) => id === label)?.[1];
  const times = old && !voters ? old.value : { start, end, nucleus };
  const value: EventValue = {
    ...times,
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
  for (let waited = 0; sheet.unsaved.value.length && connection.state.value === "open" && waited < 200; waited++) {
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  if (sheet.conflicts.value.length) toast("Decide on the edits that were not saved first.", "warning");
  else if (sheet.unsaved.value.length) toast("This needs the server. Your edits are kept until it is back.", "warning");
  return !sheet.conflicts.value.length && !sheet.unsaved.value.length;
}

export async function acceptFrom(threshold: number): Promise<void> {
  if (!(await allSaved())) return;
  try {
    const edit = await api<SavedEdit>("POST", `/api/sheets/${sheet.id}/accept/`, { threshold });
    if (!sheet.receive(edit)) connection.sync();
    undoStack.remember(edit);
    toast(`Accepted ${count(edit.changes.length / 2, "suggestion")}, marked as unchecked.`, "success");
  } catch (error) {
    toast(explain(error), "error");
  }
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
  try {
    await api("POST", page.urls.settle ?? "");
    location.assign(page.urls.next);
  } catch (error) {
    toast(explain(error), "error");
  }
}
