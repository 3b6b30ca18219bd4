// After a session: what was saved, and one click to a model that runs on the device.
import { useRef, useState } from "preact/hooks";
import { followJob } from "../../jobs/follow";
import { api } from "../../shell/api";
import { attempt } from "../../shell/requests";
import { toast } from "../../shell/toast";
import { useLoaded } from "../hooks";
import { JobProgress } from "../parts";
import type { Capture, Model } from "../requests";
import type { Device } from "../types";
import type { Plan } from "./plan";

interface Props {
  device: Device;
  plan: Plan;
  saved: Capture[];
  onAgain(): void;
}

export function Outcome({ device, plan, saved, onAgain }: Props) {
  const jobs = useLoaded(() => Promise.all(saved.map(({ job }) => followJob(job ?? 0))));
  const [model, setModel] = useState<Model>();
  const [effort, setEffort] = useState(0.3);
  const [isMaking, setMaking] = useState(false);
  const card = useRef<HTMLElement>(null);
  const dataset = saved[0]?.dataset;
  const calibrates = plan.purpose === "calibration";
  const make = async () => {
    setMaking(true);
    const made = await attempt(() =>
      calibrates
        ? api<Model>("POST", `/api/models/${device.model}/calibrate/`, { dataset, participant: plan.participant })
        : api<Model>("POST", `/api/projects/${device.project}/models/`, { dataset, live: true, effort }),
    );
    setMaking(false);
    setModel(made);
    if (made) await attempt(() => adopt(made));
  };
  const adopt = async ({ id, job }: Model) => {
    const use = () => api("PATCH", `/api/devices/${device.id}/`, { model: id });
    if (!device.model) await use(); // it then joins the stream even if this page is closed
    if ((await followJob(job ?? 0)).state !== "done") return;
    await use();
    // After "Record more", the next session may be under way.
    if (!card.current) return toast("The new model now runs on this device.", "success");
    onAgain();
    location.hash = "dashboard";
  };
  return (
    <section class="card stack narrow" ref={card} data-once>
      <h2>{jobs ? "The recordings are saved" : "Saving the recordings…"}</h2>
      <ul class="links">
        {jobs?.map(({ id, error, message, result_url }) => (
          <li key={id} class="row spread">
            <span class={error ? "notice error" : ""}>{error || message}</span>
            {result_url && (
              <a href={result_url} target="_blank" rel="noopener">
                Check it
              </a>
            )}
          </li>
        ))}
      </ul>
      {model?.job ? (
        <>
          <JobProgress job={model.job} />
          <p class="help">When “{model.name}” is ready, it runs on this device and the dashboard opens.</p>
        </>
      ) : (
        <p class="row">
          <button type="button" class="primary" disabled={!jobs || isMaking} onClick={make}>
            {calibrates ? `Calibrate to ${plan.participant}` : "Train a live model"}
          </button>
          {!calibrates && (
            <select
              aria-label="Training effort"
              value={effort}
              onChange={({ currentTarget }) => setEffort(Number(currentTarget.value))}
            >
              <option value={0.1}>A first look</option>
              <option value={0.3}>Short</option>
              <option value={1}>In full</option>
            </select>
          )}
        </p>
      )}
      <p class="row">
        <button type="button" class="small" onClick={onAgain}>
          Record more
        </button>
        <a class="button small quiet" href={`/datasets/${dataset}/`} target="_blank" rel="noopener">
          Open the data set
        </a>
      </p>
    </section>
  );
}
