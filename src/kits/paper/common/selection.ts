import { present } from "../../../core/errors.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import type { FormulaJob } from "../../../engine/job.ts";
import type { Measure } from "../../../sensors/meaning.ts";
import { sharedMeasure } from "../../../sensors/meaning.ts";
import { EMPTY_SUMMARY, mergeSummaries, type Summary } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import type { Dataset } from "../../../toolbox/declare/params.ts";

/** For the tools whose originals leave out the declared nodata. */
export const WITHOUT_NODATA = { earthbench: { validity: "nodata" } } as const;

/** Summarises a formula of one expression. Under `earthbench` infinities count, as in the originals' sums. */
export async function summarizeSelection(job: FormulaJob, context: ToolContext): Promise<Summary> {
  if (context.profile === "standard") return present((await context.engine.summarize(job))[0]);
  const formula = `selected = ${job.formula}; selected, selected == inf, selected == -inf`;
  const [finite, ...infinite] = await context.engine.summarize({ ...job, formula });
  return infinite.reduce((total, { sum: count }, index) => {
    const sum = index === 0 ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
    return count === 0 ? total : mergeSummaries(total, { ...EMPTY_SUMMARY, count, sum, min: sum, max: sum });
  }, present(finite));
}

/** One band, without its nodata in either profile. */
export function summarizeBand(image: Dataset, index: number, context: ToolContext): Promise<Summary> {
  return summarizeSelection(
    { inputs: { x: context.band(image, { index, ...WITHOUT_NODATA }) }, formula: "x" },
    context,
  );
}

/** The number of pixels that passed a test; `standard` has none where no pixel was valid. */
export function countOf({ sum, count }: Summary, context: ToolContext): number {
  return count > 0 ? sum : context.choose({ standard: Number.NaN, earthbench: 0 });
}

/** The same, in percent of the pixels tested. */
export function percentOf(tested: Summary, context: ToolContext): number {
  return (100 * countOf(tested, context)) / Math.max(1, tested.count);
}

/** A test for stored values that equal their band's nodata. Unlike a validity rule, it lets NaN pass. */
export function equalsNodata(inputs: Readonly<Record<string, BandInput>>): string {
  const tests = Object.entries(inputs).flatMap(([name, { raster, reading }]) => {
    const nodata = raster.bands[reading.band]?.nodata ?? Number.NaN;
    return Number.isNaN(nodata) ? [] : [`${name} == ${String(nodata).replace("Infinity", "inf")}`];
  });
  return `(${tests.join(" or ") || "0"})`;
}
export function sharedMeaning(bands: readonly BandInput[]): Measure {
  return sharedMeasure(bands.map(({ meaning }) => meaning));
}
