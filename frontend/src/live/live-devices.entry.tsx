// All of a project's devices on one page.
import "./live.css";
import { signal } from "@preact/signals";
import { render } from "preact";
import { pageData } from "../shell/api";
import { Socket } from "../shell/socket";
import { ago } from "../shell/wording";
import { Badges, Figures, labelClass } from "./status";
import type { Detection, Device } from "./types";

type Message = { type: "devices"; devices: Device[] } | ({ type: "event" } & Detection);

const page = pageData<{ project: number; devices: Device[]; errand: string }>("live-data");
const devices = signal(page.devices);
const latest = signal<Record<number, Detection>>({});
const away = signal(false);

function read(message: Message): void {
  if (message.type === "event") latest.value = { ...latest.value, [message.device]: message };
  else if (!message.devices.length === !page.devices.length) devices.value = message.devices;
  else location.reload();
}

function Card({ device }: { device: Device }) {
  const heard = latest.value[device.id];
  const last = heard && heard.number >= (device.last?.number ?? 0) ? heard : device.last;
  const since = last ? device.time - last.announced : 0;
  const faults = device.online ? Object.keys(device.status.faults ?? {}).length : 0;
  const waiting = device.model ? "No gesture yet" : "No model yet";
  return (
    <a class="card stack" href={`/devices/${device.id}/${page.errand}`}>
      <div class="stack tight">
        <h2>{device.name}</h2>
        <p class="row">
          <Badges device={device} />
          {device.capture && <span class="badge bad">Recording</span>}
          {(device.problem || faults > 0) && (
            <span class="badge warn">{faults ? "Check its sensors" : "Has a problem"}</span>
          )}
        </p>
      </div>
      <div>
        <p
          class={`last-gesture ${last ? `label ${labelClass(device, last.label)}` : ""} ${last && since < 4 ? "" : "muted"}`}
        >
          {last?.label ?? waiting}
        </p>
        {last && (
          <p class="help">{[last.outcome === "command" && last.command, ago(since)].filter(Boolean).join(", ")}</p>
        )}
      </div>
      <div class="foot">
        <Figures status={device.status} online={device.online} />
      </div>
    </a>
  );
}

function Devices() {
  return (
    <div class="stack">
      {away.value && <p class="notice warning">The server cannot be reached. This is how things last stood.</p>}
      <div class="grid">
        {devices.value.map((device) => (
          <Card device={device} key={device.id} />
        ))}
      </div>
    </div>
  );
}

new Socket<Message>(`/ws/projects/${page.project}/devices/`, read, (state) => {
  away.value = state === "offline" || state === "revoked";
});
const root = document.getElementById("live") as HTMLElement;
if (page.devices.length) render(<Devices />, root);
else root.remove();
