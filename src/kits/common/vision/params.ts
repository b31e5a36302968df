import * as z from "zod";
import { number, optional, output, type Param, raster, shaped, text } from "../../../toolbox/declare/params.ts";

export const BOXES = "Boxes are [x_min, y_min, x_max, y_max] in pixels from the top-left corner.";

const MOST_EXAMPLES = 20;
const MOST_PROMPTS = 10_000;

export const image_path = raster("The image: GeoTIFF, PNG or JPEG.", { aliases: ["input_image_path"] });
export const overlay_path = output("Where to write the overlay picture.", {
  suffix: "overlay",
  extension: ".png",
  keepsName: true,
});
export const zoom = optional(
  number("Enlarges the image for the model. Half the zoom is four times as fast.", { min: 0.01, max: 8 }),
);

/** What every tool of the kit takes. */
export const common = {
  bands: optional(shaped("Red, green and blue, or one band for grey, counted from 1.", () => z.array(z.int().min(1)))),
  model: optional(text("The name of a model, if not the default.")),
};

export const prompts = (description: string, most = MOST_PROMPTS): Param<number[][] | undefined> =>
  optional(shaped(description, () => z.array(z.array(z.number())).min(1).max(most)));

/** How the tools that find objects are told what to look for, beside its name. */
export const search = {
  example_boxes: prompts(
    "About three boxes around typical objects; eight numbers are the corners of a rotated one.",
    MOST_EXAMPLES,
  ),
  example_image_path: optional(
    raster("The image that the example boxes are on, if it is another of the same resolution."),
  ),
  min_score: optional(number("The least score to accept; by default the model's.", { min: 0, max: 1 })),
  gsd: optional(number("Metres per pixel, if the image is not georeferenced.", { min: 0.001 })),
  zoom,
  ...common,
};
