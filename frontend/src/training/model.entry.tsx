// The curves and rounds on a model's page: from its job while it trains, and from its card afterwards.
import { render } from "preact";
import type { Job } from "../jobs/follow";
import { pageData } from "../shell/api";
import { labelToken } from "../shell/theme";
import { Curve } from "./curve";
import "./model.css";

interface Round {
  number: number;
  score: number | null;
  pseudo_labels: Record<string, number>;
  kept: boolean;
}

interface History {
  curve: { round: number; step: number; loss: number; score: number | null }[];
  rounds: Round[];
}

function Rounds({ rounds }: { rounds: Round[] }) {
  return (
    <section class="card stack">
      <h2>Pseudo-label rounds</h2>
      <p class="help">
        Each round also learns from the model’s confident guesses on unlabelled time. A round that does harm is dropped.
        On a small validation part, one mistake more counts as chance.
      </p>
      <table>
        <thead>
          <tr>
            <th>Round</th>
            <th class="number">Validation</th>
            <th>Pseudo-labels used</th>
          </tr>
        </thead>
        <tbody>
          {rounds.map(({ number, score, pseudo_labels, kept }) => (
            <tr key={number}>
              <th>
                <span class={`label ${labelToken(number)}`}>{number || "Labels alone"}</span>{" "}
                {!kept && <span class="badge">No help</span>}
              </th>
              <td class="number">{score === null ? "–" : `${(score * 100).toFixed(1)}%`}</td>
              <td>
                {Object.entries(pseudo_labels)
                  .map(([label, count]) => `${label} ${count}`)
                  .join(", ") || "–"}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Training({ curve, rounds }: History) {
  const steps = Math.max(1, ...curve.map((point) => point.step));
  const losses = curve.map((point) => ({ ...point, value: point.loss }));
  const scores = curve.flatMap((point) => (point.score === null ? [] : [{ ...point, value: point.score }]));
  return (
    <>
      <div class="grid two">
        <section class="card stack tight">
          <h2>Training loss</h2>
          <Curve
            name="Training loss"
            points={losses}
            steps={steps}
            top={Math.ceil(Math.max(0.1, ...curve.slice(curve.length > 3 ? 1 : 0).map((point) => point.loss)))}
            show={(value) => value.toFixed(1)}
          />
          <p class="help">It should fall, then level off.</p>
        </section>
        <section class="card stack tight" hidden={scores.length === 0}>
          <h2>Validation score</h2>
          <Curve name="Validation score" points={scores} steps={steps} top={1} show={(value) => `${value * 100}%`} />
          <p class="help">On recordings that were set aside. If it still rises at the end, train for longer.</p>
        </section>
      </div>
      {rounds.length > 1 && <Rounds rounds={rounds} />}
    </>
  );
}

function show({ curve = [], rounds = [] }: Partial<History>): void {
  const place = document.getElementById("curves");
  if (!place || curve.length === 0) return;
  place.hidden = false;
  render(<Training curve={curve} rounds={rounds} />, place);
}

show(pageData<History>("curves-data"));
addEventListener("job", (event) => show((event as CustomEvent<Job>).detail.details));
