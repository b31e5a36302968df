import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath, stampOf } from "../core/files.ts";
import { isRecord, tryParseData } from "../core/json.ts";
import { readText } from "../core/text.ts";
import { dateInName, type IsoDate } from "./dates.ts";

/** What must be added to a Sentinel-2 scene's stored numbers before they are divided by 10,000. */
export interface Baseline {
  readonly offset: number;
  /** The distributor has already taken the offset out of the pixels. */
  readonly removed?: boolean;
  /** Earth Search says that it has not, which is untrue of many of its scenes. */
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

/**
 * One pattern reads `NAME = value`, `"NAME": "value"` and `<NAME>value</NAME>`. A value must be followed by something,
 * and keeps a decimal comma, since the start of `2.0E-05` or of `2,0E-05` would pass for another number.
 */
function itemsIn(text: string, name: string): string[] {
  const start = `(?<![\\w/])${name}(?:"?\\s*[=:]|(?:\\s[^<>]{0,200})?>)\\s*"?`;
  const pattern = new RegExp(`${start}((?:[^\\s"<,}]|,\\d){1,200})(?=[\\s"<}]|,\\D)`, "g");
  return Array.from(text.matchAll(pattern), (match) => match[1] as string);
}

function baselineNumbered(baseline: number): Baseline | undefined {
  if (!(baseline > 0)) return undefined;
  return { offset: baseline >= FIRST_BASELINE_WITH_OFFSET ? BASELINE_OFFSET : 0 };
}

/** From the N0509 in a product's name. */
export function baselineInName(name: string): Baseline | undefined {
  return baselineNumbered(Number(/_N(0\d{3})_/.exec(name)?.[1]) / 100);
}

type Facts = Partial<Pick<SceneMetadata, "id" | "date" | "baseline">>;

function mtlFacts(text: string): Facts {
  // A Level-2 file also names the Level-1 product that it came from.
  const ids = itemsIn(text, "LANDSAT_PRODUCT_ID");
  return {
    id: ids.find((id) => !id.includes("_L1")) ?? ids[0] ?? itemsIn(text, "LANDSAT_SCENE_ID")[0],
    date: dateInName(itemsIn(text, "DATE_ACQUIRED")[0] ?? ""),
  };
}

function mtdFacts(text: string): Facts {
  const [offset] = itemsIn(text, "(?:BOA|RADIO)_ADD_OFFSET").map(Number).filter(Number.isFinite);
  const numbered = baselineNumbered(Number(itemsIn(text, "PROCESSING_BASELINE")[0]));
  return { id: itemsIn(text, "PRODUCT_URI")[0], baseline: offset === undefined ? numbered : { offset } };
}

function stacFacts(text: string): Facts {
  const item = tryParseData(text);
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
    date: dateInName(String(properties.datetime)),
    baseline: removed === true ? { offset: 0, removed } : stated && { ...stated, doubtful },
  };
}

/** A Landsat MTL file in any of its forms, a Sentinel-2 MTD file or a STAC item. Undefined for anything else. */
export function readSceneMetadata(path: string): SceneMetadata | undefined {
  if (!mayBeMetadata(path) || statSync(path).size > LARGEST_BYTES) return undefined;
  const [name, text] = [basename(path), readText(path)];
  const { id, date, baseline } = (MTL.test(name) ? mtlFacts : MTD.test(name) ? mtdFacts : stacFacts)(text);
  if (!id) return undefined;
  // One product's files spell its identifier with these endings or without.
  return {
    path,
    id: id.replace(/(\.SAFE|_S[RT])$/, ""),
    date: date ?? dateInName(id),
    baseline,
    item: (item) => itemsIn(text, item)[0],
  };
}

const folders = new Map<string, { watched: string[]; stamp: string; found: SceneMetadata[] }>();
const FOLDERS_KEPT = 64;
/** A file that is rewritten in place leaves its folder's time as it was. A scene has only a few to watch. */
const FILES_WATCHED = 8;

/** Reads only plain files in the folder where the raster really lies: whoever may read the raster may read those. */
export function metadataBeside(raster: string): SceneMetadata[] {
  const folder = dirname(realPath(raster));
  let known = folders.get(folder);
  if (!known || known.stamp !== known.watched.map(stampOf).join()) {
    const files = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && mayBeMetadata(entry.name))
      .map(({ name }) => join(folder, name));
    const watched = [folder, ...files.slice(0, FILES_WATCHED)];
    const stamp = watched.map(stampOf).join();
    known = { watched, stamp, found: files.flatMap((path) => readSceneMetadata(path) ?? []) };
    if (folders.size >= FOLDERS_KEPT) folders.clear();
    folders.set(folder, known);
  }
  return known.found;
}
