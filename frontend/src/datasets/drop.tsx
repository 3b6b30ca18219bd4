import { render } from "preact";
import { api, explain } from "../shell/api";
import { toast } from "../shell/toast";
import { count } from "../shell/wording";
import { type Picked, sendFiles, size } from "./sending";

async function* walk(entry: FileSystemEntry): AsyncGenerator<Picked> {
  if (entry.isFile) {
    const file = await new Promise<File>((found, failed) => (entry as FileSystemFileEntry).file(found, failed));
    yield { path: entry.fullPath.slice(1), file };
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    // A reader gives a folder a hundred entries at a time.
    const children = await new Promise<FileSystemEntry[]>((found, failed) => reader.readEntries(found, failed));
    if (children.length === 0) return;
    for (const child of children) yield* walk(child);
  }
}

function named(files: FileList): Picked[] {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

async function dropped(transfer: DataTransfer): Promise<Picked[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const files = entries.length > 0 ? [] : named(transfer.files);
  for (const entry of entries) for await (const picked of walk(entry)) files.push(picked);
  return files;
}

function megabytes(bytes: number): string {
  return (bytes / 1e6).toFixed(1);
}

/** A form with data-dataset uploads to that data set. One with data-project first makes a data set. */
export function watchDrops(form: HTMLFormElement): void {
  const zone = form.querySelector(".drop") as HTMLElement;
  const status = form.querySelector(".sending") as HTMLElement;
  let sending: AbortController | undefined;

  const complain = (text: string) => render(<p class="notice error">{text}</p>, status);

  async function send(picked: Picked[]): Promise<void> {
    if (sending) return toast("Those files were not added. Wait until this upload has ended.", "warning");
    const files = picked.filter(({ path }) => !/(^|\/)\./.test(path));
    if (!files[0]) return complain("There are no files in that.");
    const controller = new AbortController();
    const total = size(files);
    const show = (sent: number) =>
      render(
        <>
          <progress value={sent} max={total} aria-label="Upload" />
          <p class="row spread">
            <span aria-live="off">
              Sending {count(files.length, "file")}: {megabytes(sent)} of {megabytes(total)} MB
            </span>
            <button type="button" class="small" onClick={() => controller.abort()}>
              Cancel
            </button>
          </p>
        </>,
        status,
      );
    sending = controller;
    show(0);
    try {
      if (!form.dataset.dataset) {
        const name = files[0].path.replace(/\/.*|\.\w+$/, "").slice(0, 200);
        const made = await api<{ id: number }>("POST", `/api/projects/${form.dataset.project}/datasets/`, { name });
        form.dataset.dataset = String(made.id);
      }
      const page = await sendFiles(Number(form.dataset.dataset), new FormData(form), files, controller.signal, show);
      sending = undefined;
      render(null, status);
      location.assign(page);
    } catch (error) {
      sending = undefined;
      complain(controller.signal.aborted ? "The upload was cancelled." : explain(error));
    }
  }

  for (const input of form.querySelectorAll<HTMLInputElement>("input[type=file]")) {
    input.addEventListener("change", () => {
      if (input.files?.length) void send(named(input.files));
      input.value = "";
    });
  }
  // The whole page takes the drop: beside the zone, the browser would open the file in its place.
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    zone.classList.remove("over");
    if (!event.dataTransfer?.types.includes("Files") || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    dropped(event.dataTransfer).then(send, () => complain("The browser could not read those files."));
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
}
