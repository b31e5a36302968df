import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { groupBy, mapInOrder } from "../core/collections.ts";
import { exists } from "../core/inputs.ts";
import { DATE_OR_SERIAL } from "../data/file-names.ts";
import type { InventoryFile } from "../data/inventory.ts";
import { parseQuery } from "../query/parse.ts";
import { expressionOf } from "../report/numbers.ts";
import { describeQuery } from "../report/query-map.ts";
import type { GoodStep } from "../report/story.ts";
import { zoneTableOf } from "../report/zone-table.ts";
import type { RunRecord } from "../run/record.ts";
import type { Contents, Layer, Overlay } from "./api.ts";
import { imageLayers, toLayers } from "./layers.ts";
import type { Library } from "./library.ts";
import { detectionsOf } from "./overlays.ts";
import { isSeen, kindOfFile, ownSteps } from "./results.ts";
import type { Runs } from "./runs.ts";
import { queryLayer } from "./scene-layers.ts";
import type { Subjects } from "./subjects.ts";

/** A query's map is of one date. Without that selection, it has them all. */
const ONE_DATE = /\.during\("([^"]*)"\)$/;

function recordedPath({ started }: RunRecord, name: string): string | undefined {
  return [started.folder, ...started.data].map((folder) => resolve(folder, name)).find(exists);
}

/** The image that a step looked at. Undefined once it, or its folder, is gone or out of bounds. */
export async function imageOf(
  library: Library,
  record: RunRecord,
  { finished }: GoodStep,
): Promise<InventoryFile | undefined> {
  const {
    input_image_path,
    image_path = input_image_path,
    post_image_path: image = image_path,
  } = finished.resolved ?? {};
  const path = typeof image === "string" ? recordedPath(record, image) : undefined;
  try {
    return path === undefined ? undefined : await library.open(path);
  } catch {
    return undefined;
  }
}

async function writtenLayers(library: Library, run: string, step: GoodStep): Promise<Layer[]> {
  const paths = step.finished.outcome.outputs.filter((path) => kindOfFile(path) === "raster" && existsSync(path));
  const files = await mapInOrder(paths, 1, (path) => library.open(path));
  const groups = [...groupBy(files, ({ name }) => name.replace(DATE_OR_SERIAL, "*"))];
  const layers = await mapInOrder(groups, 1, ([pattern, some]) =>
    toLayers(`${run}:${step.id}`, some.length > 1 ? pattern : (some[0]?.name ?? ""), some),
  );
  const expression = expressionOf(step);
  return layers.flat().map((layer) => (expression ? { ...layer, title: describeQuery(expression) } : layer));
}

/** The raster that a query reduced, on all its dates if the one that it is about is among them. */
async function reducedLayer(
  subjects: Subjects,
  folder: string,
  run: string,
  given: string,
): Promise<Layer | undefined> {
  // Without definitions that it does not use, one raster is one layer, whatever was asked about it.
  const { preamble, definitions } = parseQuery(given);
  const result = given.slice(preamble.length);
  const map = definitions.some(([name]) => result.toLowerCase().includes(name.toLowerCase())) ? given : result;
  const date = ONE_DATE.exec(map)?.[1];
  const undated = { expression: map.replace(ONE_DATE, ""), run };
  // Without its date, a name may fit several sets of files.
  const all = date ? await queryLayer(subjects, folder, undated, date).catch(() => undefined) : undefined;
  return all?.about ? all : queryLayer(subjects, folder, { expression: map, run });
}

/** From the bottom up. Pictures are shown beside their step instead. */
async function stepContents(subjects: Subjects, run: string, record: RunRecord, step: GoodStep): Promise<Contents> {
  const { library } = subjects;
  const { map, outputs } = step.finished.outcome;
  const table = zoneTableOf(step);
  const zones = table && recordedPath(record, table.file);
  if (zones) {
    const source = { run, step: step.id, kind: "zones" } as const;
    const title = `${table.column.label}, by ${table.groupBy ?? "zone"}`;
    return {
      layers: [],
      overlays: [
        { id: `${run}:${step.id}`, title, source, isOutline: false, zones: { path: zones, field: table.groupBy } },
      ],
    };
  }
  if (map) {
    // Its data may be gone.
    const layer = await reducedLayer(subjects, record.started.data[0] ?? "", run, map).catch(() => undefined);
    return { layers: layer ? [layer] : [], overlays: [] };
  }
  const hasBoxes = detectionsOf(step.finished) !== undefined;
  const image = hasBoxes || isSeen(step) ? await imageOf(library, record, step) : undefined;
  const layers = [...(image ? await imageLayers(image) : []), ...(await writtenLayers(library, run, step))];
  if (image && hasBoxes) {
    const source = { run, step: step.id, kind: "boxes" } as const;
    return { layers, overlays: [{ id: `${run}:${step.id}`, title: `Found by ${step.tool}`, source, isOutline: true }] };
  }
  const vectors = outputs.filter((path) => kindOfFile(path) === "vector" && existsSync(path));
  return { layers, overlays: vectors.map((path) => vectorOverlay(path, basename(path))) };
}

export function vectorOverlay(path: string, title: string): Overlay {
  return { id: path, title, source: { path }, isOutline: true, zones: { path } };
}

/** What a run made or measured that a map can show, in the order of its steps. */
export async function runContents(subjects: Subjects, runs: Runs, run: string): Promise<Contents> {
  const record = runs.record(run);
  const all = await mapInOrder(ownSteps(runs.folderOf(run), record), 1, async (step) => {
    const { layers, overlays } = await stepContents(subjects, run, record, step);
    const ofStep = <T>(item: T): T => ({ ...item, step: step.id });
    return { layers: layers.map(ofStep), overlays: overlays.map(ofStep) };
  });
  return { layers: all.flatMap(({ layers }) => layers), overlays: all.flatMap(({ overlays }) => overlays) };
}
