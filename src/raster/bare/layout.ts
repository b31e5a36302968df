import { requireWithin } from "../../core/limits.ts";
import { checkLayout, sampleType } from "../layout.ts";
import { type ByteSource, corruptFile } from "../source.ts";
import type { Layout } from "../types.ts";

export interface Rows extends Pick<Layout, "width" | "height" | "format" | "bits"> {
  readonly bands: number;
  readonly bigEndian?: boolean;
  readonly codec?: Layout["codec"];
  /** The bands of a pixel lie together. */
  readonly byPixel?: boolean;
  /** Where a row of a band lies. */
  extentOf(band: number, row: number): readonly [offset: number, length: number];
}

export function requireSize(path: string, width: number, height: number, planes: number): void {
  if (![width, height, planes].every((count) => Number.isInteger(count) && count > 0))
    throw corruptFile(path, "its header gives no valid size");
  requireWithin("rasterSide", Math.max(width, height), `The longer side of ${path}`, "Cut it into parts.");
  requireWithin("rasterBlocks", height * planes, `The number of rows in the bands of ${path}`, "Cut it into parts.");
}

/** A layout in which every row is a block. */
export function rowLayout(source: ByteSource, rows: Rows): Layout {
  const { width, height, bands, format, bits, bigEndian = false, codec = "none", byPixel } = rows;
  requireSize(source.path, width, height, bands);
  const count = byPixel ? height : height * bands;
  const [offsets, byteCounts] = [new Float64Array(count), new Float64Array(count)];
  for (let block = 0; block < count; block++)
    [offsets[block], byteCounts[block]] = rows.extentOf(Math.floor(block / height), block % height);
  const layout: Layout = {
    path: source.path,
    stamp: source.stamp,
    width,
    height,
    blockWidth: width,
    blockHeight: 1,
    tiled: false,
    interleave: byPixel ? bands : 1,
    bits,
    format,
    type: sampleType(source.path, format, bits),
    bigEndian,
    codec,
    predictor: 1,
    offsets,
    byteCounts,
    sparseValue: 0,
  };
  return checkLayout(layout, bands, source);
}
