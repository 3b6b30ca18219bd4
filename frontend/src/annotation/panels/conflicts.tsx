import { insist } from "../editing";
import type { Letter } from "../sheet/outbox";
import { keyOf } from "../sheet/types";
import { mayWrite, sheet } from "../state";
import { reveal } from "../viewport";
import { describeValue, mainChanges } from "./describe";

function Conflict({ conflict }: { conflict: Letter }) {
  const now = conflict.changes.map((change) => sheet.items.value.get(keyOf(change)));
  const theirs = mainChanges(now.filter((item) => item !== undefined)).map((item) => item.value);
  const mine = mainChanges(conflict.changes).map((change) => change.value);
  const list = (values: typeof mine) => values.slice(0, 3).map(describeValue).join("; ") || "nothing";
  const span = [...mine, ...theirs].find((value) => value && "start" in value);
  return (
    <div class="notice error conflict" role="alert">
      <p>
        <strong>Not saved: {conflict.refusal}</strong> Yours is {list(mine)}. There is now {list(theirs)}.
      </p>
      {span && "start" in span && (
        <button type="button" class="small" onClick={() => reveal(span)}>
          Show
        </button>
      )}
      <button type="button" class="small" disabled={!mayWrite.value} onClick={() => insist(conflict)}>
        Use mine
      </button>
      <button type="button" class="small" onClick={() => sheet.dismiss(conflict)}>
        Discard mine
      </button>
    </div>
  );
}

/** Edits that the server refused. They stay, also after a reload, until the person decides. */
export function Conflicts() {
  return (
    <div class="conflicts" data-once>
      {sheet.conflicts.value.map((conflict) => (
        <Conflict key={conflict.id} conflict={conflict} />
      ))}
    </div>
  );
}
