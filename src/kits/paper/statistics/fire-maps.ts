import type { WriteOptions } from "../../../toolbox/declare/context.ts";
import { number, output, raster } from "../../../toolbox/declare/params.ts";
import { annotated, defineTool } from "../../../toolbox/declare/tool.ts";
import { forSingleBands, ImagePixels } from "../common/image-pixels.ts";
import { uint8 } from "./image-params.ts";

const ZERO_ONE_MASK: WriteOptions = { type: "uint8", nodata: 255, earthbenchTag: 255, bands: [{ quantity: "mask" }] };
const STORED_AS = "uint8, with 255 (nodata) where the image is invalid.";

export const fireMapTools = [
  defineTool({
    name: "create_fire_increase_map",
    summary: "A mask of where a change image reaches a threshold.",
    details: `1 where the value is ≥ the threshold, else 0; ${STORED_AS}`,
    params: {
      change_image_path: raster("A difference of two images."),
      output_path: output("Where to write.", { suffix: "increase" }),
      threshold: number("In the image's unit.", { default: 20 }),
    },
    run({ change_image_path: image, output_path, threshold }, given) {
      const context = forSingleBands([image], given);
      return context.write(
        output_path,
        { inputs: { x: context.band(image) }, formula: "x >= threshold", constants: { threshold } },
        ZERO_ONE_MASK,
      );
    },
  }),
  defineTool({
    name: "identify_fire_prone_areas",
    summary: "A mask of the pixels at or above a percentile of the positive ones: [path, threshold].",
    details: `1 where the value is ≥ that percentile of the pixels above 0, else 0; ${STORED_AS} With no positive pixel, the threshold and the map are 0.`,
    params: {
      file_path: raster("Fire counts or power."),
      output_path: output("Where to write.", { suffix: "fire_prone" }),
      threshold_percentile: number("From 0 to 100.", { default: 75, min: 0, max: 100 }),
      uint8,
    },
    async run({ file_path: image, output_path, threshold_percentile, uint8: stretch }, given) {
      const context = forSingleBands([image], given);
      const pixels = await ImagePixels.of(context, image, { stretch });
      // The original ranks +Inf with the rest, while percentiles take only finite values.
      const ranked = (x: string): string => context.choose({ standard: x, earthbench: `min(${x}, 3e38)` });
      const found = await pixels.percentile(threshold_percentile, (x) => `keep(${ranked(x)}, ${x} > 0)`);
      const threshold = found || 0;
      const job = pixels.job((x) => (found ? `${x} >= threshold` : `${x} > 0`), { threshold });
      return annotated([await context.write(output_path, job, ZERO_ONE_MASK), threshold], {
        unit: stretch ? "1" : pixels.meaning.unit,
      });
    },
  }),
];
