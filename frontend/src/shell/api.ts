/** The server refused. A failed connection throws fetch's own TypeError instead. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly body: unknown,
  ) {
    super(describe(body) || `The server answered with status ${status}.`);
  }
}

function describe(body: unknown): string {
  if (typeof body === "string") return body;
  if (typeof body !== "object" || body === null) return "";
  if ("detail" in body) return describe(body.detail);
  const named = (key: string) => (Array.isArray(body) || key === "non_field_errors" ? "" : `${key}: `);
  return Object.entries(body)
    .map(([key, value]) => named(key) + describe(value))
    .join(" ");
}

/** Signing in again in another tab replaces the page's token. The page's serves where a proxy hides the cookie. */
export function csrfToken(): string {
  const cookie = /\bkinesics_csrf=(\w+)/.exec(document.cookie)?.[1];
  return cookie ?? document.querySelector<HTMLMetaElement>("meta[name=csrf-token]")?.content ?? "";
}

export async function fetchJson<T>(path: string, request: RequestInit): Promise<T> {
  const response = await fetch(path, request);
  const isAnswered = response.headers.get("Content-Type")?.includes("json");
  const content: unknown = isAnswered ? await response.json() : null;
  if (!response.ok) throw new ApiError(response.status, content);
  return content as T;
}

export function api<T>(method: string, path: string, body?: object): Promise<T> {
  const isJson = body !== undefined && !(body instanceof FormData);
  return fetchJson(path, {
    method,
    headers: { "X-CSRFToken": csrfToken(), ...(isJson && { "Content-Type": "application/json" }) },
    body: isJson ? JSON.stringify(body) : body,
  });
}

export function explain(error: unknown): string {
  return error instanceof ApiError ? error.message : "The server cannot be reached.";
}

/** What a template gave with `{{ value|json_script:"id" }}`. */
export function pageData<T>(id: string): T {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}
