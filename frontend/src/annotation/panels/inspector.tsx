// What is selected, and what can be done with it.
import { useLayoutEffect, useRef } from "preact/hooks";
import { clock, count, percent } from "../../shell/wording";
import { finishing, labelling, looking, suggesting } from "../commands";
import { change, selectedEvent } from "../editing";
import { labelKey } from "../keyboard";
import { duration, isShared, page } from "../page";
import { accept, disputedBy } from "../reviewing";
import type { EventValue, Item, Span } from "../sheet/types";
import { isOrdering, labelOf, mark, mayWrite, range, selected, sheet, source, suggestions } from "../state";
import { Button, Key, LabelName } from "./parts";

type Field = "start" | "end" | "nucleus" | "comment";

/** What is being typed is not replaced by a colleague's edit. If they changed the same field, saving is a conflict. */
function useField<Element extends HTMLInputElement | HTMLTextAreaElement>(event: Item<"event">, field: Field) {
  const ref = useRef<Element>(null);
  const seen = useRef(event);
  const show = ({ value }: Item<"event">) => {
    const shown = value[field];
    return typeof shown === "number" ? shown.toFixed(3) : (shown ?? "");
  };
  useLayoutEffect(() => {
    if (!ref.current || ref.current === document.activeElement) return;
    ref.current.value = show(event);
    seen.current = event;
  });
  const onBlur = () => {
    const input = ref.current as Element;
    const now = selectedEvent()?.id === event.id ? (selectedEvent() as Item<"event">) : event;
    if (input.value !== show(seen.current)) {
      const base = now.value[field] === seen.current.value[field] ? now : seen.current;
      const time = input.value === "" ? undefined : source.snap(Number(input.value));
      if (field === "comment") change(base, "Commented", { comment: input.value.trim() });
      else if (time !== undefined || field === "nucleus") change(base, `Set the ${field}`, { [field]: time });
    }
    seen.current = selectedEvent()?.id === event.id ? (selectedEvent() as Item<"event">) : now;
    input.value = show(seen.current);
  };
  return { ref, onBlur, disabled: !mayWrite.value };
}

function TimeField({ event, field, name }: { event: Item<"event">; field: Field; name: string }) {
  return (
    <label>
      {name}
      <input type="number" step="any" min="0" max={duration} {...useField<HTMLInputElement>(event, field)} />
    </label>
  );
}

function describeOrigin({ origin, author, model, confidence, threshold }: EventValue): string {
  const by = author ? ` by ${author}` : "";
  const from = `from ${model ?? "a model"}${confidence === undefined ? "" : `, ${percent(confidence)} sure`}`;
  if (origin === "drawn") return author ? `Drawn${by}.` : "Imported.";
  if (origin === "accepted") return `Checked and accepted${by}, ${from}.`;
  return threshold === undefined
    ? `Unchecked, ${from}.`
    : `Accepted unchecked${by} with all from ${percent(threshold)}, ${from}.`;
}

function Length({ span }: { span: Span }) {
  return <span class="help number">{(span.end - span.start).toFixed(2)} s</span>;
}

function EventDetails({ event }: { event: Item<"event"> }) {
  const comment = useField<HTMLTextAreaElement>(event, "comment");
  return (
    <>
      <h2>
        <LabelName id={event.value.label} /> <Length span={event.value} />
      </h2>
      <div class="times">
        <TimeField event={event} field="start" name="Start" />
        <TimeField event={event} field="nucleus" name="Nucleus" />
        <TimeField event={event} field="end" name="End" />
      </div>
      <textarea id="comment" rows={1} maxLength={2000} placeholder="Comment" aria-label="Comment" {...comment} />
      {mayWrite.value && (
        <div class="row">
          <Button does={labelling.split} look="">
            Split
          </Button>
          <Button does={labelling.merge} look="">
            Merge
          </Button>
          <Button does={labelling.nucleus} look="">
            Nucleus
          </Button>
          <Button does={labelling.remove} look="danger">
            Delete
          </Button>
        </div>
      )}
      <p class="help">{describeOrigin(event.value)}</p>
    </>
  );
}

