import { useState } from "preact/hooks";
import { api } from "../shell/api";
import { attempt } from "../shell/requests";
import { Copyable, Field, QrCode } from "./parts";
import { Choice, SensorChoices } from "./sources/choices";
import type { Connection } from "./sources/connection";
import type { Device } from "./types";

interface Token {
  token: string;
  address: string;
  page: string;
}

/** With `?seed=` in the page's address, the glasses sit the same way each time. */
export function startSimulator(connection: Connection, device: number, kind: string, wearer: number): void {
  const seed = new URLSearchParams(location.search).get("seed") ?? "";
  const query = new URLSearchParams({ kind, person: `${wearer - 1}`, seed });
  connection.simulate(`/ws/devices/${device}/simulator/?${query}`, `The simulated ${kind}`);
}

function Elsewhere({ device }: { device: Device }) {
  const [made, setMade] = useState<Token>();
  const path = `/api/devices/${device.id}/token/`;
  const renew = async () => {
    if (device.has_token && !confirm("Make a new token? Whatever streams with the old one is cut off.")) return;
    setMade(await attempt(() => api<Token>("POST", path)));
  };
  const revoke = () => attempt(() => api("DELETE", path).then(() => setMade(undefined)));
  const site = made && new URL(made.page);
  return (
    <section class="card stack">
      <div class="row spread">
        <div class="stack tight">
          <h2>From another phone, headset or program</h2>
          <p class="muted">
            They need no account, only this device's token.{" "}
            {device.has_token && !made && "It has one, which was shown once."}
          </p>
        </div>
        <p class="row" data-once>
          <button type="button" onClick={renew}>
            {device.has_token ? "Make a new token" : "Make a token"}
          </button>
          {device.has_token && (
            <button type="button" class="danger" onClick={revoke}>
              Revoke the token
            </button>
          )}
        </p>
      </div>
      {made && site && (
        <div class="with-code">
          <div class="stack">
            <p class="notice">The token is shown only now. Whoever has it can stream as this device.</p>
            <div class="field">
              <h3>On a phone or headset, open this link</h3>
              <Copyable label="Link for a phone or headset" text={made.page} />
              {site.protocol !== "https:" && (
                <p class="help">
                  A phone must be able to reach the site, and offers its sensors only over HTTPS. Give the site a public
                  address first (KINESICS_PUBLIC_URL).
                </p>
              )}
            </div>
            <div class="field">
              <h3>On the command line</h3>
              <Copyable
                label="Command"
                text={`kinesics stream --url ${site.origin} --token ${made.token} --simulate eyewear`}
              />
              <p class="help">
                In place of the simulator, give a recording's file, <code>--serial PORT</code>, <code>--lsl NAME</code>{" "}
                or <code>--stdin</code>.
              </p>
            </div>
            <div class="field">
              <h3>
                From your own program, at <code>{made.address}</code>
              </h3>
              <Copyable label="Token" text={made.token} />
            </div>
          </div>
          <QrCode text={made.page} />
        </div>
      )}
    </section>
  );
}

export function Connect({ device, connection }: { device: Device; connection: Connection }) {
  return (
    <>
      <div class="choices">
        <SensorChoices connection={connection} />
        <Choice
          title="Simulator"
          about="A simulated wearer, who makes gestures at random and follows the prompts of guided recording."
          verb="Start the simulator"
          onStart={({ kind = "", wearer }) => startSimulator(connection, device.id, kind, Number(wearer))}
        >
          <div class="pair">
            <Field label="Sensor">
              <select name="kind">
                <option value="eyewear">Eyewear</option>
                <option value="hand">Hand</option>
              </select>
            </Field>
            <Field label="Wearer number">
              <input name="wearer" type="number" min="1" max="999" defaultValue="1" required />
            </Field>
          </div>
        </Choice>
      </div>
      <Elsewhere device={device} />
    </>
  );
}
