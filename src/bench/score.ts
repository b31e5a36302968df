import { groupBy, mapValues } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { type Attempt, readAttempts } from "./attempts.ts";
import type { Cause } from "./failures.ts";
import { type Interval, meanInterval, meanOrNull, shareInterval, total } from "./inference.ts";
import { chosenLetter, STEP_METRICS } from "./metrics.ts";
import { isInRange, MODALITIES } from "./questions.ts";
import type { Settings } from "./results.ts";
import type { Truth } from "./truth.ts";

export type MetricName = keyof typeof STEP_METRICS | "accuracy" | "accuracyWithoutDoubtedKeys";

/** In the order of a table: the paper's six, then ours. */
export const METRIC_LABELS: Readonly<Record<MetricName, string>> = {
  accuracy: "Accuracy",
  efficiency: "Efficiency",
  toolAnyOrder: "Tools-Any-Order",
  toolInOrder: "Tools-In-Order",
  toolExactMatch: "Tool-Exact-Match",
  parameter: "Parameter",
  accuracyWithoutDoubtedKeys: "Accuracy without doubted keys",
  parameterIgnoringOutputNames: "Parameter, ignoring output names",
  toolInOrderIgnoringListing: "Tools-In-Order, ignoring listing",
};

export const METRIC_NAMES = Object.keys(METRIC_LABELS) as MetricName[];

/** The authors' stored evaluations cover ids 190 to 248, so that range is given too. */
const RANGES = { overall: undefined, ...MODALITIES, ids190to248: [190, 248] } as const;
export type RangeName = keyof typeof RANGES;

export interface ScoredQuestion {
  readonly truth: Truth;
  readonly attempt: Attempt;
  readonly letter?: string;
  /** A metric is absent where the run lacks what it needs. */
  readonly values: Readonly<Partial<Record<MetricName, number>>>;
}

export interface RangeScores extends Readonly<Record<MetricName, number | null>> {
  readonly questions: number;
  readonly trajectoriesScored: number;
  readonly answersScored: number;
  readonly correct: number;
  readonly doubtedKeys: number;
  readonly missingData: number;
  /** 95% confidence intervals. */
  readonly intervals: Readonly<Record<MetricName, Interval | null>>;
  readonly calls: number;
  readonly failedCalls: Readonly<Partial<Record<Cause, number>>>;
  /** Sums over the questions; null for the original's runs, which record none. */
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
  readonly seconds: number | null;
}

export interface ScoredRun {
  readonly settings?: Settings;
  readonly questions: readonly ScoredQuestion[];
  readonly ranges: Readonly<Record<RangeName, RangeScores>>;
}

function scoreQuestion(truth: Truth, attempt: Attempt): ScoredQuestion {
  const { calls, answer } = attempt;
  const steps = calls && mapValues(STEP_METRICS, (metric) => metric(truth.calls, calls));
  if (answer === undefined) return { truth, attempt, values: { ...steps } };
  const letter = chosenLetter(answer);
  const accuracy = Number(letter === truth.key);
  const values = { ...steps, accuracy, ...(!truth.doubted && { accuracyWithoutDoubtedKeys: accuracy }) };
  return { truth, attempt, letter, values };
}

function intervalOf(metric: MetricName, values: readonly number[]): Interval | null {
  if (metric.startsWith("accuracy")) return shareInterval(values);
  return meanInterval(values, [0, metric === "efficiency" ? Number.POSITIVE_INFINITY : 1]);
}

function summarise(questions: readonly ScoredQuestion[]): RangeScores {
  const valuesOf = (metric: MetricName): number[] => questions.flatMap(({ values }) => values[metric] ?? []);
  const byMetric = <T>(compute: (metric: MetricName) => T): Record<MetricName, T> =>
    Object.fromEntries(METRIC_NAMES.map((metric) => [metric, compute(metric)])) as Record<MetricName, T>;
  const calls = questions.flatMap(({ attempt }) => attempt.calls ?? []);
  const failures = groupBy(
    calls.flatMap(({ failure }) => failure ?? []),
    (cause) => cause,
  );
  const costs = questions.flatMap(({ attempt }) => attempt.cost ?? []);
  const spent = (field: keyof (typeof costs)[number], unit = 1): number | null =>
    costs.length === 0 ? null : total(costs.map((cost) => cost[field])) / unit;
  return {
    ...byMetric((metric) => meanOrNull(valuesOf(metric))),
    questions: questions.length,
    trajectoriesScored: valuesOf("efficiency").length,
    answersScored: valuesOf("accuracy").length,
    correct: total(valuesOf("accuracy")),
    doubtedKeys: valuesOf("accuracy").length - valuesOf("accuracyWithoutDoubtedKeys").length,
    missingData: questions.filter(({ attempt }) => attempt.missingData).length,
    intervals: byMetric((metric) => intervalOf(metric, valuesOf(metric))),
    calls: calls.length,
    failedCalls: Object.fromEntries([...failures].map(([cause, { length }]) => [cause, length])),
    inputTokens: spent("inputTokens"),
    outputTokens: spent("outputTokens"),
    seconds: spent("ms", 1000),
  };
}

/** Another seed's key, or the real one, has the same ids and would give a plausible score that means nothing. */
function requireSameQuestions(folder: string, settings: Settings | undefined, truth: readonly Truth[]): void {
  const keyed = truth[0]?.practiceSeed ?? null;
  if (!settings || settings.practiceSeed === keyed) return;
  const name = (seed: number | null): string =>
    seed === null ? "Earth-Bench" : `the practice benchmark of seed ${seed}`;
  throw new EarthAgentError(
    "bad_record",
    `${folder} answers ${name(settings.practiceSeed)}, but the key belongs to ${name(keyed)}.`,
    "Give --truth the key that lies beside the questions that were run.",
  );
}

export function scoreRun(folder: string, truth: readonly Truth[]): ScoredRun {
  const { byId, settings } = readAttempts(folder);
  const questions = truth.map((entry) => scoreQuestion(entry, byId.get(entry.id) ?? {}));
  requireSameQuestions(folder, settings, truth);
  const ranges = mapValues(RANGES, (ids) =>
    summarise(questions.filter(({ truth: { id } }) => !ids || isInRange(id, ids))),
  );
  return { settings, questions, ranges: ranges as ScoredRun["ranges"] };
}
