import { api } from "../shell/api";
import { isTemporary } from "../shell/requests";

export interface Job {
  id: number;
  title: string;
  state: "queued" | "running" | "done" | "failed" | "cancelled";
  ended: boolean;
  cancel_requested: boolean;
  progress: number;
  seconds_left: number | null;
  message: string;
  log: string;
  details: Record<string, unknown>;
  error: string;
  result_url: string;
}

/** Read the job's row until it ends, through restarts of the server. */
export async function followJob(id: number | string, onUpdate: (job: Job) => void = () => {}): Promise<Job> {
  for (let pause = 150; ; pause = Math.min(1000, pause * 1.5)) {
    try {
      const job = await api<Job>("GET", `/api/jobs/${id}/`);
      onUpdate(job);
      if (job.ended) return job;
    } catch (error) {
      if (!isTemporary(error)) throw error;
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