function SuggestionDetails({ suggestion }: { suggestion: Item<"suggestion"> }) {
  const { label, confidence, model, voters } = suggestion.value;
  const position = (id: number) => sheet.labels.value.findIndex((known) => known.id === id);
  const others = suggestion.value.alternatives.filter(([id, share]) => position(id) >= 0 && share >= 0.01).slice(0, 3);
  const disputed = disputedBy(suggestion);
  const number = suggestions.value.findIndex((other) => other.id === suggestion.id) + 1;
  return (
    <>
      <h2>
        <LabelName id={label} /> <span class="badge">{percent(confidence)}</span>
      </h2>
      <p class="help">
        {number} of {suggestions.value.length}, from {voters ?? model ?? "a model"}
      </p>
      {disputed && <p class="notice warning">Accepting replaces the event “{labelOf(disputed.value.label).name}”.</p>}
      <div class="row halves">
        <Button does={suggesting.accept} look="primary" showsKey>
          Accept
        </Button>
        <Button does={suggesting.reject} look="" showsKey>
          Reject
        </Button>
      </div>
      {others.map(([id, share]) => (
        <button
          key={id}
          type="button"
          class="small other"
          disabled={!mayWrite.value}
          onClick={() => accept(suggestion, id)}
        >
          <span class="muted">Accept as</span> <LabelName id={id} /> <span class="muted">{percent(share)}</span>
          <Key name={labelKey(position(id))} />
        </button>
      ))}
    </>
  );
}

function RangeDetails({ span }: { span: Span }) {
  return (
    <>
      <h2>
        {clock(span.start, 2)} – {clock(span.end, 2)} <Length span={span} />
      </h2>
      {mayWrite.value && (
        <p class="help">
          {mark.value === undefined ? "Choose a label" : "Press O, or choose a label,"} to make this an event.
        </p>
      )}
      <div class="row">
        <Button does={finishing.complete} look="" showsKey>
          Mark complete
        </Button>
        <Button does={looking.zoomTo} look="" showsKey>
          Zoom
        </Button>
      </div>
    </>
  );
}

function Advice() {
  const waiting = suggestions.value.length;
  if (waiting) {
    return (
      <>
        <h2>{count(waiting, page.mode === "settle" ? "disagreement" : "suggestion")} to decide</h2>
        <div class="row">
          <Button does={suggesting.next} look="primary" showsKey>
            Review
          </Button>
          <Button does={suggesting.acceptAll} look="">
            Accept all above…
          </Button>
        </div>
      </>
    );
  }
  if (!mayWrite.value) return <p class="help">Select an event to see its details.</p>;
  if (page.mode === "settle") {
    return <p class="help">Nothing is disputed. Check the events against each annotator's lane, then settle.</p>;
  }
  if (isOrdering.value) {
    return <p class="help">Play, and press each gesture's key as it comes. Then mark the recording complete.</p>;
  }
  return (
    <ul class="help advice">
      <li>Drag in the Events lane to draw.</li>
      <li>
        Or play, and mark edges with <kbd>I</kbd> and <kbd>O</kbd>.
      </li>
      <li>
        <kbd>?</kbd> lists every key.
      </li>
    </ul>
  );
}

function Details() {
  const item = selected.value;
  if (item?.kind === "event") return <EventDetails key={item.id} event={item} />;
  if (item?.kind === "suggestion") return <SuggestionDetails suggestion={item} />;
  if (item && isShared) {
    return (
      <>
        <h2>
          Complete, {clock(item.value.start, 1)} – {clock(item.value.end, 1)}
        </h2>
        <p class="help">Here, time without an event counts as no gesture.</p>
        <Button does={labelling.remove} look="">
          Mark incomplete
        </Button>
      </>
    );
  }
  return range.value ? <RangeDetails span={range.value} /> : <Advice />;
}

export function Inspector() {
  return (
    <section id="inspector" class="panel inspector" aria-label="Selection" data-once>
      <Details />
    </section>
  );
}
