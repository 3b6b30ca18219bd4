// What is typed on the open page stays on the device until the server has it. A browser may refuse storage.
import type { Screen, Value } from "./screen";

const keyOf = (screen: Screen) => `kinesics-draft ${screen.ticket}`;

export function readDraft(screen: Screen): Value {
  try {
    const draft = JSON.parse(localStorage.getItem(keyOf(screen)) ?? "null");
    if (draft?.turn === screen.turn) return draft.value;
    localStorage.removeItem(keyOf(screen));
  } catch {}
  return {};
}

export function keepDraft(screen: Screen, value: Value): void {
  try {
    localStorage.setItem(keyOf(screen), JSON.stringify({ turn: screen.turn, value }));
  } catch {}
}
