import type { VNode } from "preact";
import { number } from "./format.ts";

const [WIDTH, HEIGHT, LEFT, EDGE, FOOT] = [300, 112, 52, 8, 20];

interface Props {
  readonly points: readonly { readonly date: string; readonly value: number | null }[];
  readonly label: string;
  readonly marked?: string;
}

/** Values over true time. The line breaks where a date has no value. */
export function SeriesChart({ points, label, marked }: Props): VNode | null {
  const series = points.map((point) => ({ ...point, time: Date.parse(point.date) })).sort((a, b) => a.time - b.time);
  const values = series.flatMap(({ value }) => value ?? []);
  const [first, last] = [series[0], series.at(-1)];
  if (!first || !last || !(last.time > first.time) || values.length === 0) return null;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const x = (time: number): number => LEFT + ((time - first.time) / (last.time - first.time)) * (WIDTH - LEFT - EDGE);
  const y = (value: number): number =>
    EDGE + (high > low ? (high - value) / (high - low) : 0.5) * (HEIGHT - FOOT - 2 * EDGE);
  const line = series.map(({ time, value }, index) =>
    value === null ? "" : `${(series[index - 1]?.value ?? null) === null ? "M" : "L"}${x(time)} ${y(value)}`,
  );
  return (
    <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={label}>
      {[...new Set([low, high])].map((value) => (
        <g key={value}>
          <path class="grid" d={`M${LEFT} ${y(value)}H${WIDTH - EDGE}`} />
          <text x={LEFT - 6} y={y(value) + 3} text-anchor="end">
            {number(value, 4)}
          </text>
        </g>
      ))}
      <text x={LEFT} y={HEIGHT - 5}>
        {first.date}
      </text>
      <text x={WIDTH - EDGE} y={HEIGHT - 5} text-anchor="end">
        {last.date}
      </text>
      <path class="line" d={line.join("")} />
      {series.map(
        ({ date, time, value }) =>
          value !== null && (
            <circle
              key={date}
              class={date === marked ? "marked" : ""}
              cx={x(time)}
              cy={y(value)}
              r={date === marked ? 4 : 2.2}
            >
              <title>{`${date}: ${number(value)}`}</title>
            </circle>
          ),
      )}
    </svg>
  );
}
