/// <reference types="webxr" />
import { type Sensor, SensorError, stopped, unlessSecure } from "./sensor";

export type Hands = "left" | "right" | "both";

const JOINTS = 25;

async function findMode(): Promise<XRSessionMode | undefined> {
  for (const mode of ["immersive-ar", "immersive-vr"] as const) {
    if (await navigator.xr?.isSessionSupported(mode).catch(() => false)) return mode;
  }
  return undefined;
}

export async function whyNoHands(): Promise<string> {
  if (await findMode()) return "";
  return unlessSecure() || "This browser has no WebXR headset. Open the device's link in a headset's browser.";
}

/** The joints in metres, in the standard's order. Those that are not tracked are missing. */
function readHand(frame: XRFrame, space: XRReferenceSpace, side: string): number[] {
  const hand = [...frame.session.inputSources].find((input) => input.handedness === side && input.hand)?.hand;
  if (!hand) return Array(3 * JOINTS).fill(Number.NaN);
  return [...hand.values()].flatMap((joint) => {
    const place = frame.getJointPose?.(joint, space)?.transform.position;
    return [place?.x, place?.y, place?.z].map((metres = Number.NaN) => Math.round(metres * 1e5) / 1e5);
  });
}

export function handSensor(hands: Hands): Sensor {
  return async (sink, stop) => {
    const mode = await findMode();
    const asked = mode && navigator.xr?.requestSession(mode, { requiredFeatures: ["hand-tracking"] });
    const session = await asked?.catch(() => undefined);
    if (!session)
      throw new SensorError("The headset gave no hand tracking. Switch it on in its settings, and allow it.");
    const ended = new Promise((resolve) => session.addEventListener("end", resolve));
    try {
      // A session delivers frames only while it has something to draw on.
      const gl = document.createElement("canvas").getContext("webgl2", { xrCompatible: true });
      if (!gl) throw new SensorError("WebXR needs WebGL, which this browser has switched off.");
      await session.updateRenderState({ baseLayer: new XRWebGLLayer(session, gl) });
      const space = await session.requestReferenceSpace("local");
      const sides = hands === "both" ? ["left", "right"] : [hands];
      sink.describe({ channels: 3 * JOINTS * sides.length, layout: "webxr25" });
      session.requestAnimationFrame(function step(milliseconds, frame) {
        if (stop.aborted) return;
        session.requestAnimationFrame(step);
        sink.sample(
          milliseconds / 1000,
          sides.flatMap((side) => readHand(frame, space, side)),
        );
      });
      await Promise.race([ended, stopped(stop)]);
    } finally {
      await session.end().catch(() => {});
    }
  };
}
