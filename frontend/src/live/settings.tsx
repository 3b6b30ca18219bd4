import { useState } from "preact/hooks";
import { api } from "../shell/api";
import { attempt } from "../shell/requests";
import { socketAddress } from "../shell/socket";
import { toast } from "../shell/toast";
import { useLoaded } from "./hooks";
import { Copyable, Field, fieldsOf } from "./parts";
import { list } from "./requests";
import type { Device } from "./types";

interface Share {
  id: number;
  note: string;
  created_at: string;
  link?: string;
}

function Shares({ device }: { device: Device }) {
  const path = `/api/devices/${device.id}/shares/`;
  const [made, setMade] = useState<Share>();
  const [revoked, setRevoked] = useState(0);
  const shares = useLoaded(() => list<Share>(path), `${made?.id} ${revoked}`) ?? [];
  const share = async (event: SubmitEvent) => {
    const fields = fieldsOf(event);
    setMade(await attempt(() => api<Share>("POST", path, fields)));
  };
  const revoke = (id: number) => attempt(() => api("DELETE", `${path}${id}/`).then(() => setRevoked(id)));
  return (
    <section class="card stack">
      <h2>Read-only links</h2>
      <p class="muted">Anyone with a link sees this device's signals, gestures and commands, and can change nothing.</p>
      <form class="row end" onSubmit={share}>
        <Field label="Who it is for (optional)">
          <input name="note" maxLength={100} />
        </Field>
        <button type="submit">Make a link</button>
      </form>
      {made?.link && made.id !== revoked && (
        <div class="stack tight">
          <Copyable label="Read-only link" text={made.link} />
          <p class="help">It is shown only now.</p>
        </div>
      )}
      <ul class="links" data-once hidden={!shares.length}>
        {shares.map(({ id, note, created_at }) => (
          <li class="row spread" key={id}>
            <span>
              {note || "A link"} <span class="help">made {new Date(created_at).toLocaleString()}</span>
            </span>
            <button type="button" class="small danger" onClick={() => revoke(id)}>
              Revoke
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Settings({ device }: { device: Device }) {
  const path = `/api/devices/${device.id}/`;
  const save = (event: SubmitEvent) => {
    const fields = fieldsOf(event);
    void attempt(() => api("PATCH", path, fields).then(() => toast("Saved.", "success")));
  };
  const remove = () => {
    if (!confirm(`Delete “${device.name}” with its token, links and event log? Its saved recordings stay.`)) return;
    void attempt(() => api("DELETE", path).then(() => location.assign(`/projects/${device.project}/live/`)));
  };
  return (
    <div class="grid two">
      <Shares device={device} />
      <section class="card stack">
        <h2>Events for other programs</h2>
        <p class="muted">
          This WebSocket sends one line of JSON for each command. Connect with the header{" "}
          <code>Authorization: Bearer TOKEN</code>, using a token from <a href="/account/">your account</a>.
        </p>
        <Copyable label="Address of the events" text={socketAddress(`/ws/devices/${device.id}/events/`)} />
      </section>
      <form class="card stack" onSubmit={save}>
        <h2>The device</h2>
        <Field label="Name">
          <input name="name" defaultValue={device.name} maxLength={200} required />
        </Field>
        <Field label="Wearer (the participant of its recordings)">
          <input name="wearer" defaultValue={device.wearer} maxLength={200} />
        </Field>
        <div class="row spread">
          <button type="submit" class="primary">
            Save
          </button>
          <button type="button" class="quiet danger" onClick={remove}>
            Delete the device
          </button>
        </div>
      </form>
    </div>
  );
}
