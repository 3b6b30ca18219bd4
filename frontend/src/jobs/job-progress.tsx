// <job-progress job="12" controls log then="reload|open">. Each update bubbles up as a "job" event.
import { render } from "preact";
import { api } from "../shell/api";
import { attempt } from "../shell/requests";
import { percent, roughly } from "../shell/wording";
import { followJob, type Job } from "./follow";

const BADGES = {
  queued: ["Waiting for a worker", ""],
  running: ["Running", "accent"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", ""],
} as const;

const LEAVING_MS = 15_000; // a page that is still here by then started a download, or was stopped
let leftAt = Number.NEGATIVE_INFINITY;

/** Going on would cancel the link or form that the user has just chosen. */
async function untilStaying(): Promise<void> {
  while (performance.now() < leftAt + LEAVING_MS) await new Promise((resume) => setTimeout(resume, 500));
}

class JobProgress extends HTMLElement {
  connectedCallback(): void {
    void attempt(() => this.follow());
  }

  private async follow(): Promise<void> {
    const job = await followJob(this.getAttribute("job") ?? "", (update) => this.show(update));
    if (job.state !== "done") return;
    await untilStaying();
    if (this.getAttribute("then") === "reload") location.reload();
    if (this.getAttribute("then") === "open" && job.result_url) location.replace(job.result_url);
  }

  private async act(job: Job, action: "cancel" | "retry"): Promise<void> {
    await attempt(async () => {
      this.show(await api<Job>("POST", `/api/jobs/${job.id}/${action}/`));
      if (action === "retry") await this.follow();
    });
  }

  private show(job: Job): void {
    const [name, tone] = BADGES[job.state];
    const controls = this.hasAttribute("controls");
    render(
      <div class="stack tight">
        <div class="row spread">
          <p class="row">
            <span class={`badge ${tone}`} role="status">
              {job.cancel_requested && !job.ended ? "Stopping" : name}
            </span>
            {job.state !== "failed" && <span>{job.message}</span>}
          </p>
          <p class="row">
            {job.state === "running" && (
              <span class="muted">
                {percent(job.progress)}
                {job.seconds_left !== null && `, about ${roughly(Math.max(1, job.seconds_left))} left`}
              </span>
            )}
            {controls && job.state !== "done" && (
              <button type="button" class="small" onClick={() => this.act(job, job.ended ? "retry" : "cancel")}>
                {job.ended ? "Run again" : "Cancel"}
              </button>
            )}
            {job.state === "done" && job.result_url && job.result_url !== location.pathname && (
              <a class="button small primary" href={job.result_url}>
                See the result
              </a>
            )}
          </p>
        </div>
        {!job.ended && <progress value={job.progress} aria-label={job.title} />}
        {job.error && (
          <p class="notice error typed" role="alert">
            {job.error}
          </p>
        )}
        {this.hasAttribute("log") && job.log && (
          <details open={job.state === "failed"}>
            <summary class="help">Log (times in UTC)</summary>
            <pre>{job.log}</pre>
          </details>
        )}
      </div>,
      this,
    );
    this.dispatchEvent(new CustomEvent("job", { detail: job, bubbles: true }));
  }
}

addEventListener("beforeunload", () => {
  leftAt = performance.now();
});
customElements.define("job-progress", JobProgress);
