import { basename, dirname, join } from "node:path";
import { groupBy } from "../core/collections.ts";
import { realPath, stampOf } from "../core/files.ts";
import { entriesIn, holdsFiles, sizeOf } from "../core/inputs.ts";
import { isRecord, tryParseData } from "../core/json.ts";
import { readText, splitLines } from "../core/text.ts";
import { parseXml } from "../raster/declared.ts";
import { dateInName, type IsoDate } from "./dates.ts";

/** What must be added to a Sentinel-2 scene's stored numbers before they are divided by 10,000. */
export interface Baseline {
  readonly offset: number;
  /** The distributor has already taken the offset out of the pixels. */
  readonly removed?: boolean;
  /** The pixels may show otherwise: Earth Search and Earth Engine often take the offset out without saying so. */
  readonly doubtful?: boolean;
}

export interface SceneMetadata {
  readonly path: string;
  /** The product's official identifier. */
  readonly id: string;
  readonly date?: IsoDate;
  readonly baseline?: Baseline;
  /** The first item of that name in an MTL or MTD file. */
  item(name: string): string | undefined;
}

export const BASELINE_OFFSET = -1000;
const FIRST_BASELINE_WITH_OFFSET = 4;
/** Far above any scene's metadata; a larger JSON file is something else. */
const LARGEST_BYTES = 4 << 20;

const MTL = /(^|_)MTL\.(txt|json|xml)$/i;
const MTD = /^(MTD_MSIL(1C|2A)|product[-_]metadata)\.xml$/i;

function mayBeMetadata(path: string): boolean {
  return [MTL, MTD, /\.json$/i].some((pattern) => pattern.test(basename(path)));
}

/** The values of a metadata file by their names, in its order, whatever groups they stand in. */
type Items = ReadonlyMap<string, readonly string[]>;

function leavesOf(tree: unknown): [name: string, value: string][] {
  const leaves: [string, string][] = [];
  const pending: [string, unknown][] = [["", tree]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [name, value] = next;
    if (typeof value !== "object" || value === null) leaves.push([name, String(value)]);
    else
      for (const [key, child] of Object.entries(value).reverse())
        pending.push([Array.isArray(value) || key === "#text" ? name : key, child]);
  }
  return leaves;
}

/** A line that the file's end cuts short is left out, since the start of a number would pass for another. */
function textLeaves(text: string): [name: string, value: string][] {
  return splitLines(text)
    .slice(0, -1)
    .flatMap((line) => {
      const [, name, value = ""] = /^\s*(\w+)\s*=(.*)$/.exec(line) ?? [];
      return name ? [[name, value.trim().replace(/^"|"$/g, "")]] : [];
    });
}

/** Likewise, nothing after the last whole tag counts. */
function xmlTree(text: string): unknown {
  try {
    return parseXml(text.slice(0, text.lastIndexOf(">") + 1));
  } catch {
    return undefined;
  }
}

function itemsIn(name: string, text: string): Items {
  const leaves = /\.txt$/i.test(name)
    ? textLeaves(text)
    : leavesOf(/\.xml$/i.test(name) ? xmlTree(text) : tryParseData(text));
  return new Map(
    [
      ...groupBy(
        leaves.filter(([, value]) => value),
        ([key]) => key,
      ),
    ].map(([key, some]) => [key, some.map(([, value]) => value)]),
  );
}

function baselineNumbered(baseline: number): Baseline | undefined {
  if (!(baseline > 0)) return undefined;
  return { offset: baseline >= FIRST_BASELINE_WITH_OFFSET ? BASELINE_OFFSET : 0 };
}

/** From the N0509 in a product's name. */
export function baselineInName(name: string): Baseline | undefined {
  return baselineNumbered(Number(/_N(0\d{3})_/.exec(name)?.[1]) / 100);
}

/** The parts of a scene's name that tell when and how it was processed: Landsat's, Sentinel-2's, Earth Search's and NASA's. */
const PROCESSING =
  /(?<=_\d{6}_\d{8})_\d{8}_0\d_(?:T[12]|RT)|_N0\d{3}(?=_R\d)|(?<=_T\d\d[A-Z]{3})_\d{8}T\d{6}|(?<=_\d{8})_\d+(?=_L2A)|\.0\d\d\.\d{13}/g;

