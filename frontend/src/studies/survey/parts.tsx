import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Consent, Nudge, Pages, Shown, Value } from "./screen";

/** What every kind of page is given. */
export interface PageProps<Kind extends keyof Pages> {
  page: Pages[Kind];
  value: Value;
  nudge: Nudge | null;
  say(word: string, fill?: Record<string, number>): string;
  change(changes: Value | ((before: Value) => Value)): void;
  send(changes?: Value): void;
  start(consent: Consent): void;
  saveClip(place: number, clip: Blob | null): Promise<unknown>;
}

export function Title({ children, id }: { children: ComponentChildren; id?: string }) {
  return (
    <h1 id={id} tabIndex={-1} dir="auto">
      {children}
    </h1>
  );
}

export function Prose({ html }: { html: string }) {
  // The server renders it from Markdown, with HTML turned off.
  return <div class="prose" dir="auto" dangerouslySetInnerHTML={{ __html: html }} />;
}

export function Folded({ title, html }: { title: string; html: string }) {
  return html ? (
    <details class="folded">
      <summary>{title}</summary>
      <Prose html={html} />
    </details>
  ) : null;
}

export function Picture({ shown }: { shown: Shown }) {
  if (!shown.media) return null;
  return shown.is_video ? (
    <figure class="shown">
      <video src={shown.media} controls muted loop playsInline autoplay={!isStill()} aria-label={shown.alt} />
      {shown.alt !== shown.description && <figcaption>{shown.alt}</figcaption>}
    </figure>
  ) : (
    <figure class={shown.media.startsWith("/s/") ? "shown" : "shown strip"}>
      <img src={shown.media} alt={shown.alt} />
    </figure>
  );
}

const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function Remark({ id, text }: { id?: string; text: string | false | null }) {
  return text ? (
    <p id={id} class="remark" role="alert">
      {text}
    </p>
  ) : null;
}

/** A browser cuts a long paste without a word. */
export function Limit({ text = "", limit, say }: { text?: string; limit: number; say: PageProps<"text">["say"] }) {
  return <Remark text={text.length >= limit && say("too_long", { limit })} />;
}

interface OptionsProps {
  legend: ComponentChildren;
  options: { place: number; name: string }[];
  chosen: (number | null | undefined)[];
  several?: boolean;
  remark: string | false | null;
  choose(places: number[]): void;
}

export function Options({ legend, options, chosen, several, remark, choose }: OptionsProps) {
  const id = useId();
  const toggle = (place: number) =>
    options.map((option) => option.place).filter((each) => chosen.includes(each) !== (each === place));
  return (
    <fieldset class="options" aria-describedby={remark ? id : undefined} data-nudged={remark ? "" : undefined}>
      <legend dir="auto">{legend}</legend>
      <Remark id={id} text={remark} />
      {options.map(({ place, name }) => (
        <label key={place} dir="auto">
          <input
            type={(several ? "checkbox" : "radio") as "radio"}
            name={id}
            checked={chosen.includes(place)}
            onChange={() => choose(several ? toggle(place) : [place])}
          />
          {name}
        </label>
      ))}
    </fieldset>
  );
}

export function numbered(options: string[]) {
  return options.map((name, place) => ({ place, name }));
}

export function replaced<T>(list: T[], place: number, item: T): (T | null)[] {
  return Array.from({ length: Math.max(list.length, place + 1) }, (_, at) =>
    at === place ? item : (list[at] ?? null),
  );
}

export function Next({ label, disabled }: { label: string; disabled?: boolean }) {
  return (
    <button type="submit" class="primary next" disabled={disabled}>
      {label}
    </button>
  );
}
