import { ink, startPainting } from "../shell/canvas";
import { onThemeChange } from "../shell/theme";
import {
  type Body,
  distance,
  type Frame,
  isFromPicture,
  mayBeFromUnity,
  middleOf,
  type Point,
  type Pose,
  poseOf,
  reachOf,
  tipsOf,
  usualBoneOf,
} from "./pose";

export type { Body };

const EYE = 5; // the camera's distance, in radii of the scene
const FINGER_COLOURS = ["label-1", "label-0", "label-2", "label-3", "label-7"];

function inkOf(body: Body, finger: number): string {
  return ink(body.fingers.length ? (FINGER_COLOURS[finger] ?? "edge") : "accent");
}

const views = new Set<SkeletonView>();
onThemeChange(() => {
  for (const view of views) view.draw();
});

/** Hands or a skeleton in perspective. It needs no WebGL, so a page can hold dozens. Size the canvas in CSS. */
export class SkeletonView {
  showsTrails = true;
  private poses: Pose[] = [];
  private trail: Pose[][] = [];
  private centre: Point = [0, 0, 0];
  private radius = 0;
  private reach = 0;
  private isHeld = false;
  private isFromUnity = true; // until a pose shows that it is not
  private camera = { yaw: 0, pitch: 0, zoom: 1 };
  private size = { width: 0, height: 0 };
  private readonly stop = new AbortController();
  private readonly observer = new ResizeObserver(([entry]) => {
    if (entry) this.size = entry.contentRect;
    this.draw();
  });

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly bodies: Body[],
    { interactive = true } = {},
  ) {
    this.reset();
    views.add(this);
    this.observer.observe(canvas);
    if (interactive) this.listen();
  }

  /** A frame has one value for each channel. The trail is the frames before it, oldest first. */
  show(frame: Frame, trail: Frame[] = []): void {
    this.poses = this.posesOf(frame);
    this.trail = trail.map((earlier) => this.posesOf(earlier));
    this.follow();
    this.draw();
  }

  /** Hold the camera still with all of these frames in view, unless that would make the body too small to read. */
  hold(frames: Frame[]): boolean {
    const poses = frames.map((frame) => this.posesOf(frame));
    const points = poses.flat(2).filter((point) => point !== undefined);
    if (!points.length) return false;
    const along = (axis: number) => points.map((point) => point[axis] as number);
    this.centre = [0, 1, 2].map((axis) => (Math.min(...along(axis)) + Math.max(...along(axis))) / 2) as Point;
    this.radius = Math.max(...points.map((point) => distance(point, this.centre))) * 1.05 || 1;
    this.isHeld = poses.some((each) => this.reachIn(each) * 1.6 > this.radius);
    return this.isHeld;
  }

  orbit(yaw: number, pitch: number): void {
    this.camera.yaw += yaw;
    this.camera.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.camera.pitch + pitch));
    this.draw();
  }

  /** A tracked hand mostly lies flat, so it is seen from above. A filmed one is seen as the camera saw it. */
  reset(): void {
    const [body] = this.bodies;
    const pitch = body && isFromPicture(body) ? 0.12 : body?.fingers.length ? 0.6 : 0.25;
    this.camera = { yaw: 0, pitch, zoom: 1 };
    this.draw();
  }

  dispose(): void {
    this.stop.abort();
    this.observer.disconnect();
    views.delete(this);
  }

  draw(): void {
    const { width, height } = this.size;
    const context = this.canvas.getContext("2d");
    if (!context || !width) return;
    startPainting(context, this.size);
    context.lineCap = context.lineJoin = "round";
    const scale = Math.min(width, height) * 0.5 * this.camera.zoom;
    const project = this.projection(scale);
    const stroke = (points: Point[], style: string, lineWidth: number, globalAlpha = 1) => {
      Object.assign(context, { strokeStyle: style, lineWidth, globalAlpha }).beginPath();
      for (const [x, y] of points) context.lineTo(x, y);
      context.stroke();
    };

    if (this.radius) for (const [ends, alpha] of this.floor()) stroke(ends.map(project), ink("edge"), 1, alpha);
    for (const [index, body] of this.showsTrails ? this.bodies.entries() : []) {
      for (const [finger, tip] of tipsOf(body).entries()) {
        const path = [...this.trail, this.poses].map((poses) => poses[index]?.[tip]);
        const style = inkOf(body, finger);
        for (const [at, to] of path.entries()) {
          const from = path[at - 1];
          if (from && to) stroke([project(from), project(to)], style, 1.5, (0.7 * at) / path.length);
        }
      }
    }
    for (const [index, { fingers }] of this.bodies.entries()) {
      // A finger's knuckle is the fourth joint from its tip. The thumb has one less.
      const corners = [0, ...fingers.map((joints, finger) => joints.at(finger ? -4 : -3) ?? 0)];
      const palm = corners
        .flatMap((joint) => this.poses[index]?.slice(joint, joint + 1) ?? [])
        .filter((point) => !!point);
      if (palm.length < 6) continue;
      stroke([...palm, ...palm.slice(0, 1)].map(project), ink("edge"), 1.5, 0.55);
      Object.assign(context, { fillStyle: ink("edge"), globalAlpha: 0.22 }).fill();
    }
    const usual = Math.max(...this.bodies.map((body, index) => usualBoneOf(body, this.poses[index] ?? [])));
    const thickness = Math.max(1.5, (scale * Math.min(this.reach * 0.045, usual * 0.28)) / (this.radius || 1));
    for (const { ends, style, weight } of this.bones(project)) {
      const lineWidth = thickness * weight * (1 + ends[1][2] / EYE);
      const [from, to] = ends;
      const clear: Point = [from[0] * 0.6 + to[0] * 0.4, from[1] * 0.6 + to[1] * 0.4, 0];
      stroke([clear, to], ink("surface"), lineWidth + 2.5, 0.9); // a halo shows which bone is in front
      stroke(ends, style, lineWidth);
      stroke([to, [to[0] + 0.01, to[1], 0]], style, lineWidth * 1.45);
    }
    if (!this.poses.some((pose) => pose.some(Boolean)) && this.poses.length) {
      const font = "13px system-ui, sans-serif";
      Object.assign(context, { fillStyle: ink("muted"), globalAlpha: 1, font, textAlign: "center" });
      context.fillText("Not tracked", width / 2, height / 2);
    }
  }

  private posesOf(frame: Frame): Pose[] {
    return this.bodies.map((body) => {
      const pose = poseOf(body, frame);
      this.isFromUnity &&= mayBeFromUnity(body, pose);
      return this.isFromUnity ? pose.map((point) => point && [point[0], point[1], -point[2]]) : pose;
    });
  }

  private reachIn(poses: Pose[]): number {
    return Math.max(...this.bodies.map((body, index) => reachOf(body, poses[index] ?? [])));
  }

  /** The camera looks partway back along the trail, so it lags as the body moves, and the movement shows. */
  private follow(): void {
    const present = (poses: Pose[]) => poses.flat().filter((point) => point !== undefined);
    const now = present(this.poses);
    if (!now.length) return;
    this.reach = this.reachIn(this.poses);
    if (this.isHeld) return;
    const middles = [...this.trail.map(present), now].filter((points) => points.length).map(middleOf);
    this.centre = middleOf([middleOf(middles), middleOf(now)]);
    const needed = Math.max(this.reach * 0.85, ...now.map((point) => distance(point, this.centre) * 1.15));
    this.radius = Math.min(Math.max(this.radius, needed), needed * 1.3) || 1;
  }

  /** To the screen's x and y, and a depth that grows towards the viewer. */
  private projection(scale: number): (point: Point) => Point {
    const { yaw, pitch } = this.camera;
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
    return (point) => {
      const [x, y, z] = point.map((value, axis) => (value - (this.centre[axis] ?? 0)) / this.radius) as Point;
      const forward = z * cosYaw - x * sinYaw;
      const depth = Math.min(y * sinPitch + forward * cosPitch, EYE - 1);
      const size = (scale * EYE) / (EYE - depth);
      const [right, up] = [x * cosYaw + z * sinYaw, y * cosPitch - forward * sinPitch];
      return [this.size.width / 2 + right * size, this.size.height / 2 - up * size, depth];
    };
  }

  /** Farthest first. */
  private bones(project: (point: Point) => Point) {
    const bones = this.bodies.flatMap((body, index) =>
      body.bones.flatMap(([parent = 0, child = 0]) => {
        const [from, to] = [this.poses[index]?.[parent], this.poses[index]?.[child]];
        if (!from || !to) return [];
        const finger = body.fingers.findIndex((joints, at) => joints.slice(at ? -3 : -2).includes(child));
        const style = inkOf(body, finger);
        const weight = finger < 0 && body.fingers.length ? 0.3 : 1;
        return [{ ends: [project(from), project(to)] as [Point, Point], style, weight }];
      }),
    );
    return bones.sort((a, b) => a.ends[0][2] + a.ends[1][2] - b.ends[0][2] - b.ends[1][2]);
  }

  /** Crosses that stay where they are in the room, each line with its opacity. */
  private *floor(): Generator<[Point[], number]> {
    const step = 2 ** Math.round(Math.log2(this.radius * 0.4));
    const [y, arm] = [this.centre[1] - this.radius * 0.75, step * 0.08];
    const [column, row] = [Math.round(this.centre[0] / step), Math.round(this.centre[2] / step)];
    for (let cell = 0; cell < 121; cell++) {
      const [x, z] = [(column + (cell % 11) - 5) * step, (row + Math.floor(cell / 11) - 5) * step];
      const alpha = 0.7 * (1 - Math.hypot(x - this.centre[0], z - this.centre[2]) / (this.radius * 1.5));
      if (alpha <= 0) continue;
      yield [[-arm, arm].map((d): Point => [x + d, y, z]), alpha];
      yield [[-arm, arm].map((d): Point => [x, y, z + d]), alpha];
    }
  }

  private listen(): void {
    const { canvas } = this;
    const options = { signal: this.stop.signal, passive: false };
    canvas.style.touchAction = "none";
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId), options);
    canvas.addEventListener("dblclick", () => this.reset(), options);
    canvas.addEventListener(
      "pointermove",
      (event) => {
        if (canvas.hasPointerCapture(event.pointerId)) this.orbit(event.movementX / 100, event.movementY / 100);
      },
      options,
    );
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.camera.zoom = Math.max(0.25, Math.min(4, this.camera.zoom * Math.exp(-event.deltaY / 600)));
        this.draw();
      },
      options,
    );
  }
}
