import * as z from "zod";
import {
  allRasters,
  file,
  folder,
  number,
  optional,
  output,
  raster,
  shaped,
  text,
} from "../../toolbox/declare/params.ts";
import { defineTool, type Kit } from "../../toolbox/declare/tool.ts";
import { masks, objects, scenes } from "../common/vision/load.ts";
import { BOXES, common, image_path, overlay_path, prompts, search, zoom } from "../common/vision/params.ts";

const DINOV2 = "Oquab et al. 2023, DINOv2.";
const SIGLIP = "Zhai et al. 2023, SigLIP.";
const BY_EXAMPLE = "With example boxes it finds what looks like them and is of about their size.";
const MASK = "In the mask, 255 is on, 0 is off and 127 is nodata.";
const label = optional(text("A class name, or free text.", { aliases: ["text_prompt"] }));
const maskPath = (suffix: string): ReturnType<typeof output> => output("Where to write the mask.", { suffix });

const classify_scene = defineTool({
  name: "classify_scene",
  summary: "The scene class of each image, by labels or example images.",
  details:
    "It gives {predicted_class, confidence, top5_predictions, model} for each. It always picks one of the classes, so include those that you are not looking for. Prefer examples where there are some.",
  source: `${SIGLIP} ${DINOV2}`,
  params: {
    image_paths: allRasters("The images: GeoTIFF, PNG or JPEG.", { aliases: ["image_path"] }),
    labels: optional(shaped("The classes to choose among.", () => z.array(z.string().min(1)).min(2).max(200))),
    examples_path: optional(folder("A folder with one sub-folder of example images for each class.")),
    ...common,
  },
  run: async (args, context) => (await scenes()).classifyScenes(context, args),
});

const detect_objects = defineTool({
  name: "detect_objects",
  summary: "Boxes of objects, by name or example boxes.",
  details: `${BY_EXAMPLE} It gives {count, range, boxes, scores, labels, model}, with corners for rotated boxes and map_boxes in the image's CRS, and writes GeoJSON. ${BOXES}`,
  comparesDates: true,
  params: {
    image_path,
    label,
    ...search,
    output_path: output("Where to write the GeoJSON.", { suffix: "objects", extension: ".geojson", keepsName: true }),
    overlay_path,
  },
  run: async (args, context) => (await objects()).detect(context, args),
});

const count_objects = defineTool({
  name: "count_objects",
  summary: "Counts objects, by name or example boxes.",
  details: `${BY_EXAMPLE} It gives {count, range, overlay_path, model}. ${BOXES}`,
  comparesDates: true,
  params: { image_path, label, ...search, overlay_path },
  run: async (args, context) => (await objects()).count(context, args),
});

const locate_object = defineTool({
  name: "locate_object",
  summary: "The box of the one object that a phrase describes.",
  details: `The phrase may hold compass words, left, right, top, bottom, central, largest, smallest, longest, and second to fifth. ${BOXES}`,
  comparesDates: true,
  params: {
    image_path,
    phrase: text('Such as "the westernmost ship".', { aliases: ["text_prompt"] }),
    ...search,
    overlay_path,
  },
  run: async (args, context) => (await objects()).locate(context, args),
});

const segment_objects = defineTool({
  name: "segment_objects",
  summary: "A mask of the objects in boxes or at points.",
  details: `It gives {mask_path, pixels, model}. ${MASK} ${BOXES}`,
  source: "Kirillov et al. 2023, Segment Anything.",
  params: {
    image_path,
    boxes: prompts("A tight box around each object."),
    points: prompts("An [x, y] on each object. Boxes give better masks."),
    zoom,
    ...common,
    output_path: maskPath("mask"),
    overlay_path,
  },
  run: async (args, context) => (await masks()).segmentObjects(context, args),
});

const segment_classes = defineTool({
  name: "segment_classes",
  summary: "A class for every pixel, by names, example areas or a model.",
  details:
    "It gives {mask_path, classes, model}, with each class's value in the mask, pixels and share. 255 is nodata.",
  source: `${SIGLIP} ${DINOV2}`,
  params: {
    image_path,
    labels: optional(
      shaped('Names, such as "building" or "water". The rest is "other".', () =>
        z.array(z.string().min(1)).min(1).max(50),
      ),
    ),
    examples_path: optional(
      file("Polygons of two or more classes, or a mask of class numbers with nodata where unknown."),
    ),
    class_field: text("The polygons' property that holds the class.", { default: "class" }),
    zoom,
    ...common,
    output_path: maskPath("classes"),
    overlay_path,
  },
  run: async (args, context) => (await masks()).segmentClasses(context, args),
});

const detect_change = defineTool({
  name: "detect_change",
  summary: "A mask of what changed between two aerial images.",
  details: `It compares learnt features, which light and season move less than colours. It gives {mask_path, pixels, share, model}. ${MASK}`,
  source: `${SIGLIP} ${DINOV2}`,
  comparesDates: true,
  params: {
    pre_image_path: raster("The earlier image."),
    post_image_path: raster("The later image, on the same grid."),
    output_path: maskPath("change"),
    label: optional(text('What to look for, such as "buildings"; by default any change.')),
    threshold: optional(
      number("The least cosine distance that is change; by default found from the pair.", { min: 0, max: 1 }),
    ),
    zoom,
    ...common,
    overlay_path,
  },
  run: async (args, context) => (await masks()).detectChange(context, args),
});

export const visionKit: Kit = {
  name: "vision",
  summary: "Scenes, objects and change, found by neural networks.",
  tools: [
    classify_scene,
    detect_objects,
    count_objects,
    locate_object,
    segment_objects,
    segment_classes,
    detect_change,
  ],
};
