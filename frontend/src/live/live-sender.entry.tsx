// The page that makes a phone or headset a device. Its token follows the # in the address.
import "./live.css";
import { render } from "preact";
import { SensorChoices, Streaming } from "./sources/choices";
import { Connection } from "./sources/connection";

const token = location.hash.slice(1);
const connection = new Connection("/ws/stream/", token);

// Whoever wears a headset cannot see the prompts of guided recording.
connection.onCue = ({ gestures }) => {
  if (gestures.length === 1) window.speechSynthesis?.speak(new SpeechSynthesisUtterance(gestures[0]?.label));
};

function Sender() {
  const heard = connection.heard.value;
  if (!token) return <p class="notice error">This link is not complete. Copy it again from the device's page.</p>;
  if (connection.state.value === "idle") {
    return (
      <>
        {connection.error.value && (
          <p class="notice error" role="alert">
            {connection.error.value}
          </p>
        )}
        <SensorChoices connection={connection} />
      </>
    );
  }
  return (
    <>
      <Streaming connection={connection} />
      <p class="gesture-name" aria-live="polite">
        {heard?.label ?? "…"}
      </p>
      <p class="muted">{heard?.command || "Keep this page open and in front. Recognised gestures appear here."}</p>
    </>
  );
}

render(<Sender />, document.getElementById("live") as HTMLElement);
