import { useId, useState } from "preact/hooks";
import { Camera } from "./camera";
import { Folded, Limit, Next, type PageProps, Picture, Remark, replaced, Title } from "./parts";
import type { Proposal, Scale } from "./screen";

const PASTE_WORTH_ASKING = 15;

interface RatingProps {
  scale: Scale;
  mark: number | null | undefined;
  remark: string | false;
  rate(mark: number): void;
}

function Rating({ scale, mark, remark, rate }: RatingProps) {
  const id = useId();
  const points = Array.from({ length: scale.points }, (_, at) => at + 1);
  const meaning = (point: number) => (point === 1 ? scale.low : point === scale.points ? scale.high : "");
  return (
    <fieldset class="rating" aria-describedby={remark ? id : undefined} data-nudged={remark ? "" : undefined}>
      <legend dir="auto">{scale.question}</legend>
      <div class="points">
        {points.map((point) => (
          <label key={point}>
            <input
              type="radio"
              name={id}
              value={point}
              aria-label={meaning(point) ? `${point}, ${meaning(point)}` : undefined}
              checked={mark === point}
              onChange={() => rate(point)}
            />
            {point}
          </label>
        ))}
      </div>
      <p class="ends help" aria-hidden="true">
        <span>{scale.low}</span>
        <span>{scale.high}</span>
      </p>
      <Remark id={id} text={remark} />
    </fieldset>
  );
}

export function ReferentPage({ page, value, nudge, say, change, send, saveClip }: PageProps<"referent">) {
  const id = useId();
  const [filming, setFilming] = useState(0);
  const count = Math.min(page.most, Math.max(page.fewest, value.proposals?.length ?? 0));
  const fill = (given: Proposal[] = []) =>
    Array.from({ length: count }, (_, at) => given[at] ?? { text: "", ratings: [] });
  const proposals = fill(value.proposals);
  const edit = (place: number, alter: (before: Proposal) => Partial<Proposal>) =>
    change((before) => ({
      proposals: fill(before.proposals).map((each, at) => (at === place ? { ...each, ...alter(each) } : each)),
    }));
  const notePaste = (event: ClipboardEvent) =>
    change({ pasted: (value.pasted ?? 0) + (event.clipboardData?.getData("text").length ?? 0) });

  function add(button: HTMLButtonElement) {
    const { form } = button;
    change({ proposals: [...proposals, { text: "", ratings: [] }] });
    setTimeout(() => form?.querySelectorAll("textarea")[count]?.focus());
  }
  function removeLast(button: HTMLButtonElement) {
    button.form?.querySelectorAll("textarea")[count - 2]?.focus();
    change({ proposals: proposals.slice(0, -1) });
  }

  return (
    <>
      <div>
        <Title>{page.name}</Title>
        <p class="typed muted" dir="auto">
          {page.description}
        </p>
      </div>
      <Picture shown={page} />
      {proposals.map((proposal, place) => {
        const own = nudge?.place === place ? nudge.word : "";
        const isDoubted = own.startsWith("nudge_");
        const unrated = own === "rate" ? page.ratings.findIndex((_, at) => !proposal.ratings[at]) : -1;
        return (
          <div class="proposal" key={place}>
            {page.most > 1 && <h2 id={`${id}-${place}-title`}>{say("proposal", { number: place + 1 })}</h2>}
            <div class="field" data-nudged={isDoubted ? "" : undefined}>
              <label for={`${id}-${place}`} dir="auto">
                {page.most > 1 && <span class="sr-only">{say("proposal", { number: place + 1 })}: </span>}
                {page.prompt}
              </label>
              <p class="help" id={`${id}-${place}-hint`} dir="auto" hidden={!page.hint}>
                {page.hint}
              </p>
              <textarea
                id={`${id}-${place}`}
                rows={3}
                dir="auto"
                maxLength={page.max_length}
                value={proposal.text}
                aria-describedby={`${id}-${place}-hint${isDoubted ? ` ${id}-remark` : ""}`}
                onInput={(event) => edit(place, () => ({ text: event.currentTarget.value }))}
                onPaste={notePaste}
              />
              <Limit text={proposal.text} limit={page.max_length} say={say} />
              <Remark id={`${id}-remark`} text={isDoubted && say(own)} />
              {isDoubted && (own === "nudge_empty") === !proposal.text.trim() && (
                <button type="button" class="insist" onClick={() => send({ insists: true })}>
                  {say(own === "nudge_empty" ? "skip" : "keep")}
                </button>
              )}
            </div>
            {page.films && (
              <Camera
                say={say}
                wasFilmed={page.filmed.includes(place)}
                save={(clip) => saveClip(place, clip)}
                onBusy={(step) => setFilming((before) => before + step)}
              />
            )}
            {page.ratings.map((scale, at) => (
              <Rating
                key={at}
                scale={scale}
                mark={proposal.ratings[at]}
                remark={at === unrated && say("rate")}
                rate={(mark) => edit(place, ({ ratings }) => ({ ratings: replaced(ratings, at, mark) }))}
              />
            ))}
          </div>
        );
      })}
      {page.most > page.fewest && (
        <div class="buttons">
          {count < page.most && (
            <button type="button" onClick={(event) => add(event.currentTarget)}>
              {say("another")}
            </button>
          )}
          {count > page.fewest && (
            <button
              type="button"
              class="quiet"
              onClick={(event) => {
                if (page.films) void saveClip(count - 1, null);
                removeLast(event.currentTarget);
              }}
            >
              {say("remove")}: {say("proposal", { number: count })}
            </button>
          )}
        </div>
      )}
      {(value.pasted ?? 0) >= PASTE_WORTH_ASKING && (
        <label class="check">
          <input
            type="checkbox"
            checked={!!value.uses_tool}
            onChange={(event) => change({ uses_tool: event.currentTarget.checked })}
          />
          {say("tool")}
        </label>
      )}
      <Next label={say("next")} disabled={filming > 0} />
      <Folded title={say("reference")} html={page.reference} />
    </>
  );
}
