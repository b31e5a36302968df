import { warnOfAveragedCodes } from "../../../data/reduce/codes.ts";
import { measureOfStatistic } from "../../../sensors/meaning.ts";
import type { StatisticName } from "../../../stats/statistics.ts";
import { fromSummary, STATISTICS } from "../../../stats/statistics.ts";
import { adjustedSkewnessOf, deviationOf, kurtosisOf, meanOf } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { choice, eachOutput, eachRaster, number, pixelThreshold } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool, type ToolDeclaration } from "../../../toolbox/declare/tool.ts";
import { forSingleBands, ImagePixels } from "../common/image-pixels.ts";
import { COMPARISONS } from "../common/thresholds.ts";
import { addedBandIndex as band_index, FILE_LIST_ALIASES, uint8 } from "./image-params.ts";

interface ImageStatistic {
  readonly name: StatisticName;
  readonly summary: string;
  readonly details?: string;
  /** Where the paper's tool defines it otherwise than a query does. */
  of?(pixels: ImagePixels, context: ToolContext): Promise<number>;
}

const IMAGE_STATISTICS: readonly ImageStatistic[] = [
  { name: "mean", summary: "The mean" },
  {
    name: "std",
    summary: "The standard deviation",
    details: "It divides by n − 1.",
    of: async (pixels) => deviationOf(await pixels.moments(), 1),
  },
  { name: "median", summary: "The exact median", of: (pixels) => pixels.percentile(50) },
  { name: "min", summary: "The minimum" },
  { name: "max", summary: "The maximum" },
  {
    name: "skewness",
    summary: "The skewness",
    details: "The adjusted G₁; null for a constant image.",
    async of(pixels, context) {
      const summary = await pixels.moments();
      return context.profile === "earthbench" && summary.count < summary.total
        ? Number.NaN
        : adjustedSkewnessOf(summary);
    },
  },
  {
    name: "kurtosis",
    summary: "The kurtosis",
    details: "m₄/m₂², which is 3 for a normal distribution; null for a constant image.",
    of: async (pixels) => kurtosisOf(await pixels.moments()),
  },
  {
    name: "sum",
    summary: "The sum",
    async of(pixels, context) {
      const { sum, count } = await pixels.summarize();
      return count > 0 ? sum : context.choose({ standard: Number.NaN, earthbench: 0 });
    },
  },
];

const file_list = eachRaster("The images.", { aliases: FILE_LIST_ALIASES });

function statisticTool({ name, summary, details = "", of }: ImageStatistic): ToolDeclaration {
  const { gives, weighs } = STATISTICS[name];
  const unit = gives === "ratio" ? "1" : undefined;
  return defineTool({
    name: `calc_batch_image_${name}`,
    summary: `${summary} of each image.`,
    details:
      `One number a file, over its valid pixels${unit ? "" : " and in its unit"}; null where it has none. ${details}`.trim(),
    unit: unit ?? "input",
    averagesPixels: weighs,
    params: { file_list, uint8, band_index },
    async run(args, context) {
      const pixels = await ImagePixels.of(context, args.file_list, { index: args.band_index, stretch: args.uint8 });
      warnOfAveragedCodes(pixels.meaning, args.file_list.path, name, context.findings);
      const value = of ? await of(pixels, context) : fromSummary(await pixels.summarize(), { statistic: name });
      if (args.uint8) return annotated(value, { unit: "1" });
      return gives === "spread" || gives === "total"
        ? annotated(value, measureOfStatistic(pixels.meaning, name))
        : value;
    },
  });
}

const threshold = pixelThreshold("In the image's unit.");

export const perImageTools = [
  ...IMAGE_STATISTICS.map(statisticTool),
  defineTool({
    name: "calc_batch_image_hotspot_percentage",
    averagesPixels: true,
    summary: "The share of each image's pixels above a threshold, as a fraction.",
    details: "A fraction in 0..1 of the valid pixels, despite the name.",
    unit: "1",
    params: { file_list, threshold, uint8, band_index },
    async run(args, context) {
      const pixels = await ImagePixels.of(context, args.file_list, { index: args.band_index, stretch: args.uint8 });
      const above = await pixels.summarize((x) => `keep(${x} > threshold, isfinite(${x}))`, {
        threshold: args.threshold,
      });
      return above.count > 0 ? meanOf(above) : context.choose({ standard: null, earthbench: 0 });
    },
  }),
  defineTool({
    name: "calc_batch_image_hotspot_tif",
    summary: "A mask for each image of the pixels BELOW a threshold (or above, by mode).",
    details:
      "Writes float32 masks of 1 and 0, NaN where the image is invalid. The default, below, is the opposite of calc_batch_image_hotspot_percentage.",
    params: {
      file_list,
      threshold,
      output_path_list: eachOutput("Where to write.", { suffix: "hotspots" }),
      uint8,
      mode: choice("Which side of the threshold is 1.", ["below", "above"], { default: "below" }),
      band_index,
    },
    async run(args, given) {
      const context = forSingleBands([args.file_list], given);
      const pixels = await ImagePixels.of(context, args.file_list, { index: args.band_index, stretch: args.uint8 });
      const job = pixels.job((x) => `keep(${x} ${COMPARISONS[args.mode]} threshold, isfinite(band0))`, {
        threshold: args.threshold,
      });
      return context.write(args.output_path_list, job, { bands: [{ quantity: "mask" }], earthbenchTag: Number.NaN });
    },
  }),
  defineTool({
    name: "calc_batch_fire_pixels",
    summary: "The number of each image's pixels above a fire threshold.",
    unit: "pixels",
    params: { file_list, fire_threshold: number("In the image's unit.", { default: 0 }) },
    async run({ file_list: image, fire_threshold }, context) {
      const { sum, count } = await (await ImagePixels.of(context, image)).summarize((x) => `${x} > fire_threshold`, {
        fire_threshold,
      });
      return count > 0 ? sum : null;
    },
  }),
];
