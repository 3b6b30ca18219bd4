import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { explain } from "../../shell/api";
import { keepDraft, readDraft } from "./drafts";
import { ConsentPage, EndPage, GesturePage, QuestionPage, QuizPage, TextPage, UnavailablePage } from "./pages";
import { ReferentPage } from "./referent-page";
import type { Consent, Screen, Transport, Value } from "./screen";
import "./survey.css";

const REDIRECT_AFTER_MS = 3000; // long enough to hear "Thank you" and to see the code

interface Props {
  first: Screen;
  transport: Transport;
  /** Beside the builder, where the window's title and scrolling are not ours. */
  isEmbedded?: boolean;
}

export function Survey({ first, transport, isEmbedded }: Props) {
  const restore = (screen: Screen) => (transport.isPreview || screen.turn < 0 ? {} : readDraft(screen));
  const [screen, setScreen] = useState(first);
  const [value, setValue] = useState<Value>(() => restore(first));
  const [notice, setNotice] = useState("");
  const [isOnline, setOnline] = useState(true);
  const [isSending, setSending] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  // Handlers read these, since two events can come before the next drawing.
  const now = useRef({ screen, value, isSending });
  const insistedOn = useRef("");
  const { page } = screen;

  const say = (word: string, fill: Record<string, number> = {}) =>
    (screen.words[word] ?? "").replace(/\{(\w+)\}/g, (whole, name) => String(fill[name] ?? whole));

  function change(changes: Value | ((before: Value) => Value)) {
    const before = now.current.value;
    now.current.value = { ...before, ...(typeof changes === "function" ? changes(before) : changes) };
    setValue(now.current.value);
    if (!transport.isPreview && screen.turn >= 0) keepDraft(screen, now.current.value);
  }

  function show(next: Screen) {
    const before = now.current.screen;
    if (next.turn !== before.turn || next.page.kind !== before.page.kind) {
      const { uses_tool } = now.current.value;
      now.current.value = { uses_tool, ...restore(next) };
      setValue(now.current.value);
    }
    now.current.screen = next;
    setScreen(next);
    setNotice(next.superseded ? (next.words.other_tab ?? "") : "");
  }

  async function call(request: () => Promise<Screen>) {
    if (now.current.isSending) return;
    now.current.isSending = true;
    setSending(true);
    try {
      const next = await request();
      show(next);
      // A debriefing is to be read, and a refusal can be reconsidered, so both wait for the button.
      if (next.page.kind === "end" && next.page.redirect && !next.page.html && next.page.outcome !== "no_consent") {
        const { redirect } = next.page;
        setTimeout(() => location.assign(redirect), REDIRECT_AFTER_MS);
      }
    } catch (error) {
      setNotice(explain(error));
    }
    now.current.isSending = false;
    setSending(false);
  }

  const start = (consent: Consent) => call(() => transport.start(screen, consent));
  function send(changes: Value = {}) {
    // Having insisted once, a person who is then asked for a rating is not nudged again for the same texts.
    const texts = JSON.stringify([screen.turn, now.current.value.proposals?.map((each) => each.text)]);
    if (changes.insists) insistedOn.current = texts;
    const { text = "", choices } = now.current.value;
    if (page.kind === "consent") return start({ consents: true, clips: !!choices?.length, worker_id: text });
    return call(() => transport.answer(screen, { ...now.current.value, insists: insistedOn.current === texts }));
  }

  useEffect(() => {
    async function catchUp() {
      if (document.hidden || now.current.isSending) return;
      const next = await transport.refresh?.(now.current.screen).catch(() => undefined);
      if (next && next.turn > now.current.screen.turn && !now.current.isSending) show({ ...next, superseded: true });
    }
    const stop = new AbortController();
    document.addEventListener("visibilitychange", catchUp, stop);
    addEventListener("connection", (event) => setOnline((event as CustomEvent<boolean>).detail), stop);
    return () => stop.abort();
  }, []);

  useLayoutEffect(() => {
    const title = form.current?.querySelector("h1");
    if (!isEmbedded) document.title = [title?.textContent, screen.title].filter(Boolean).join(" · ");
    if (screen === first) return;
    const nudged = form.current?.querySelector("[data-nudged]");
    if (nudged) {
      nudged.querySelector<HTMLElement>("textarea, input")?.focus({ preventScroll: true });
      nudged.scrollIntoView({ block: isEmbedded ? "nearest" : "center" });
    } else {
      title?.focus({ preventScroll: true });
      (isEmbedded ? form.current?.parentElement?.parentElement : window)?.scrollTo(0, 0);
    }
  }, [screen]);

  const saveClip = (place: number, clip: Blob | null) => transport.saveClip(screen, place, clip);
  const shared = { value, nudge: screen.nudge, say, change, send, start, saveClip };
  const isUnderWay = screen.turn >= 0 && page.kind !== "end";
  const progress = say("progress", { page: screen.step + 1, pages: screen.steps });
  return (
    <div class="survey" lang={screen.language}>
      <header>
        <p dir="auto">{screen.title}</p>
        {isUnderWay && <p aria-hidden="true">{progress}</p>}
        {isUnderWay && <progress max={screen.steps} value={screen.step} aria-label={progress} />}
      </header>
      <div role="alert" class="alerts">
        {(!isOnline || notice) && <p class="remark">{isOnline ? notice : say("offline")}</p>}
      </div>
      <form
        ref={form}
        key={`${screen.turn} ${page.kind}`}
        noValidate
        // What waits for the connection is sent as it was, so a change made now would be lost.
        inert={isSending && !isOnline}
        data-once
        data-page={page.kind}
        data-turn={screen.turn}
        aria-busy={isSending}
        onSubmit={(event) => {
          event.preventDefault();
          if (page.kind !== "end") void send();
        }}
        onKeyDown={(event) => {
          if (event.key === "Enter" && !event.repeat && (event.ctrlKey || event.metaKey)) {
            event.currentTarget.querySelector<HTMLElement>("[type=submit]")?.click();
          }
        }}
      >
        {page.kind === "consent" && <ConsentPage page={page} {...shared} />}
        {page.kind === "text" && <TextPage page={page} {...shared} />}
        {page.kind === "quiz" && <QuizPage page={page} {...shared} />}
        {page.kind === "question" && <QuestionPage page={page} {...shared} />}
        {page.kind === "referent" && <ReferentPage page={page} {...shared} />}
        {page.kind === "gesture" && <GesturePage page={page} {...shared} />}
        {page.kind === "unavailable" && <UnavailablePage page={page} {...shared} />}
        {page.kind === "end" && (
          <EndPage page={page} {...shared} restart={transport.restart} reload={() => show({ ...first })} />
        )}
      </form>
      {transport.isPreview && (
        <footer lang="en">
          <span>Preview. Nothing is stored.</span>
          {isUnderWay && (
            <button type="button" class="small" onClick={() => call(() => transport.answer(screen, null))}>
              Skip the page
            </button>
          )}
          <button type="button" class="small" onClick={transport.restart}>
            Start again
          </button>
        </footer>
      )}
    </div>
  );
}
