// Small pieces that the panels share.
import type { ComponentChildren } from "preact";
import { labelToken } from "../../shell/theme";
import { type Command, canRun } from "../commands";
import { labelOf } from "../state";

const ICONS = {
  play: "M8 5l11 7-11 7z",
  pause: "M8.5 5v14M15.5 5v14",
  back: "M7 6v12M18 6l-8 6 8 6z",
  forward: "M17 6v12M6 6l8 6-8 6z",
  loop: "M5 12V11a4 4 0 014-4h10l-3-3M19 12v1a4 4 0 01-4 4H5l3 3",
  undo: "M9 5L4 10l5 5M4 10h11a5 5 0 010 10h-3",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 000 10h3",
  plus: "M12 6v12M6 12h12",
  minus: "M6 12h12",
  whole: "M4 7v10M20 7v10M7 12h10M9.5 9.5L7 12l2.5 2.5M14.5 9.5L17 12l-2.5 2.5",
  tick: "M5 12.5l4.5 4.5L19 7.5",
  keys: "M9 9.5a3 3 0 114.5 2.6c-1 .6-1.5 1.2-1.5 2.4M12 18v.1",
};

function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface ButtonProps {
  does: Command;
  icon?: keyof typeof ICONS;
  pressed?: boolean;
  look?: string;
  showsKey?: boolean;
  children?: ComponentChildren;
}

export function Button({ does, icon, pressed, look = "quiet", showsKey, children }: ButtonProps) {
  if (does.exists === false) return null;
  return (
    <button
      type="button"
      class={`small ${look}`}
      title={`${does.title} (${does.keys[0]})`}
      aria-label={children ? undefined : does.title}
      aria-pressed={pressed}
      disabled={!canRun(does)}
      onClick={() => does.run()}
    >
      {icon && <Icon name={icon} />}
      {children}
      {showsKey && <Key name={does.keys[0]} />}
    </button>
  );
}

export function Key({ name }: { name?: string }) {
  // biome-ignore lint/a11y/noAriaHiddenOnFocusable: a kbd cannot be focused
  return name ? <kbd aria-hidden="true">{name.replace("Shift+", "⇧")}</kbd> : null;
}

export function LabelName({ id }: { id: number }) {
  const { name, colour } = labelOf(id);
  return <span class={`label ${labelToken(colour)}`}>{name}</span>;
}
