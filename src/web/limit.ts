// Keeping a call to an area. It is all in the call's arguments, so the record shows it and a replay repeats it.

import { mapInOrder, unique } from "../core/collections.ts";
import { EarthAgentError } from "../core/errors.ts";
import { asList, isRecord, type Json, type JsonObject } from "../core/json.ts";
import { isPattern } from "../core/patterns.ts";
import { openReader } from "../data/reader.ts";
import { qualityBands } from "../data/scenes/masking.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Run } from "../run/run.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import type { Limit } from "./area.ts";
import { replaceSources } from "./query-sources.ts";

const CUT = "_area";
/** These name places by an image's own columns and rows, which a cut would shift. */
const PIXEL_PLACES = ["boxes", "points", "bbox", "bboxes"];

export const isCut = (step: string): boolean => step.includes(CUT);

export function keepsToArea(args: Json): boolean {
  return new RegExp(`"(\\.area-\\w+\\.geojson|\\$\\w+${CUT}\\w*)"`).test(JSON.stringify(args));
}

function selected(expression: string, { selection }: Limit, { toolbox: { results } }: Run): string {
  const holdsRasters = (reference: string): boolean => {
    const outcome = results.get(/\w+/.exec(reference)?.[0] ?? "");
    return outcome?.ok === true && outcome.outputs.some(hasRasterExtension);
  };
  // A method's argument meets its subject, which is selected already.
  return replaceSources(expression.replaceAll(selection, ""), (text, { syntax, isArgument }) =>
    isArgument || (syntax.kind === "reference" && !holdsRasters(text)) ? text : text + selection,
  );
}

/** The quality bands of the scenes that some rasters belong to. They are cut too, so that cloud is still known. */
async function qualityFiles(names: Json, { toolbox: { workspace, setting } }: Run): Promise<string[]> {
  const { scenes } = openReader(workspace, setting.engine);
  const paths = asList(names)
    .map(String)
    .flatMap((name) => workspace.find(name) ?? (isPattern(name) ? workspace.match(name, hasRasterExtension) : []));
  const rasters = (await scenes.openAll(paths)).flatMap((opened) => ("raster" in opened ? opened.raster : []));
  const around = (await mapInOrder(rasters, 1, (raster) => scenes.around(raster))).flat();
  return unique(around.flatMap(qualityBands).map(({ raster }) => raster.path)).filter((path) => !paths.includes(path));
}

/** Cuts rasters to the area, as steps of the run, and gives the reference to what was cut. */
async function cut(names: Json, id: string, limit: Limit, run: Run): Promise<Json> {
  if (isRecord(names)) {
    const cutOne = async ([key, each]: [string, Json], at: number): Promise<[string, Json]> => [
      key,
      await cut(each, `${id}_${at}`, limit, run),
    ];
    return Object.fromEntries(await mapInOrder(Object.entries(names), 1, cutOne));
  }
  const clip = async (raster_path: Json, step: string): Promise<void> => {
    const outcome = await run.call(
      "clip_raster",
      { raster_path, zones_path: limit.file, output_path: `${id}/{name}.tif` },
      step,
    );
    if (!outcome.ok) throw new EarthAgentError(outcome.error.code, outcome.error.message);
  };
  await clip(names, id);
  const quality = await qualityFiles(names, run);
  if (quality.length > 0) await clip(quality, `${id}_quality`);
  return `$${id}`;
}

/** A query selects the area, a tool that takes zones is given it, and any other reads its rasters cut to it. */
export async function withinArea(
  tool: Tool,
  args: JsonObject,
  id: string,
  limit: Limit,
  run: Run,
): Promise<JsonObject> {
  if (tool.name === "query" && typeof args.expression === "string")
    return { ...args, expression: selected(args.expression, limit, run) };
  if (keepsToArea(args) || PIXEL_PLACES.some((name) => args[name] !== undefined)) return args;
  const rasters = Object.keys(args).filter(
    (name) => tool.params[name]?.role?.kind === "raster" && name !== "example_image_path",
  );
  const takesZones = "zones_path" in tool.params && args.zones_path === undefined && tool.kit !== "figures";
  if (takesZones && rasters.length > 0) return { ...args, zones_path: limit.file };
  // The examples stay on the whole image, where they were drawn.
  const limited: JsonObject = args.example_boxes
    ? { example_image_path: args.image_path ?? null, ...args }
    : { ...args };
  for (const name of rasters) limited[name] = await cut(args[name] ?? null, `${id}${CUT}_${name}`, limit, run);
  return limited;
}
