import { extname } from "node:path";
import { type Crs, crsFromWkt } from "../core/crs.ts";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { withoutGz } from "../core/files.ts";
import { type Affine, type Size, sameSize } from "../core/grid.ts";
import { exists } from "../core/inputs.ts";
import { readText } from "../core/text.ts";
import { crsOfProjectionText } from "./bare/projection.ts";
import { children, type DeclaredBand, parseNumber, parseXml, textOf, type XmlNode } from "./declared.ts";
import { withSource } from "./source.ts";
import { readTiffHeader } from "./tiff/header.ts";
import type { Layout } from "./types.ts";

/** What GDAL's `.aux.xml` says; it overrides the file. */
export interface Auxiliary {
  readonly geotransform?: Affine;
  readonly crs?: Crs;
  readonly bands: readonly (DeclaredBand | undefined)[];
  readonly metadata: Record<string, string>;
}

/** Returns the path of a sidecar that is about to be read, or throws where it may not be. */
export type Guard = (path: string) => string;

export function existing(base: string, suffixes: readonly string[]): string | undefined {
  return suffixes.flatMap((suffix) => [base + suffix, base + suffix.toUpperCase()]).find(exists);
}

/** The path without its extension, as sidecars such as a `.prj` are named. */
export function baseOf(path: string): string {
  const plain = withoutGz(path);
  return plain.slice(0, plain.length - extname(plain).length);
}

export function readProjectionFile(rasterPath: string, guard: Guard): Crs | undefined {
  const path = existing(baseOf(rasterPath), [".prj"]);
  return path === undefined ? undefined : crsOfProjectionText(readText(guard(path)).trim());
}

/** Sidecars that belong to this file alone, and would misdescribe another written under its name. */
export function ownSidecars(path: string): string[] {
  return [".aux.xml", ".msk", ".ovr"].flatMap((suffix) => existing(path, [suffix]) ?? []);
}

function sixNumbers(words: readonly string[], path: string): Affine {
  const numbers = words.map((word) => parseNumber(word) ?? Number.NaN);
  if (numbers.length === 6 && numbers.every(Number.isFinite)) return numbers as unknown as Affine;
  throw new EarthAgentError(
    "corrupt_file",
    `${path} does not hold a geotransform of six numbers.`,
    "Mend or remove it.",
  );
}

function itemsOf(node: XmlNode | undefined): Record<string, string> {
  const plain = children(node, "Metadata").filter((block) => !textOf(block, "@domain"));
  const items = plain.flatMap((block) => children(block, "MDI"));
  return Object.fromEntries(items.map((item) => [textOf(item, "@key") ?? "", textOf(item) ?? ""]));
}

function readXml(path: string, guard: Guard): XmlNode {
  const text = readText(guard(path));
  try {
    return parseXml(text);
  } catch (error) {
    throw new EarthAgentError("corrupt_file", `${path} is not valid XML (${messageOf(error)}).`, "Mend or remove it.");
  }
}

export async function readAuxiliary(rasterPath: string, guard: Guard): Promise<Auxiliary | undefined> {
  const path = existing(rasterPath, [".aux.xml"]);
  if (!path) return undefined;
  const [dataset] = children(readXml(path, guard), "PAMDataset");
  const field = (node: XmlNode | undefined, name: string): string | undefined => textOf(children(node, name)[0]);
  const bands: DeclaredBand[] = [];
  for (const band of children(dataset, "PAMRasterBand")) {
    bands[Number(textOf(band, "@band")) - 1] = {
      nodata: parseNumber(field(band, "NoDataValue")),
      scale: parseNumber(field(band, "Scale")),
      offset: parseNumber(field(band, "Offset")),
      unit: field(band, "UnitType"),
      description: field(band, "Description"),
      metadata: itemsOf(band),
    };
  }
  const [transform, wkt] = [field(dataset, "GeoTransform"), field(dataset, "SRS")];
  return {
    geotransform: transform ? sixNumbers(transform.split(","), path) : undefined,
    crs: wkt ? crsFromWkt(wkt) : undefined,
    bands,
    metadata: itemsOf(dataset),
  };
}

export function readWorldFile(rasterPath: string, guard: Guard): Affine | undefined {
  const [base, extension] = [baseOf(rasterPath), extname(withoutGz(rasterPath)).toLowerCase()];
  const path = existing(base, [`${extension.slice(0, 2)}${extension.slice(-1)}w`, `${extension}w`, ".wld"]);
  if (!path) return undefined;
  const [a, d, b, e, x, y] = sixNumbers(readText(guard(path)).trim().split(/\s+/).slice(0, 6), path);
  // A world file names the centre of the first pixel.
  return [x - (a + b) / 2, a, b, y - (d + e) / 2, d, e];
}

export async function readMaskFile(rasterPath: string, size: Size, guard: Guard): Promise<Layout | undefined> {
  const path = existing(rasterPath, [".msk"]);
  if (!path) return undefined;
  const { layout } = await withSource(guard(path), readTiffHeader);
  if (sameSize(layout, size)) return layout;
  throw new EarthAgentError("corrupt_file", `The mask ${path} is not the size of its raster.`, "Remove it.");
}
