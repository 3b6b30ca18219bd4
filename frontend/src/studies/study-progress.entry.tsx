// The live part of a study's overview. It asks again every few seconds, which also works across web processes.
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ApiError, api, pageData } from "../shell/api";
import { ago, roughly } from "../shell/wording";

const EVERY_MS = 2000;

interface Progress {
  funnel: { name: string; count: number }[];
  quota: number | null;
  places_taken: number;
  answering: number;
  lapsed: number;
  screened: number;
  flagged: number;
  waiting: number;
  over_quota: number;
  simulated: number;
  median_seconds: number | null;
  latest: { id: number; participant: number; name: string; title: string; texts: string[]; at: string }[];
}

function Stat({ name, value, note, href }: { name: string; value: string | number; note: string; href?: string }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{value}</dd>
      <dd class="help">{href && value ? <a href={href}>{note}</a> : note}</dd>
    </div>
  );
}

function Overview({ id, progress: first }: { id: number; progress: Progress }) {
  const [progress, setProgress] = useState(first);
  const [isLive, setLive] = useState(true);
  useEffect(() => {
    async function ask() {
      try {
        if (!document.hidden) setProgress(await api<Progress>("GET", `/api/studies/${id}/progress/`));
        setLive(true);
      } catch (error) {
        setLive(false);
        if (error instanceof ApiError && [401, 403, 404].includes(error.status)) return;
      }
      setTimeout(ask, EVERY_MS);
    }
    setTimeout(ask, EVERY_MS);
  }, []);

  const { funnel, quota, median_seconds: seconds } = progress;
  const started = funnel[0]?.count ?? 0;
  const review = (show: string) => `/studies/${id}/participants/?show=${show}`;
  const places = quota ? `${Math.max(0, quota - progress.places_taken)} of ${quota} places free` : "No quota";
  if (!started) {
    return (
      <section class="empty">
        <h2>Nobody has started yet</h2>
        <p>
          Once people open the link and agree, you will see here how far they get and what they answer, as it happens.
        </p>
      </section>
    );
  }
  return (
    <>
      <dl class="card stats">
        <Stat
          name="Completed"
          value={funnel.at(-1)?.count ?? 0}
          note={places + (progress.over_quota ? `, ${progress.over_quota} over quota` : "")}
        />
        <Stat name="Answering now" value={progress.answering} note={`${progress.lapsed} more went silent`} />
        <Stat name="Screened out" value={progress.screened} note="See who" href={review("screened")} />
        <Stat name="Flagged" value={progress.flagged} note="See why" href={review("flagged")} />
        <Stat name="To review" value={progress.waiting} note="Approve or reject" href={review("waiting")} />
        <Stat name="Median time" value={seconds === null ? "–" : roughly(seconds)} note="Of those who completed" />
      </dl>
      <div class="grid two watch">
        <section class="card stack">
          <h2>How far people get</h2>
          <ol class="funnel">
            {funnel.map(({ name, count }) => (
              <li key={name}>
                <span>{name}</span>
                <span class="number">
                  <b>{count}</b> <span class="muted">· {Math.round((100 * count) / started)}%</span>
                </span>
                <progress max={started} value={count} aria-hidden="true" />
              </li>
            ))}
          </ol>
          <p class="help">
            A big step between two bars shows where people leave, or where they still are.
            {progress.simulated > 0 && ` ${progress.simulated} of these people are simulated.`}
          </p>
        </section>
        <section class="card stack">
          <div class="row spread">
            <h2>Latest answers</h2>
            <span class={isLive ? "badge good" : "badge warn"} role="status">
              {isLive ? "Live" : "No connection"}
            </span>
          </div>
          {!progress.latest.length && <p class="muted">Nobody has reached the first task yet.</p>}
          <ol class="arrivals">
            {progress.latest.map((answer) => (
              <li key={answer.id} class={answer.id > (first.latest[0]?.id ?? 0) ? "fresh" : ""}>
                <p class="help">
                  <a href={`/participants/${answer.participant}/`}>{answer.name}</a> · {answer.title} ·{" "}
                  {ago((Date.now() - Date.parse(answer.at)) / 1000)}
                </p>
                <p class={answer.texts.length ? "typed" : "muted"} dir="auto">
                  {answer.texts.join("\n") || "Skipped"}
                </p>
              </li>
            ))}
          </ol>
        </section>
      </div>
    </>
  );
}

const data = pageData<{ id: number; progress: Progress }>("progress-data");
render(<Overview {...data} />, document.getElementById("progress") as HTMLElement);
