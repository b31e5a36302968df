import { unique } from "../../../core/collections.ts";
import { badArgument, present } from "../../../core/errors.ts";
import { GEOTIFF_EXTENSIONS, requireExtension } from "../../../core/extensions.ts";
import { realPath } from "../../../core/files.ts";
import type { Point } from "../../../core/grid.ts";
import { quote } from "../../../core/json.ts";
import { listSome } from "../../../core/text.ts";
import { hasRasterExtension, openRaster } from "../../../raster/open.ts";
import type { Raster } from "../../../raster/types.ts";
import { LOSES_PLACE, pictureFormatOf, writePicture } from "../../../raster/write-picture.ts";
import { RECORDED, RECORDED_FORMAT_VERSION } from "../../../sensors/meaning.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { readVector } from "../../../vector/read.ts";
import { readBox, requireInside } from "../../../vision/boxes.ts";
import { classChange, featureChange, requireAligned } from "../../../vision/change.ts";
import { classesByExample, classesByModel, segmenterMask } from "../../../vision/classes.ts";
import { classesByName, maskByName, OTHER } from "../../../vision/cover.ts";
import { areasOfLayer, areasOfMask, type ExampleAreas } from "../../../vision/example-areas.ts";
import { featureOutlines } from "../../../vision/feature-outlines.ts";
import { BINARY, type Mask, writeMask } from "../../../vision/masks.ts";
import { labelIndex, type Model, Models, modelName, type Task } from "../../../vision/models.ts";
import { changeByName } from "../../../vision/named-change.ts";
import { isEmpty, maskOfOutlines, withinBoxes } from "../../../vision/object-masks.ts";
import { classColour, overlayMask } from "../../../vision/overlay.ts";
import { Picture } from "../../../vision/picture.ts";
import { samOutlines } from "../../../vision/sam-outlines.ts";
import type { Common, Tools } from "./setting.ts";

interface Outputs extends Common {
  readonly output_path: string;
  readonly overlay_path?: string;
}

type Lists = readonly (readonly number[])[] | undefined;

interface Saved {
  readonly mask_path: string;
  readonly overlay_path: string | undefined;
  readonly model: string;
}

interface Made {
  readonly tool: string;
  readonly model: Model;
  /** The overlay shows the last. */
  readonly pictures: readonly [Picture, ...Picture[]];
  readonly mask: Mask;
}

async function writePng<T>(context: ToolContext, path: string, writeTiff: (path: string) => Promise<T>): Promise<T> {
  const { result, georeferenced } = await writePicture(path, "png", writeTiff);
  if (georeferenced) context.findings.warn(LOSES_PLACE, { file: path });
  return result;
}

/** Returns the files, and for each of the `values` its pixels and their share of the valid ones. */
async function save(
  context: ToolContext,
  { output_path, overlay_path }: Outputs,
  { tool, model, pictures, mask }: Made,
  values: readonly number[],
): Promise<[Saved, { pixels: number; share: number }[]]> {
  if (context.profile === "standard") requireExtension(output_path, [...GEOTIFF_EXTENSIONS, ".png"], ".tif or .png");
  const { grid } = pictures.find((picture) => picture.grid.geotransform) ?? pictures[0];
  const metadata = { [RECORDED.format]: RECORDED_FORMAT_VERSION, [RECORDED.tool]: tool, MODEL: modelName(model) };
  const write = (path: string): Promise<Float64Array> => writeMask(context, path, { grid, pictures, metadata }, mask);
  const counts = await (pictureFormatOf(output_path) === "png"
    ? writePng(context, output_path, write)
    : write(output_path));
  context.wrote(output_path);
  if (overlay_path) {
    const colours = new Map(values.map((value, index) => [value, classColour(index)]));
    await overlayMask(overlay_path, pictures.at(-1) ?? pictures[0], output_path, colours);
    context.wrote(overlay_path);
  }
  const valid = grid.width * grid.height - (counts[mask.nodata] ?? 0);
  const amounts = values.map((value) => ({ pixels: counts[value] ?? 0, share: (counts[value] ?? 0) / valid }));
  return [{ mask_path: output_path, overlay_path, model: modelName(model) }, amounts];
}

async function saveBinary(context: ToolContext, outputs: Outputs, made: Made): Promise<Saved> {
  const [saved, [amount]] = await save(context, outputs, made, [BINARY.on]);
  return { ...saved, ...amount };
}

export async function segmentObjects(
  context: ToolContext,
  args: Outputs & { image_path: Raster; boxes: Lists; points?: Lists; zoom?: number | undefined },
  tools: Tools = ["segment_objects"],
): Promise<Saved> {
  const { grid } = args.image_path;
  const boxes = (args.boxes ?? []).map((numbers) => readBox(numbers, grid));
  const points = (args.points ?? []).map((numbers): Point => {
    const [x, y] = numbers;
    if (x === undefined || y === undefined || numbers.length > 2)
      throw badArgument(`${quote(numbers)} is not a point.`, "Give [x, y].");
    requireInside([x, y], grid, `The point ${quote(numbers)}`);
    return [x, y];
  });
  if (boxes.length + points.length === 0) throw badArgument("Nothing says what to segment.", "Give boxes or points.");
  const picture = await Picture.open(context, args.image_path, args.bands);
  // SAM outlines less well in grey than DINOv2 does, given boxes.
  const forBoxes: Task[] = picture.isGrey ? ["features", "outliner"] : ["outliner", "features"];
  const tasks: Task[] = points.length > 0 ? ["outliner", "features"] : [...forBoxes, "segmenter"];
  const model = new Models().choose(args.model, tools, tasks, "outline these objects");
  if (points.length > 0 && (model.task === "features" || picture.isGrey))
    context.findings.warn("A mask from a point often spills far beyond the object: check the overlay, or give a box.");
  const made = { tool: tools[0], model, pictures: [picture] } as const;
  if (model.task === "segmenter")
    return saveBinary(context, args, {
      ...made,
      mask: withinBoxes(await segmenterMask(context, model, picture), boxes),
    });
  const outline = model.task === "outliner" ? samOutlines : featureOutlines;
  const outlines = await outline(context, model, picture, [...boxes, ...points], args.zoom);
  const missed = [...(args.boxes ?? []), ...points].filter((_, index) => isEmpty(present(outlines[index])));
  if (missed.length > 0)
    context.findings.warn(`no object was found at ${listSome(missed.map((own) => quote(own)))}.`, {
      file: picture.raster.path,
    });
  return saveBinary(context, args, { ...made, mask: maskOfOutlines(grid, outlines) });
}

