import "./coding.css";
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { count } from "../shell/wording";
import * as desk from "./desk";
import { Editor } from "./editor";

const study = `/studies/${desk.setup.study}`;
const search = () => document.getElementById("code-search")?.focus();

const KEYS: Record<string, () => unknown> = {
  enter: desk.confirm,
  x: desk.markInvalid,
  s: desk.skip,
  u: desk.undo,
  "/": search,
  e: () => {
    desk.editFirstOption();
    search();
  },
  o: () => desk.change({ frequency: "once" }),
  h: () => desk.change({ frequency: "held" }),
  r: () => desk.change({ frequency: "repeated" }),
  t: () => desk.change({ combination: desk.draft.value.combination === "together" ? "sequence" : "together" }),
};

document.addEventListener("keydown", (event) => {
  const target = event.target as HTMLElement;
  const isNative =
    target.matches("input, select, textarea") ||
    (event.key === "Enter" && target.matches("a, button:not([aria-pressed=true]), summary"));
  if (isNative || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const action = /^[1-9]$/.test(event.key) ? () => desk.accept(Number(event.key) - 1) : KEYS[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});

function describeFlow({ gestures, combination, frequency }: desk.Coding): string {
  const how = { together: "together", sequence: "in sequence" }[combination];
  return gestures.length ? [how, frequency].filter(Boolean).join(", ") : "";
}

function Options({ task }: { task: desk.Task }) {
  if (!task.options.length) return <p class="muted">No suggestion. If this describes no gesture, mark it invalid.</p>;
  const isDefault = (at: number) => at === 0 && !desk.draft.value.gestures.length;
  return (
    <div class="stack tight" data-once>
      {task.options.map(({ coding, name, reason }, at) => {
        const codes = coding.gestures.flat().join(" ");
        return (
          <button
            type="button"
            key={at}
            class={isDefault(at) ? "option first" : "option"}
            onClick={() => desk.accept(at)}
          >
            <kbd>{isDefault(at) ? "Enter" : at + 1}</kbd>
            <span>
              <strong>{name}</strong>{" "}
              {!coding.gestures.flat().every((code) => name.includes(code)) && <code>{codes}</code>}
              <span class="help">{[describeFlow(coding), reason].filter(Boolean).join(" · ")}</span>
            </span>
          </button>
        );
      })}
    </div>
  );
}

function Card({ task }: { task: desk.Task }) {
  const text = useRef<HTMLQuoteElement>(null);
  // Taking the focus makes a screen reader read the new text, and frees the keys from the search field.
  useLayoutEffect(() => text.current?.focus({ preventScroll: true }), [task]);
  const more = task.referents.length - 3;
  return (
    <section class="card stack desk" aria-label="Proposal" aria-busy={desk.busy.value}>
      <div class="row spread">
        <p class="muted">
          For <strong>{task.referents.slice(0, 3).join(", ")}</strong>
          {more > 0 && ` and ${more} more`}
        </p>
        {task.proposals.length > 1 && (
          <span class="badge accent">{task.proposals.length} identical, coded at once</span>
        )}
      </div>
      <blockquote class="typed" ref={text} tabIndex={-1}>
        {task.text || <span class="muted">No text</span>}
      </blockquote>
      {task.clip && <video src={task.clip} controls autoplay muted loop playsInline />}
      <Options task={task} />
      <Editor key={task.proposals[0]} />
      <div class="row" data-once>
        <button type="button" onClick={desk.markInvalid}>
          Invalid <kbd>X</kbd>
        </button>
        {!desk.onlyProposal && (
          <button type="button" onClick={desk.skip}>
            Skip <kbd>S</kbd>
          </button>
        )}
        {task.options.length > 0 && (
          <button type="button" onClick={KEYS.e}>
            Edit the first <kbd>E</kbd>
          </button>
        )}
      </div>
    </section>
  );
}

function Finished({ total }: { total: number }) {
  if (desk.skipped.value > 0 && desk.queue.value?.waiting) {
    return (
      <div class="empty">
        <h2>Only the {count(desk.queue.value.waiting, "text")} that you skipped</h2>
        <button type="button" class="primary" onClick={desk.start}>
          Go through them
        </button>
      </div>
    );
  }
  const [title, advice] = desk.isSettling
    ? ["Nothing to settle", "Proposals wait here when their coders differ."]
    : total
      ? ["You have coded everything", "New answers will wait here as they arrive."]
      : ["Nothing to code yet", "Proposals will wait here as participants give them."];
  const hasResults = total > 0 || desk.isSettling;
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{advice}</p>
      <a class="button primary" href={hasResults ? `${study}/analysis/` : `${study}/`}>
        {hasResults ? "See the results" : "Go to the overview"}
      </a>
    </div>
  );
}

function Keys() {
  const keys = [
    ["Enter", "Accept the first choice, or save your own coding"],
    ["1 2 3", "Accept that choice"],
    ["/", "Search the codebook. Enter adds a gesture, and Shift+Enter adds a code to the last one"],
    ["Esc", "Leave the search"],
    ["O H R", "Your coding is once, held or repeated"],
    ["T", "Its gestures are together or in sequence"],
  ];
  return (
    <details class="keys help">
      <summary>Keys</summary>
      <dl>
        {keys.map(([key, meaning]) => (
          <div key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

function Desk() {
  const [queue, task, last] = [desk.queue.value, desk.task.value, desk.history.value.at(-1)];
  return (
    <>
      {queue && queue.total > 0 && !desk.onlyProposal && (
        <div class="stack tight">
          <p class="help">
            {queue.done.toLocaleString("en")} of {count(queue.total, "proposal")}{" "}
            {desk.isSettling ? "settled" : "coded"}
            {task?.is_second_opinion && (
              <>
                {" "}
                by you. All have a first coding, so <a href={`${study}/analysis/`}>the results are ready</a>. What you
                code now is a blind second opinion.
              </>
            )}
          </p>
          <progress value={queue.done} max={queue.total} aria-label="Progress" />
        </div>
      )}
      {desk.error.value && (
        <p class="notice error" role="alert">
          {desk.error.value}
        </p>
      )}
      {!queue && !desk.error.value && <p class="muted">Loading the proposals…</p>}
      {task ? <Card task={task} /> : queue && <Finished total={queue.total} />}
      {last && (
        <p class="row help" role="status">
          <button type="button" class="small" onClick={desk.undo}>
            Undo <kbd>U</kbd>
          </button>
          Saved “{last.task.text.slice(0, 60)}” as {last.coding.gestures.map(desk.nameGesture).join(", ") || "invalid"}.
        </p>
      )}
      {task && <Keys />}
    </>
  );
}

render(<Desk />, document.getElementById("desk") as HTMLElement);
void desk.start();
