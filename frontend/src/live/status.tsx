import { labelToken } from "../shell/theme";
import type { Device, Status } from "./types";

export function labelClass(device: Device, name: string): string {
  const label = device.labels.find((label) => label.name === name);
  return label ? labelToken(label.colour) : "";
}

export function Badges({ device }: { device: Device }) {
  return (
    <>
      <span class={`badge ${device.online ? "good" : ""}`}>{device.online ? "Streaming" : "Offline"}</span>
      {device.stream?.simulated && <span class="badge warn">Simulated</span>}
    </>
  );
}

export function Figures({ status, online }: { status: Status; online: boolean }) {
  const { rate = 0, lost = 0, received = 0, latency = null } = online ? status : {};
  const loss = (100 * lost) / (lost + received);
  return (
    <dl class="figures">
      <div title="Samples a second, by the device's own clock">
        <dt>Rate</dt>
        <dd>{rate ? `${rate.toFixed(0)} Hz` : "–"}</dd>
      </div>
      <div title={`${lost} samples of this run never arrived`}>
        <dt>Loss</dt>
        <dd>{received ? `${lost && loss < 0.1 ? "<0.1" : loss.toFixed(lost ? 1 : 0)}%` : "–"}</dd>
      </div>
      <div title="From the device sending a sample to the server's prediction">
        <dt>Latency</dt>
        <dd>{latency === null ? "–" : `${Math.max(1, Math.round(latency * 1000))} ms`}</dd>
      </div>
    </dl>
  );
}

const ADVICE = {
  saturated: ["Saturated", "Move the sensor a little further from the skin, as by changing the nose pads."],
  flat: ["Flat", "Check that the sensor is connected and faces the skin."],
  missing: ["No values from", "Check the sensor, or bring the hand back into view."],
} as const;

export function Faults({ status }: { status: Status }) {
  const faults = Object.entries(status.faults ?? {});
  return (
    <>
      {Object.entries(ADVICE).map(([kind, [title, advice]]) => {
        const names = faults.filter(([, fault]) => fault === kind).map(([name]) => name);
        const shown = names.slice(0, 6).join(", ") + (names.length > 6 ? ` and ${names.length - 6} more` : "");
        return (
          names.length > 0 && (
            <p class="notice warning" role="status" key={kind}>
              <strong>
                {title}: {shown}.
              </strong>{" "}
              {advice}
            </p>
          )
        );
      })}
    </>
  );
}
