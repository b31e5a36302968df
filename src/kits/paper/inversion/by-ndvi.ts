import { unique } from "../../../core/collections.ts";
import { EarthAgentError, present } from "../../../core/errors.ts";
import type { BandInput } from "../../../data/fields/field.ts";
import type { FormulaJob } from "../../../engine/job.ts";
import { maxOf, meanOf, poolSummaries } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { type Dataset, number, pairedRasters, raster } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { normalisedDifference, reflectance } from "../common/reflectance.ts";
import { sharedMeaning, summarizeSelection } from "../common/selection.ts";
import { aboveOrBelow, SPLIT } from "../common/thresholds.ts";

const NDVI = {
  standard: normalisedDifference("nir", "red").standard,
  earthbench: "keep((nir - red) / (nir + red), not (nir + red == 0))",
};

const split = {
  ndvi_threshold: number("The NDVI that splits the pixels."),
  mode: aboveOrBelow("above takes NDVI ≥ the threshold, below takes NDVI < it."),
};

/** A job that gives `value` where NDVI is on the chosen side. */
function selecting(
  value: string,
  [red, nir, lst]: readonly (Dataset | undefined)[],
  { ndvi_threshold, mode }: { ndvi_threshold: number; mode: keyof typeof SPLIT },
  context: ToolContext,
): FormulaJob & { inputs: { lst: BandInput } } {
  return {
    inputs: { red: context.band(present(red)), nir: context.band(present(nir)), lst: context.band(present(lst)) },
    formula: `keep(${value}, ${context.choose(NDVI)} ${SPLIT[mode]} ndvi_threshold)`,
    constants: { ndvi_threshold },
  };
}

export const meanByNdvi = defineTool({
  name: "calculate_mean_lst_by_ndvi",
  averagesPixels: true,
  summary: "The mean surface temperature where NDVI is above (or below) a threshold.",
  details: "In the temperature's own unit, pooled over the pixels of all scenes; null if none is selected.",
  params: {
    red_paths: pairedRasters("Red reflectance.", {
      ...reflectance("red"),
      skipsUnreadable: true,
      aliases: ["red_path"],
    }),
    nir_paths: pairedRasters("Near-infrared reflectance.", {
      ...reflectance("nir"),
      skipsUnreadable: true,
      aliases: ["nir_path"],
    }),
    lst_paths: pairedRasters("Surface temperature.", { skipsUnreadable: true, aliases: ["lst_path"] }),
    ...split,
  },
  async run(args, context) {
    const lengths = ["red_paths", "nir_paths", "lst_paths"].map((name) => context.listLength(name) ?? 1);
    // Unlike most of the originals, this one refuses to cut its lists.
    if (context.profile === "earthbench" && unique(lengths).length > 1)
      throw new EarthAgentError(
        "unpaired_lists",
        `The lists hold ${lengths.join(", ")} files.`,
        "Give lists of one length.",
      );
    const jobs = args.red_paths.map((red, scene) =>
      selecting("finite(lst)", [red, args.nir_paths[scene], args.lst_paths[scene]], args, context),
    );
    const selected = poolSummaries(await context.engine.each(jobs, (job) => summarizeSelection(job, context)));
    return annotated(meanOf(context.used(selected)), sharedMeaning(jobs.map(({ inputs }) => inputs.lst)));
  },
});

export const maxByNdvi = defineTool({
  name: "calculate_max_lst_by_ndvi",
  summary: "The highest surface temperature where NDVI is above (or below) a threshold.",
  details: "In the temperature's own unit, for one scene; null if no pixel is selected.",
  params: {
    red_path: raster("Red reflectance.", reflectance("red")),
    nir_path: raster("Near-infrared reflectance.", reflectance("nir")),
    lst_path: raster("Surface temperature."),
    ...split,
  },
  async run(args, given) {
    const scene = [args.red_path, args.nir_path, args.lst_path];
    const selects =
      given.profile === "earthbench" && (await summarizeSelection(selecting("1", scene, args, given), given)).count > 0;
    const context = selects ? given : given.asStandard();
    const job = selecting("lst", scene, args, context);
    return annotated(maxOf(context.used(await summarizeSelection(job, context))), sharedMeaning([job.inputs.lst]));
  },
});
