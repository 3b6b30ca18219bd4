import { useState } from "preact/hooks";
import { api } from "../../shell/api";
import { roughly } from "../../shell/wording";
import { useLoaded } from "../hooks";
import { Field } from "../parts";
import { useDatasets, useModels } from "../requests";
import type { Device } from "../types";
import { Picture } from "./face";
import { type Gesture, type Plan, partsOf, secondsOf } from "./plan";

interface Preset {
  name: string;
  dataset: number | null;
  /** Its gestures have to be asked for. */
  study: number | null;
  gestures: Gesture[];
}

const OWN = "My own gestures";
const AMOUNTS = {
  paper: { repetitions: 20, backgroundSeconds: 30, testRuns: 3, testRepetitions: 4 },
  quick: { repetitions: 8, backgroundSeconds: 20, testRuns: 0, testRepetitions: 2 },
  calibration: { repetitions: 3, backgroundSeconds: 0, testRuns: 0, testRepetitions: 2 },
};
type Amount = keyof typeof AMOUNTS;

function Pictures({ gestures, onPicture }: { gestures: Gesture[]; onPicture(name: string, url: string): void }) {
  return (
    <ul class="pictures">
      {gestures.map((gesture) => (
        <li key={gesture.name}>
          <label title="Choose your own picture">
            <Picture gesture={gesture} />
            <span>{gesture.name}</span>
            {gesture.command && <span class="help">{gesture.command}</span>}
            <input
              class="sr-only"
              type="file"
              accept="image/*"
              aria-label={`Your own picture of ${gesture.name}`}
              onChange={({ currentTarget: { files } }) =>
                files?.[0] && onPicture(gesture.name, URL.createObjectURL(files[0]))
              }
            />
          </label>
        </li>
      ))}
    </ul>
  );
}

