import { badArgument, present } from "../core/errors.ts";
import type { Size } from "../core/grid.ts";
import { brief } from "../core/text.ts";
import type { Field } from "../data/fields/field.ts";
import { bandField } from "../data/fields/field.ts";
import type { Computation } from "../engine/computation.ts";
import type { Raster } from "../raster/types.ts";
import { isCodes, meaningOf } from "../sensors/meaning.ts";
import type { ValueRange } from "./style.ts";
import { BYTE_RANGE, colourStyle, paint, stretchOf } from "./style.ts";
import { thumbnails } from "./thumbnail.ts";

export interface PreviewOptions {
  /** The most pixels on the longer side. */
  readonly maxSide?: number;
  /** A smaller raster is enlarged by a whole factor, up to this many pixels on its longer side. */
  readonly minSide?: number;
  /** One band, or red, green and blue, counted from 0. By default three or four bands are shown in colour. */
  readonly bands?: readonly number[];
  /** For one band; by default viridis. */
  readonly colormap?: string;
  /** The values at the ends of the scale; by default the 2nd and 98th percentiles of what is shown. */
  readonly range?: ValueRange;
}

export interface Preview extends Size {
  readonly png: Buffer;
  readonly bands: readonly number[];
  /** Absent for a colour picture. */
  readonly colormap?: string;
  /** For each band, the scaled values at the ends of its scale. Empty when no pixel is valid. */
  readonly ranges: readonly ValueRange[];
  readonly unit?: string;
}

const DEFAULT_SIDE = 768;

export function bandsToShow(
  { bands }: Raster,
  { bands: chosen, colormap: mapName, range }: PreviewOptions,
): readonly number[] {
  if (chosen && chosen.length !== 1 && chosen.length !== 3)
    throw badArgument(`A preview cannot show ${chosen.length} bands.`, "Give one band, or red, green and blue.");
  if (range && !(range[0] < range[1]))
    throw badArgument(`The range of a preview is ${range.join(" to ")}.`, "Give the lower value first.");
  return chosen ?? (!mapName && (bands.length === 3 || bands.length === 4) ? [0, 1, 2] : [0]);
}

/** Fields of one grid, at a size of at most `maxSide`. `picks` takes one pixel for each cell rather than their mean. */
export async function shrinkFields(
  fields: readonly Field[],
  computation: Computation,
  { maxSide, picks }: { readonly maxSide: number; readonly picks: boolean },
): Promise<{ size: Size; planes: Float64Array[] }> {
  const { grid } = present(fields[0]);
  const longest = Math.max(grid.width, grid.height);
  const shrunk = (side: number): number => Math.max(1, Math.round(side * Math.min(1, maxSide / longest)));
  const size = { width: shrunk(grid.width), height: shrunk(grid.height) };
  return { size, planes: await thumbnails(computation, fields, { ...size, picks }) };
}

export function hasValid(planes: readonly Float64Array[]): boolean {
  return planes.some((plane) => plane.some((value) => !Number.isNaN(value)));
}

/** Enlarges by a whole factor, so that pixels keep their edges. */
export async function encodePng(rgba: Uint8ClampedArray, size: Size, factor = 1): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  const picture = sharp(rgba, { raw: { ...size, channels: 4 } });
  if (factor > 1) picture.resize(factor * size.width, factor * size.height, { kernel: "nearest" });
  return picture.png().toBuffer();
}

/** A PNG of a raster of any size, in bounded memory. Each of its pixels is the mean of the valid ones that it covers. */
export async function previewRaster(
  raster: Raster,
  computation: Computation,
  options: PreviewOptions = {},
): Promise<Preview> {
  const { maxSide = DEFAULT_SIDE, minSide = 0, colormap: mapName = "viridis" } = options;
  const bands = bandsToShow(raster, options);
  const ramp = bands.length === 1 ? mapName : undefined;
  const meaning = meaningOf(raster, present(bands[0]));
  const picks = isCodes(meaning);
  const { size, planes } = await shrinkFields(
    bands.map((band) => bandField(raster, band)),
    computation,
    { maxSide, picks },
  );
  const style = ramp
    ? { ramp, ranges: [options.range ?? stretchOf(present(planes[0]), picks ? 0 : undefined) ?? BYTE_RANGE] }
    : colourStyle(raster, planes, options.range);
  const factor = Math.max(1, Math.floor(Math.min(minSide, maxSide) / Math.max(raster.grid.width, raster.grid.height)));
  return {
    png: await encodePng(paint(planes, style), size, factor),
    width: factor * size.width,
    height: factor * size.height,
    bands,
    colormap: ramp,
    ranges: hasValid(planes) ? style.ranges : [],
    unit: meaning.unit,
  };
}

/** The legend of a preview, in words. */
export function describePreview({ bands, colormap: mapName, ranges, unit }: Omit<Preview, "png">): string {
  if (ranges.length === 0) return "No pixel is valid, so the picture is empty.";
  const spans = ranges.map(([low, high]) => `${brief(low, 4)} to ${brief(high, 4)}`).join(", ");
  const shown = mapName
    ? `Band ${present(bands[0]) + 1} in the ${mapName} colour map`
    : `Bands ${bands.map((band) => band + 1).join(", ")} as red, green and blue`;
  return `${shown}, scaled from ${spans}${unit && unit !== "1" ? ` ${unit}` : ""}; values beyond are clipped, and invalid pixels are transparent.`;
}
