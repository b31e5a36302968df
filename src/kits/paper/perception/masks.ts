import { present } from "../../../core/errors.ts";
import type { Expression } from "../../../engine/job.ts";
import { kernelNamed } from "../../../engine/kernel.ts";
import { OuterComponents } from "../../../stats/outer-components.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { type Dataset, output, pixelThreshold, raster } from "../../../toolbox/declare/params.ts";
import { defineTool } from "../../../toolbox/declare/tool.ts";
import { countOf, summarizeSelection } from "../common/selection.ts";
import { writeWhiteAbove } from "../common/thresholds.ts";
import type erodedRuns from "./eroded-runs.kernel.ts";

const threshold = pixelThreshold("In the image's unit.");

export const segmentation = defineTool({
  name: "threshold_segmentation",
  summary: "A mask of the pixels above a threshold.",
  details:
    "uint8: 255 above the threshold, 0 elsewhere, and 127 (nodata) where the image is invalid. A name ending in .png gives a PNG.",
  params: {
    input_image_path: raster("The image.", { aliases: ["image_path"] }),
    threshold,
    output_path: output("Where to write.", { suffix: "mask" }),
  },
  run(args, context) {
    // The original copies the nodata tag, and crashes on one that is no byte.
    const tag = args.input_image_path.bands[0]?.nodata ?? 0;
    return writeWhiteAbove(
      args.input_image_path,
      args.threshold,
      args.output_path,
      tag >= 0 && tag <= 255 ? context : context.asStandard(),
    );
  },
});

export const countAbove = defineTool({
  name: "count_above_threshold",
  summary: "The number of an image's pixels above a threshold.",
  unit: "pixels",
  params: { file_path: raster("The image.", { aliases: ["image_path", "input_image_path"] }), threshold },
  async run(args, context) {
    const job = {
      inputs: { x: context.band(args.file_path) },
      formula: "x > threshold",
      constants: { threshold: args.threshold },
    };
    return countOf(await summarizeSelection(job, context), context);
  },
});

function greyOf(image: Dataset, context: ToolContext): Expression {
  const band = (index: number): Expression["inputs"][string] => context.band(image, { index });
  if (image.bands.length < 3) return { inputs: { x: band(0) }, formula: "x" };
  // Whole weights keep a grey pixel's value exact. The original's grey is 8-bit.
  const grey = "(299 * r + 587 * g + 114 * b) / 1000";
  return {
    inputs: { r: band(0), g: band(1), b: band(2) },
    formula: context.choose({ standard: grey, earthbench: `round(${grey})` }),
  };
}

export const countObjects = defineTool({
  name: "count_skeleton_contours",
  summary: "The number of separate objects in a mask.",
  details:
    "Foreground is above 127, or above 0 if no pixel exceeds 1; colour is read as grey. The mask is eroded once by 3 x 3, so objects under three pixels wide vanish. It counts the 8-connected objects that do not lie in a hole of another.",
  unit: "objects",
  params: { image_path: raster("The mask.", { aliases: ["input_image_path"] }) },
  async run({ image_path }, context) {
    const grey = greyOf(image_path, context);
    const { count, max } = context.used(present((await context.engine.summarize(grey))[0]));
    if (context.profile === "standard" && count === 0) return null;
    const level = context.profile === "standard" && max <= 1 ? 0 : 127;
    const layers = [{ ...grey, formula: `grey = ${grey.formula}; where(isnan(grey), 0, grey > ${level})` }];
    const objects = new OuterComponents();
    const job = {
      kernel: kernelNamed<typeof erodedRuns>("eroded-runs"),
      params: undefined,
      layers,
      halo: 1,
      wholeRows: true,
    };
    await context.engine.gather(job, (rows) => {
      for (const edges of rows) objects.addRow(edges);
    });
    return objects.finish();
  },
});
