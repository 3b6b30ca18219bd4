import { type Sensor, SensorError, stopped, unlessSecure } from "./sensor";

const CHANNELS = ["acc_x", "acc_y", "acc_z", "gyro_x", "gyro_y", "gyro_z"]; // m/s² with gravity, and degrees a second
const SILENCE_MS = 2500;

export function whyNoMotion(): string {
  return "DeviceMotionEvent" in window ? "" : unlessSecure() || "This browser offers no motion sensors.";
}

export const motionSensor: Sensor = async (sink, stop) => {
  const asking = DeviceMotionEvent as { requestPermission?(): Promise<string> };
  if (((await asking.requestPermission?.()) ?? "granted") !== "granted") {
    throw new SensorError("The browser was not allowed to use the motion sensors. Allow them in its settings.");
  }
  sink.describe({ channels: CHANNELS });
  let felt = false;
  const feel = ({ accelerationIncludingGravity: push, rotationRate: turn, timeStamp }: DeviceMotionEvent) => {
    if (typeof push?.x !== "number") return; // a computer without sensors sends one empty event
    felt = true;
    const values = [push.x, push.y, push.z, turn?.alpha, turn?.beta, turn?.gamma];
    sink.sample(
      timeStamp / 1000,
      values.map((value) => value ?? Number.NaN),
    );
  };
  addEventListener("devicemotion", feel, { signal: stop });
  await Promise.race([stopped(stop), new Promise((resume) => setTimeout(resume, SILENCE_MS))]);
  if (!felt) throw new SensorError("No motion sensor answers in this browser. Open the device's link on a phone.");
  await stopped(stop);
};
