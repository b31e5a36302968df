import { unique } from "../core/collections.ts";
import type { ComparedRun } from "./compare.ts";
import type { Cause } from "./failures.ts";
import { type Interval, total } from "./inference.ts";
import { MODALITIES } from "./questions.ts";
import {
  METRIC_LABELS,
  METRIC_NAMES,
  type MetricName,
  type RangeName,
  type RangeScores,
  type ScoredRun,
} from "./score.ts";

/** The first row and the first column are headings. */
export type Table = readonly (readonly string[])[];

export const SHOWN_RANGES = ["overall", ...Object.keys(MODALITIES)] as RangeName[];
const NONE = "–";

function spell(metric: MetricName, value: number | null, interval: Interval | null, signed = false): string {
  const digits = (number: number): string =>
    `${signed && number > 0 ? "+" : ""}${(metric === "efficiency" ? number : 100 * number).toFixed(2)}`;
  return value === null ? NONE : `${digits(value)}${interval ? ` (${interval.map(digits).join(" to ")})` : ""}`;
}

/** A column for each range of one run, or for one range of each run. */
export function scoreTable(columns: readonly (readonly [heading: string, scores: RangeScores])[]): Table {
  const row = (label: string, cell: (scores: RangeScores) => string | number | null): string[] => [
    label,
    ...columns.map(([, scores]) => cell(scores)?.toLocaleString("en") ?? NONE),
  ];
  const causes = unique(columns.flatMap(([, { failedCalls }]) => Object.keys(failedCalls) as Cause[])).sort();
  const optional = [
    row("Not scored: imagery missing", ({ missingData }) => missingData || null),
    row("Input tokens", ({ inputTokens }) => inputTokens),
    row("Output tokens", ({ outputTokens }) => outputTokens),
    row("Seconds", ({ seconds }) => seconds && Number(seconds.toFixed(1))),
  ];
  return [
    ["", ...columns.map(([heading]) => heading)],
    ...METRIC_NAMES.map((metric) =>
      row(`${METRIC_LABELS[metric]}${metric === "efficiency" ? "" : " %"}`, (scores) =>
        spell(metric, scores[metric], scores.intervals[metric]),
      ),
    ),
    row("Answers correct", ({ correct, answersScored }) => `${correct} of ${answersScored}`),
    row("Trajectories scored", ({ trajectoriesScored, questions }) => `${trajectoriesScored} of ${questions}`),
    row("Calls", ({ calls }) => calls),
    row("Failed calls", ({ failedCalls }) => total(Object.values(failedCalls))),
    ...causes.map((cause) => row(`  ${cause.replace("_", " ")}`, ({ failedCalls }) => failedCalls[cause] ?? 0)),
    ...optional.filter((cells) => cells.slice(1).some((cell) => cell !== NONE)),
  ];
}

export function pairedTable(baseline: string, { name, paired }: ComparedRun): Table {
  const rows = METRIC_NAMES.flatMap((metric) => {
    if (!paired) return [];
    const { difference, interval, pairs, higher, lower, p } = paired[metric];
    const chance = p === null ? NONE : p < 0.0001 ? "<0.0001" : p.toFixed(4);
    return [
      [METRIC_LABELS[metric], spell(metric, difference, interval, true), `${pairs}`, `${higher}`, `${lower}`, chance],
    ];
  });
  return [[`${name} minus ${baseline}`, "difference", "pairs", "higher", "lower", "p"], ...rows];
}

/** What a reader must know before quoting a run's figures. */
export function caveats({ settings, questions }: ScoredRun): string[] {
  const synthetic = questions.some(({ truth }) => truth.practiceSeed !== undefined);
  return [
    ...(settings
      ? [`${settings.model}, ${settings.mode} mode, ${settings.harness} harness, ${settings.profile} profile.`]
      : []),
    ...(settings?.perception === "recorded" ? ["Perception results are recorded ones; no vision model ran."] : []),
    ...(synthetic ? ["The questions are synthetic: these are not Earth-Bench scores."] : []),
  ];
}

export function tableText(table: Table): string {
  const widths = table[0]?.map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0))) ?? [];
  const line = (row: readonly string[]): string =>
    row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return table.map((row) => line(row).trimEnd()).join("\n");
}

/** A spreadsheet would run a text that starts like a formula. */
function csvCell(value: string | number | null | undefined): string {
  if (typeof value !== "string") return String(value ?? "");
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A row for each run, range and metric, in fractions. The paired test is over all questions. */
export function comparisonCsv(runs: readonly ComparedRun[]): string {
  const header = "run range metric value low high difference difference_low difference_high pairs p".split(" ");
  const rows = runs.flatMap(({ name, ranges, paired }) =>
    SHOWN_RANGES.flatMap((range) => {
      const scores = ranges[range];
      const metrics = METRIC_NAMES.map((metric) => {
        const test = range === "overall" ? paired?.[metric] : undefined;
        const [low, high] = scores.intervals[metric] ?? [];
        return [
          metric,
          scores[metric],
          low,
          high,
          test?.difference,
          test?.interval?.[0],
          test?.interval?.[1],
          test?.pairs,
          test?.p,
        ];
      });
      const counts = (
        ["answersScored", "trajectoriesScored", "calls", "inputTokens", "outputTokens", "seconds"] as const
      ).map((field) => [field, scores[field]]);
      return [...metrics, ...counts].map((cells) => [name, range, ...cells]);
    }),
  );
  // The mark tells Excel that the file is UTF-8.
  return `\ufeff${[header, ...rows].map((cells) => `${header.map((_, column) => csvCell(cells[column])).join(",")}\r\n`).join("")}`;
}
