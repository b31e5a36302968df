import { meanOf, summarizeValues } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { type Arguments, allRasters, boolean, number, pixelThreshold } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { percentOf, summarizeBand, summarizeSelection, WITHOUT_NODATA } from "../common/selection.ts";
import { aboveOrBelow, passes } from "../common/thresholds.ts";
import { LEFT_OUT } from "./image-params.ts";

const aliases = ["image_path", "file_list"];
const verbose = boolean("Changes nothing.", { default: true });

const shareParams = {
  image_paths: allRasters("The images.", { aliases }),
  value_threshold: pixelThreshold("In the images' unit.", { default: 0.7 }),
  ratio_threshold: number("The percentage of pixels, 0 to 100, that an image must exceed.", { default: 20 }),
  mode: aboveOrBelow("The side of value_threshold whose pixels count."),
  verbose,
};

/** The percentages that exceed the ratio threshold; undefined where `standard` had no image to judge. */
async function largeShares(args: Arguments<typeof shareParams>, context: ToolContext): Promise<number[] | undefined> {
  const test = { formula: passes("x", args.mode, "threshold"), constants: { threshold: args.value_threshold } };
  const shares = await context.engine.each(args.image_paths, async (image) =>
    percentOf(
      await summarizeSelection({ ...test, inputs: { x: context.band(image, WITHOUT_NODATA) } }, context),
      context,
    ),
  );
  return shares.every(Number.isNaN) ? undefined : shares.filter((share) => share > args.ratio_threshold);
}

export const imageCountTools = [
  defineTool({
    name: "count_images_exceeding_threshold_ratio",
    averagesPixels: true,
    summary: "How many images have over some percentage of pixels above (or below) a value.",
    details: `The percentage is of an image's valid pixels, and both comparisons are strict. ${LEFT_OUT}`,
    unit: "images",
    params: shareParams,
    run: async (args, context) => (await largeShares(args, context))?.length ?? null,
  }),
  defineTool({
    name: "average_ratio_exceeding_threshold",
    averagesPixels: true,
    summary: "The mean percentage of pixels above (or below) a value, in the images where it is large.",
    details: `From 0 to 100, over the images whose percentage exceeds ratio_threshold; null if none does. ${LEFT_OUT}`,
    unit: "%",
    params: { ...shareParams, image_paths: allRasters("The images.", { aliases, skipsUnreadable: true }) },
    async run(args, context) {
      const shares = (await largeShares(args, context)) ?? [];
      return shares.length > 0 ? meanOf(summarizeValues(shares)) : context.choose({ standard: null, earthbench: 0 });
    },
  }),
  defineTool({
    name: "count_images_exceeding_mean_multiplier",
    averagesPixels: true,
    summary: "How many images have a mean above (or below) a multiple of the mean of all.",
    details: `The reference is the mean of the images' means. ${LEFT_OUT}`,
    unit: "images",
    params: {
      image_paths: shareParams.image_paths,
      mean_multiplier: number("Multiplies the reference.", { default: 1.1 }),
      mode: aboveOrBelow("The side of that whose means count."),
      verbose,
    },
    async run({ image_paths, mean_multiplier, mode }, context) {
      const summaries = await context.engine.each(image_paths, (image) => summarizeBand(image, 0, context));
      const means = summaries.map(meanOf).filter((mean) => !Number.isNaN(mean));
      if (means.length === 0) return context.choose({ standard: null, earthbench: 0 });
      const overall = means.every(Number.isFinite) ? meanOf(summarizeValues(means)) : means.reduce((a, b) => a + b);
      const limit = mean_multiplier * overall;
      return means.filter((mean) => (mode === "above" ? mean > limit : mean < limit)).length;
    },
  }),
];
