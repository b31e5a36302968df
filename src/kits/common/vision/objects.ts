import { badArgument, EarthAgentError } from "../../../core/errors.ts";
import { quote } from "../../../core/json.ts";
import { plural } from "../../../core/text.ts";
import type { Raster } from "../../../raster/types.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { annotated } from "../../../toolbox/declare/tool.ts";
import { type Detection, readBox } from "../../../vision/boxes.ts";
import { detectByName } from "../../../vision/detectors.ts";
import { detectByExample, MIN_SCORE } from "../../../vision/example-detector.ts";
import { describeDetection, writeDetections } from "../../../vision/geojson.ts";
import { readPhrase } from "../../../vision/locate.ts";
import { isSafetensors, type Model, Models, modelName } from "../../../vision/models.ts";
import { findByName } from "../../../vision/named-objects.ts";
import { overlayBoxes } from "../../../vision/overlay.ts";
import { Picture } from "../../../vision/picture.ts";
import { isUnstable, type Tally, tallied, widened } from "../../../vision/tally.ts";
import { groundResolution } from "../../../vision/tiles.ts";
import { type Common, suggesting, type Tools } from "./setting.ts";

interface Search extends Common {
  readonly image_path: Raster;
  readonly label?: string | undefined;
  readonly example_boxes?: readonly (readonly number[])[] | undefined;
  readonly example_image_path?: Raster | undefined;
  readonly min_score?: number | undefined;
  readonly zoom?: number | undefined;
  readonly gsd?: number | undefined;
}

type Shown = { readonly overlay_path: string };

const ESTIMATE =
  "Objects found from example boxes are an estimate, which can be far off: check the overlay, and move min_score if need be.";

interface Found extends Tally {
  readonly picture: Picture;
  readonly model: string;
}

async function tally(context: ToolContext, tools: Tools, search: Search, picture: Picture): Promise<[Tally, Model]> {
  const { example_boxes, example_image_path, bands, zoom, min_score } = search;
  const label = search.label?.trim() || undefined;
  if (example_boxes) {
    const source = example_image_path ? await Picture.open(context, example_image_path, bands) : picture;
    const examples = { picture: source, boxes: example_boxes.map((numbers) => readBox(numbers, source.grid)) };
    const model = new Models().choose(search.model, tools, ["features"], "learn from example boxes");
    context.findings.warn(ESTIMATE);
    if (zoom) context.findings.note("The example boxes set the zoom, so the one given was not used.");
    const least = min_score ?? MIN_SCORE;
    const ranked = await detectByExample(context, model, picture, examples, { label, minScore: widened(least) });
    return [tallied(ranked, least), model];
  }
  const models = new Models();
  const model = models.choose(search.model, tools, ["text-detector", "detector"], "find objects by name");
  if (!label && model.task !== "detector")
    throw badArgument("Nothing says what to look for.", "Name the object, or give example_boxes.");
  const metres = search.gsd ?? (await groundResolution(picture.grid));
  const least = min_score ?? model.minScore;
  const found = await suggesting(
    "With example_boxes, detect_objects and count_objects need no such model.",
    async () =>
      label && isSafetensors(model)
        ? findByName(context, models, model, picture, { label, minScore: min_score, zoom, metres })
        : tallied(
            await detectByName(context, model, picture, { label, minScore: widened(least), zoom, metres }),
            least,
          ),
  );
  return [found, model];
}

async function find(context: ToolContext, tools: Tools, search: Search): Promise<Found> {
  const picture = await Picture.open(context, search.image_path, search.bands);
  const [found, model] = await tally(context, tools, search, picture);
  if (isUnstable(found)) {
    const text = `the count of ${found.detections.length} is unstable: doubtful objects make it anything from ${found.range.join(" to ")}.`;
    context.findings.warn(text, { file: search.image_path.path });
  }
  return { ...found, picture, model: modelName(model) };
}

export function findNamed(context: ToolContext, tools: Tools, image_path: Raster, label: string): Promise<Found> {
  if (!label.trim()) throw badArgument("text_prompt is empty.", "Name the object.");
  return find(context, tools, { image_path, label });
}

export function boxOf(detection: Detection, { grid }: Raster): number[] {
  return describeDetection(detection, grid).box;
}

async function show(
  context: ToolContext,
  path: string,
  picture: Picture,
  boxes: readonly Detection[],
): Promise<string> {
  await overlayBoxes(path, picture, boxes);
  return context.wrote(path);
}

export async function detect(context: ToolContext, args: Search & Shown & { output_path: string }): Promise<object> {
  const { picture, detections, range, model } = await find(context, ["detect_objects"], args);
  await writeDetections(args.output_path, detections, picture.grid, model);
  const described = detections.map((detection) => describeDetection(detection, picture.grid));
  return {
    count: described.length,
    range,
    model,
    geojson_path: context.wrote(args.output_path),
    overlay_path: await show(context, args.overlay_path, picture, detections),
    boxes: described.map(({ box }) => box),
    scores: described.map(({ score }) => score),
    labels: described.map(({ label }) => label),
    corners: described.some(({ corners }) => corners) ? described.map(({ corners }) => corners) : undefined,
    map_boxes: picture.grid.geotransform ? described.map(({ map_box }) => map_box) : undefined,
  };
}

export async function count(context: ToolContext, args: Search & Shown): Promise<object> {
  const { picture, detections, range, model } = await find(context, ["count_objects", "detect_objects"], args);
  const overlay_path = await show(context, args.overlay_path, picture, detections);
  const boxes = { value: detections.map((detection) => boxOf(detection, args.image_path)) };
  return annotated({ count: detections.length, range, model, overlay_path }, { parts: { boxes } });
}

export async function findOne(
  context: ToolContext,
  tools: Tools,
  args: Search & { phrase: string },
): Promise<Found & { chosen: Detection }> {
  const phrase = readPhrase(args.phrase);
  const found = await find(context, tools, { ...args, label: phrase.subject });
  const chosen = phrase.pick(found.detections, found.picture.grid);
  if (chosen) return { ...found, chosen };
  const problem = `${found.model} found ${plural(found.detections.length, "candidate")} in ${args.image_path.path}, so none is ${quote(args.phrase)}.`;
  throw new EarthAgentError("no_data", problem, "Try other words, example boxes or a lower min_score.");
}

export async function locate(context: ToolContext, args: Search & Shown & { phrase: string }): Promise<object> {
  const { picture, detections, chosen, model } = await findOne(context, ["locate_object", "detect_objects"], args);
  if (args.example_boxes)
    context.findings.note("The examples said what to look for; of the phrase, only the position words were used.");
  const overlay_path = await show(context, args.overlay_path, picture, [chosen]);
  return { ...describeDetection(chosen, picture.grid), candidates: detections.length, model, overlay_path };
}
