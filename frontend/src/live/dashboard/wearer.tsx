// The picture of what the sensors feel: the glasses' sensor map and the head's pose, or the hand.
import { useEffect, useRef } from "preact/hooks";
import { ink } from "../../shell/canvas";
import { SkeletonView } from "../../skeleton/view";
import type { Feed } from "../feed";
import { useFrames } from "../hooks";
import type { Trace } from "../trace";
import type { Format } from "../types";
import { Canvas, type Painter } from "./canvas";

type Vector = [number, number, number];
type Quaternion = [number, number, number, number];

const REST_SECONDS = 10;

/** How far each channel is from its median of late, as a share of the largest recent swing. */
function deviations(rows: Trace, count: number, shared: boolean, scales: number[]): number[] {
  const first = rows.find(rows.newest - REST_SECONDS);
  const away = Array.from({ length: count }, (_, column) => {
    const some = [];
    for (let row = first; row < rows.length; row += 12) some.push(rows.value(row, column));
    const sorted = some.filter(Number.isFinite).sort((a, b) => a - b);
    const rest = sorted[sorted.length >> 1] ?? 0;
    const swing = Math.max(rest - (sorted[0] ?? rest), (sorted.at(-1) ?? rest) - rest);
    scales[column] = Math.max(swing, (scales[column] ?? 0) * 0.9995, 1e-9);
    return rows.value(rows.length - 1, column) - rest;
  });
  const largest = Math.max(...scales);
  return away.map(
    (value, column) => Math.max(-1, Math.min(1, value / (shared ? largest : (scales[column] ?? 1)))) || 0,
  );
}

/** Sensors 1 to 8 lie on the left rim and 9 to 16 on the right: four on the brow, then four on the cheek, nose outwards. */
function SensorMap({ feed }: { feed: Feed }) {
  const scales = useRef<number[]>([]);
  const paint: Painter = (pen, width, height) => {
    const unit = Math.min(width / 25, height / 11);
    pen.translate(width / 2, height / 2);
    Object.assign(pen, { strokeStyle: ink("edge"), lineWidth: 3, textAlign: "center", lineCap: "round" }).beginPath();
    for (const side of [-1, 1]) {
      pen.roundRect((side * 6.2 - 5) * unit, -3.4 * unit, 10 * unit, 6.8 * unit, 2.2 * unit);
      pen.moveTo(side * 11.2 * unit, -1.4 * unit);
      pen.lineTo(side * 12.2 * unit, -1.8 * unit);
    }
    pen.moveTo(-1.2 * unit, -unit);
    pen.quadraticCurveTo(0, -2 * unit, 1.2 * unit, -unit);
    pen.stroke();
    const { stream } = feed.device.value;
    for (const [sensor, away] of deviations(feed.samples, 16, true, scales.current).entries()) {
      const [side, rim, place] = [sensor < 8 ? -1 : 1, sensor % 8 < 4 ? -1 : 1, sensor % 4];
      const [x, y] = [side * (2.75 + place * 2.3) * unit, rim * (place % 3 ? 3.4 : 3.1) * unit];
      const faulty = feed.status.value.faults?.[stream?.channels[sensor] ?? ""];
      Object.assign(pen, { fillStyle: ink("surface"), strokeStyle: ink(faulty ? "bad" : "edge") }).beginPath();
      pen.lineWidth = faulty ? 3 : 1;
      pen.arc(x, y, unit, 0, 2 * Math.PI);
      pen.fill();
      Object.assign(pen, { fillStyle: ink(away > 0 ? "label-1" : "label-4"), globalAlpha: Math.abs(away) }).fill();
      pen.globalAlpha = 1;
      pen.stroke();
      Object.assign(pen, { fillStyle: ink("muted") }).fillText(`${sensor + 1}`, x, y - rim * (unit + 8));
    }
  };
  return (
    <figure>
      <Canvas
        class="sensor-map"
        label="The 16 sensors on the glasses"
        paint={paint}
        version={() => feed.samples.newest}
      />
      <figcaption>As in a mirror. Orange is above rest, blue below.</figcaption>
    </figure>
  );
}

function Levels({ feed, count }: { feed: Feed; count: number }) {
  const scales = useRef<number[]>([]);
  const paint: Painter = (pen, width, height) => {
    const step = Math.min(48, width / count);
    pen.translate((width - step * count) / 2, (height - 16) / 2);
    pen.textAlign = "center";
    for (const [column, away] of deviations(feed.samples, count, false, scales.current).entries()) {
      const [left, reach] = [(column + 0.15) * step, (height - 24) / 2];
      Object.assign(pen, { fillStyle: ink("sunken") }).fillRect(left, -reach, step * 0.7, 2 * reach);
      Object.assign(pen, { fillStyle: ink(away > 0 ? "label-1" : "label-4") }).fillRect(
        left,
        0,
        step * 0.7,
        -away * reach,
      );
      pen.fillStyle = ink("muted");
      if (step > 16) pen.fillText(`${column + 1}`, (column + 0.5) * step, reach + 12);
    }
  };
  return (
    <figure>
      <Canvas class="sensor-map" label="The level of each channel" paint={paint} version={() => feed.samples.newest} />
      <figcaption>How far each channel is from its resting value.</figcaption>
    </figure>
  );
}

