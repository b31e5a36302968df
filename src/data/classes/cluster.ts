import { range } from "../../core/collections.ts";
import { EarthAgentError, present } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { seedsFrom } from "../../stats/random.ts";
import { deviationOf, meanOf } from "../../stats/summary.ts";
import type { Field } from "../fields/field.ts";
import { formulaField } from "../fields/field.ts";
import { jobOf } from "../fields/jobs.ts";
import type { Reader } from "../reader.ts";
import { examplesOf, labelledField, mostExamples } from "./classify.ts";
import { drawPixels } from "./draw.ts";
import type kMeansKernel from "./k-means.kernel.ts";

export const MOST_CLUSTERS = 250;
const STARTS = 10;

/** k-means on the standardised bands. Clusters count from 1, by their centres' first band. */
export async function clustered(image: readonly Field[], k: number, seed: number, reader: Reader): Promise<Field> {
  const { engine } = reader;
  const named = Object.fromEntries(image.map((band, at) => [`b${at}`, band]));
  const whole = formulaField(
    `s = 1; ${Object.keys(named)
      .map((band) => `s = keep(s, isfinite(${band}));`)
      .join(" ")} s`,
    named,
  );
  const kept = image.map((x) => formulaField("keep(x, whole)", { x, whole }));
  const summaries = await engine.summarize(jobOf(kept), true);
  const pixels = present(summaries[0]).count;
  if (pixels === 0) throw new EarthAgentError("no_data", "No pixel has a value in every band.", "Use fewer bands.");
  const standard = summaries.map((summary, at) => {
    const spread = summary.max > summary.min ? deviationOf(summary, 0) : Number.POSITIVE_INFINITY;
    return formulaField("(x - mean) * factor", { x: present(image[at]), mean: meanOf(summary), factor: 1 / spread });
  });
  const stratum = { code: 1, pixels, wanted: mostExamples(image.length) };
  const examples = examplesOf((await drawPixels(whole, [stratum], standard, seed, reader)).bands);
  const work = examples.values.length * k * STARTS * 10;
  await engine.expect(work);
  const runs = await engine.each(seedsFrom(seed, STARTS), (own) =>
    engine.aside(kernelNamed<typeof kMeansKernel>("k-means"), { ...examples, k, seed: own }, work),
  );
  const { centres } = runs.reduce((best, run) => (run.squares < best.squares ? run : best));
  if (centres.length < k)
    throw new EarthAgentError(
      "no_data",
      `The pixels have ${plural(centres.length, "distinct value")}, too few for ${k} clusters.`,
      "Give a smaller k.",
    );
  const rule = { centres: centres.toSorted(([a = 0], [b = 0]) => a - b) };
  return labelledField(standard, { rule, codes: range(k).map((at) => at + 1) }, {});
}
