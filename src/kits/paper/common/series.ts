import { EarthAgentError } from "../../../core/errors.ts";
import { decimalYear } from "../../../sensors/dates.ts";
import type { Sample } from "../../../stats/trend.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { valuesOf } from "../../common/values.ts";

export type Series = readonly (number | null)[];

/** The values that are present, each with its position. */
export function samplesOf(series: Series): Sample[] {
  return series.flatMap((value, index): Sample[] => (value === null ? [] : [[index, value]]));
}

/** Tools that count in steps assume even spacing, which the dates behind a referenced series can disprove. */
export function warnIfUneven(param: string, context: ToolContext, advice = ""): void {
  const years = (context.originOf(param).labels ?? []).flatMap(({ date }) => (date ? [decimalYear(date)] : []));
  const steps = years.slice(1).map((year, index) => year - (years[index] as number));
  const [shortest, longest] = [
    steps.reduce((a, b) => Math.min(a, b), steps[0] ?? 1),
    steps.reduce((a, b) => Math.max(a, b), steps[0] ?? 1),
  ];
  if (shortest <= 0 || longest > 1.5 * shortest) {
    context.findings.warn(
      `The dates of ${param} are not evenly spaced and in order, but this tool counts in steps. ${advice}`.trim(),
    );
  }
}

/** For the methods that cannot skip a missing value. */
export function requireComplete(param: string, series: Series): number[] {
  const gap = series.indexOf(null);
  if (gap < 0) return valuesOf(series);
  throw new EarthAgentError(
    "no_data",
    `${param} has a missing value at index ${gap}.`,
    "Fill the gaps, or use a part without any.",
  );
}

/** The originals crash on a missing value, so `earthbench` then gives the standard result. */
export function followsOriginal(series: Series, context: ToolContext): boolean {
  return context.profile === "earthbench" && !series.includes(null);
}
