import { XMLParser } from "fast-xml-parser";
import type { Band, Layout } from "./types.ts";

/** What a file or a sidecar says of a band; later sources override earlier ones field by field. */
export interface DeclaredBand {
  nodata?: number;
  scale?: number;
  offset?: number;
  unit?: string;
  description?: string;
  metadata?: Record<string, string>;
}

/** An XML element: attributes under `@name`, text under `#text`, children always as lists. */
export interface XmlNode {
  readonly [key: string]: string | XmlNode[] | undefined;
}

const FLOAT32_MAX = 3.4028234663852886e38;

const XML_PARSER = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  parseTagValue: false,
  alwaysCreateTextNode: true,
  isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
  stopNodes: ["*.GDALRasterAttributeTable", "*.Histograms"],
});

export function parseXml(text: string): XmlNode {
  return XML_PARSER.parse(text) as XmlNode;
}

export function children(node: XmlNode | undefined, name: string): XmlNode[] {
  const found = node?.[name];
  return Array.isArray(found) ? found : [];
}

export function textOf(node: XmlNode | undefined, key = "#text"): string | undefined {
  const found = node?.[key];
  return typeof found === "string" ? found : undefined;
}

/** A number as GDAL and other writers print it: `nan`, `-inf`, `1.#QNAN` and decimal commas included. */
export function parseNumber(text: string | undefined): number | undefined {
  const word = text?.trim().toLowerCase().replace(",", ".");
  if (!word) return undefined;
  if (/nan|#ind/.test(word)) return Number.NaN;
  if (word.includes("inf")) return word.startsWith("-") ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return Number.isNaN(Number(word)) ? undefined : Number(word);
}

function inOwnType(nodata: number, layout: Layout): number {
  if (layout.type !== "float32") return nodata;
  // "-3.40282e+38" is the lowest float32, printed with too few digits.
  const isExtreme = Math.abs(Math.abs(nodata) / FLOAT32_MAX - 1) < 1e-5;
  return isExtreme ? Math.sign(nodata) * FLOAT32_MAX : Math.fround(nodata);
}

/** A scale of 0.01 that was kept as a float32 would put a stored 15 below a threshold of 0.15. */
function asMeant(value: number): number {
  const short = Number(value.toPrecision(6));
  return Math.abs(Math.fround(short) / value - 1) < 1e-13 ? short : value;
}

export function toBand(layout: Layout, ...sources: (DeclaredBand | undefined)[]): Band {
  const last = <K extends keyof DeclaredBand>(key: K): DeclaredBand[K] =>
    sources.findLast((source) => source?.[key] !== undefined)?.[key];
  const nodata = last("nodata");
  return {
    nodata: nodata === undefined ? null : inOwnType(nodata, layout),
    scale: asMeant(last("scale") || 1),
    offset: asMeant(last("offset") || 0),
    unit: last("unit") || undefined,
    description: last("description") || undefined,
    metadata: Object.assign({}, ...sources.map((source) => source?.metadata)),
  };
}
