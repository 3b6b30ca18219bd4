import { labelToken } from "../../shell/theme";
import type { Feed } from "../feed";
import { useTicks } from "../hooks";
import { labelClass } from "../status";
import type { Detection } from "../types";

const HOLD_SECONDS = 2.5;

export function meaningOf(event: Detection): string {
  if (event.false_alarm) return "Marked as a false alarm";
  if (event.outcome === "trigger") return "The trigger";
  if (event.outcome === "unarmed") return "Ignored: not armed";
  return event.outcome === "late" ? "Ignored: it arrived late" : event.command;
}

/** The gesture of the moment, in type that can be read across a room. */
export function Current({ feed, canEdit }: { feed: Feed; canEdit: boolean }) {
  useTicks(200);
  const device = feed.device.value;
  const [now, events] = [feed.now(), feed.events.value];
  const event = events[0] && now - events[0].announced < HOLD_SECONDS ? events[0] : undefined;
  const trigger = events.find(({ outcome }) => outcome === "trigger");
  const armed = trigger && device.trigger ? trigger.end + device.armed_seconds - now : 0;
  if (!device.labels.length) {
    return (
      <section class="card current">
        <h2>{device.model ? "The model is not trained yet" : "No model yet"}</h2>
        <p class="muted">
          {device.model
            ? "It joins the stream as soon as its training ends."
            : "The signals stream, but nothing recognises gestures in them."}
        </p>
        {canEdit && !device.model && (
          <a class="button primary" href="#record">
            Record gestures to train one
          </a>
        )}
      </section>
    );
  }
  const counts = event && event.outcome !== "unarmed" && event.outcome !== "late";
  return (
    <section
      class={`card current ${counts ? `announced ${labelClass(device, event.label)}` : ""}`}
      aria-label="Current gesture"
    >
      <div role="status">
        <p class={`gesture-name ${counts ? "" : "muted"}`}>{event?.label ?? "No gesture"}</p>
        <p class="command">{event && meaningOf(event)}</p>
      </div>
      {device.trigger && (
        <p class={`badge ${armed > 0 ? "good" : ""}`}>
          {armed > 0 ? `Armed for ${Math.ceil(armed)} s` : `Make “${device.trigger}” to arm the others`}
        </p>
      )}
    </section>
  );
}

interface GesturesProps {
  feed: Feed;
  onMissed?(label: string): void;
  onCue?(label: string): void;
}

/** The model's gestures, their commands, and how likely each is now. */
export function Gestures({ feed, onMissed, onCue }: GesturesProps) {
  useTicks(150);
  const rows = feed.probabilities;
  const now = (index: number) => (feed.flowing.value && rows.length ? rows.value(rows.length - 1, index + 1) : 0);
  return (
    <section class="card stack tight">
      <h2>Gestures</h2>
      {onMissed && (
        <p class="help">
          Did it miss one, or take it for another? Press its number at once, and the next training learns from it.
        </p>
      )}
      <ul class="gestures">
        {feed.device.value.labels.map(({ name, colour, command }, index) => (
          <li key={name} class={labelToken(colour)}>
            <span class="label">{name}</span>
            <progress value={now(index)} aria-label={`Probability of ${name}`} />
            {onCue && (
              <button type="button" class="small quiet" onClick={() => onCue(name)}>
                Try <span class="sr-only">{name}</span>
              </button>
            )}
            {onMissed && (
              <button type="button" class="small quiet" onClick={() => onMissed(name)}>
                Missed <span class="sr-only">{name}</span> {index < 9 && <kbd>{index + 1}</kbd>}
              </button>
            )}
            {command && <p class="help">{command}</p>}
          </li>
        ))}
      </ul>
    </section>
  );
}
