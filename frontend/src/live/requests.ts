import { ApiError, api, explain } from "../shell/api";
import { toast } from "../shell/toast";

export interface Named {
  id: number;
  name: string;
}

export interface Model extends Named {
  live: boolean;
  ready: boolean;
  dataset: number | null;
  job: number | null;
}

export interface Capture extends Named {
  dataset: number;
  start: number;
  job: number | null;
}

export async function list<T>(path: string): Promise<T[]> {
  return (await api<{ results: T[] }>("GET", `${path}?page_size=1000`)).results;
}

/** Do it, or say why it failed. */
export async function attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    toast(explain(error), "error");
    return undefined;
  }
}

/** Go on trying through a restart of the server. For requests that do no harm when repeated. */
export async function insist<T>(work: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof ApiError && error.status < 500) throw error;
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
}
