import { computed, signal, useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { api, explain } from "../../shell/api";
import { makeQueue } from "../../shell/requests";
import { clock, percent } from "../../shell/wording";
import { visit } from "../editing";
import { isMember } from "../page";
import { askForEdit } from "../reviewing";
import { keyOf, type SavedEdit } from "../sheet/types";
import { isSame } from "../sheet/undo";
import { events, listTab, mayWrite, selected, sheet, suggestions } from "../state";
import { reveal } from "../viewport";
import { describeChanges } from "./describe";
import { LabelName } from "./parts";

const ROW = 28; // pixels, as in side.css
const AROUND = 40;
const WHEN = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" } as const;

const gestures = computed(() => [...events.value, ...suggestions.value].sort((a, b) => a.value.start - b.value.start));
const firstRow = signal(0);

/** Only the rows near the scroll position exist, so thousands of events cost nothing. */
function EventList() {
  const ref = useRef<HTMLDivElement>(null);
  const all = gestures.value;
  const at = all.findIndex((item) => item.id === selected.value?.id);
  useEffect(() => {
    const list = ref.current;
    if (!list || at < 0) return;
    const isHidden = at * ROW < list.scrollTop || (at + 1) * ROW > list.scrollTop + list.clientHeight;
    if (isHidden) list.scrollTop = (at - Math.floor(list.clientHeight / ROW / 3)) * ROW;
  }, [at]);
  const from = Math.max(0, Math.min(firstRow.value, all.length) - 10);
  const onScroll = () => {
    firstRow.value = Math.floor((ref.current?.scrollTop ?? 0) / ROW / 5) * 5;
  };
  return (
    <div class="scroller" ref={ref} onScroll={onScroll}>
      {!all.length && <p class="help">No events yet.</p>}
      <ol id="event-list" style={{ height: `${all.length * ROW}px`, paddingTop: `${from * ROW}px` }}>
        {all.slice(from, from + 15 + AROUND).map((item) => (
          <li key={keyOf(item)} class={item.kind}>
            <button type="button" aria-current={item === all[at]} onClick={() => visit(item)}>
              <span class="number muted">{clock(item.value.start, 1)}</span>
              <LabelName id={item.value.label} />
              <span class="number muted">
                {item.kind === "suggestion"
                  ? `${percent(item.value.confidence)}?`
                  : `${(item.value.end - item.value.start).toFixed(2)} s`}
              </span>
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}

const history = signal<{ edits: SavedEdit[]; more: boolean }>({ edits: [], more: false });
const problem = signal("");
const inTurn = makeQueue();

/** The newest edits join those that are listed, unless there is a gap between them. */
function loadHistory(which: "newest" | "earlier"): Promise<void> {
  return inTurn(async () => {
    const { edits, more } = history.value;
    const query = which === "earlier" ? `?before=${edits.at(-1)?.revision}` : "";
    try {
      const found = await api<typeof history.value>("GET", `/api/sheets/${sheet.id}/edits/${query}`);
      const joint = edits.findIndex(({ id }) => id === found.edits.at(-1)?.id);
      if (which === "earlier") history.value = { ...found, edits: [...edits, ...found.edits] };
      else history.value = joint < 0 ? found : { more, edits: [...found.edits, ...edits.slice(joint + 1)] };
      problem.value = "";
    } catch (error) {
      problem.value = explain(error);
    }
  });
}

async function putBack({ id }: SavedEdit, how: "restore" | "revert"): Promise<void> {
  const value = (await askForEdit(`edits/${id}/${how}/`))?.changes[0]?.after;
  if (value && "label" in value) reveal(value);
}

function HistoryEntry({ edit }: { edit: SavedEdit }) {
  const items = sheet.items.value;
  const { changes } = edit;
  const canRevert =
    changes.some((one) => one.after) && changes.every((one) => isSame(items.get(keyOf(one))?.value, one.after));
  const canRestore = !canRevert && changes.some((one) => !one.after && !items.has(keyOf(one)));
  const when = new Date(edit.made_at).toLocaleString(undefined, WHEN);
  return (
    <li>
      <div>
        <strong>{edit.action}</strong> {describeChanges(changes)}
        <div class="help">{[edit.author, when].filter(Boolean).join(" · ")}</div>
      </div>
      {mayWrite.value && (canRestore || canRevert) && (
        <button type="button" class="small" onClick={() => putBack(edit, canRestore ? "restore" : "revert")}>
          {canRestore ? "Restore" : "Revert"}
        </button>
      )}
    </li>
  );
}

function History() {
  useSignalEffect(() => {
    if (sheet.revision.value === 0) return;
    const timer = setTimeout(() => loadHistory("newest"), history.peek().edits.length ? 250 : 0);
    return () => clearTimeout(timer);
  });
  const { edits, more } = history.value;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold no button
    <div class="scroller" tabIndex={0}>
      {!edits.length && <p class="help">{problem.value || "No edits yet."}</p>}
      <ol id="history" data-once>
        {edits.map((edit) => (
          <HistoryEntry key={edit.id} edit={edit} />
        ))}
      </ol>
      {more && (
        <button type="button" class="small quiet" onClick={() => loadHistory("earlier")}>
          Earlier edits
        </button>
      )}
    </div>
  );
}

function Tab({ name, children }: { name: typeof listTab.value; children: string }) {
  const choose = () => {
    listTab.value = name;
  };
  return (
    <button type="button" aria-current={listTab.value === name} onClick={choose}>
      {children}
    </button>
  );
}

export function Lists() {
  return (
    <section class="panel lists" aria-label="Events and history">
      <div class="list-tabs">
        <Tab name="events">{`Events ${events.value.length.toLocaleString("en")}`}</Tab>
        {isMember && <Tab name="history">History</Tab>}
      </div>
      {listTab.value === "history" ? <History /> : <EventList />}
    </section>
  );
}