async function readAreas(context: ToolContext, path: string, field: string, image: Raster): Promise<ExampleAreas> {
  const guard = (sidecar: string): string => context.workspace.readable(sidecar);
  if (hasRasterExtension(path)) return areasOfMask(await openRaster(path, guard), image.grid);
  return areasOfLayer(context, await readVector(path, { guard }), field, image);
}

interface Classing extends Outputs {
  readonly image_path: Raster;
  readonly labels: readonly string[] | undefined;
  readonly examples_path: string | undefined;
  readonly class_field: string;
  readonly zoom: number | undefined;
}

async function classesOf(
  context: ToolContext,
  args: Classing,
  picture: Picture,
): Promise<{ model: Model; mask: Mask; labels: readonly string[] }> {
  const [models, tools, { zoom }] = [new Models(), ["segment_classes"], args];
  if (args.examples_path) {
    if (args.labels) throw badArgument("Both labels and examples_path say what the classes are.", "Give one of them.");
    const examples = await readAreas(context, args.examples_path, args.class_field, args.image_path);
    const model = models.choose(args.model, tools, ["features"], "learn from example areas");
    return { model, mask: await classesByExample(context, model, picture, examples, zoom), labels: examples.labels };
  }
  const tasks: Task[] = args.labels ? ["text-classifier", "segmenter"] : ["segmenter"];
  const model = models.choose(args.model, tools, tasks, "segment without labels or examples");
  if (model.task === "segmenter") {
    for (const label of args.labels ?? []) labelIndex(model, label);
    return { model, mask: await classesByModel(context, model, picture, zoom), labels: model.labels };
  }
  const labels = unique(present(args.labels)).filter((label) => !/^(others?|background)$/i.test(label.trim()));
  if (labels.length === 0) throw badArgument("The labels name nothing to look for.", 'Give names such as "building".');
  const mask = await classesByName(context, { models, model, labels, zoom }, picture);
  return { model, mask, labels: [...labels, OTHER] };
}

export async function segmentClasses(context: ToolContext, args: Classing): Promise<object> {
  const picture = await Picture.open(context, args.image_path, args.bands);
  const { model, mask, labels } = await classesOf(context, args, picture);
  const made = { tool: "segment_classes", model, pictures: [picture], mask } as const;
  const [saved, amounts] = await save(context, args, made, [...labels.keys()]);
  return {
    ...saved,
    classes: labels.map((label, value) => ({ label, value, colour: classColour(value), ...amounts[value] })),
  };
}

interface Pair extends Outputs {
  readonly pre_image_path: Raster;
  readonly post_image_path: Raster;
  readonly label?: string | undefined;
  readonly threshold?: number | undefined;
  readonly zoom?: number | undefined;
}

const isOneImage = (pair: Pair): boolean => realPath(pair.pre_image_path.path) === realPath(pair.post_image_path.path);

export async function detectChange(context: ToolContext, args: Pair, tools: Tools = ["detect_change"]): Promise<Saved> {
  if (isOneImage(args)) throw badArgument("Both paths are the same image.", "Give images of two dates.");
  const [models, label] = [new Models(), args.label?.trim() || undefined];
  const tasks: Task[] = label ? ["text-classifier", "segmenter", "features"] : ["features", "segmenter"];
  const model = models.choose(args.model, tools, tasks, "detect change");
  const before = await Picture.open(context, args.pre_image_path, args.bands);
  const after = await Picture.open(context, args.post_image_path, args.bands);
  await requireAligned(before, after);
  const made = { tool: tools[0], model, pictures: [before, after] } as const;
  if (model.task === "segmenter")
    return saveBinary(context, args, { ...made, mask: await classChange(context, model, before, after, label) });
  if (label && model.task === "features")
    context.findings.warn(
      `The mask holds change of any kind, not only of ${quote(label)}: ${model.name} knows no names.`,
    );
  const mask =
    label && model.task !== "features"
      ? await changeByName(context, { models, model, labels: [label], zoom: args.zoom }, made.pictures, args.threshold)
      : await featureChange(context, model, before, after, args);
  const used = { threshold: mask.threshold };
  return { ...(await saveBinary(context, args, { ...made, mask })), ...used };
}

/** Change of buildings or, for one image given twice, its buildings. */
export async function buildingChange(context: ToolContext, args: Pair): Promise<Saved> {
  const [tool, label] = ["ChangeOS", "building"];
  if (!isOneImage(args)) return detectChange(context, { ...args, label }, [tool, "detect_change"]);
  const models = new Models();
  const model = models.choose(undefined, [tool], ["text-classifier", "segmenter"], "map the buildings of one image");
  const picture = await Picture.open(context, args.pre_image_path);
  const mask =
    model.task === "segmenter"
      ? await segmenterMask(context, model, picture, label)
      : await maskByName(context, { models, model, labels: [label] }, picture);
  return saveBinary(context, args, { tool, model, pictures: [picture], mask });
}
