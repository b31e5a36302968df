import * as z from "zod";
import { EarthAgentError } from "../../core/errors.ts";
import { output, raster, shaped, text } from "../../toolbox/params.ts";
import { defineTool, type ToolDeclaration } from "../../toolbox/tool.ts";

const input_image_path = raster("The image: GeoTIFF, PNG or JPEG.", { aliases: ["image_path"] });
const BOXES = "Boxes are [x_min, y_min, x_max, y_max] in pixels from the top-left corner.";

function withoutModel(declaration: Omit<ToolDeclaration, "run">): ToolDeclaration {
  return defineTool({
    ...declaration,
    run() {
      throw new EarthAgentError(
        "no_model",
        `There is no model installed for ${declaration.name}.`,
        "Say that the image could not be analysed; do not guess.",
      );
    },
  });
}

export const modelBackedTools = [
  withoutModel({
    name: "MSCN",
    summary: "The scene class of an aerial image, among 30.",
    params: { input_image_path },
  }),
  withoutModel({
    name: "RemoteCLIP",
    summary: "The scene class of an aerial image, among 19.",
    params: { input_image_path },
  }),
  withoutModel({
    name: "Strip_R_CNN",
    summary: "The boxes of the ships of one class.",
    details: BOXES,
    params: { input_image_path, text_prompt: text("The class of ship.") },
  }),
  withoutModel({
    name: "SM3Det",
    summary: "The boxes of the objects of one class.",
    details: BOXES,
    params: { input_image_path, text_prompt: text("The class of object.") },
  }),
  withoutModel({
    name: "RemoteSAM",
    summary: "The box of the one object that a phrase describes.",
    details: BOXES,
    params: { input_image_path, text_prompt: text("The object, in free text.") },
  }),
  withoutModel({
    name: "InstructSAM",
    summary: "The number of objects that match a phrase.",
    params: { input_image_path, text_prompt: text("The kind of object.") },
  }),
  withoutModel({
    name: "SAM2",
    summary: "A mask of what lies in some boxes.",
    details: BOXES,
    params: {
      input_image_path,
      bbox: shaped("One box, or a list of boxes.", () => z.union([z.array(z.number()), z.array(z.array(z.number()))]), {
        aliases: ["bboxes"],
      }),
      output_path: output("Where to write.", { suffix: "mask", aliases: ["save_name"] }),
    },
  }),
  withoutModel({
    name: "ChangeOS",
    summary: "A mask of building change between two images.",
    details: "The same path given twice asks for a mask of that image's buildings.",
    comparesDates: true,
    params: {
      pre_image_path: raster("The earlier image."),
      post_image_path: raster("The later image."),
      output_path: output("Where to write.", { suffix: "change" }),
    },
  }),
];
