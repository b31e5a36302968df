import { requireWithin } from "../core/limits.ts";
import { isLongStrip } from "./long-strips.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "./source.ts";
import { blockBytes, type Layout, rowBytes, type SampleType } from "./types.ts";

/** The narrowest array type that holds a stored sample. */
export function sampleType(path: string, format: Layout["format"], bits: number): SampleType {
  if (format === "float" && (bits === 16 || bits === 32)) return "float32";
  if (bits === 64) return "float64";
  if (format === "float" || !(bits >= 1 && bits <= 32)) throw unsupportedFile(path, `has ${bits}-bit ${format} pixels`);
  return `${format}${bits <= 8 ? 8 : bits <= 16 ? 16 : 32}`;
}

/** Refuses a layout that cannot be true, before any pixel is read or any memory reserved for it. */
export function checkLayout(layout: Layout, bands: number, source: ByteSource): Layout {
  const { path, width, height, blockWidth, blockHeight, offsets, byteCounts } = layout;
  if (![width, height, blockWidth, blockHeight, bands].every((side) => Number.isInteger(side) && side > 0)) {
    throw corruptFile(path, "its header gives no valid size");
  }
  const retile = "Rewrite it in tiles: gdal_translate -co TILED=YES INPUT OUTPUT.tif";
  requireWithin("rasterSide", Math.max(width, height), `The longer side of ${path}`, "Cut it into parts.");
  requireWithin(
    "blockBytes",
    isLongStrip(layout) ? rowBytes(layout) : blockBytes(layout),
    `The size in bytes of one block of ${path}`,
    retile,
  );
  const blocks = (Math.ceil(width / blockWidth) * Math.ceil(height / blockHeight) * bands) / layout.interleave;
  requireWithin("rasterBlocks", blocks, `The number of blocks in ${path}`, retile);
  if (offsets.length < blocks || byteCounts.length < blocks)
    throw corruptFile(path, "its list of blocks is incomplete");
  let end = 0;
  for (let i = 0; i < blocks; i++) end = Math.max(end, (offsets[i] as number) + (byteCounts[i] as number));
  if (!(end <= source.size)) throw corruptFile(path, `it ends at byte ${source.size} of at least ${end}`);
  return layout;
}
