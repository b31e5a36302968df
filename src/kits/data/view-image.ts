import * as z from "zod";
import { badArgument } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import { describePreview, previewRaster } from "../../render/preview.ts";
import { optional, output, raster, shaped, text } from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";

export const VIEW_IMAGE = "view_image";

const SMALLEST_SIDE = 256;

/** Unlisted, since it is of use only to a model that can see; the loop offers it to those. */
export const viewImage = defineTool({
  name: VIEW_IMAGE,
  acceptsCloud: true,
  hidden: true,
  summary: "Shows you a raster as a picture, with its legend.",
  details: "For looking only: take numbers from the other tools. Three or four bands are shown in colour.",
  params: {
    image_path: raster("One raster, or an earlier result."),
    bands: optional(shaped("One band, or red, green and blue, counted from 0.", () => z.array(z.int().min(0)))),
    colormap: optional(text("For one band: viridis, gray, RdYlGn or another Matplotlib name.")),
    output_path: output("Where to write the picture.", { suffix: "view", extension: ".png", keepsName: true }),
  },
  async run({ image_path, output_path, ...options }, context) {
    if (!/\.png$/i.test(output_path)) throw badArgument("A picture is written as PNG.", "Leave output_path out.");
    const preview = await previewRaster(image_path, context.engine, { ...options, minSide: SMALLEST_SIDE });
    await writeFileAtomically(output_path, preview.png);
    return { picture: context.wrote(output_path), legend: describePreview(preview) };
  },
});
