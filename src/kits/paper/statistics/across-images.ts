import { warnOfAveragedCodes } from "../../../data/reduce/codes.ts";
import { maxOf, meanOf, minOf, poolSummaries, type Summary, summarizeValues } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { allRasters, boolean, choice, type Dataset, pixelThreshold } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { type ImageOptions, ImagePixels } from "../common/image-pixels.ts";
import { summarizeBand } from "../common/selection.ts";
import { addedBandIndex, bandIndex, FILE_LIST_ALIASES, LEFT_OUT, uint8 } from "./image-params.ts";

const file_list = allRasters("The images.", { aliases: FILE_LIST_ALIASES });
const params = { file_list, uint8, band_index: addedBandIndex };

function summarizeEach(images: readonly Dataset[], options: ImageOptions, context: ToolContext): Promise<Summary[]> {
  return context.engine.each(images, async (image) => {
    const pixels = await ImagePixels.of(context, image, options);
    warnOfAveragedCodes(pixels.meaning, image.path, "mean", context.findings);
    return pixels.summarize();
  });
}

/** A stretched image has lost its unit. */
function inImageUnit(value: unknown, stretch: boolean): unknown {
  return stretch ? annotated(value, { unit: "1" }) : value;
}

async function meansOf(
  args: { file_list: Dataset[]; uint8: boolean; band_index: number },
  context: ToolContext,
): Promise<number[]> {
  return (await summarizeEach(args.file_list, { index: args.band_index, stretch: args.uint8 }, context)).map(meanOf);
}

/** The original's means for the threshold tool: without nodata, and stretched without rounding down. */
async function originalMeans(
  images: readonly Dataset[],
  index: number,
  stretch: boolean,
  context: ToolContext,
): Promise<number[]> {
  const withBand = images.filter(({ bands }) => index < bands.length);
  const summaries = await context.engine.each(withBand, (image) => summarizeBand(image, index, context));
  return summaries.map((summary) =>
    stretch ? ((meanOf(summary) - summary.min) / (summary.max - summary.min || 1)) * 255 : meanOf(summary),
  );
}

export const acrossImageTools = [
  defineTool({
    name: "calc_batch_image_mean_mean",
    averagesPixels: true,
    summary: "The mean of several images' means.",
    details: `Every image has equal weight. ${LEFT_OUT}`,
    unit: "input",
    params,
    async run(args, context) {
      const means = summarizeValues(await meansOf(args, context));
      return inImageUnit(
        context.profile === "earthbench" && means.count < means.total ? null : meanOf(means),
        args.uint8,
      );
    },
  }),
  defineTool({
    name: "calc_batch_image_mean_max",
    averagesPixels: true,
    summary: "The largest of several images' means.",
    details: `The outcome's label gives its file and date. ${LEFT_OUT}`,
    unit: "input",
    params,
    async run(args, context) {
      const means = await meansOf(args, context);
      if (context.profile === "earthbench" && Number.isNaN(means[0])) return null;
      const largest = maxOf(summarizeValues(means));
      const image = args.file_list[means.indexOf(largest)];
      return annotated(largest, {
        label: image && { file: image.path, date: image.date },
        ...(args.uint8 && { unit: "1" }),
      });
    },
  }),
  defineTool({
    name: "calc_batch_image_mean_max_min",
    averagesPixels: true,
    summary: "Over several images: [mean of their means, largest pixel, smallest pixel].",
    details: LEFT_OUT,
    unit: "input",
    params,
    async run({ file_list: images, uint8: stretch, band_index: index }, context) {
      const original = async (image: Dataset): Promise<Summary> =>
        (await ImagePixels.of(context, image, { oneBand: true })).summarize((x) =>
          stretch ? `255 * clip(finite(${x}), 0, 1)` : x,
        );
      let summaries = context.profile === "earthbench" ? await context.engine.each(images, original) : undefined;
      if (!summaries || summaries.some(({ count }) => count === 0))
        summaries = await summarizeEach(images, { index, stretch }, context.asStandard());
      const pooled = poolSummaries(summaries);
      return inImageUnit([meanOf(summarizeValues(summaries.map(meanOf))), maxOf(pooled), minOf(pooled)], stretch);
    },
  }),
  defineTool({
    name: "calc_batch_image_mean_threshold",
    averagesPixels: true,
    summary: "How many images have a mean above (or below) a threshold, in percent or as a count.",
    details: LEFT_OUT,
    params: {
      file_list: allRasters("The images.", { aliases: FILE_LIST_ALIASES, skipsUnreadable: true }),
      threshold: pixelThreshold("In the images' unit."),
      above: boolean("False counts the means below it.", { default: true }),
      uint8,
      band_index: bandIndex,
      return_type: choice("A percentage of the images, or their number.", ["ratio", "count"], { default: "ratio" }),
    },
    async run(args, context) {
      const all = await (context.profile === "standard"
        ? meansOf(args, context)
        : originalMeans(args.file_list, args.band_index, args.uint8, context));
      const means = all.filter((mean) => !Number.isNaN(mean));
      if (means.length === 0) return context.choose({ standard: null, earthbench: 0 });
      const count = means.filter((mean) => (args.above ? mean > args.threshold : mean < args.threshold)).length;
      return args.return_type === "count"
        ? annotated(count, { unit: "images" })
        : annotated((100 * count) / means.length, { unit: "%" });
    },
  }),
];
