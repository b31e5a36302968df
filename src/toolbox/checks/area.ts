import { mapInOrder, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import { brief } from "../../core/text.ts";
import { areaWeights } from "../../data/fields/ground-area.ts";
import { jobOf } from "../../data/fields/jobs.ts";
import { ZONAL } from "../../data/reduce/zone-passes.ts";
import { Computation } from "../../engine/computation.ts";
import { parseFormula } from "../../engine/formula/parse.ts";
import type { FormulaJob } from "../../engine/job.ts";
import { firstInput } from "../../engine/job.ts";
import { isTemperature } from "../../sensors/units.ts";
import type { Summary } from "../../stats/summary.ts";
import { EMPTY_TOTALS, mergeTotals } from "../../stats/summary.ts";
import type { ToolContext } from "../declare/context.ts";
import { Annotated } from "../declare/tool.ts";

/** Pixels whose areas are within this ratio cannot move a mean noticeably. */
const NEARLY_EQUAL = 0.99;
/** A noticeable change: in a temperature, and as a share of any other number. */
const NOTICEABLE = { degrees: 0.05, share: 0.005 };

/** An engine whose summaries weigh each pixel by its ground area. */
class AreaWeighted extends Computation {
  override async summarize(job: FormulaJob, moments = false): Promise<Summary[]> {
    const { raster } = present(firstInput(job));
    const weights = await areaWeights(raster);
    if (!weights) return super.summarize(job, moments);
    const own = typeof job.formula === "string" ? parseFormula(job.formula) : job.formula;
    const [weight] = Object.values(jobOf([weights]).inputs);
    const formula = { ...own, results: [...own.results, { kind: "name", name: "#area" } as const] };
    let totals = own.results.map(() => EMPTY_TOTALS);
    const layers = [{ ...job, formula, inputs: { ...job.inputs, "#area": present(weight) } }];
    await this.gather({ kernel: ZONAL, params: { weighs: true, moments }, layers, planes: 0 }, (parts) => {
      const more = parts[0]?.[1] ?? [];
      totals = more.map((each, at) => mergeTotals(present(totals[at]), each));
    });
    // Weights that add up to the number of pixels keep counts and shares in their usual terms.
    return totals.map(({ plain, weighted }) => {
      const perWeight = plain.count / weighted.count || 0;
      return { ...plain, sum: weighted.sum * perWeight, m2: weighted.m2 * perWeight };
    });
  }
}

export interface AreaShift {
  readonly files: readonly string[];
  readonly shift: readonly [equal: number, weighted: number];
}

/** Runs a tool again with weights. Undefined unless that changes its number noticeably. */
export async function areaShift(
  returned: unknown,
  context: ToolContext,
  again: (engine: typeof Computation) => unknown,
): Promise<AreaShift | undefined> {
  const read = [...context.trace.observations.values()];
  if (!(await mapInOrder(read, 1, ({ dataset }) => areaWeights(dataset, NEARLY_EQUAL))).some(Boolean)) return undefined;
  const [equal = [], weighted = []] = [returned, await again(AreaWeighted)].map((result) =>
    [result instanceof Annotated ? result.value : result].flat(),
  );
  const inDegrees = (value: number): boolean => read.some(({ meaning }) => isTemperature(meaning.unit)) && value > 100;
  const at = equal.findIndex((value, index) => {
    if (typeof value !== "number") return false;
    return (
      Math.abs(value - Number(weighted[index])) >
      (inDegrees(value) ? NOTICEABLE.degrees : NOTICEABLE.share * Math.abs(value))
    );
  });
  if (at < 0) return undefined;
  const shift = [Number(equal[at]), Number(weighted[at])] as const;
  return { files: unique(read.map(({ dataset }) => dataset.path)), shift };
}

/** One warning for a call, with the number that would move most. */
export function warnOfArea(found: readonly (AreaShift | undefined)[], findings: Findings): void {
  const shifts = found.filter((each) => each !== undefined);
  const [largest] = shifts.toSorted(({ shift: a }, { shift: b }) => Math.abs(b[0] - b[1]) - Math.abs(a[0] - a[1]));
  if (!largest) return;
  const [equal, weighted] = largest.shift.map((value) => brief(value, 5));
  const text = `pixels differ in ground area, and this tool counts them equally. Weighed by area, ${equal} would be ${weighted}: query and time_series do that.`;
  for (const file of shifts.flatMap(({ files }) => files)) findings.warn(text, { file, caution: "unequal_pixels" });
}
