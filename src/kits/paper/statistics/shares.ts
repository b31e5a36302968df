import { badArgument } from "../../../core/errors.ts";
import { kernelNamed } from "../../../engine/kernel.ts";
import { meanOf, summarizeValues } from "../../../stats/summary.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { allRasters, choice, type Dataset, pixelThreshold } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { ImagePixels, type Transform } from "../common/image-pixels.ts";
import { ALL_COMPARISONS, passes } from "../common/thresholds.ts";
import { bandIndex } from "./image-params.ts";
import type oneRow from "./one-row.kernel.ts";

const oneRowKernel = kernelNamed<typeof oneRow>("one-row");

/** The original guesses which axis holds the bands, and takes a very flat image's rows for them. */
async function shareOfRow(
  image: Dataset,
  row: number,
  test: Transform,
  threshold: number,
  context: ToolContext,
): Promise<number> {
  if (row >= image.grid.height)
    throw badArgument(`${image.path} has no band ${row} as the original reads it.`, "Use the standard profile.");
  const layers = [(await ImagePixels.of(context, image)).job(test, { threshold })];
  let [passed, total] = [0, 0];
  await context.engine.gather({ kernel: oneRowKernel, params: row, layers }, ({ sum, count }) => {
    passed += sum;
    total += count;
  });
  return passed / total;
}

export const thresholdRatio = defineTool({
  name: "calculate_threshold_ratio",
  averagesPixels: true,
  summary: "The percentage of pixels above (or below) a threshold, averaged over images.",
  details:
    "From 0 to 100, of each image's valid pixels; every image has equal weight. It is a share of area only where pixels have equal areas.",
  unit: "%",
  params: {
    image_paths: allRasters("The images.", { aliases: ["image_path", "file_list"] }),
    threshold: pixelThreshold("In the images' unit.", { default: 0.75 }),
    mode: choice("How a pixel must compare with the threshold.", ALL_COMPARISONS, { default: "above" }),
    band_index: bandIndex,
  },
  async run({ image_paths, threshold, mode, band_index }, context) {
    const test: Transform = (x) => passes(x, mode, "threshold");
    const original = context.profile === "earthbench";
    const shares = await context.engine.each(image_paths, async (image) => {
      const [bands, rows] = [image.bands.length, image.grid.height];
      if (original && rows <= 5 && rows < bands) return shareOfRow(image, band_index, test, threshold, context);
      const pixels = await ImagePixels.of(context, image, {
        index: original && bands === 1 ? 0 : band_index,
        oneBand: true,
      });
      return meanOf(await pixels.summarize(test, { threshold }));
    });
    return 100 * meanOf(summarizeValues(original ? shares.map((share) => share || 0) : shares));
  },
});
