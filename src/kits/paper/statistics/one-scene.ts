import { range } from "../../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../../core/errors.ts";
import { listSome } from "../../../core/text.ts";
import { isInteger } from "../../../raster/types.ts";
import { meanOf, poolSummaries } from "../../../stats/summary.ts";
import { allRasters, integer, number, optional, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { areaOf, optionalGsd } from "../common/gsd.ts";
import { countOf, summarizeSelection } from "../common/selection.ts";

function roundHalfToEven(value: number): number {
  return Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

export const oneSceneTools = [
  defineTool({
    name: "get_percentile_value_from_image",
    summary: "An exact percentile of an image's pixels.",
    details:
      "In the image's unit, interpolated linearly at rank (n − 1)·p/100. Several images pool their pixels and give one number.",
    unit: "input",
    params: {
      image_path: allRasters("One image, or several to pool."),
      percentile: number("From 0 to 100.", { min: 0, max: 100 }),
    },
    async run({ image_path: images, percentile }, context) {
      const original = context.profile === "earthbench";
      if (original && percentile < 1)
        throw badArgument(`percentile is ${percentile}.`, "The earthbench profile takes 1 to 100.");
      const jobs = images.map((image) => ({ inputs: { x: context.band(image) }, formula: "x" }));
      const value = present((await context.engine.percentiles(jobs, [percentile]))[0]);
      if (Number.isNaN(value))
        throw new EarthAgentError(
          "no_data",
          `There are no valid pixels in ${listSome(images.map(({ path }) => path))}.`,
          "Use another image.",
        );
      return original && images.every(({ layout }) => isInteger(layout)) ? roundHalfToEven(value) : value;
    },
  }),
  defineTool({
    name: "image_division_mean",
    averagesPixels: true,
    summary: "The mean of the pixel ratio a/b of two images, or of two bands of one.",
    details: "Pixels where b is 0 are left out; null if none remains. Here bands count from 1.",
    params: {
      image_path1: raster("Gives a, and b too without a second image.", { unitGroup: "ratio" }),
      image_path2: optional(raster("Gives b; band 1 of each image is then used.", { unitGroup: "ratio" })),
      band1: integer("The band for a in a single image, counted from 1.", { default: 1, min: 1 }),
      band2: integer("The band for b.", { default: 2, min: 1 }),
    },
    async run({ image_path1: first, image_path2: second, band1, band2 }, context) {
      const inputs = {
        a: context.band(first, { index: second ? 0 : band1 - 1 }),
        b: context.band(second ?? first, { index: second ? 0 : band2 - 1 }),
      };
      return meanOf(context.used(await summarizeSelection({ inputs, formula: "keep(a / b, not (b == 0))" }, context)));
    },
  }),
  defineTool({
    name: "calculate_area",
    summary: "The area of a mask's non-zero pixels, in pixels or m².",
    details:
      "A pixel counts once if any band other than alpha is valid and non-zero. The pixel size comes only from gsd, never from the georeferencing.",
    params: { input_image_path: raster("The mask.", { aliases: ["image_path"] }), gsd: optionalGsd },
    async run({ input_image_path: image, gsd }, context) {
      const standard = context.profile === "standard";
      const indexes = range(image.bands.length).filter((index) => !standard || index !== image.alphaBand);
      const inputs = Object.fromEntries(indexes.map((index) => [`b${index}`, context.band(image, { index })]));
      const each = (term: (band: string) => string): string => Object.keys(inputs).map(term).join(", ");
      const formula = standard
        ? `keep(max(0, ${each((b) => `where(isnan(${b}), 0, ${b} != 0)`)}), max(0, ${each((b) => `isfinite(${b})`)}))`
        : each((b) => `not (${b} == 0)`);
      const tested = context.used(poolSummaries(await context.engine.summarize({ inputs, formula })));
      return areaOf(countOf(tested, context), gsd, context);
    },
  }),
];
