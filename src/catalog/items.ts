import { extname } from "node:path";
import * as z from "zod";
import { lazy } from "../core/collections.ts";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { type Bounds, boundsOf, type Point } from "../core/grid.ts";
import { asList, isRecord, nonFiniteAsNull, quote } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import { readText } from "../core/text.ts";
import type { IsoDate } from "../sensors/dates.ts";
import { clipRing, signedArea } from "../vector/geometry.ts";

const schemas = lazy(() => {
  // Catalogues bend the optional fields, and one that is malformed counts as absent.
  const maybe = <T extends z.ZodType>(type: T) => type.optional().catch(undefined);
  // To drop a scale that was written as text would leave the numbers wrong.
  const number = z.union([z.number(), z.string().trim().min(1).transform(Number).pipe(z.number())]);
  const band = z.looseObject({
    name: maybe(z.string()),
    common_name: maybe(z.string()),
    "eo:common_name": maybe(z.string()),
    nodata: maybe(number),
    data_type: maybe(z.string()),
    unit: maybe(z.string()),
    scale: maybe(number),
    offset: maybe(number),
    "raster:scale": maybe(number),
    "raster:offset": maybe(number),
  });
  const bands = maybe(z.array(band));
  const shape = maybe(z.array(z.number()));
  const asset = band.extend({
    href: z.string(),
    type: maybe(z.string()),
    roles: maybe(z.array(z.string())),
    bands,
    "eo:bands": bands,
    "raster:bands": bands,
    "proj:shape": shape,
    "file:size": maybe(number),
  });
  const item = z.looseObject({
    id: z.string().min(1),
    geometry: maybe(z.looseObject({ type: z.string(), coordinates: z.array(z.unknown()) })),
    bbox: maybe(z.array(z.number())),
    properties: band.extend({ "eo:cloud_cover": maybe(number), "proj:shape": shape, bands }),
    assets: z.record(z.string(), asset),
  });
  return { band, item, area: z.tuple([number, number, number, number]).optional() };
});

export type Item = z.infer<ReturnType<typeof schemas>["item"]>;
export type Asset = Item["assets"][string];
export type AssetBand = z.infer<ReturnType<typeof schemas>["band"]>;

export interface Link {
  readonly href: string;
  readonly method?: string;
  readonly body?: object;
  readonly merge?: boolean;
  readonly headers?: Record<string, string>;
}

const RESULTS_VERSION = 1;

export function linksOf({ links }: Record<string, unknown>, rel: string): Link[] {
  return asList(links).filter(
    (link): link is Link => isRecord(link) && link.rel === rel && typeof link.href === "string",
  );
}

/** The items among `features`, with relative addresses resolved. Undefined if any is not one. */
export function parseItems(features: unknown, base?: string): Item[] | undefined {
  const { data } = z.array(schemas().item).safeParse(features);
  for (const item of data ?? []) {
    const own = linksOf(item, "self").find(({ href }) => URL.canParse(href))?.href ?? base;
    for (const asset of Object.values(item.assets))
      if (!URL.canParse(asset.href) && URL.canParse(asset.href, own)) asset.href = new URL(asset.href, own).href;
  }
  return data;
}

/** A search's results as a STAC ItemCollection that also records the area. */
export function resultsText(items: readonly Item[], area: Bounds | undefined): string {
  return redact(
    JSON.stringify({ type: "FeatureCollection", earth_agent: { version: RESULTS_VERSION, area }, features: items }),
  );
}

/** Reads a search's results, or any saved Item, ItemCollection or list of Items. */
export function readResults(path: string): { items: Item[]; area?: Bounds } {
  const unreadable = (problem: string, fix = "Give the results file of search_catalog, or search again."): Error =>
    new EarthAgentError("unsupported_format", `${path} ${problem}.`, fix);
  const text = nonFiniteAsNull(readText(path));
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    // The parser's message quotes the file, which may hold signed addresses.
    throw unreadable(
      text.trim() ? `is not valid JSON${/ at position \d+/.exec(messageOf(error))?.[0] ?? ""}` : "is empty",
    );
  }
  const own = isRecord(content) && isRecord(content.earth_agent) ? content.earth_agent : {};
  if (Number(own.version) > RESULTS_VERSION) throw unreadable("was written by a later earth-agent", "Search again.");
  const features = isRecord(content) ? (content.features ?? [content]) : content;
  const items = parseItems(features);
  if (!items?.length) {
    const [index, ...place] = z.array(schemas().item).safeParse(features).error?.issues[0]?.path ?? [];
    const flaw = place.length > 0 ? `: item ${Number(index) + 1} has no valid ${place.join(".")}` : "";
    throw unreadable(`holds no STAC items that can be read${flaw}`);
  }
  const area = schemas().area.safeParse(own.area);
  if (area.error) throw unreadable(`gives the area ${quote(own.area)}, not four numbers`);
  return { items, area: area.data };
}

