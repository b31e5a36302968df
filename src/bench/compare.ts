import { basename, resolve } from "node:path";
import { type Interval, meanInterval, meanOrNull, signTest } from "./inference.ts";
import { METRIC_NAMES, type MetricName, type ScoredRun, scoreRun } from "./score.ts";
import type { Truth } from "./truth.ts";

/** One metric of a run against the first run's, over the questions that both have. */
export interface PairedTest {
  readonly pairs: number;
  readonly difference: number | null;
  readonly interval: Interval | null;
  readonly higher: number;
  readonly lower: number;
  readonly p: number | null;
}

export interface ComparedRun extends ScoredRun {
  readonly name: string;
  /** Absent for the first run, which is the baseline. */
  readonly paired?: Readonly<Record<MetricName, PairedTest>>;
}

function pairedTest(baseline: ScoredRun, run: ScoredRun, metric: MetricName): PairedTest {
  const differences = run.questions.flatMap(({ values }, index) => {
    const [before, after] = [baseline.questions[index]?.values[metric], values[metric]];
    return before === undefined || after === undefined ? [] : [after - before];
  });
  const higher = differences.filter((gap) => gap > 0).length;
  const lower = differences.filter((gap) => gap < 0).length;
  const most = metric === "efficiency" ? Number.POSITIVE_INFINITY : 1;
  return {
    pairs: differences.length,
    difference: meanOrNull(differences),
    interval: meanInterval(differences, [-most, most]),
    higher,
    lower,
    p: differences.length === 0 ? null : signTest(higher, lower),
  };
}

export function compareRuns(folders: readonly string[], truth: readonly Truth[]): ComparedRun[] {
  const short = folders.map((folder) => basename(resolve(folder)));
  const names = new Set(short).size === short.length ? short : folders;
  const runs = folders.map((folder, index) => ({ name: names[index] ?? folder, ...scoreRun(folder, truth) }));
  return runs.map((run, index) => {
    if (index === 0) return run;
    const tests = METRIC_NAMES.map((metric) => [metric, pairedTest(runs[0] ?? run, run, metric)]);
    return { ...run, paired: Object.fromEntries(tests) };
  });
}
