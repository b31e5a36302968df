import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { groupBy } from "../core/collections.ts";
import { DATE_OR_SERIAL } from "../data/file-names.ts";
import type { InventoryFile } from "../data/inventory.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { RunRecord } from "../run/record.ts";
import type { Contents, Layer, Overlay } from "./api.ts";
import { toLayers } from "./layers.ts";
import type { Library } from "./library.ts";
import { type Detections, detectionsOf, isVectorFile } from "./overlays.ts";

function recordedPath({ started }: RunRecord, name: string): string | undefined {
  return [started.folder, ...started.data].map((folder) => resolve(folder, name)).find((path) => existsSync(path));
}

/** Undefined once the image, or its folder, is gone or out of bounds. */
export async function imageOf(
  library: Library,
  record: RunRecord,
  { image }: Detections,
): Promise<InventoryFile | undefined> {
  const path = recordedPath(record, image);
  try {
    return path === undefined ? undefined : await library.open(path);
  } catch {
    return undefined;
  }
}

/** What a run made that a map can show, in the order of its steps. Pictures are shown beside their step instead. */
export async function runContents(library: Library, run: string, record: RunRecord): Promise<Contents> {
  const [layers, overlays]: [Layer[], Overlay[]] = [[], []];
  for (const event of record.events) {
    if (event.type !== "tool_finished" || !event.outcome.ok) continue;
    const { id: step, outputs } = event.outcome;
    const paths = outputs.filter((path) => existsSync(path));
    const files: InventoryFile[] = [];
    for (const path of paths.filter((each) => hasRasterExtension(each) && !/\.(png|jpe?g|webp)$/i.test(each)))
      files.push(await library.open(path));
    for (const some of groupBy(files, ({ name }) => name.replace(DATE_OR_SERIAL, "*")).values())
      layers.push(...(await toLayers(`${run}:${step}`, event.tool, some)));
    const found = detectionsOf(event);
    const image = found && (await imageOf(library, record, found));
    if (image) {
      layers.push(...(await toLayers(`${run}:${step}`, image.name, [image])));
      overlays.push({ id: `${run}:${step}`, title: `Found by ${event.tool}`, source: { run, step } });
      continue;
    }
    const { zones_path: zones } = event.resolved ?? {};
    const used = typeof zones === "string" ? (recordedPath(record, zones) ?? []) : [];
    for (const path of [used, paths].flat().filter(isVectorFile))
      if (!overlays.some(({ id }) => id === path)) overlays.push({ id: path, title: basename(path), source: { path } });
  }
  return { layers, overlays };
}