export function dateOfItem({ properties }: Item): IsoDate | undefined {
  return /^\d{4}-\d\d-\d\d/.exec(String(properties.datetime ?? properties.start_datetime))?.[0];
}

export function bandCount(asset: Asset): number {
  return (asset.bands ?? asset["eo:bands"])?.length || 1;
}

/** What is said of one band, in the fields of STAC 1.0 or 1.1. In 1.1 a band inherits from its asset, and that from its item. */
export function bandOf({ properties }: Item, asset: Asset, index: number): AssetBand {
  const own = asset.bands?.[index];
  const shared = properties.bands?.find(({ name }) => name !== undefined && name === own?.name);
  const isFlags = asset.roles?.some((role) => /mask|cloud|qa|quality/i.test(role));
  const levels = [asset["raster:bands"]?.[index], asset["eo:bands"]?.[index], own, asset, shared];
  const first = <Key extends keyof AssetBand>(...keys: Key[]): AssetBand[Key] | undefined =>
    [...levels, ...(isFlags ? [] : [properties])]
      .flatMap((level) => keys.map((key) => level?.[key]))
      .find((value) => value !== undefined);
  return {
    name: levels.find((level) => level?.name)?.name,
    common_name: first("common_name", "eo:common_name"),
    data_type: first("data_type"),
    nodata: first("nodata"),
    unit: first("unit"),
    scale: first("scale", "raster:scale"),
    offset: first("offset", "raster:offset"),
  };
}

/** Across the antimeridian, its east is beyond 180. */
export function boxOfItem({ bbox }: Item): Bounds | undefined {
  if (bbox?.length !== 4 && bbox?.length !== 6) return undefined;
  const corner = bbox.length / 2;
  return boundsOf(outlineOf([...bbox.slice(0, 2), ...bbox.slice(corner, corner + 2)] as unknown as Bounds));
}

/** The assets that can be read in part: GeoTIFFs other than thumbnails. */
export function imagesOf({ assets }: Item): [key: string, asset: Asset][] {
  const isTiff = ({ type, href }: Asset): boolean => /tif/i.test(type ?? extname(href.split("?")[0] ?? ""));
  return Object.entries(assets).filter(([, asset]) => isTiff(asset) && !asset.roles?.includes("thumbnail"));
}

/** An area as a ring. Across the antimeridian its longitudes run on beyond 180. */
export function outlineOf([west, south, east, north]: Bounds): Point[] {
  const right = east < west ? east + 360 : east;
  return [
    [west, south],
    [right, south],
    [right, north],
    [west, north],
    [west, south],
  ];
}

/** The shares of the area that the footprint covers, and of the footprint that lies in the area. */
export function overlap({ geometry }: Item, area: Bounds): { ofArea: number; ofScene: number } | undefined {
  if (!geometry?.type.endsWith("Polygon")) return undefined;
  const polygons = (geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates) as Point[][][];
  const box = outlineOf(area);
  const [west, south, right, north] = boundsOf(box);
  let [whole, inside] = [0, 0];
  for (const [outline = []] of polygons) {
    const [left, , far] = boundsOf(outline);
    const crosses = far - left > 180 && far - left < 360 && outline.every(([x]) => Math.abs(x) > 90);
    const ring = outline.map(([x, y]): Point => [crosses && x < 0 ? x + 360 : x, y]);
    whole += Math.abs(signedArea(ring));
    for (const turn of [-360, 0, 360])
      inside += Math.abs(signedArea(clipRing(ring, [west + turn, south, right + turn, north])));
  }
  return { ofArea: Math.min(1, inside / Math.abs(signedArea(box))), ofScene: inside / whole };
}

/** The bytes of an asset that the area needs: from the file's size, or else from its pixels uncompressed. */
export function estimateBytes(item: Item, asset: Asset, area: Bounds | undefined): number {
  const [rows = Number.NaN, columns = Number.NaN] = asset["proj:shape"] ?? item.properties["proj:shape"] ?? [];
  const count = bandCount(asset);
  const bits = Number(/\d+/.exec(bandOf(item, asset, 0).data_type ?? "")?.[0] ?? (count > 1 ? 8 : 16));
  const whole = asset["file:size"] ?? (rows * columns * count * bits) / 8;
  // Whole tiles are fetched, and they are some 512 pixels a side.
  const side = Math.sqrt((area && overlap(item, area)?.ofScene) ?? 1) + (512 / Math.sqrt(rows * columns) || 0);
  return whole * Math.min(1, side ** 2);
}
