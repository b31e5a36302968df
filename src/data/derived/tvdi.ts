import { range } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Computation } from "../../engine/computation.ts";
import type { FormulaJob } from "../../engine/job.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { earthly } from "../../sensors/retrievals.ts";
import { fitLine } from "../../stats/trend.ts";
import type { Field } from "../fields/field.ts";
import { formulaField } from "../fields/field.ts";
import { jobOf } from "../fields/jobs.ts";
import { onOneGrid } from "../fields/regrid.ts";
import type { Reader } from "../reader.ts";
import type tvdiEdges from "./tvdi-edges.kernel.ts";

const BINS = 100;
const FEWEST_PIXELS = 100;
const edgesKernel = kernelNamed<typeof tvdiEdges>("tvdi-edges");

/** The slopes and intercepts of the dry and wet edges, or undefined where there is too little to fit. */
export async function fitEdges(
  usable: FormulaJob,
  engine: Computation,
  closed = true,
): Promise<Record<string, number> | undefined> {
  const { count, min: lowest, max: highest } = present((await engine.summarize(usable))[0]);
  if (count < FEWEST_PIXELS || lowest === highest) return undefined;
  const bins = range(BINS).map((bin) => ({
    centre: lowest + ((bin + 0.5) * (highest - lowest)) / BINS,
    coldest: Number.POSITIVE_INFINITY,
    hottest: Number.NEGATIVE_INFINITY,
  }));
  const params = { lowest, highest, count: BINS, closed };
  await engine.gather({ kernel: edgesKernel, params, layers: [usable], on: usable.on }, ({ coldest, hottest }) => {
    for (const [index, bin] of bins.entries()) {
      bin.coldest = Math.min(bin.coldest, coldest[index] as number);
      bin.hottest = Math.max(bin.hottest, hottest[index] as number);
    }
  });
  const filled = bins.filter((bin) => bin.coldest <= bin.hottest);
  if (filled.length < 2) return undefined;
  const dry = fitLine(filled.map((bin) => [bin.centre, bin.hottest]));
  const wet = fitLine(filled.map((bin) => [bin.centre, bin.coldest]));
  return { drySlope: dry.slope, dryBase: dry.intercept, wetSlope: wet.slope, wetBase: wet.intercept };
}

/** Over `ndvi` and `lst`: definitions of their usable values `v` and `t`, and the index given the edges. */
export function tvdiFormulas(warm: string, span: string): { usable: string; index: string } {
  const usable = `usable = isfinite(within(ndvi, 0, 1)) and isfinite(${warm}); v = keep(ndvi, usable); t = keep(lst, usable);`;
  return {
    usable,
    index: `${usable} dry = drySlope * v + dryBase; wet = wetSlope * v + wetBase; clip((t - wet) / ${span}, 0, 1)`,
  };
}

export const TVDI = tvdiFormulas(earthly("lst"), "keep(dry - wet, dry > wet)");

/** The edges are those of this one date, so opening it takes two passes over the pixels. */
export async function tvdiField(given: readonly Field[], measure: Measure, reader: Reader): Promise<Field> {
  const [ndvi, lst] = (await onOneGrid(given, reader, true)) as [Field, Field];
  const usable = jobOf(["v", "t"].map((name) => formulaField(`${TVDI.usable} ${name}`, { ndvi, lst })));
  const edges = await fitEdges(usable, reader.engine);
  if (!edges)
    reader.findings.warn("too few usable pixels to fit TVDI's dry and wet edges.", {
      file: ndvi.files[0],
      caution: "no_data",
    });
  return formulaField(edges ? TVDI.index : "ndvi * nan", { ndvi, lst, ...edges }, measure);
}
