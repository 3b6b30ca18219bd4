import { signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../../shell/api";
import { attempt } from "../../shell/requests";
import { switchTheme } from "../../shell/theme";
import { count } from "../../shell/wording";
import { applyLabel, GROUPS } from "../commands";
import { leaveField } from "../keyboard";
import { page } from "../page";
import { acceptFrom } from "../reviewing";
import type { Label } from "../sheet/types";
import { dialog, sheet, suggestions } from "../state";
import { LabelName } from "./parts";

function close(): void {
  leaveField();
  dialog.value = undefined;
}

function Dialog({ title, look, children }: { title: string; look?: string; children: ComponentChildren }) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => ref.current?.showModal(), []);
  return (
    <dialog ref={ref} class={look} aria-label={title} onCancel={close}>
      <div class="stack">
        {children}
        <div class="row spread dialog-head">
          <h2>{title}</h2>
          <button type="button" class="small quiet" onClick={close}>
            Close
          </button>
        </div>
      </div>
    </dialog>
  );
}

const BESIDES: Record<string, [string, string][]> = {
  Look: [
    ["Zoom at the pointer", "Wheel"],
    ["Scroll", "Shift+Wheel Shift+Drag"],
  ],
  Label: [
    ["Choose a label, or give it to the selection", "1…0 Shift+1…0"],
    ["Draw while playing: hold a label's key", "1…0"],
  ],
  Suggestions: [["Accept as another label", "1…0"]],
};

function Keys() {
  return (
    <Dialog title="Keys" look="keys">
      <div class="key-columns">
        {Object.entries(GROUPS).map(([name, commands]) => {
          const listed = commands.map(({ title, keys }): [string, string] => [title, keys.join(" ")]);
          return (
            <section key={name} hidden={!commands.length}>
              <h3>{name}</h3>
              <dl>
                {[...listed, ...(BESIDES[name] ?? [])].map(([title, keys]) => (
                  <div key={title}>
                    <dt>{title}</dt>
                    <dd>
                      {keys.split(" ").map((key) => (
                        <kbd key={key}>{key}</kbd>
                      ))}
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          );
        })}
      </div>
      <div class="row">
        <button type="button" class="small" onClick={switchTheme}>
          Light or dark
        </button>
      </div>
    </Dialog>
  );
}

async function addLabel(name: string): Promise<void> {
  const label = await attempt(() => api<Label>("POST", page.urls.labels ?? "", { name }));
  if (!label) return;
  sheet.labels.value = [...sheet.labels.value.filter(({ id }) => id !== label.id), label];
  if (dialog.value === "label") chooseLabel(label); // or else something other may be selected by now
}

function chooseLabel({ id }: Label): void {
  close();
  applyLabel(id);
}

function LabelFinder() {
  const typed = useSignal("");
  const name = typed.value.trim();
  const place = (label: Label) => label.name.toLowerCase().indexOf(name.toLowerCase());
  const found = sheet.labels.value.filter((label) => place(label) >= 0);
  if (name) found.sort((a, b) => place(a) - place(b) || a.name.length - b.name.length);
  const isNew = page.may_edit && name !== "" && found[0]?.name.toLowerCase() !== name.toLowerCase();
  const submit = (event: Event) => {
    event.preventDefault();
    if (found[0]) chooseLabel(found[0]);
    else if (isNew) void addLabel(name);
  };
  return (
    <Dialog title="Label" look="finder">
      <form class="stack tight" onSubmit={submit}>
        <input
          aria-label="Label's name"
          placeholder="Type a name, then Enter"
          maxLength={200}
          onInput={({ currentTarget }) => {
            typed.value = currentTarget.value;
          }}
        />
        {found.slice(0, 8).map((label) => (
          <button key={label.id} type="button" class="quiet" onClick={() => chooseLabel(label)}>
            <LabelName id={label.id} />
          </button>
        ))}
        {isNew && (
          <button type="button" onClick={() => addLabel(name)}>
            Add “{name}”
          </button>
        )}
      </form>
    </Dialog>
  );
}

const threshold = signal(90);

function Threshold() {
  const offered = suggestions.value.filter(({ value }) => !value.voters && !value.disputes);
  const passing = offered.filter(({ value }) => value.confidence >= threshold.value / 100).length;
  const submit = (event: Event) => {
    event.preventDefault();
    close();
    void acceptFrom(threshold.value / 100);
  };
  return (
    <Dialog title="Accept all above a confidence" look="finder">
      <form class="stack" onSubmit={submit}>
        <label class="field">
          {`From ${threshold.value}%: ${passing} of ${count(offered.length, "suggestion")}`}
          <input
            type="range"
            value={threshold.value}
            onInput={({ currentTarget }) => {
              threshold.value = currentTarget.valueAsNumber;
            }}
          />
        </label>
        <p class="help">
          They are recorded as unchecked, with this threshold, and exported with the origin “pseudo”. Those that lie on
          an event or in complete time are skipped.
        </p>
        <div class="row">
          <button type="submit" class="primary" disabled={!passing}>
            Accept {passing}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

export function Dialogs() {
  const Shown = dialog.value && { keys: Keys, label: LabelFinder, threshold: Threshold }[dialog.value];
  return Shown ? <Shown /> : null;
}
