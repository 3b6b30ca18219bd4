// A card for each kind of sensor that a browser can read.
import type { ComponentChildren } from "preact";
import { useLoaded } from "../hooks";
import { Field, fieldsOf } from "../parts";
import type { Connection } from "./connection";
import { type Hands, handSensor, whyNoHands } from "./hands";
import { motionSensor, whyNoMotion } from "./motion";
import { serialSensor, whyNoSerial } from "./serial";

interface ChoiceProps {
  title: string;
  about: string;
  verb: string;
  lacking?: string;
  onStart(fields: Record<string, string>): void;
  children?: ComponentChildren;
}

export function Choice({ title, about, verb, lacking, onStart, children }: ChoiceProps) {
  return (
    <form class="card stack" aria-label={title} onSubmit={(event) => onStart(fieldsOf(event))}>
      <div class="stack tight">
        <h2>{title}</h2>
        <p class="muted">{about}</p>
      </div>
      {lacking ? (
        <p class="notice foot">{lacking}</p>
      ) : (
        <>
          {children}
          <button type="submit" class="primary foot">
            {verb}
          </button>
        </>
      )}
    </form>
  );
}

export function SensorChoices({ connection }: { connection: Connection }) {
  const noHands = useLoaded(whyNoHands);
  const startSerial = ({ kind, baud, names = "" }: Record<string, string>) => {
    const format = kind === "eyewear" ? { layout: "eyewear", rate: 100 } : {};
    const options = { baudRate: Number(baud), names: names.split(/\s*,\s*/).filter(Boolean), ...format };
    void connection.start("The serial port", serialSensor(options));
  };
  return (
    <>
      <Choice
        title="Serial port"
        about="USB or Bluetooth serial. The device prints one sample a line, as numbers between commas or spaces."
        verb="Choose the port"
        lacking={whyNoSerial()}
        onStart={startSerial}
      >
        <Field label="Device">
          <select name="kind">
            <option value="other">Any sensor</option>
            <option value="eyewear">Face Commands glasses (20 values, 100 Hz)</option>
          </select>
        </Field>
        <div class="pair">
          <Field label="Baud rate">
            <input name="baud" type="number" min="300" defaultValue="115200" required />
          </Field>
          <Field label="Channel names (optional)">
            <input name="names" placeholder="a, b, c" />
          </Field>
        </div>
      </Choice>
      <Choice
        title="Phone motion"
        about="The accelerometer and gyroscope of the phone that shows this page."
        verb="Use the motion sensors"
        lacking={whyNoMotion()}
        onStart={() => connection.start("This phone's motion", motionSensor)}
      />
      <Choice
        title="Headset hands"
        about="WebXR hand tracking, with 25 joints a hand, in the headset that shows this page."
        verb="Track my hands"
        lacking={noHands}
        onStart={({ hands }) => connection.start("Hand tracking", handSensor(hands as Hands))}
      >
        <Field label="Hands">
          <select name="hands">
            <option value="right">Right</option>
            <option value="left">Left</option>
            <option value="both">Both</option>
          </select>
        </Field>
      </Choice>
    </>
  );
}

const STATES = {
  idle: "",
  starting: "is starting",
  streaming: "streams from this page",
  reconnecting: "is reconnecting",
};

export function Streaming({ connection }: { connection: Connection }) {
  const state = connection.state.value;
  if (state === "idle") return null;
  return (
    <p class="row">
      <span class="help" role="status">
        {connection.source.value} {STATES[state]}.
      </span>
      <button type="button" class="small" onClick={() => connection.stop()}>
        Stop streaming
      </button>
    </p>
  );
}
