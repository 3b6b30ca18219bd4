import { useEffect, useRef, useState } from "preact/hooks";
import { newestOnly } from "../shell/requests";

const FRAME_MS = 30;

/** Call `work` about thirty times a second while the page is in view. */
export function useFrames(work: () => void): void {
  const latest = useRef(work);
  latest.current = work;
  useEffect(() => {
    let last = 0;
    let request = requestAnimationFrame(function step(now) {
      request = requestAnimationFrame(step);
      if (now - last < FRAME_MS) return;
      last = now;
      latest.current();
    });
    return () => cancelAnimationFrame(request);
  }, []);
}

/** Render again at this interval. */
export function useTicks(milliseconds: number): void {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
}

/** Keys, by their lower-case names, that act unless the person is typing. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const target = event.target as Element;
      const action = latest.current[event.key.toLowerCase()];
      const typing = target.closest("textarea, select, dialog, input:not([type=range], [type=checkbox])");
      const pressing = event.key === " " && target.closest("button, a, input");
      if (!action || typing || pressing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

/** What `load` gives, loaded anew when the window regains the focus and when `key` changes. */
export function useLoaded<T>(load: () => Promise<T>, key: unknown = 0): T | undefined {
  const [loaded, setLoaded] = useState<T>();
  const [newest] = useState(newestOnly);
  useEffect(() => {
    const refresh = () => void newest(load()).then(setLoaded, () => {});
    refresh();
    addEventListener("focus", refresh);
    return () => removeEventListener("focus", refresh);
  }, [key]);
  return loaded;
}
