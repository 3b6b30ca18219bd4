import { api } from "../shell/api";
import { useLoaded } from "./hooks";
import type { Device } from "./types";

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

export function useModels(device: Device): Model[] {
  const load = () => list<Model>(`/api/projects/${device.project}/models/`);
  return (useLoaded(load, `${device.model} ${device.labels.length}`) ?? []).filter((model) => model.live);
}

export function useDatasets(device: Device, key: unknown = 0): Named[] {
  return useLoaded(() => list<Named>(`/api/projects/${device.project}/datasets/`), key) ?? [];
}
