/** One hand or skeleton, as in a recording's layout. */
export interface Body {
  joints: string[];
  columns: number[][];
  bones: number[][];
  fingers: number[][];
  side: string;
}

export type Point = [number, number, number];
export type Frame = ArrayLike<number>;
/** A body's joints, with y up and z towards the viewer. A joint that was not tracked is undefined. */
export type Pose = (Point | undefined)[];

/** MediaPipe gives a picture's coordinates: y runs down, and z away from the camera. */
export function isFromPicture(body: Body): boolean {
  return body.joints.includes("index_finger_mcp");
}

export function poseOf(body: Body, frame: Frame): Pose {
  const flip = isFromPicture(body) ? -1 : 1;
  const pose = body.columns.map((columns) => {
    const [x = Number.NaN, y = Number.NaN, z = Number.NaN] = columns.map((column) => frame[column] ?? Number.NaN);
    return Number.isFinite(x + y + z) ? ([x, y * flip, z * flip] as Point) : undefined;
  });
  // Some trackers write zeros for a hand that they have lost.
  if (pose.every((point) => !point || isOrigin(point))) return [];
  return hangsFromOrigin(body, pose) ? pose.with(0, undefined) : pose;
}

function isOrigin(point: Point): boolean {
  return point.every((value) => value === 0);
}

/** A motion-capture file may hang its bodies from the room's origin, by bones that are no part of them. */
function hangsFromOrigin(body: Body, pose: Pose): boolean {
  if (body.fingers.length || !pose[0] || !isOrigin(pose[0])) return false;
  const usual = usualBoneOf(body, pose);
  return body.bones.every(
    ([parent, child = 0]) => parent !== 0 || Math.hypot(...(pose[child] ?? [usual * 9])) > usual * 3,
  );
}

/** The median length. */
export function usualBoneOf(body: Body, pose: Pose): number {
  const lengths = body.bones.flatMap(([parent = 0, child = 0]) => {
    const [from, to] = [pose[parent], pose[child]];
    return (from && to && distance(from, to)) || [];
  });
  return lengths.sort((a, b) => a - b)[lengths.length >> 1] ?? 0;
}

/** A Leap gives millimetres, and fingers point to -z. In metres it may come from Unity, whose z runs the other way. */
export function mayBeFromUnity(body: Body, pose: Pose): boolean {
  const [palm, knuckle] = [pose[0], pose[body.joints.indexOf("middle_a")]];
  if (!palm || !knuckle) return body.joints.includes("middle_a");
  return distance(palm, knuckle) < 1 && palm[2] - knuckle[2] < 0.6 * distance(palm, knuckle);
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

export function middleOf(points: Point[]): Point {
  const mean = (axis: 0 | 1 | 2) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return [mean(0), mean(1), mean(2)];
}

/** The longest way along the bones from the root, which stays the same as the body bends. */
export function reachOf(body: Body, pose: Pose): number {
  const reach = new Map<number, number>();
  for (const [parent = 0, child = 0] of body.bones) {
    const [from, to] = [pose[parent], pose[child]];
    reach.set(child, (reach.get(parent) ?? 0) + (from && to ? distance(from, to) : 0));
  }
  return Math.max(0, ...reach.values());
}

/** The joints that leave trails: fingertips, or the ends of a skeleton's limbs. */
export function tipsOf(body: Body): number[] {
  if (body.fingers.length) return body.fingers.map((finger) => finger.at(-1) ?? 0);
  const parents = new Set(body.bones.map(([parent]) => parent));
  return body.joints.map((_, joint) => joint).filter((joint) => !parents.has(joint));
}
