import { basename } from "node:path";
import * as z from "zod";
import { present } from "../../../core/errors.ts";
import { LIMITS } from "../../../core/limits.ts";
import { meanOf, poolSummaries, type Summary } from "../../../stats/summary.ts";
import { commonLength } from "../../../toolbox/call/pairing.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import {
  type Arguments,
  allRasters,
  type Dataset,
  integer,
  pixelThreshold,
  raster,
  shaped,
} from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import {
  countOf,
  equalsNodata,
  percentOf,
  sharedMeaning,
  summarizeSelection,
  WITHOUT_NODATA,
} from "../common/selection.ts";
import { aboveOrBelow, COMPARISONS, SPLIT } from "../common/thresholds.ts";

type Pair = readonly [Dataset, Dataset];

function pairInOrder(first: readonly Dataset[], second: readonly Dataset[], context: ToolContext): Pair[] {
  commonLength(new Map(Object.entries({ path1: first.length, path2: second.length })), "error");
  return first.map((file, index) => {
    const partner = present(second[index]);
    if (file.date && partner.date && file.date !== partner.date)
      context.findings.warn("was paired with a file of another date. The lists pair by position.", {
        file: file.path,
        caution: "wrong_partner",
      });
    return [file, partner];
  });
}

/** The original pairs files by a time stamp in their names, and drops the rest. */
function pairByStamp(first: readonly Dataset[], second: readonly Dataset[]): Pair[] {
  const byStamp = (files: readonly Dataset[]): Map<string | undefined, Dataset> =>
    new Map(files.map((file) => [/\d{4}_\d\d_\d\d_\d{4}/.exec(basename(file.path))?.[0], file]));
  const partners = byStamp(second);
  return [...byStamp(first)].flatMap(([stamp, file]): Pair[] =>
    stamp && partners.has(stamp) ? [[file, present(partners.get(stamp))]] : [],
  );
}

const bandConditions = {
  image_path: raster("A multi-band image."),
  band_conditions: shaped('Each [band index from 0, threshold, "above" or "below"]; the comparisons are strict.', () =>
    z
      .array(z.tuple([z.int().min(0), z.number(), z.enum(["above", "below"])]))
      .min(1)
      .max(LIMITS.bandsInFormula),
  ),
};

async function testConditions(
  { image_path, band_conditions }: Arguments<typeof bandConditions>,
  context: ToolContext,
): Promise<Summary> {
  const inputs = Object.fromEntries(
    band_conditions.map(([index]) => [`b${index}`, context.band(image_path, { index, ...WITHOUT_NODATA })]),
  );
  const all = band_conditions
    .map(([index, threshold, side]) => `b${index} ${COMPARISONS[side]} ${threshold}`)
    .join(" and ");
  // Under standard, any invalid band makes the conjunction invalid already.
  const formula = `keep(${all}, not isnan(b${band_conditions[0]?.[0]}))`;
  return context.used(await summarizeSelection({ inputs, formula }, context));
}

export const conditionTools = [
  defineTool({
    name: "calc_threshold_value_mean",
    averagesPixels: true,
    summary: "The mean of some images where their paired images exceed a threshold.",
    details:
      "The mean of the path2 pixels where path1 is above the threshold, in path2's unit, pooled over all pairs; null if there are none. Files pair by position.",
    params: {
      path1: allRasters("The images to test."),
      path2: allRasters("The images to average."),
      threshold: pixelThreshold("In the unit of path1.", { default: 300 }),
    },
    async run({ path1, path2, threshold }, context) {
      const pairs = context.profile === "standard" ? pairInOrder(path1, path2, context) : pairByStamp(path1, path2);
      const formula = context.choose({
        standard: "keep(b, a > threshold)",
        earthbench: "keep(within(b, 0, 1), a > threshold and a > 0)",
      });
      const jobs = pairs.map(([a, b]) => ({
        inputs: { a: context.band(a), b: context.band(b) },
        formula,
        constants: { threshold },
      }));
      const selected = poolSummaries(await context.engine.each(jobs, (job) => summarizeSelection(job, context)));
      return annotated(meanOf(context.used(selected)), sharedMeaning(jobs.map(({ inputs }) => inputs.b)));
    },
  }),
  defineTool({
    name: "calculate_intersection_percentage",
    averagesPixels: true,
    summary: "The percentage of pixels above a threshold in both of two images.",
    details: "From 0 to 100, of the pixels that are valid in both.",
    unit: "%",
    params: {
      path1: raster("One image."),
      threshold1: pixelThreshold("In its unit."),
      path2: raster("The other, on the same grid."),
      threshold2: pixelThreshold("In its unit."),
    },
    async run({ path1, threshold1, path2, threshold2 }, context) {
      const masked = { earthbench: { validity: "gdal" } } as const;
      const inputs = { a: context.band(path1, masked), b: context.band(path2, masked) };
      const both = "a > threshold1 and b > threshold2";
      const formula = context.choose({
        standard: both,
        earthbench: `keep(${both}, not (isnan(a) or isnan(b) or ${equalsNodata(inputs)}))`,
      });
      return percentOf(
        context.used(await summarizeSelection({ inputs, formula, constants: { threshold1, threshold2 } }, context)),
        context,
      );
    },
  }),
  defineTool({
    name: "calculate_multi_band_threshold_ratio",
    averagesPixels: true,
    summary: "The percentage of pixels that meet conditions on several bands.",
    details: "From 0 to 100, of the pixels that are valid in every band named.",
    unit: "%",
    params: bandConditions,
    run: async (args, context) => percentOf(await testConditions(args, context), context),
  }),
  defineTool({
    name: "count_pixels_satisfying_conditions",
    summary: "The number of pixels that meet conditions on several bands.",
    unit: "pixels",
    params: bandConditions,
    run: async (args, context) => countOf(await testConditions(args, context), context),
  }),
  defineTool({
    name: "calculate_band_mean_by_condition",
    averagesPixels: true,
    summary: "The mean of one band where another is above (or below) a threshold.",
    details: "In the target band's unit; null if no pixel is selected.",
    params: {
      image_path: bandConditions.image_path,
      condition_band_index: integer("The band to test, counted from 0.", { min: 0 }),
      condition_threshold: pixelThreshold("In that band's unit."),
      condition_mode: aboveOrBelow("above takes values ≥ the threshold, below takes those < it."),
      target_band_index: integer("The band to average, counted from 0.", { default: 0, min: 0 }),
    },
    async run(args, context) {
      const inputs = {
        tested: context.band(args.image_path, { index: args.condition_band_index, ...WITHOUT_NODATA }),
        target: context.band(args.image_path, { index: args.target_band_index, ...WITHOUT_NODATA }),
      };
      const job = {
        inputs,
        formula: `keep(target, tested ${SPLIT[args.condition_mode]} threshold)`,
        constants: { threshold: args.condition_threshold },
      };
      return annotated(meanOf(context.used(await summarizeSelection(job, context))), sharedMeaning([inputs.target]));
    },
  }),
];
