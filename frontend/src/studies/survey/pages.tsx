import { useId, useRef, useState } from "preact/hooks";
import {
  Folded,
  Limit,
  Next,
  numbered,
  Options,
  type PageProps,
  Picture,
  Prose,
  Remark,
  replaced,
  Title,
} from "./parts";

export function ConsentPage({ page, value, nudge, say, change, start }: PageProps<"consent">) {
  const id = useId();
  const lacksId = nudge?.word === "bad_id";
  return (
    <>
      <Title>{say("consent")}</Title>
      <Remark text={nudge?.word === "new_terms" && say("new_terms")} />
      <Prose html={page.html} />
      {page.asks_id && (
        <div class="field" data-nudged={lacksId ? "" : undefined}>
          <label for={id}>{say("your_id")}</label>
          <p class="help" id={`${id}-help`}>
            {say("your_id_help")}
          </p>
          <input
            id={id}
            value={value.text ?? ""}
            maxLength={128}
            autocomplete="off"
            autocapitalize="off"
            spellcheck={false}
            aria-invalid={lacksId}
            aria-describedby={`${id}-help ${id}-remark`}
            onInput={(event) => change({ text: event.currentTarget.value })}
          />
          <Remark id={`${id}-remark`} text={lacksId && say("bad_id")} />
        </div>
      )}
      {page.clip_consent && (
        <label class="check">
          <input
            type="checkbox"
            checked={!!value.choices?.length}
            onChange={(event) => change({ choices: event.currentTarget.checked ? [0] : [] })}
          />
          {page.clip_consent}
        </label>
      )}
      <div class="buttons">
        <Next label={say("agree")} />
        <button type="button" onClick={() => start({ consents: false, clips: false, worker_id: "" })}>
          {say("decline")}
        </button>
      </div>
    </>
  );
}

export function TextPage({ page, say }: PageProps<"text">) {
  return (
    <>
      <Title>{page.heading}</Title>
      <Prose html={page.html} />
      <Next label={say("next")} />
    </>
  );
}

export function QuizPage({ page, value, nudge, say, change }: PageProps<"quiz">) {
  const choices = value.choices ?? [];
  return (
    <>
      <Title>{say("quiz")}</Title>
      <p class={page.failed ? "remark" : "muted"} role={page.failed ? "alert" : undefined}>
        {page.failed && `${say("quiz_wrong")} `}
        {say("tries", { tries: page.tries_left })}
      </p>
      {page.questions.map(({ question, options }, place) => (
        <Options
          key={place}
          legend={question}
          options={numbered(options)}
          chosen={[choices[place]]}
          remark={nudge?.place === place && say(nudge.word)}
          choose={([choice]) => change({ choices: replaced(choices, place, choice ?? null) })}
        />
      ))}
      <Folded title={say("briefing")} html={page.briefing} />
      <Folded title={say("reference")} html={page.reference} />
      <Next label={say("next")} />
    </>
  );
}

export function QuestionPage({ page, value, nudge, say, change }: PageProps<"question">) {
  const id = useId();
  const title = (
    <Title id={id}>
      {page.question} {!page.required && <small>({say("optional")})</small>}
    </Title>
  );
  const field = {
    value: value.text ?? "",
    maxLength: page.max_length,
    "aria-labelledby": id,
    "aria-required": page.required,
    "aria-invalid": !!nudge,
    "aria-describedby": nudge ? `${id}-remark` : undefined,
    onInput: (event: Event) => change({ text: (event.currentTarget as HTMLInputElement).value }),
  };
  return (
    <>
      {page.options.length ? (
        <Options
          legend={title}
          options={numbered(page.options)}
          chosen={value.choices ?? []}
          several={page.takes === "several"}
          remark={nudge && say(nudge.word)}
          choose={(choices) => change({ choices })}
        />
      ) : (
        <>
          {title}
          <div class="field" data-nudged={nudge ? "" : undefined}>
            {page.takes === "number" ? (
              <input inputMode="decimal" autocomplete="off" {...field} />
            ) : (
              <textarea rows={5} dir="auto" {...field} />
            )}
            <Limit text={value.text} limit={page.max_length} say={say} />
            <Remark id={`${id}-remark`} text={nudge && say(nudge.word)} />
          </div>
        </>
      )}
      <Next label={say("next")} />
    </>
  );
}

export function GesturePage({ page, value, nudge, say, change }: PageProps<"gesture">) {
  return (
    <>
      <Title>{page.description}</Title>
      <Picture shown={page} />
      <Options
        legend={page.prompt}
        options={page.options}
        chosen={value.choices ?? []}
        remark={nudge && say(nudge.word)}
        choose={(choices) => change({ choices })}
      />
      <Next label={say("next")} />
    </>
  );
}

export function UnavailablePage({ page, say }: PageProps<"unavailable">) {
  return (
    <>
      <Title>{say(page.reason)}</Title>
      {page.reason === "full" && <p>{say("full_text")}</p>}
    </>
  );
}

export function EndPage({ page, say, restart, reload }: PageProps<"end"> & { restart(): void; reload(): void }) {
  const id = useId();
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  async function copy() {
    field.current?.select();
    await navigator.clipboard?.writeText(page.code).then(
      () => setCopied(true),
      () => {}, // the code is selected, so it can still be copied by hand
    );
  }
  return (
    <>
      <Title>{say(page.outcome)}</Title>
      <p>{say(`${page.outcome}_text`)}</p>
      {page.html && <Prose html={page.html} />}
      {page.code && (
        <div class="field">
          <label for={id}>{say("code")}</label>
          <div class="copy code">
            <input id={id} ref={field} readOnly value={page.code} />
            <button type="button" onClick={copy} aria-live="polite">
              {say("copy")} {isCopied && "✓"}
            </button>
          </div>
        </div>
      )}
      <div class="buttons">
        {page.redirect && (
          <a class="button primary next" href={page.redirect} rel="noreferrer">
            {say("leave")}
          </a>
        )}
        {page.outcome === "no_consent" ? (
          <button type="button" onClick={reload}>
            {say("reconsider")}
          </button>
        ) : (
          page.restarts && (
            <button type="button" onClick={restart}>
              {say("next_person")}
            </button>
          )
        )}
      </div>
    </>
  );
}