function multiply([aw, ax, ay, az]: Quaternion, [bw, bx, by, bz]: Quaternion): Quaternion {
  return [
    aw * bw - ax * bx - ay * by - az * bz,
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
  ];
}

const inverse = ([w, x, y, z]: Quaternion): Quaternion => [w, -x, -y, -z];
const ring = (place: (angle: number) => Vector) =>
  Array.from({ length: 33 }, (_, step) => place((step * Math.PI) / 16));
const lens = (side: number) => ring((a) => [0.8, side * 0.33 + 0.25 * Math.cos(a), 0.15 + 0.17 * Math.sin(a)]);

// x points out of the face, y to the wearer's left, and z up.
const SKULL = [
  ring((a) => [0.85 * Math.cos(a), 0, Math.sin(a)]),
  ring((a) => [0.85 * Math.cos(a), 0.8 * Math.sin(a), 0]),
];
const FEATURES: Vector[][] = [
  ...[-1, 1].map(lens),
  ...[-1, 1].map((side): Vector[] => [
    [0.8, side * 0.58, 0.18],
    [0, side * 0.8, 0.18],
  ]),
  [
    [0.8, 0.08, 0.18],
    [0.8, -0.08, 0.18],
  ],
  [
    [0.85, 0, 0.1],
    [1.1, 0, -0.22],
    [0.82, 0.1, -0.28],
  ],
  [-0.25, -0.12, 0, 0.12, 0.25].map((y): Vector => [0.68 - y * y, y, -0.58 + y * y]),
];

function HeadPose({ feed, columns }: { feed: Feed; columns: number[] }) {
  const ahead = useRef<Quaternion | undefined>(undefined);
  const paint: Painter = (pen, width, height) => {
    const read = columns.map((column) => feed.samples.value(feed.samples.length - 1, column));
    const length = Math.hypot(...read);
    if (!feed.samples.length || !(length > 0)) return;
    const pose = read.map((value) => value / length) as Quaternion;
    ahead.current ??= pose;
    const turn = multiply(inverse(ahead.current), pose);
    const radius = Math.min(width * 0.55, height * 0.44);
    pen.translate(width / 2, height / 2);
    const stroke = (line: Vector[]) => {
      pen.beginPath();
      for (const point of line) {
        const [, x, y, z] = multiply(multiply(turn, [0, ...point]), inverse(turn));
        pen[x < -0.05 ? "moveTo" : "lineTo"](-y * radius, -z * radius);
      }
      pen.stroke();
    };
    const [w, x, y, z] = turn;
    const roll = Math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y));
    Object.assign(pen, { fillStyle: ink("sunken"), strokeStyle: ink("edge"), lineWidth: 1.5 }).beginPath();
    pen.ellipse(0, 0, 0.82 * radius, radius, roll, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    pen.strokeStyle = ink("line");
    SKULL.forEach(stroke);
    Object.assign(pen, { strokeStyle: ink("accent"), lineWidth: 2 });
    FEATURES.forEach(stroke);
  };
  const centre = () => {
    ahead.current = undefined;
  };
  return (
    <figure class="head">
      <Canvas class="head-pose" label="The head's pose" paint={paint} version={() => feed.samples.newest} />
      <button type="button" class="small quiet" title="Take this pose as straight ahead" onClick={centre}>
        Centre
      </button>
    </figure>
  );
}

function Hand({ feed, stream }: { feed: Feed; stream: Format }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const view = useRef<SkeletonView | undefined>(undefined);
  const shown = useRef(0);
  useEffect(() => {
    view.current = new SkeletonView(canvas.current as HTMLCanvasElement, stream.layout.bodies);
    return () => view.current?.dispose();
  }, [JSON.stringify(stream.layout)]);
  useFrames(() => {
    const rows = feed.samples;
    if (rows.newest === shown.current) return;
    shown.current = rows.newest;
    const first = Math.min(rows.find(rows.newest - 0.4), rows.length - 1);
    view.current?.show(
      rows.row(rows.length - 1),
      Array.from({ length: rows.length - 1 - first }, (_, step) => rows.row(first + step)),
    );
  });
  return <canvas ref={canvas} class="hand" role="img" aria-label="The hand in three dimensions. Drag to turn it." />;
}

export function Wearer({ feed, stream }: { feed: Feed; stream: Format }) {
  const names = stream.channels.map((name) => name.toLowerCase().replace(/[^a-z]|(?<=^q)uat(ernion)?/g, ""));
  const quaternion = ["qw", "qx", "qy", "qz"].map((name) => names.indexOf(name));
  const hasHands = stream.layout.bodies.length > 0;
  const body = stream.layout.name === "skeleton" ? "Skeleton" : "Hand";
  const isEyewear = stream.layout.name === "eyewear";
  return (
    <section class="card stack tight">
      <h2>{hasHands ? body : isEyewear ? "Sensor map and head pose" : "Sensors"}</h2>
      {hasHands ? (
        <Hand feed={feed} stream={stream} />
      ) : (
        <div class="wearer">
          {isEyewear ? <SensorMap feed={feed} /> : <Levels feed={feed} count={Math.min(64, names.length)} />}
          {!quaternion.includes(-1) && <HeadPose feed={feed} columns={quaternion} />}
        </div>
      )}
    </section>
  );
}
