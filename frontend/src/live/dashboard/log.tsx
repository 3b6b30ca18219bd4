import type { Feed } from "../feed";
import { labelClass } from "../status";
import type { Detection } from "../types";
import { meaningOf } from "./current";

const CORRECTABLE_SECONDS = 80;

function timeOf({ announced }: Detection): string {
  const date = new Date(announced * 1000);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { hourCycle: "h23" })
    : date.toLocaleDateString();
}

interface Props {
  feed: Feed;
  downloads: boolean;
  onFalseAlarm?(event: Detection): void;
}

export function Log({ feed, downloads, onFalseAlarm }: Props) {
  const [device, events] = [feed.device.value, feed.events.value];
  return (
    <section class="card stack tight">
      <div class="row spread">
        <h2>Events</h2>
        {onFalseAlarm && (
          <p class="help">
            <kbd>F</kbd> marks the last one as a false alarm.
          </p>
        )}
      </div>
      {events.length ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <ol class="log" tabIndex={0} aria-label="Event log, newest first">
          {events.map((event) => (
            <li key={event.number} class={event.false_alarm ? "false" : ""}>
              <time class="help">{timeOf(event)}</time>
              <span>
                <span class={`label ${labelClass(device, event.label)}`}>{event.label}</span>
                <span class="help">{meaningOf(event)}</span>
              </span>
              <span class="help number" title="Confidence">
                {Math.round(event.confidence * 100)}%
              </span>
              {onFalseAlarm && (
                <button
                  type="button"
                  class="small quiet"
                  disabled={event.false_alarm || feed.now() - event.start > CORRECTABLE_SECONDS}
                  title="Mark as a false alarm"
                  onClick={() => onFalseAlarm(event)}
                >
                  Mark false
                </button>
              )}
            </li>
          ))}
        </ol>
      ) : (
        <p class="muted">Each gesture that the model recognises is listed here.</p>
      )}
      {downloads && events.length > 0 && (
        <a class="help" href={`/devices/${device.id}/events.csv`} download>
          Download the last 30 days (CSV)
        </a>
      )}
    </section>
  );
}
