import { ApiError, api, csrfToken } from "../shell/api";
import { insist } from "../shell/requests";

export interface Picked {
  path: string;
  file: File;
}

const FILES_PER_REQUEST = 50;
const BYTES_PER_REQUEST = 32e6;
const TRIES = 8; // about a quarter of a minute

function* batches(files: Picked[]): Generator<Picked[]> {
  let batch: Picked[] = [];
  for (const picked of files) {
    if (batch.length === FILES_PER_REQUEST || (batch.length > 0 && size([...batch, picked]) > BYTES_PER_REQUEST)) {
      yield batch;
      batch = [];
    }
    batch.push(picked);
  }
  yield batch;
}

export function size(files: Picked[]): number {
  return files.reduce((sum, { file }) => sum + file.size, 0);
}

/** Only XMLHttpRequest tells how much of a request has gone out. */
function post(address: string, batch: Picked[], signal: AbortSignal, onSent: (share: number) => void): Promise<void> {
  const body = new FormData();
  for (const { path, file } of batch) {
    body.append("files", file, "file");
    body.append("paths", path);
  }
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", address);
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onSent(loaded / total);
    request.onload = () => (request.status < 300 ? resolve() : reject(new ApiError(request.status, request.response)));
    request.onerror = request.onabort = () => reject(new TypeError("The connection failed."));
    signal.addEventListener("abort", () => request.abort());
    request.send(body);
  });
}

/** Sends the files and starts their import. A request that is lost is repeated. Gives the upload's page. */
export async function sendFiles(
  dataset: number,
  options: FormData,
  files: Picked[],
  signal: AbortSignal,
  onSent: (bytes: number) => void,
): Promise<string> {
  const { id } = await api<{ id: number }>("POST", `/api/datasets/${dataset}/uploads/`, options);
  const goesOn = (failures: number) => failures < TRIES && !signal.aborted;
  let sent = 0;
  try {
    for (const batch of batches(files)) {
      const onShare = (share: number) => onSent(sent + share * size(batch));
      await insist(() => post(`/api/uploads/${id}/files/`, batch, signal, onShare), goesOn);
      sent += size(batch);
    }
  } catch (error) {
    if (signal.aborted) await api("DELETE", `/api/uploads/${id}/`);
    throw error;
  }
  await insist(() => api("POST", `/api/uploads/${id}/start/`), goesOn);
  return `/uploads/${id}/`;
}
