import type { ComponentChildren } from "preact";
import { followJob } from "../../jobs/follow";
import { api } from "../../shell/api";
import { attempt } from "../../shell/requests";
import { toast } from "../../shell/toast";
import type { Feed } from "../feed";
import { useKeys } from "../hooks";
import type { Capture } from "../requests";
import { Faults } from "../status";
import type { Detection, Page } from "../types";
import { Probabilities, Signals } from "./charts";
import { Offer, Recognition, Saving } from "./controls";
import { Current, Gestures } from "./current";
import { Log } from "./log";
import { Wearer } from "./wearer";

export function Dashboard({ feed, page, offline }: { feed: Feed; page: Page; offline: ComponentChildren }) {
  const device = feed.device.value;
  const path = `/api/devices/${device.id}/`;
  const correct = (correction: object, done: string, then = () => {}) =>
    attempt(async () => {
      const { job } = await api<Capture>("POST", `${path}corrections/`, correction);
      then();
      toast(`${done} The next training on the model's data set learns from it.`, "success");
      const { error } = await followJob(job ?? 0);
      if (error) toast(error, "error");
    });
  const markFalse = ({ number, label }: Detection) =>
    correct({ false_alarm: number }, `Marked “${label}” as a false alarm.`, () =>
      feed.amend(number, { false_alarm: true }),
    );
  const markMissed = (label: string) => correct({ missed: label }, `Marked a missed “${label}”.`);
  const cue = (label: string) => {
    const start = feed.now();
    void attempt(() => api("POST", `${path}cue/`, { gestures: [{ label, start, end: start + 1.5 }], until: start }));
  };
  const corrects = page.canAnnotate && device.online;
  const numbered = device.labels.slice(0, 9).map(({ name }, index) => [`${index + 1}`, () => markMissed(name)]);
  const markLast = () => feed.events.value[0] && markFalse(feed.events.value[0]);
  useKeys(corrects ? { f: markLast, ...Object.fromEntries(numbered) } : {});

  const stream = offline ? null : device.stream;
  const recognises = device.labels.length > 0;
  return (
    <>
      {device.online && <Faults status={feed.status.value} />}
      {page.canEdit && location.search.includes("model=") && <Offer device={device} />}
      <div class="dashboard">
        <div class="stack">
          {offline}
          {stream && (
            <>
              <div class="glance">
                <Current feed={feed} canEdit={Boolean(page.canEdit)} />
                <Wearer feed={feed} stream={stream} />
              </div>
              {recognises && <Probabilities feed={feed} />}
              <Signals feed={feed} />
            </>
          )}
          {page.canEdit && (
            <div class="glance controls">
              <Recognition device={device} />
              <Saving feed={feed} />
            </div>
          )}
        </div>
        {(recognises || feed.events.value.length > 0) && (
          <div class="stack aside">
            <Log feed={feed} downloads={!page.shared} onFalseAlarm={corrects ? markFalse : undefined} />
            {recognises && (
              <Gestures
                feed={feed}
                onMissed={corrects ? markMissed : undefined}
                onCue={page.canEdit && stream?.simulated ? cue : undefined}
              />
            )}
          </div>
        )}
      </div>
    </>
  );
}
