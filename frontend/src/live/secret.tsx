import { encode } from "uqr";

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
