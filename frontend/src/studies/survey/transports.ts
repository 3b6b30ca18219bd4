import { api, fetchJson } from "../../shell/api";
import { insist } from "../../shell/requests";
import type { Screen, Transport } from "./screen";

const PATIENCE_MS = 20_000;
const CLIP_PATIENCE_MS = 120_000;

function report(isConnected: boolean): true {
  dispatchEvent(new CustomEvent("connection", { detail: isConnected }));
  return true;
}

/** Every call is safe to repeat, so it is sent until the server gives a final answer. */
function persist<T>(path: string, request: RequestInit, patience = PATIENCE_MS): Promise<T> {
  const send = () => fetchJson<T>(location.pathname + path, { ...request, signal: AbortSignal.timeout(patience) });
  return insist(send, () => report(false)).finally(() => report(true));
}

function post(path: string, body: object): Promise<Screen> {
  return persist(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export function liveTransport(): Transport {
  const nonce = crypto.getRandomValues(new Uint32Array(3)).join("-");
  return {
    isPreview: false,
    start: ({ ticket, page }, consent) =>
      post(`start/${location.search}`, { ticket, ...consent, terms: "terms" in page ? page.terms : "" }),
    answer: ({ ticket, turn }, value) => post("answers/", { ticket, turn, nonce, value }),
    refresh: ({ ticket }) => persist(`screen/${location.search}`, { headers: { "X-Ticket": ticket } }),
    saveClip({ ticket, turn }, place, clip) {
      const body = new FormData();
      for (const [name, value] of Object.entries({ ticket, turn, number: place })) body.set(name, String(value));
      if (clip) body.set("file", clip, "clip");
      return persist("clip/", { method: "POST", body }, CLIP_PATIENCE_MS);
    },
    restart: () => void post("next-person/", {}).then(() => location.assign(location.pathname)),
  };
}

/** `source` names a `design` or a saved `version`. */
export function previewTransport(path: string, restart: () => void, source: object): Transport {
  return {
    isPreview: true,
    start: ({ ticket }, { consents, clips }) => api("POST", path, { ...source, ticket, consents, clips }),
    answer: ({ ticket }, value) => api("POST", path, { ...source, ticket, value }),
    saveClip: async () => {},
    restart,
  };
}
