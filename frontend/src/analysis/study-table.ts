// Importing a table of answers. The file stays in the browser until the end, and is sent with each preview.
import { signal } from "@preact/signals";
import { api, explain, pageData } from "../shell/api";
import { newestOnly } from "../shell/requests";

export interface Column {
  title: string;
  samples: string[];
  role: string;
  owner: string;
}

export interface Found {
  participants: number;
  referents: string[];
  proposals: number;
  coded: number;
  lookalikes: string[][];
  rows: string[][];
}

interface Preview {
  has_header: boolean;
  columns: Column[];
  problem: string;
  found: Found | null;
}

export const setup = pageData<{ project: number; roles: [string, string][] }>("setup");
export const name = signal("");
export const preview = signal<Preview | null>(null);
export const error = signal("");
export const busy = signal(false);

const MOST_AT_ONCE = 3000; // proposals; more take long enough for a job with its progress
const path = `/api/projects/${setup.project}/study-tables/`;
let file: File | undefined;
const newest = newestOnly();

function form(hasHeader?: boolean, columns?: Column[]): FormData {
  const data = new FormData();
  if (file) data.set("file", file);
  data.set("name", name.value);
  if (hasHeader !== undefined) data.set("has_header", String(hasHeader));
  if (columns) data.set("columns", JSON.stringify(columns.map(({ role, owner }) => ({ role, owner }))));
  return data;
}

export async function refresh(hasHeader?: boolean, columns?: Column[]): Promise<void> {
  busy.value = true;
  try {
    const asked = file ? api<Preview>("POST", `${path}preview/`, form(hasHeader, columns)) : Promise.resolve(null);
    [preview.value, error.value] = [await newest(asked), ""];
  } catch (failure) {
    error.value = explain(failure);
  }
  busy.value = false;
}

export function choose(chosen: File | undefined): void {
  file = chosen;
  preview.value = null;
  name.value = chosen?.name.replace(/\.\w+$/, "") ?? "";
  void refresh();
}

export function changeColumns(change: (column: Column, at: number) => Partial<Column>): void {
  if (!preview.value) return;
  const columns = preview.value.columns.map((column, at) => ({ ...column, ...change(column, at) }));
  preview.value = { ...preview.value, columns };
  void refresh(preview.value.has_header, columns);
}

/** “key3” and “key12” are one kind of column, which belongs to 3 and to 12. */
export function splitTitle(title: string): { kind: string; owner: string } {
  return { kind: title.replace(/\d+/, "#"), owner: /^\D{0,2}\d+(?=[\W_])|\d+/.exec(title)?.[0] ?? "" };
}

export async function store(): Promise<void> {
  busy.value = true;
  try {
    const found = preview.value?.found;
    const data = form(preview.value?.has_header, preview.value?.columns);
    data.set("as_job", String((found?.proposals ?? 0) > MOST_AT_ONCE));
    const { study, job } = await api<{ study?: number; job?: number }>("POST", path, data);
    location.assign(job ? `/jobs/${job}/?then=open` : `/studies/${study}/${found?.coded ? "analysis" : "coding"}/`);
  } catch (failure) {
    [error.value, busy.value] = [explain(failure), false];
  }
}
