import { signal, useSignalEffect } from "@preact/signals";
import { ApiError, api } from "../../shell/api";
import { labelToken } from "../../shell/theme";
import { count } from "../../shell/wording";
import { finishing } from "../commands";
import { isMember, page } from "../page";
import { goTo } from "../playback";
import { connection, isComplete, mayWrite, outbox, range, sheet } from "../state";
import { colourOfPerson } from "../timeline/layout";
import { Button } from "./parts";

function People() {
  const people = new Map(connection.peers.value.map((peer) => [peer.name, peer]));
  return (
    <div class="people">
      {[...people.values()].map(({ name, playhead }) => (
        <button
          key={name}
          type="button"
          class={labelToken(colourOfPerson(name))}
          title={`${name} is here. Go to their playhead`}
          aria-label={`${name} is here`}
          onClick={() => goTo(playhead)}
        >
          {[...name][0]?.toUpperCase()}
        </button>
      ))}
    </div>
  );
}

/** A browser cannot tell a socket that was refused from a network that is down, so the API is asked which it is. */
const refusal = signal("");

async function findRefusal(): Promise<void> {
  const status = await api("GET", `/api/sheets/${sheet.id}/edits/?limit=1`).catch(
    (error) => error instanceof ApiError && error.status,
  );
  refusal.value =
    status === 401 ? "Signed out: reload to sign in" : status === 404 ? "No longer open to you: reload" : "";
}

function describeSaving(): [look: string, text: string] {
  const [state, unsaved] = [connection.state.value, sheet.unsaved.value.length];
  const kept = `${count(unsaved, "edit")} ${outbox.isDurable ? "kept on this device" : "lost if this tab is closed"}`;
  if (state === "revoked" || state === "offline") {
    const cause = refusal.value || (state === "offline" ? "Offline" : "No longer open to you");
    return [cause === "Offline" ? "warn" : "bad", unsaved ? `${cause} · ${kept}` : cause];
  }
  if (sheet.conflicts.value.length) return ["bad", `${count(sheet.conflicts.value.length, "edit")} not saved`];
  if (state === "connecting") return ["", "Connecting…"];
  return ["", unsaved ? "Saving…" : mayWrite.value ? "Saved" : "Read only"];
}

function Saving() {
  useSignalEffect(() => {
    refusal.value = "";
    if (!isMember || !["offline", "revoked"].includes(connection.state.value)) return;
    const timer = setInterval(findRefusal, 3000);
    return () => clearInterval(timer);
  });
  const [look, text] = describeSaving();
  return (
    <span id="saving" class={look ? `badge ${look}` : "help"} role={look ? "alert" : undefined}>
      {text}
    </span>
  );
}

function Complete() {
  const isWhole = isComplete.value && !range.value;
  return (
    <Button does={finishing.complete} look="" icon="tick" pressed={isWhole}>
      {isWhole ? "Complete" : range.value ? "Mark stretch complete" : "Mark complete"}
    </Button>
  );
}

/** The right half of the top bar. */
export function Tools() {
  const canFinish = (page.mode === "blind" || page.mode === "settle") && mayWrite.value;
  return (
    <>
      <People />
      <Saving />
      <div class="group">
        {page.may_write && <Button does={finishing.undo} icon="undo" />}
        {page.may_write && <Button does={finishing.redo} icon="redo" />}
        <Button does={finishing.keys} icon="keys" />
      </div>
      {page.mode === "shared" && <Complete />}
      <Button does={finishing.goOn} look={canFinish ? "" : "primary"}>
        {canFinish ? "Skip" : page.urls.labels ? "Next recording" : "Continue"}
      </Button>
      {sheet.stage.value === "open" && (
        <Button does={finishing.handIn} look="primary">
          Hand in
        </Button>
      )}
      <Button does={finishing.settle} look="primary">
        Settle
      </Button>
    </>
  );
}
