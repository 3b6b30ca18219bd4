// Building a coding by hand: a search over the codebook, the chosen gestures, and their flow.
import { useSignal } from "@preact/signals";
import * as desk from "./desk";

const SHOWN = 7;

function CodeSearch() {
  const query = useSignal("");
  const active = useSignal(0);
  const typed = query.value.trim();
  const found = typed ? desk.findGestures(typed).slice(0, SHOWN) : [];
  const rows = found.map(({ gesture }) => ({
    codes: gesture.codes,
    name: gesture.full_name || gesture.name,
    isNew: false,
  }));
  if (typed && !found[0]?.isExact) rows.push({ codes: [typed], name: `New code “${typed}”`, isNew: true });

  function pick(at: number, joinsLast: boolean): void {
    const row = rows[at];
    if (!row) return;
    if (row.isNew) void desk.createCode(typed, joinsLast);
    else desk.addCodes(row.codes, joinsLast);
    [query.value, active.value] = ["", 0];
  }

  function press(event: KeyboardEvent): void {
    const field = event.currentTarget as HTMLInputElement;
    const step = { ArrowDown: 1, ArrowUp: rows.length - 1 }[event.key];
    if (event.isComposing) return;
    if (step !== undefined && rows.length) active.value = (active.value + step) % rows.length;
    else if (event.key === "Enter" && typed) pick(active.value, event.shiftKey);
    else if (event.key === "Enter" && desk.draft.value.gestures.length) desk.confirm();
    else if (event.key === "Backspace" && !query.value)
      desk.change({ gestures: desk.draft.value.gestures.slice(0, -1) });
    else if (event.key === "Escape") field.blur();
    else return;
    event.preventDefault();
  }

  return (
    <div class="field">
      <input
        id="code-search"
        role="combobox"
        aria-label="Add a code"
        aria-expanded={rows.length > 0}
        aria-controls="code-matches"
        aria-activedescendant={rows.length ? `code-match-${active.value}` : undefined}
        autocomplete="off"
        maxLength={200}
        placeholder="Type a code or its name"
        value={query}
        onInput={(event) => {
          [query.value, active.value] = [event.currentTarget.value, 0];
        }}
        onKeyDown={press}
        onFocus={() => desk.reloadCodebook().catch(() => {})}
      />
      <div id="code-matches" class="matches" role="listbox" aria-label="Matching codes" hidden={!rows.length}>
        {rows.map((row, at) => (
          <button
            type="button"
            key={at}
            id={`code-match-${at}`}
            role="option"
            tabIndex={-1}
            aria-selected={at === active.value}
            onMouseDown={(event) => event.preventDefault()}
            onClick={(event) => pick(at, event.shiftKey)}
          >
            {row.name}
            {!row.isNew && row.name !== row.codes[0] && <code>{row.codes.join(" ")}</code>}
          </button>
        ))}
      </div>
    </div>
  );
}

function Flow({
  title,
  field,
  values,
}: {
  title: string;
  field: "combination" | "frequency";
  values: Record<string, string>;
}) {
  return (
    <fieldset class="row" aria-label={title}>
      {Object.entries(values).map(([value, name]) => (
        <button
          type="button"
          key={value}
          class="small"
          aria-pressed={desk.draft.value[field] === value}
          onClick={() => desk.change({ [field]: value })}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}

export function Editor() {
  const { gestures } = desk.draft.value;
  const remove = (at: number) => desk.change({ gestures: gestures.filter((_, place) => place !== at) });
  return (
    <div class="stack editor">
      <h3>
        {desk.task.value?.options.length ? "Or code it yourself" : "Code it"} <kbd>/</kbd>
      </h3>
      <CodeSearch />
      {gestures.length > 0 && (
        <>
          <div class="row">
            {gestures.map((gesture, at) => (
              <button
                type="button"
                key={at}
                class="gesture"
                aria-label={`Remove ${desk.nameGesture(gesture)}`}
                onClick={() => remove(at)}
              >
                {desk.nameGesture(gesture)} ×
              </button>
            ))}
          </div>
          <div class="row flows">
            {gestures.length > 1 && (
              <Flow
                title="Combination"
                field="combination"
                values={{ together: "Together", sequence: "In sequence" }}
              />
            )}
            <Flow title="Frequency" field="frequency" values={{ once: "Once", held: "Held", repeated: "Repeated" }} />
          </div>
          <div class="row">
            <button type="button" class="primary" data-once onClick={desk.confirm}>
              Save <kbd>Enter</kbd>
            </button>
          </div>
        </>
      )}
    </div>
  );
}
