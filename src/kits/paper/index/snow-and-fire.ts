import { badArgument } from "../../../core/errors.ts";
import { pixelArea } from "../../../core/grid.ts";
import { meanOf } from "../../../stats/summary.ts";
import { eachOutput, eachRaster, number, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { ImagePixels } from "../common/image-pixels.ts";
import { normalisedDifference, reflectance, TEN_THOUSANDTHS } from "../common/reflectance.ts";
import { writeWhiteAbove } from "../common/thresholds.ts";

export const fireMask = defineTool({
  name: "calculate_batch_frp",
  summary: "A fire mask from fire radiative power.",
  details:
    "Writes a mask, not a power: uint8, 255 where the input exceeds fire_threshold, 0 elsewhere, and 127 (nodata) where it is invalid.",
  params: {
    input_frp_paths: eachRaster("Fire radiative power."),
    output_paths: eachOutput("Where to write.", { suffix: "fire" }),
    fire_threshold: number("The power above which a pixel is on fire, in the input's unit.", { default: 0 }),
  },
  run({ input_frp_paths: power, output_paths: path, fire_threshold }, context) {
    return writeWhiteAbove(power, fire_threshold, path, context, 0);
  },
});

export const snowIndex = defineTool({
  name: "calculate_batch_ndsi",
  summary: "NDSI, snow cover, from green and short-wave infrared near 1.6 µm.",
  details:
    "(green − SWIR)/(green + SWIR), from −1 to 1, on the grid of the band with the larger pixels. Integers of an unknown product are taken as reflectance × 10,000. Reflectance outside 0..1.6 is invalid.",
  source: "Hall, Riggs and Salomonson (1995), Remote Sensing of Environment 54.",
  params: {
    green_file_list: eachRaster("Green reflectance.", reflectance("green")),
    swir_file_list: eachRaster("Short-wave infrared (1.6 µm) reflectance.", reflectance("swir1")),
    output_path_list: eachOutput("Where to write.", { suffix: "ndsi" }),
  },
  run({ green_file_list: green, swir_file_list: swir, output_path_list: path }, context) {
    const [greens, swirs, outputs] = ["green_file_list", "swir_file_list", "output_path_list"].map((name) =>
      context.listLength(name),
    );
    // Unlike the other indices, the original refuses to cut these lists.
    if (greens && swirs && (greens !== swirs || (outputs ?? greens) < greens)) {
      throw badArgument(
        "The lists of calculate_batch_ndsi differ in length.",
        "Give one SWIR file and one output for each green file.",
      );
    }
    const reading = {
      productScaling: TEN_THOUSANDTHS,
      aligned: true,
      earthbench: { scaling: TEN_THOUSANDTHS, resample: "stretch-corners" },
    } as const;
    const smaller = {
      width: Math.min(green.grid.width, swir.grid.width),
      height: Math.min(green.grid.height, swir.grid.height),
    };
    const { standard, earthbench } = normalisedDifference("g", "s");
    const job = {
      inputs: { green: context.band(green, reading), swir: context.band(swir, reading) },
      ...context.choose({
        standard: {
          on: pixelArea(green.grid) > 1.001 * pixelArea(swir.grid) ? green.grid : swir.grid,
          formula: `g = within(green, 0, 1.6); s = within(swir, 0, 1.6); ${standard}`,
        },
        earthbench: {
          on: { ...swir.grid, ...smaller },
          formula: `g = within(green, 0, 1); s = within(swir, 0, 1); clip(${earthbench}, -1, 1)`,
        },
      }),
    };
    return context.write(path, job, { bands: [{ quantity: "ndsi" }], earthbenchTag: -9999 });
  },
});

export const snowLoss = defineTool({
  name: "calc_extreme_snow_loss_percentage_from_binary_map",
  averagesPixels: true,
  summary: "The share of a binary map's pixels that equal 1.",
  details: "A fraction in 0..1 of the valid pixels, despite the name.",
  unit: "1",
  params: { binary_map_path: raster("A map of 0 and 1.") },
  async run({ binary_map_path: map }, context) {
    const ones = await (await ImagePixels.of(context, map)).summarize((x) => `keep(${x} == 1, isfinite(${x}))`);
    return ones.count > 0 ? meanOf(ones) : context.choose({ standard: null, earthbench: 0 });
  },
});
