// What the wearer sees during a part.
import type { Feed } from "../feed";
import { useKeys, useTicks } from "../hooks";
import { Picture } from "./face";
import { type Plan, secondsOf } from "./plan";
import type { Take } from "./take";

interface Props {
  feed: Feed;
  plan: Plan;
  take: Take;
  onFinish(complete: boolean): void;
  onRestart(): void;
}

/** The time is a prop, because a component that reads signals is drawn again only when one of them or a prop changes. */
function Prompt({ now, plan, take }: { now: number; plan: Plan; take: Take }) {
  const trial = take.trial.value;
  if (!trial) return <p class="instruction">{take.paused.value || "Rest"}</p>;
  const acting = now >= trial.start;
  const left = acting ? (trial.end - now) / plan.actSeconds : 1 - (trial.start - now) / plan.prepareSeconds;
  return (
    <div class={`prompt ${acting ? "acting" : ""}`}>
      <Picture gesture={trial.gesture} />
      <div class="stack tight" aria-live="assertive" aria-atomic="true">
        <p class="command">{acting ? "Now" : "Get ready for"}</p>
        <p class="gesture-name">{trial.gesture.name}</p>
      </div>
      <progress value={Math.max(0, left)} aria-hidden="true" />
    </div>
  );
}

export function Stage({ feed, plan, take, onFinish, onRestart }: Props) {
  const { part } = take;
  useTicks(40);
  const elapsed = feed.now() - take.began;
  const prompted = part.kind === "prompted";
  const toggle = () => (take.paused.value ? take.resume() : take.pause());
  const redo = prompted ? () => take.redo() : onRestart;
  const confirm = part.kind === "self-paced" ? () => onFinish(true) : undefined;
  useKeys({ r: redo, " ": prompted ? toggle : confirm });
  const count = prompted
    ? `${take.done.value.length} of ${part.gestures.length}`
    : `${Math.floor(elapsed)} of ${Math.round(secondsOf(part, plan))} s`;
  return (
    <>
      <div class="stage">
        {prompted && <Prompt now={feed.now()} plan={plan} take={take} />}
        {part.kind === "background" && <p class="instruction">{part.advice}</p>}
        {part.kind === "self-paced" && (
          <ol class="pictures numbered">
            {part.gestures.map((gesture, index) => (
              <li key={index}>
                <Picture gesture={gesture} />
                <span>
                  {index + 1}. {gesture.name}
                </span>
              </li>
            ))}
          </ol>
        )}
      </div>
      <div class="overall">
        <progress
          value={prompted ? take.done.value.length / part.gestures.length : elapsed / secondsOf(part, plan)}
          aria-label="This part"
        />
        <span class="help number">{count}</span>
      </div>
      <p class="row" data-once>
        {confirm && (
          <button type="button" class="primary" onClick={confirm}>
            I made them all <kbd>Space</kbd>
          </button>
        )}
        {prompted && (
          <button type="button" onClick={toggle}>
            {take.paused.value ? "Go on" : "Pause"} <kbd>Space</kbd>
          </button>
        )}
        <button type="button" onClick={redo}>
          {prompted ? "Redo the last gesture" : "Start this part again"} <kbd>R</kbd>
        </button>
        <button type="button" class="quiet" onClick={() => onFinish(false)}>
          End this part early
        </button>
      </p>
    </>
  );
}
