// What to do when requests fail, or overtake each other.
import { ApiError, explain } from "./api";
import { toast } from "./toast";

/** Do it, or say why it failed. */
export async function attempt<T>(work: () => Promise<T>, preface = ""): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    toast(`${preface} ${explain(error)}`.trim(), "error");
    return undefined;
  }
}

/** Whether the same request may succeed later. */
export function isTemporary(error: unknown): boolean {
  return !(error instanceof ApiError) || error.status >= 500 || [408, 429].includes(error.status);
}

/** It ends early when the network comes back. */
function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const resume = () => {
      removeEventListener("online", resume);
      resolve();
    };
    setTimeout(resume, milliseconds);
    addEventListener("online", resume);
  });
}

/**
 * Go on trying through a lost connection or a restart of the server, for as long as `goesOn` agrees.
 * For requests that do no harm when repeated.
 */
export async function insist<T>(work: () => Promise<T>, goesOn = (_failures: number) => true): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (!isTemporary(error) || !goesOn(failures)) throw error;
    }
    // The jitter keeps a crowd from coming back in step after a restart.
    await pause(Math.min(5000, 200 * 2 ** failures) * (0.5 + Math.random() / 2));
  }
}

/** Each piece of work starts when the one before has ended, so the last that was asked for is the last that is done. */
export function makeQueue(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}

/** For questions that replace each other. The answer to one that has been replaced never comes. */
export function newestOnly(): <T>(answer: Promise<T>) => Promise<T> {
  let newest: unknown;
  return (answer) => {
    newest = answer;
    return answer.finally(() => newest === answer || new Promise(() => {}));
  };
}
