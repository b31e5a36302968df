// Keeping a call to an area. It is all in the call's arguments, so the record shows it and a replay repeats it.

import { basename } from "node:path";
import { mapInOrder, unique } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import { sameGrid } from "../core/grid.ts";
import { asList, isRecord, type Json, type JsonObject } from "../core/json.ts";
import { isPattern } from "../core/patterns.ts";
import { openReader, type Reader } from "../data/reader.ts";
import { qualityBands } from "../data/scenes/masking.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import type { Run } from "../run/run.ts";
import { readsAsQuery } from "../toolbox/call/selection.ts";
import type { Tool } from "../toolbox/declare/tool.ts";
import type { Limit } from "./area.ts";
import { placementOf, toPixel } from "./frames.ts";
import { isVectorFile } from "./overlays.ts";
import { replaceSources } from "./query-sources.ts";

const CUT = "_area";
/** These name places by an image's own columns and rows, which a cut would shift. */
const PIXEL_PLACES = ["boxes", "points", "bbox", "bboxes", "pixels"];

export const isCut = (step: string): boolean => step.includes(CUT);

export function keepsToArea(args: Json): boolean {
  return new RegExp(`"(\\.area-\\w+\\.geojson|\\$\\w+${CUT}\\w*)"|\\.within\\(zones`).test(JSON.stringify(args));
}

function selected(expression: string, { selection }: Limit, { toolbox: { results } }: Run): string {
  if (!selection)
    throw badArgument("A query cannot keep to an area on an image that has no known place.", "Remove the area.");
  const holdsRasters = (reference: string): boolean => {
    const outcome = results.get(/\w+/.exec(reference)?.[0] ?? "");
    return outcome?.ok === true && outcome.outputs.some(hasRasterExtension);
  };
  // A method's argument meets its subject, which is selected already.
  return replaceSources(expression.replaceAll(selection, ""), (text, { syntax, isArgument }) =>
    isArgument || (syntax.kind === "reference" && !holdsRasters(text)) ? text : text + selection,
  );
}

/** Those of some names, patterns and results that can be opened. */
async function rastersNamed(
  names: Json,
  { toolbox: { workspace, results } }: Run,
  { scenes }: Reader,
): Promise<Raster[]> {
  const pathsOf = (name: string): string | readonly string[] => {
    const earlier = name.startsWith("$") ? results.get(name.slice(1)) : undefined;
    if (earlier) return earlier.ok ? earlier.outputs.filter(hasRasterExtension) : [];
    return workspace.find(name) ?? (isPattern(name) ? workspace.match(name, hasRasterExtension) : []);
  };
  const opened = await scenes.openAll(asList(names).map(String).flatMap(pathsOf));
  return opened.flatMap((each) => ("raster" in each ? each.raster : []));
}

/** The quality bands of the scenes that some rasters belong to. They are cut too, so that cloud is still known. */
async function qualityFiles(rasters: readonly Raster[], { scenes }: Reader): Promise<string[]> {
  const around = (await mapInOrder(rasters, 1, (raster) => scenes.around(raster))).flat();
  const paths = unique(around.flatMap(qualityBands).map(({ raster }) => raster.path));
  return paths.filter((path) => !rasters.some((raster) => raster.path === path));
}

/** The pixels whose centres lie in a box, which all the rasters must share. */
async function windowOf({ frame, extent }: NonNullable<Limit["box"]>, rasters: readonly Raster[]): Promise<number[]> {
  const [west, south, east, north] = extent;
  const windows = await mapInOrder(rasters, 1, async ({ grid, path }) => {
    const placement = await placementOf(grid);
    if (placement.frame.id !== frame || !sameGrid(grid, present(rasters[0]).grid))
      throw badArgument(
        `The area was not drawn on ${basename(path)}, and has no known place.`,
        "Draw it there, or remove it.",
      );
    return [...toPixel(placement, [west, north]), ...toPixel(placement, [east, south])].map(Math.round);
  });
  return windows[0] ?? [0, 0, 1, 1];
}

/** Cuts rasters to the area, as steps of the run, and gives the reference to what was cut. A failure shows there. */
async function cut(names: Json, id: string, limit: Limit, run: Run): Promise<Json> {
  if (isRecord(names)) {
    const cutOne = async ([key, each]: [string, Json], at: number): Promise<[string, Json]> => [
      key,
      await cut(each, `${id}_${at}`, limit, run),
    ];
    return Object.fromEntries(await mapInOrder(Object.entries(names), 1, cutOne));
  }
  const reader = openReader(run.toolbox.workspace, run.toolbox.setting.engine);
  const rasters = await rastersNamed(names, run, reader).catch(() => []);
  const area = limit.box ? { pixels: await windowOf(limit.box, rasters) } : { zones_path: limit.file };
  const clip = (raster_path: Json, step: string): Promise<unknown> =>
    run.call("clip_raster", { raster_path, ...area, output_path: `${id}/{name}.tif` }, step);
  await clip(names, id);
  const quality = await qualityFiles(rasters, reader);
  if (quality.length > 0) await clip(quality, `${id}_quality`);
  return `$${id}`;
}

/** An argument that may hold queries in place of files. Each query selects the area, and each file is cut. */
async function limitedSources(given: Json, id: string, limit: Limit, run: Run): Promise<Json> {
  const isQuery = (name: Json): name is string =>
    typeof name === "string" &&
    !/^\$[\w.]+$/.test(name) &&
    readsAsQuery(name) &&
    !(/^\w+$/.test(name) && run.toolbox.workspace.find(name));
  if (!asList(given).some(isQuery)) return cut(given, id, limit, run);
  const items = await mapInOrder(asList(given), 1, async (name, at) =>
    isQuery(name) ? selected(name, limit, run) : cut(name, `${id}_${at}`, limit, run),
  );
  return Array.isArray(given) ? items : present(items[0]);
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
  if (isCut(id) || PIXEL_PLACES.some((name) => args[name] !== undefined)) return args;
  const rasters = Object.entries(args).flatMap(([name, given = null]) => {
    const { role } = tool.params[name] ?? {};
    const isWhole =
      name === "example_image_path" || new RegExp(`^\\$\\w+${CUT}`).test(String(given)) || isVectorFile(String(given));
    return role?.kind === "raster" && !isWhole ? [{ name, given, role }] : [];
  });
  const takesZones = "zones_path" in tool.params && args.zones_path === undefined && tool.kit !== "figures";
  if (takesZones && limit.file && rasters.length > 0) return { ...args, zones_path: limit.file };
  // The examples stay on the whole image, where they were drawn.
  const limited: JsonObject = args.example_boxes
    ? { example_image_path: args.image_path ?? null, ...args }
    : { ...args };
  for (const { name, given, role } of rasters)
    limited[name] = await (role.orQuery ? limitedSources : cut)(given, `${id}${CUT}_${name}`, limit, run);
  return limited;
}
