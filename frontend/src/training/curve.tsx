import { labelToken } from "../shell/theme";

export interface Point {
  round: number;
  step: number;
  value: number;
}

const [WIDTH, HEIGHT, LEFT, BOTTOM, MARGIN] = [480, 200, 42, 22, 10];

/** A line for each round, over the training's steps. */
export function Curve(props: {
  name: string;
  points: Point[];
  steps: number;
  top: number;
  show: (value: number) => string;
}) {
  const { name, points, steps, top, show } = props;
  const x = (step: number) => LEFT + (step / steps) * (WIDTH - LEFT - MARGIN);
  const y = (value: number) => HEIGHT - BOTTOM - (Math.min(value, top) / top) * (HEIGHT - BOTTOM - MARGIN);
  const rounds = [...new Set(points.map((point) => point.round))];
  return (
    <svg class="curve" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={name}>
      {[0, 0.25, 0.5, 0.75, 1].map((share) => (
        <g key={share}>
          <line x1={LEFT} x2={WIDTH - MARGIN} y1={y(share * top)} y2={y(share * top)} />
          <text x={LEFT - 6} y={y(share * top) + 4} text-anchor="end">
            {show(share * top)}
          </text>
        </g>
      ))}
      <text x={WIDTH - MARGIN} y={HEIGHT - 4} text-anchor="end">
        step {steps.toLocaleString("en")}
      </text>
      {rounds.map((round) => {
        const own = points.filter((point) => point.round === round);
        return (
          <g key={round} class={labelToken(round)}>
            <polyline points={own.map((point) => `${x(point.step)},${y(point.value)}`).join(" ")} />
            {own.length < 15 &&
              own.map((point) => <circle key={point.step} cx={x(point.step)} cy={y(point.value)} r="3" />)}
          </g>
        );
      })}
    </svg>
  );
}
