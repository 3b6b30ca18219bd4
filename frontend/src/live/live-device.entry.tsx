// One device. Its parts share one page, because a sensor that streams from this browser stops when the page is left.
import "./live.css";
import "./dashboard/dashboard.css";
import "./guided/guided.css";
import { effect, signal } from "@preact/signals";
import { render } from "preact";
import { pageData } from "../shell/api";
import { Connect, startSimulator } from "./connect";
import { Dashboard } from "./dashboard/dashboard";
import { Feed } from "./feed";
import { Guided } from "./guided/guided";
import { Settings } from "./settings";
import { Streaming } from "./sources/choices";
import { Connection } from "./sources/connection";
import { Badges, Figures } from "./status";
import type { Page } from "./types";

const TABS = {
  dashboard: "Dashboard",
  connect: "Connect",
  record: "Record gestures",
  settings: "Sharing and settings",
};

const page = pageData<Page>("live-data");
const feed = new Feed(page.socket, page.device);
const connection = new Connection(`/ws/devices/${page.device.id}/stream/`);
const tab = signal("dashboard");

function followAddress(): void {
  const asked = location.hash.slice(1);
  tab.value = page.canEdit && Object.hasOwn(TABS, asked) ? asked : "dashboard";
}
addEventListener("hashchange", followAddress);
followAddress();
effect(() => {
  if (connection.state.value === "streaming" && tab.peek() === "connect") location.hash = "dashboard";
});

function Offline() {
  const { stream, model } = feed.device.value;
  const simulate = () =>
    startSimulator(connection, page.device.id, stream?.layout.bodies.length ? "hand" : "eyewear", 1);
  const simulates = stream ? stream.simulated : page.demo;
  return (
    <section class="empty">
      <h2>{stream ? "The device is offline" : "Nothing streams yet"}</h2>
      {page.canEdit ? (
        <>
          <p>
            {simulates
              ? "A simulated wearer makes a gesture every few seconds, for as long as this page is open."
              : "Connect a serial sensor, a phone or a headset from this browser, or stream from any program."}
          </p>
          <p class="row">
            {(simulates || !(stream || model)) && (
              <button type="button" class={simulates ? "primary" : ""} onClick={simulate}>
                Start the simulated {stream?.layout.bodies.length ? "hand" : "eyewear"}
              </button>
            )}
            <a class={`button ${simulates ? "" : "primary"}`} href="#connect">
              Connect a sensor
            </a>
          </p>
        </>
      ) : (
        <p>Its signals and gestures appear here as soon as it connects.</p>
      )}
    </section>
  );
}

function App() {
  const device = feed.device.value;
  const problem = connection.error.value || device.problem;
  if (feed.state.value === "revoked") {
    return (
      <section class="empty">
        <h1>This dashboard is closed</h1>
        <p>{page.shared ? "Its link was revoked." : "The device was deleted, or you may no longer see it."}</p>
      </section>
    );
  }
  const offline = !device.online && connection.state.value === "idle" && <Offline />;
  return (
    <>
      <div class="page-header">
        <div>
          <p class="crumbs">
            {page.shared ? "Kinesics, read only" : <a href={`/projects/${device.project}/live/`}>Live</a>}
          </p>
          <div class="row">
            <h1>{device.name}</h1>
            <Badges device={device} />
          </div>
        </div>
        <Figures status={feed.status.value} online={device.online} />
      </div>
      {page.canEdit && (
        <div class="tab-row">
          <nav class="tabs" aria-label="Device">
            {Object.entries(TABS).map(([name, title]) => (
              <a key={name} href={`#${name}`} aria-current={tab.value === name ? "page" : undefined}>
                {title}
              </a>
            ))}
          </nav>
          <Streaming connection={connection} />
        </div>
      )}
      {feed.state.value === "offline" && <p class="notice warning">The server cannot be reached. Trying again.</p>}
      {problem && (
        <p class="notice error" role="alert">
          {problem}
        </p>
      )}
      {tab.value === "dashboard" && <Dashboard feed={feed} page={page} offline={offline} />}
      {tab.value === "connect" && <Connect device={device} connection={connection} />}
      {page.canEdit && <Guided feed={feed} shown={tab.value === "record"} offline={offline} />}
      {tab.value === "settings" && <Settings device={device} />}
    </>
  );
}

render(<App />, document.getElementById("live") as HTMLElement);
