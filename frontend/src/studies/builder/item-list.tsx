import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Editing } from "./fields";

/** Which item of a section is unfolded. The preview follows it. */
export interface Cursor {
  item: number;
  open(item: number): void;
}

interface Props<T> extends Cursor {
  noun: string;
  items: T[];
  replace(items: T[]): void;
  create(): T;
  title(item: T): string;
  note?(item: T): string;
  children(editing: Editing<T>): ComponentChildren;
}

export function ItemList<T>({ noun, items, replace, create, title, note, item: opened, open, children }: Props<T>) {
  const root = useRef<HTMLDivElement>(null);
  const focusSoon = (selector: string) => setTimeout(() => root.current?.querySelector<HTMLElement>(selector)?.focus());

  function move(from: number, step: number) {
    const [moved, other] = [items[from], items[from + step]];
    if (!moved || !other) return;
    replace(items.with(from, other).with(from + step, moved));
    open(opened === from ? from + step : -1);
    focusSoon(`li:nth-child(${from + step + 1}) [data-step="${step}"]`);
  }
  function remove(place: number) {
    replace(items.toSpliced(place, 1));
    open(-1);
    focusSoon(".add");
  }
  function add() {
    replace([...items, create()]);
    open(items.length);
    setTimeout(() => root.current?.querySelector<HTMLInputElement>(".item-body :is(input, textarea)")?.select());
    focusSoon(".item-body :is(input, textarea)");
  }

  return (
    <div class="stack tight" ref={root}>
      <ol class="items">
        {items.map((item, place) => (
          <li key={place}>
            <div class="item-head">
              <button
                type="button"
                aria-expanded={place === opened}
                onClick={() => open(place === opened ? -1 : place)}
              >
                <span class="muted">{place + 1}</span> <span>{title(item) || `Untitled ${noun}`}</span>{" "}
                <span class="help">{note?.(item)}</span>
              </button>
              {([-1, 1] as const).map((step) => (
                <button
                  key={step}
                  type="button"
                  class="quiet small"
                  data-step={step}
                  aria-label={`Move ${title(item)} ${step < 0 ? "up" : "down"}`}
                  aria-disabled={!items[place + step]}
                  onClick={() => move(place, step)}
                >
                  {step < 0 ? "↑" : "↓"}
                </button>
              ))}
              <button
                type="button"
                class="quiet small"
                aria-label={`Remove ${title(item)}`}
                onClick={() => remove(place)}
              >
                ✕
              </button>
            </div>
            {place === opened && (
              <div class="item-body stack">
                {children({ of: item, set: (changes) => replace(items.with(place, { ...item, ...changes })) })}
              </div>
            )}
          </li>
        ))}
      </ol>
      <button type="button" class="add" onClick={add}>
        Add a {noun}
      </button>
    </div>
  );
}