export function withoutProcessing(name: string): string {
  return name.replace(PROCESSING, "");
}

type Facts = Partial<Pick<SceneMetadata, "id" | "date" | "baseline">>;

function mtlFacts(items: Items): Facts {
  // A Level-2 file also names the Level-1 product that it came from.
  const ids = items.get("LANDSAT_PRODUCT_ID") ?? [];
  return {
    id: ids.find((id) => !id.includes("_L1")) ?? ids[0] ?? items.get("LANDSAT_SCENE_ID")?.[0],
    date: dateInName(items.get("DATE_ACQUIRED")?.[0] ?? ""),
  };
}

function mtdFacts(items: Items): Facts {
  const [offset] = (items.get("BOA_ADD_OFFSET") ?? items.get("RADIO_ADD_OFFSET") ?? [])
    .map(Number)
    .filter(Number.isFinite);
  const numbered = baselineNumbered(Number(items.get("PROCESSING_BASELINE")?.[0]));
  return { id: items.get("PRODUCT_URI")?.[0], baseline: offset === undefined ? numbered : { offset } };
}

function stacFacts(item: unknown): Facts {
  if (!isRecord(item) || !isRecord(item.properties) || !isRecord(item.assets)) return {};
  const { properties } = item;
  const field = (name: string): unknown =>
    ["s2", "sentinel", "earthsearch"].map((prefix) => properties[`${prefix}:${name}`]).find((value) => value != null);
  const id = [field("product_uri"), item.id].find((value) => typeof value === "string");
  const stated = baselineNumbered(Number(field("processing_baseline"))) ?? baselineInName(id ?? "");
  const removed = field("boa_offset_applied");
  const doubtful = removed === false && stated?.offset !== 0;
  return {
    id,
    date: dateInName(String(properties.datetime ?? properties.start_datetime)),
    baseline: removed === true ? { offset: 0, removed } : stated && { ...stated, doubtful },
  };
}

/** A Landsat MTL file in any of its forms, a Sentinel-2 MTD file or a STAC item. Undefined for anything else. */
export function readSceneMetadata(path: string): SceneMetadata | undefined {
  if (!mayBeMetadata(path) || sizeOf(path) > LARGEST_BYTES) return undefined;
  const [name, text] = [basename(path), readText(path)];
  const items = MTL.test(name) || MTD.test(name) ? itemsIn(name, text) : undefined;
  if (!items) return stacMetadata(tryParseData(text), path);
  return metadataOf(path, MTL.test(name) ? mtlFacts(items) : mtdFacts(items), items);
}

export function stacMetadata(item: unknown, path: string): SceneMetadata | undefined {
  return metadataOf(path, stacFacts(item));
}

function metadataOf(path: string, { id, date, baseline }: Facts, items?: Items): SceneMetadata | undefined {
  if (!id) return undefined;
  // One product's files spell its identifier with these endings or without.
  return {
    path,
    id: id.replace(/(\.SAFE|_S[RT])$/, ""),
    date: date ?? dateInName(id),
    baseline,
    item: (item) => items?.get(item)?.[0],
  };
}

const folders = new Map<string, { watched: string[]; stamp: string; found: SceneMetadata[] }>();
const FOLDERS_KEPT = 64;
/** A file that is rewritten in place leaves its folder's time as it was. A scene has only a few to watch. */
const FILES_WATCHED = 8;

/** Reads only plain files in the folder where the raster really lies: whoever may read the raster may read those. */
export function metadataBeside(raster: string): SceneMetadata[] {
  const folder = dirname(realPath(raster));
  // A catalogue's scene has no folder until it is fetched.
  if (!folders.has(folder) && !holdsFiles(folder)) return [];
  let known = folders.get(folder);
  if (!known || known.stamp !== known.watched.map(stampOf).join()) {
    const files = entriesIn(folder)
      .filter((entry) => entry.kind === "file" && mayBeMetadata(entry.name))
      .map(({ name }) => join(folder, name));
    const watched = [folder, ...files.slice(0, FILES_WATCHED)];
    const stamp = watched.map(stampOf).join();
    known = { watched, stamp, found: files.flatMap((path) => readSceneMetadata(path) ?? []) };
    if (folders.size >= FOLDERS_KEPT) folders.clear();
    folders.set(folder, known);
  }
  return known.found;
}
