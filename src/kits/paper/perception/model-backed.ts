import * as z from "zod";
import { present } from "../../../core/errors.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { output, raster, shaped, text } from "../../../toolbox/declare/params.ts";
import { defineTool, type ToolDeclaration } from "../../../toolbox/declare/tool.ts";
import { masks, objects, scenes } from "../../common/vision/load.ts";
import { BOXES } from "../../common/vision/params.ts";

// The paper's eight names, as bindings onto the vision kit. None of them runs the network that it is named after.

const input_image_path = raster("The image: GeoTIFF, PNG or JPEG.", { aliases: ["image_path"] });

const AID_CLASSES =
  "Airport BareLand BaseballField Beach Bridge Center Church Commercial DenseResidential Desert Farmland Forest Industrial Meadow MediumResidential Mountain Park Parking Playground Pond Port RailwayStation Resort River School SparseResidential Square Stadium StorageTanks Viaduct";
const WHU_CLASSES =
  "Airport Beach Bridge Commercial Desert Farmland footballField Forest Industrial Meadow Mountain Park Parking Pond Port railwayStation Residential River Viaduct";

/** The paper's outputs have no place for the model's name, so a note carries it. */
function credit<T extends { readonly model: string }>(context: ToolContext, name: string, result: T): T {
  context.findings.note(`${name} was answered by the model ${result.model}.`);
  return result;
}

function sceneTool(
  name: string,
  classes: string,
  entry: (label: string, probability: number, rank: number) => unknown,
): ToolDeclaration {
  const labels = classes.split(" ");
  return defineTool({
    name,
    summary: `The scene class of an aerial image, among ${labels.length}.`,
    details: `The classes: ${labels.join(", ")}.`,
    params: { input_image_path },
    async run({ input_image_path: image }, context) {
      const [found] = await (await scenes()).classify(context, [name], { image_paths: [image], labels });
      const result = credit(context, name, present(found));
      const top5_predictions = result.top5_predictions.map(([label, share], index) => entry(label, share, index + 1));
      return { predicted_class: result.predicted_class, confidence: result.confidence, top5_predictions };
    },
  });
}

function boxTool(name: string, summary: string, prompt: string): ToolDeclaration {
  return defineTool({
    name,
    summary,
    details: BOXES,
    params: { input_image_path, text_prompt: text(prompt) },
    async run({ input_image_path: image_path, text_prompt: label }, context) {
      const { findNamed, boxOf } = await objects();
      const found = credit(context, name, await findNamed(context, [name, "detect_objects"], image_path, label));
      return found.detections.map((detection) => boxOf(detection, image_path));
    },
  });
}

export const modelBackedTools = [
  sceneTool("MSCN", AID_CLASSES, (label, probability) => [label, probability]),
  sceneTool("RemoteCLIP", WHU_CLASSES, (label, probability, rank) => ({ rank, class: label, probability })),
  boxTool("Strip_R_CNN", "The boxes of the ships of one class.", "The class of ship."),
  boxTool("SM3Det", "The boxes of the objects of one class.", "The class of object."),
  defineTool({
    name: "RemoteSAM",
    summary: "The box of the one object that a phrase describes.",
    details: BOXES,
    params: { input_image_path, text_prompt: text("The object, in free text.") },
    async run({ input_image_path: image_path, text_prompt: phrase }, context) {
      const { findOne, boxOf } = await objects();
      const found = await findOne(context, ["RemoteSAM", "locate_object", "detect_objects"], { image_path, phrase });
      return boxOf(credit(context, "RemoteSAM", found).chosen, image_path).map(Math.round);
    },
  }),
  defineTool({
    name: "InstructSAM",
    summary: "The number of objects that match a phrase.",
    params: { input_image_path, text_prompt: text("The kind of object.") },
    async run({ input_image_path: image, text_prompt: label }, context) {
      const found = await (await objects()).findNamed(
        context,
        ["InstructSAM", "count_objects", "detect_objects"],
        image,
        label,
      );
      const [low, high] = found.range;
      if (low < high) context.findings.note(`the count may be from ${low} to ${high}.`, image.path);
      return credit(context, "InstructSAM", found).detections.length;
    },
  }),
  defineTool({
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
    async run({ input_image_path: image_path, bbox, output_path }, context) {
      const boxes = (typeof bbox[0] === "number" ? [bbox] : bbox) as number[][];
      const saved = await (await masks()).segmentObjects(context, { image_path, boxes, output_path }, [
        "SAM2",
        "segment_objects",
      ]);
      return credit(context, "SAM2", saved).mask_path;
    },
  }),
  defineTool({
    name: "ChangeOS",
    summary: "A mask of building change between two images.",
    details: "The same path given twice asks for a mask of that image's buildings.",
    comparesDates: true,
    params: {
      pre_image_path: raster("The earlier image."),
      post_image_path: raster("The later image."),
      output_path: output("Where to write.", { suffix: "change" }),
    },
    run: async (args, context) =>
      credit(context, "ChangeOS", await (await masks()).buildingChange(context, args)).mask_path,
  }),
];
