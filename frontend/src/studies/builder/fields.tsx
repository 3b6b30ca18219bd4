import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

/** A part of the design, and how to change it. */
export interface Editing<T> {
  of: T;
  set(changes: Partial<T>): void;
}
type KeysOf<T, Kind> = { [Key in keyof T]: T[Key] extends Kind ? Key : never }[keyof T];
interface FieldProps<T, Kind> extends Editing<T> {
  name: KeysOf<T, Kind>;
  label: string;
  help?: string;
}

interface LabelledProps {
  label: string;
  help?: string;
  children(attributes: { id: string; "aria-describedby"?: string }): ComponentChildren;
}

export function Labelled({ label, help, children }: LabelledProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": help && `${id}-help` })}
      {help && (
        <p class="help" id={`${id}-help`}>
          {help}
        </p>
      )}
    </div>
  );
}

export function Text<T>({ of, set, name, rows, known, ...label }: FieldProps<T, string> & TextOptions) {
  const onInput = (event: Event) => set({ [name]: (event.currentTarget as HTMLInputElement).value } as Partial<T>);
  const field = { value: of[name] as string, onInput };
  return (
    <Labelled {...label}>
      {(attributes) =>
        rows ? (
          <textarea rows={rows} {...attributes} {...field} />
        ) : known ? (
          <>
            <input list={`${attributes.id}-known`} {...attributes} {...field} />
            <datalist id={`${attributes.id}-known`}>
              {[...new Set(known)].map((each) => each && <option key={each} value={each} />)}
            </datalist>
          </>
        ) : (
          <input {...attributes} {...field} />
        )
      }
    </Labelled>
  );
}
interface TextOptions {
  rows?: number;
  known?: string[];
}

export function Select<T, Name extends keyof T>({
  of,
  set,
  name,
  options,
  ...label
}: Editing<T> & { name: Name; label: string; help?: string; options: [T[Name], string][] }) {
  const isListed = options.some(([value]) => value === of[name]); // a file or the API may have set another value
  const all: [T[Name], string][] = isListed ? options : [...options, [of[name], String(of[name])]];
  return (
    <Labelled {...label}>
      {(attributes) => (
        <select
          {...attributes}
          value={all.findIndex(([value]) => value === of[name])}
          onChange={(event) => set({ [name]: all[event.currentTarget.selectedIndex]?.[0] } as Partial<T>)}
        >
          {all.map(([, title], place) => (
            <option key={place} value={place}>
              {title}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function counts(from: number, to: number): [number, string][] {
  return Array.from({ length: to - from + 1 }, (_, at) => [from + at, String(from + at)]);
}

export function Tick<T>({ of, set, name, label, help }: FieldProps<T, boolean>) {
  return (
    <div class="field">
      <label class="check">
        <input
          type="checkbox"
          checked={of[name] as boolean}
          onChange={(event) => set({ [name]: event.currentTarget.checked } as Partial<T>)}
        />
        {label}
      </label>
      {help && <p class="help">{help}</p>}
    </div>
  );
}

interface TicksProps {
  label: string;
  options: string[];
  /** By their places. */
  chosen: number[];
  choose(chosen: number[]): void;
}

export function Ticks({ label, options, chosen, choose }: TicksProps) {
  return (
    <fieldset class="field ticks">
      <legend>{label}</legend>
      {options.map((option, place) => (
        <label key={place}>
          <input
            type="checkbox"
            checked={chosen.includes(place)}
            onChange={() => choose([...options.keys()].filter((each) => chosen.includes(each) !== (each === place)))}
          />
          {option}
        </label>
      ))}
    </fieldset>
  );
}
