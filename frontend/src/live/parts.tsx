// Small pieces that the live pages share.
import type { ComponentChildren } from "preact";
import { encode } from "uqr";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** Take a form's values, in place of sending it. */
export function fieldsOf(event: SubmitEvent): Record<string, string> {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>;
}

/** The shell's element, which draws itself. */
export function JobProgress({ job }: { job: number }) {
  const Element = "job-progress" as "div";
  return <Element key={job} {...{ job }} />;
}

/** The shell's script makes the button copy. */
export function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div class="copy">
      <input readOnly value={text} aria-label={label} />
      <button type="button" data-copy>
        Copy
      </button>
    </div>
  );
}

export function QrCode({ text }: { text: string }) {
  const { data, size } = encode(text, { border: 2 });
  const squares = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr-code" viewBox={`0 0 ${size} ${size}`} role="img" aria-label="The link as a QR code">
      <path d={squares.join("")} />
    </svg>
  );
}
