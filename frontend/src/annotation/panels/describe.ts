import { clock, count } from "../../shell/wording";
import type { Kind, SavedChange, Value } from "../sheet/types";
import { labelOf } from "../state";

export function describeValue(value: Value | null | undefined): string {
  if (!value) return "nothing";
  if ("labels" in value) {
    const last = value.labels.slice(-4).map((id) => labelOf(id).name);
    return `an order of ${value.labels.length} (${value.labels.length > 4 ? "…, " : ""}${last.join(", ")})`;
  }
  const times = `${clock(value.start, 2)}–${clock(value.end, 2)}`;
  if (!("label" in value)) return times;
  const decision = "decision" in value ? `, ${value.decision}` : "";
  const comment = "comment" in value && value.comment ? `, “${value.comment.slice(0, 80)}”` : "";
  return `${labelOf(value.label).name} ${times}${decision}${comment}`;
}

/** Of an edit's changes, those of the kind that says most about it. */
export function mainChanges<Change extends { kind: Kind }>(changes: Change[]): Change[] {
  const kinds: Kind[] = ["event", "order", "suggestion", "stretch"];
  const kind = kinds.find((wanted) => changes.some((change) => change.kind === wanted));
  return changes.filter((change) => change.kind === kind);
}

export function describeChanges(changes: SavedChange[]): string {
  const main = mainChanges(changes);
  const [first] = main;
  if (!first) return "";
  if (first.kind === "stretch") return describeValue(main.at(-1)?.after ?? first.before);
  return main.length > 1 ? count(main.length, first.kind) : describeValue(first.after ?? first.before);
}