export function Setup({ device, onStart }: { device: Device; onStart(plan: Plan): void }) {
  const asked = new URLSearchParams(location.search);
  const [amount, setAmount] = useState<Amount>(
    asked.has("calibrate") && device.labels.length ? "calibration" : "quick",
  );
  const [numbers, setNumbers] = useState({ ...AMOUNTS[amount], prepareSeconds: 2, actSeconds: 1.5 });
  const [options, setOptions] = useState({ selfPaced: true, film: false, participant: device.wearer || "p1" });
  const [chosen, setChosen] = useState("");
  const [typed, setTyped] = useState("");
  const [pictures, setPictures] = useState<Record<string, string>>({});
  const [target, setTarget] = useState({
    dataset: Number(asked.get("dataset")) || 0,
    name: `Gestures of ${device.name}`.slice(0, 200),
  });

  const calibrates = amount === "calibration";
  const written = typed.split(/[,;\t\n]/).map((name) => name.trim().slice(0, 200));
  const names = calibrates ? device.labels.map(({ name }) => name) : [...new Set(written)].filter(Boolean);
  const query = new URLSearchParams(names.map((name) => ["name", name]));
  const path = `/api/projects/${device.project}/devices/gesture-sets/`;
  const presets = useLoaded(() => api<Preset[]>("GET", path)) ?? [];
  const own = useLoaded(async () => (names.length ? api<Preset[]>("GET", `${path}?${query}`) : []), `${query}`) ?? [];
  const datasets = useDatasets(device);
  const model = useModels(device).find(({ id }) => id === device.model);
  const entry =
    presets.find(({ name, dataset }) => (chosen ? name === chosen : dataset === Number(asked.get("dataset")))) ??
    presets[0];
  const study = entry?.study;
  const studied = useLoaded(async () => (study ? api<Preset[]>("GET", `${path}?study=${study}`) : []), study) ?? [];
  const preset = studied.find((loaded) => loaded.study === study) ?? entry;
  const known = [...own, ...studied, ...presets].flatMap(({ gestures }) => gestures);
  const codesOf = (name: string) => known.find((gesture) => gesture.name === name)?.codes ?? [];
  const listed = calibrates
    ? device.labels
    : chosen === OWN
      ? names.map((name) => ({ name, command: "" }))
      : (preset?.gestures ?? []);
  const gestures = listed.map(({ name, command }) => ({
    name,
    command,
    codes: codesOf(name),
    picture: pictures[name],
  }));
  const dataset = (calibrates && datasets.find(({ id }) => id === model?.dataset)?.id) || target.dataset;
  const plan: Plan = {
    ...numbers,
    ...options,
    purpose: calibrates ? "calibration" : "train",
    dataset: dataset ? { dataset } : { dataset_name: target.name },
    gestures,
  };
  const seconds = partsOf(plan).reduce((sum, part) => sum + secondsOf(part, plan), 0);

  const choose = (name: string) => {
    setChosen(name);
    setTarget({ ...target, dataset: presets.find((preset) => preset.name === name)?.dataset ?? 0 });
  };
  const number = (label: string, key: keyof typeof numbers, min: number, max: number, step = 1) => (
    <Field label={label}>
      <input
        type="number"
        {...{ min, max, step }}
        required
        key={amount}
        defaultValue={numbers[key]}
        onInput={({ currentTarget }) =>
          setNumbers({ ...numbers, [key]: Math.min(max, currentTarget.valueAsNumber || 0) })
        }
      />
    </Field>
  );
  const check = (label: string, key: "selfPaced" | "film", disabled = false) => (
    <label class="check">
      <input
        type="checkbox"
        checked={options[key]}
        disabled={disabled}
        onChange={() => setOptions({ ...options, [key]: !options[key] })}
      />
      {label}
    </label>
  );
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    onStart(plan);
  };
  return (
    <form class="grid two" onSubmit={submit}>
      <section class="card stack">
        <h2>Gestures</h2>
        {calibrates ? (
          <p class="muted">A few examples of each gesture fit “{model?.name}” to a new wearer.</p>
        ) : (
          <Field label="Gesture set">
            <select
              value={chosen === OWN ? OWN : entry?.name}
              onChange={({ currentTarget }) => choose(currentTarget.value)}
            >
              {[...presets.map(({ name }) => name), OWN].map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
        )}
        {!calibrates && chosen === OWN && (
          <Field label="Their names, between commas">
            <input
              value={typed}
              required
              maxLength={2000}
              placeholder="nod, shake head, wink"
              onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            />
          </Field>
        )}
        <Pictures gestures={gestures} onPicture={(name, url) => setPictures({ ...pictures, [name]: url })} />
        {device.stream?.simulated && device.stream.layout.bodies.length > 0 && (
          <p class="help">The simulated hand can make only pinch, grab, victory, circle, swipe and wave.</p>
        )}
        <p class="help foot">Faces are drawn as in a mirror. Click a picture to show one of your own in its place.</p>
      </section>
      <section class="card stack">
        <h2>The session</h2>
        <Field label="Purpose">
          <select
            value={amount}
            onChange={({ currentTarget }) => {
              setAmount(currentTarget.value as Amount);
              setNumbers({ ...numbers, ...AMOUNTS[currentTarget.value as Amount] });
            }}
          >
            <option value="quick">Train a model: a quick start</option>
            <option value="paper">Train and test a model: as in Face Commands</option>
            <option value="calibration" disabled={!device.labels.length}>
              Calibrate this device's model to a new wearer
            </option>
          </select>
        </Field>
        <div class="pair">
          <Field label="Wearer">
            <input
              value={options.participant}
              required
              maxLength={100}
              onInput={({ currentTarget }) => setOptions({ ...options, participant: currentTarget.value })}
            />
          </Field>
          <Field label="Data set">
            <select
              value={dataset}
              disabled={dataset !== target.dataset}
              onChange={({ currentTarget }) => setTarget({ ...target, dataset: Number(currentTarget.value) })}
            >
              <option value={0}>{target.name}</option>
              {datasets
                .filter(({ id, name }) => name !== target.name || id === dataset)
                .map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
            </select>
          </Field>
          {number("Repetitions", "repetitions", 1, 100)}
          {number("Each background (s)", "backgroundSeconds", 0, 600)}
          {number("Time to prepare (s)", "prepareSeconds", 0.5, 20, 0.1)}
          {number("Time to act (s)", "actSeconds", 0.5, 20, 0.1)}
          {number("Test runs", "testRuns", 0, 10)}
          {number("Repetitions in a test run", "testRepetitions", 1, 20)}
        </div>
        <div class="stack tight">
          {numbers.testRuns > 0 &&
            check("Test runs are self-paced, so only the gestures' order is labelled", "selfPaced")}
          {check(
            navigator.mediaDevices
              ? "Film the wearer, to check the labels in the workspace"
              : "Filming needs HTTPS or localhost",
            "film",
            !navigator.mediaDevices,
          )}
        </div>
        <p class="row">
          <button type="submit" class="primary" disabled={!device.online || !gestures.length}>
            Begin
          </button>
          <span class="muted">
            {device.online ? `It takes about ${roughly(seconds)}.` : "Connect the device first."}
          </span>
        </p>
      </section>
    </form>
  );
}
