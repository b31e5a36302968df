import { TiffTag } from "@cogeotiff/core";
import { range } from "../../core/collections.ts";
import { sameSize } from "../../core/grid.ts";
import { children, type DeclaredBand, parseNumber, parseXml, textOf } from "../declared.ts";
import type { Header } from "../header.ts";
import { type ByteSource, corruptFile } from "../source.ts";
import type { Layout } from "../types.ts";
import { type Directory, readDirectories } from "./directory.ts";
import { hasHeightsInFeet, readGeoreference } from "./georeference.ts";
import { readLayout } from "./layout.ts";

const MASK_SUBFILE = 4;

/** GDAL escapes an item's text before it writes the XML, so one level of escapes remains after parsing. */
function unescapeItem(text: string): string {
  const characters: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };
  return text.replace(/&(amp|lt|gt|quot);/g, (_, name: string) => characters[name] ?? "");
}

/** Reads GDAL's metadata tag into `bands`, and returns the items that belong to the whole file. */
async function readGdalMetadata(directory: Directory, bands: DeclaredBand[]): Promise<Record<string, string>> {
  const xml = await directory.text(TiffTag.GdalMetadata);
  const metadata: Record<string, string> = {};
  if (!xml) return metadata;
  for (const item of children(children(parseXml(xml), "GDALMetadata")[0], "Item")) {
    if (textOf(item, "@domain")) continue;
    const [name = "", role, sample] = ["@name", "@role", "@sample"].map((key) => textOf(item, key));
    const text = unescapeItem(textOf(item) ?? "");
    const band = sample === undefined ? undefined : bands[Number(sample)];
    if (!band) metadata[name] = text;
    else if (role === "scale" || role === "offset") band[role] = parseNumber(text);
    else if (role === "unittype") band.unit = text;
    else if (role === "description") band.description = text;
    else band.metadata = { ...band.metadata, [name]: text };
  }
  return metadata;
}

async function findMask(others: Directory[], image: Layout, source: ByteSource): Promise<Layout | undefined> {
  for (const directory of others) {
    if ((await directory.number(TiffTag.SubFileType)) !== MASK_SUBFILE) continue;
    const { layout } = await readLayout(directory, source);
    if (sameSize(layout, image)) return layout;
  }
  return undefined;
}

/** As in GDAL, only the last of two or four unsigned 8- or 16-bit bands can act as alpha. */
async function findAlpha(directory: Directory, layout: Layout, bands: number): Promise<number | undefined> {
  const lastExtra = Array.from((await directory.numbers(TiffTag.ExtraSamples)) ?? []).at(-1);
  const fits = (bands === 2 || bands === 4) && (layout.type === "uint8" || layout.type === "uint16");
  return fits && (lastExtra === 1 || lastExtra === 2) ? bands - 1 : undefined;
}

export async function readTiffHeader(source: ByteSource): Promise<Header> {
  const [directory, ...others] = await readDirectories(source);
  if (!directory) throw corruptFile(source.path, "it holds no image");
  const { layout, bands: count } = await readLayout(directory, source);
  const nodata = parseNumber(await directory.text(TiffTag.GdalNoData));
  const bands = range(count).map((): DeclaredBand => ({ nodata }));
  const metadata = await readGdalMetadata(directory, bands);
  // An output repeats the CRS of a DEM whatever it holds, and states its own unit.
  const mayBeHeights = count === 1 && layout.bits > 8 && !("EARTH_AGENT_FORMAT" in metadata);
  if (bands[0] && mayBeHeights && hasHeightsInFeet(directory.geoKeys())) bands[0].unit ??= "ft";
  return {
    format: "GeoTIFF",
    layout,
    bands,
    metadata,
    mask: await findMask(others, layout, source),
    alphaBand: await findAlpha(directory, layout, count),
    ...(await readGeoreference(directory)),
  };
}
