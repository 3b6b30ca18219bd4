// A gesture's picture: a face, as in a mirror, drawn from its FACS codes.
import type { Gesture } from "./plan";

const NEUTRAL = {
  brow: 0, // up
  knit: 0, // the inner ends down
  left: 1, // how open each eye is
  right: 1,
  gazeX: 0,
  gazeY: 0,
  smile: 0,
  open: 0,
  width: 1,
  jaw: 0,
  cheeks: 0,
  tongue: 0,
  nose: 0,
  turn: 0,
  nod: 0,
  tilt: 0,
  size: 1,
  arrow: "",
};
type Look = typeof NEUTRAL;

const LEFT = "M42 -2h-13m5 -5l-5 5l5 5";
const RIGHT = "M158 -2h13m-5 -5l5 5l-5 5";
const UP = "M184 90v-22m-5 5l5 -5l5 5";
const DOWN = "M184 110v22m-5 -5l5 5l5 -5";
const SHAKE = { turn: -0.5, arrow: LEFT + RIGHT };
const NOD = { nod: 0.5, arrow: UP + DOWN };

/** By the number of the action unit. */
const ACTIONS: Record<number, Partial<Look>> = {
  1: { brow: 1 },
  2: { brow: 1 },
  4: { knit: 1, brow: -0.4 },
  5: { left: 1.45, right: 1.45 },
  6: { left: 0.6, right: 0.6, cheeks: 0.4 },
  7: { left: 0.4, right: 0.4 },
  9: { nose: 1, knit: 0.4 },
  10: { nose: 0.6, open: 0.25 },
  12: { smile: 1, width: 1.25 },
  13: { smile: 0.8 },
  14: { width: 1.3, smile: 0.2 },
  15: { smile: -0.9 },
  16: { open: 0.3, smile: -0.3 },
  17: { smile: -0.9, width: 0.85 },
  18: { width: 0.3, open: 0.3 },
  19: { tongue: 1, open: 0.3 },
  20: { width: 1.5 },
  22: { width: 0.5, open: 0.55 },
  23: { width: 0.6 },
  24: { width: 0.7 },
  25: { open: 0.25 },
  26: { open: 0.65, width: 0.8 },
  27: { open: 1, width: 0.85 },
  28: { width: 0.6 },
  30: { jaw: -1, open: 0.2 },
  31: { width: 1.3, open: 0.2 },
  32: { open: 0.15, jaw: 0.3 },
  33: { cheeks: 1, width: 0.3, open: 0.2 },
  34: { cheeks: 1, width: 0.5 },
  35: { width: 0.3 },
  37: { tongue: 0.6, open: 0.2 },
  38: { nose: 1 },
  41: { left: 0.5, right: 0.5 },
  42: { left: 0.3, right: 0.3 },
  43: { left: 0, right: 0, brow: -0.3 },
  44: { left: 0.35, right: 0.35 },
  45: { left: 0, right: 0 },
  46: { right: 0 },
  51: { turn: -1, arrow: LEFT },
  52: { turn: 1, arrow: RIGHT },
  53: { nod: -1, arrow: UP },
  54: { nod: 1, arrow: DOWN },
  55: { tilt: -1, arrow: LEFT },
  56: { tilt: 1, arrow: RIGHT },
  57: { size: 1.12 },
  58: { size: 0.8 },
  59: NOD,
  60: SHAKE,
  61: { gazeX: -1, arrow: LEFT },
  62: { gazeX: 1, arrow: RIGHT },
  63: { gazeY: -1, arrow: UP },
  64: { gazeY: 1, arrow: DOWN },
  68: { gazeY: -1, gazeX: 0.6 },
  81: { open: 0.3, jaw: 0.4 },
  84: SHAKE,
  85: NOD,
};

function lookOf({ name, codes }: Gesture): Look | undefined {
  const actions = codes.map((code) => ACTIONS[Number(code.replace(/\D/g, ""))]).filter(Boolean);
  const look: Look = Object.assign({ ...NEUTRAL }, ...actions);
  // FACS has one code for either eye.
  if (look.left && !look.right && /left/i.test(name)) [look.left, look.right] = [0, 1];
  return actions.length ? look : undefined;
}

function Eye({ side, open, look }: { side: number; open: number; look: Look }) {
  const [x, brow] = [100 + side * 26, 66 - look.brow * 11];
  const knit = look.knit * 9;
  return (
    <>
      <path d={`M${x - side * 14} ${brow + knit}Q${x} ${brow - 8 + knit} ${x + side * 15} ${brow + 2 - knit / 2}`} />
      {open ? (
        <>
          <ellipse class="white" cx={x} cy="88" rx="14" ry={9 * open} />
          <circle class="solid" cx={x + look.gazeX * 8} cy={88 + look.gazeY * 4.5} r={Math.min(4.5, 7 * open)} />
        </>
      ) : (
        <path
          d={`M${x - 14} 86Q${x} 96 ${x + 14} 86M${x + side * 19} 82l${side * 5} -3M${x + side * 19} 90l${side * 5} 3`}
        />
      )}
    </>
  );
}

export function Picture({ gesture }: { gesture: Gesture }) {
  const look = lookOf(gesture);
  if (gesture.picture) return <img class="picture" src={gesture.picture} alt="" />;
  if (!look) {
    return (
      <svg class="picture" viewBox="0 -14 200 204" aria-hidden="true">
        <circle class="skin" cx="100" cy="90" r="78" />
        <text x="100" y="112">
          {[...gesture.name].slice(0, 2).join("")}
        </text>
      </svg>
    );
  }
  const [x, half, corner] = [100 + look.jaw * 12, 20 * look.width, 142 - look.smile * 7 - look.open * 2];
  const [upper, lower] = [corner + look.smile * 20 - look.open * 22, corner + look.smile * 20 + look.open * 38];
  return (
    <svg class="picture" viewBox="0 -14 200 204" aria-hidden="true">
      <g transform={`rotate(${look.tilt * 18} 100 130) translate(100 100) scale(${look.size}) translate(-100 -100)`}>
        <ellipse class="skin" cx="100" cy="98" rx={66 + look.cheeks * 4} ry="82" />
        <g transform={`translate(${look.turn * 17} ${look.nod * 14})`}>
          <Eye side={-1} open={look.left} look={look} />
          <Eye side={1} open={look.right} look={look} />
          <path d={`M${92 - look.nose * 4} 115q${8 + look.nose * 4} 8 ${16 + look.nose * 8} 0`} />
          {look.nose > 0 && <path d="M94 96h12M93 103h14" />}
          {look.cheeks > 0 && <path d="M66 122q-16 14 0 28M134 122q16 14 0 28" />}
          <path
            class={look.open ? "solid" : ""}
            d={`M${x - half} ${corner}Q${x} ${upper} ${x + half} ${corner}Q${x} ${lower} ${x - half} ${corner}`}
          />
          {look.tongue > 0 && (
            <path class="tongue" d={`M90 143v${12 * look.tongue}a10 10 0 0 0 20 0v${-12 * look.tongue}z`} />
          )}
        </g>
      </g>
      <path class="arrow" d={look.arrow} />
    </svg>
  );
}
