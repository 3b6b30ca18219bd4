// What an editor can change while the stream runs.
import { useState } from "preact/hooks";
import { followJob } from "../../jobs/follow";
import { api } from "../../shell/api";
import { attempt, makeQueue } from "../../shell/requests";
import { clock } from "../../shell/wording";
import type { Feed } from "../feed";
import { useTicks } from "../hooks";
import { Field, JobProgress } from "../parts";
import { type Capture, type Named, useDatasets, useModels } from "../requests";
import type { Device } from "../types";

/** For someone who came from a model's page. A link alone must not change what a device runs. */
export function Offer({ device }: { device: Device }) {
  const asked = Number(new URLSearchParams(location.search).get("model"));
  const model = useModels(device).find(({ id }) => id === asked);
  const run = () =>
    attempt(async () => {
      await api("PATCH", `/api/devices/${device.id}/`, { model: asked });
      history.replaceState(null, "", location.pathname);
    });
  if (!model || model.id === device.model) return null;
  return (
    <p class="notice row spread">
      This device does not run “{model.name}” yet.
      <button type="button" class="small primary" onClick={run}>
        Run it here
      </button>
    </p>
  );
}

const inTurn = makeQueue(); // the slider's keys send one value after another

export function Recognition({ device }: { device: Device }) {
  const models = useModels(device);
  const model = models.find(({ id }) => id === device.model);
  const [refusals, setRefusals] = useState(0);
  const change = async (settings: Partial<Device>) => {
    const changed = await attempt(() => inTurn(() => api("PATCH", `/api/devices/${device.id}/`, settings)));
    if (!changed) setRefusals(refusals + 1); // which puts the fields back
  };
  return (
    <section class="card stack" key={refusals}>
      <div class="row spread">
        <h2>Recognition</h2>
        {model && (
          <a class="help" href={`/models/${model.id}/`} target="_blank" rel="noopener">
            About this model
          </a>
        )}
      </div>
      <Field label="Model">
        <select
          value={device.model ?? ""}
          onChange={({ currentTarget }) => change({ model: Number(currentTarget.value) || null })}
        >
          <option value="">None</option>
          {models.map(({ id, name, ready }) => (
            <option value={id} key={id}>
              {ready ? name : `${name} (not trained yet)`}
            </option>
          ))}
        </select>
      </Field>
      {model?.job && !model.ready && <JobProgress job={model.job} />}
      <Field label={`Sensitivity: ${Math.round(device.sensitivity * 100)}%`}>
        <input
          type="range"
          min="0"
          max="1"
          step="0.05"
          key={device.model}
          defaultValue={device.sensitivity}
          onChange={({ currentTarget }) => change({ sensitivity: currentTarget.valueAsNumber })}
        />
        <span class="help row spread" aria-hidden="true">
          <span>Fewer false alarms</span>
          <span>Fewer misses</span>
        </span>
      </Field>
      <div class="pair" hidden={!device.labels.length}>
        <Field label="Trigger gesture">
          <select value={device.trigger} onChange={({ currentTarget }) => change({ trigger: currentTarget.value })}>
            <option value="">None</option>
            {device.labels.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Listens for (s)">
          <input
            type="number"
            min="0.5"
            max="600"
            step="0.5"
            disabled={!device.trigger}
            defaultValue={device.armed_seconds}
            onChange={({ currentTarget }) => change({ armed_seconds: currentTarget.valueAsNumber })}
          />
        </Field>
      </div>
    </section>
  );
}

function Elapsed({ feed, since }: { feed: Feed; since: number }) {
  useTicks(500);
  const seconds = Math.max(0, Math.floor(feed.now() - since));
  return <span class="badge bad">Recording {clock(seconds, 0)}</span>;
}

export function Saving({ feed }: { feed: Feed }) {
  const device = feed.device.value;
  const [saved, setSaved] = useState<{ message: string; url?: string }>();
  const [dataset, setDataset] = useState(0);
  const datasets = useDatasets(device, saved?.url);
  const start = (seconds_back = 0) =>
    api<Capture>("POST", `/api/devices/${device.id}/captures/`, { seconds_back, ...(dataset && { dataset }) });
  const stop = async (capture: Named) => {
    const { job } = await api<Capture>("POST", `/api/captures/${capture.id}/stop/`, {});
    setSaved({ message: "Saving…" });
    const { message, error, result_url } = await followJob(job ?? 0);
    setSaved({ message: error || message, url: result_url });
  };
  const { capture } = device;
  const discard = (id: number) =>
    confirm("Discard this recording?") && attempt(() => api("DELETE", `/api/captures/${id}/`));
  return (
    <section class="card stack" data-once>
      <h2>Save the stream</h2>
      {capture ? (
        <p class="row">
          <Elapsed feed={feed} since={capture.start} />
          <button type="button" class="primary" onClick={() => attempt(() => stop(capture))}>
            Stop and save
          </button>
          <button type="button" class="quiet" onClick={() => discard(capture.id)}>
            Discard
          </button>
        </p>
      ) : (
        <>
          <Field label="Into the data set">
            <select value={dataset} onChange={({ currentTarget }) => setDataset(Number(currentTarget.value))}>
              <option value={0}>Recordings of {device.name}</option>
              {datasets
                .filter(({ name }) => name !== `Recordings of ${device.name}`)
                .map(({ id, name }) => (
                  <option value={id} key={id}>
                    {name}
                  </option>
                ))}
            </select>
          </Field>
          <p class="row">
            <button type="button" disabled={!device.online} onClick={() => attempt(start)}>
              Start recording
            </button>
            <button type="button" disabled={!device.online} onClick={() => attempt(() => start(60).then(stop))}>
              Save the last minute
            </button>
          </p>
        </>
      )}
      <p class="help" role="status" hidden={!saved}>
        {saved?.message}{" "}
        {saved?.url && (
          <a href={saved.url} target="_blank" rel="noopener">
            Open the recording
          </a>
        )}
      </p>
    </section>
  );
}
