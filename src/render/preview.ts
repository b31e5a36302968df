import { badArgument, present } from "../core/errors.ts";
import type { Size } from "../core/grid.ts";
import { brief } from "../core/text.ts";
import type { Computation } from "../engine/computation.ts";
import { type Input, storedInput } from "../engine/input.ts";
import type { Raster } from "../raster/types.ts";
import { fillsOf, type Meaning, meaningOf } from "../sensors/meaning.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import { colormap, colormapEntry } from "./colormaps.ts";
import { thumbnails } from "./thumbnail.ts";

export type ValueRange = readonly [low: number, high: number];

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
const CLIPPED_SHARE = 0.02;
const BYTE_RANGE: ValueRange = [0, 255];

/** Leaves out the extremes, unless that would leave a single value, as in a sparse mask. */
export function stretchOf(plane: Float64Array, clipped = CLIPPED_SHARE): ValueRange | undefined {
  const sorted = plane.filter((value) => !Number.isNaN(value)).sort();
  if (sorted.length === 0) return undefined;
  const ends = (skipped: number): ValueRange => [present(sorted[skipped]), present(sorted.at(-1 - skipped))];
  const [low, high] = ends(Math.floor(clipped * sorted.length));
  return low < high ? [low, high] : ends(0);
}

export function positionIn([low, high]: ValueRange, value: number): number {
  return high > low ? (value - low) / (high - low) : Number(value > 0);
}

export function paintWithMap(plane: Float64Array, range: ValueRange, colours: Uint8Array): Uint8Array {
  const rgba = new Uint8Array(4 * plane.length);
  for (let cell = 0; cell < plane.length; cell++) {
    const value = plane[cell] as number;
    if (Number.isNaN(value)) continue;
    const entry = 3 * colormapEntry(positionIn(range, value));
    for (let channel = 0; channel < 3; channel++) rgba[4 * cell + channel] = colours[entry + channel] as number;
    rgba[4 * cell + 3] = 255;
  }
  return rgba;
}

/** A pixel is transparent only where every band is invalid: in a photograph, one band may well equal the nodata. */
function paintInColour(planes: readonly Float64Array[], ranges: readonly ValueRange[], fill: number): Uint8Array {
  const rgba = new Uint8ClampedArray(4 * present(planes[0]).length);
  for (const [channel, plane] of planes.entries()) {
    const range = present(ranges[channel]);
    for (let cell = 0; cell < plane.length; cell++) {
      const value = plane[cell] as number;
      rgba[4 * cell + channel] = Number.isNaN(value) ? fill : 255 * positionIn(range, value);
      if (!Number.isNaN(value)) rgba[4 * cell + 3] = 255;
    }
  }
  return new Uint8Array(rgba.buffer);
}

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

/** Some bands, scaled, at a size of at most `maxSide`. `picks` takes one pixel for each cell rather than their mean. */
export async function shrinkRaster(
  raster: Raster,
  computation: Computation,
  { bands, maxSide, picks }: { readonly bands: readonly number[]; readonly maxSide: number; readonly picks: boolean },
): Promise<{ size: Size; planes: Float64Array[] }> {
  const longest = Math.max(raster.grid.width, raster.grid.height);
  const shrunk = (side: number): number => Math.max(1, Math.round(side * Math.min(1, maxSide / longest)));
  const size = { width: shrunk(raster.grid.width), height: shrunk(raster.grid.height) };
  const inputs = bands.map((band) => scaledInput(raster, band));
  return { size, planes: await thumbnails(computation, inputs, { ...size, picks }) };
}

/** A band's valid values in their unit, under any profile. With its meaning, a tool's context can check it too. */
export function scaledInput(raster: Raster, band: number): Input & { readonly meaning: Meaning } {
  const meaning = meaningOf(raster, band);
  const { scale, offset } = meaning;
  return { ...storedInput(raster, band, "all", fillsOf(meaning)), scale, offset, meaning };
}

/** Red, green and blue, each stretched on its own. A photograph is left as it is. */
export function paintComposite(
  raster: Raster,
  { scale, offset }: Meaning,
  planes: readonly Float64Array[],
  range?: ValueRange,
): { rgba: Uint8Array; ranges: ValueRange[] } {
  const isPhotograph = raster.layout.type === "uint8" && raster.bands.length <= 4 && scale === 1 && offset === 0;
  const ranges = planes.map((plane) => range ?? (isPhotograph ? BYTE_RANGE : (stretchOf(plane) ?? BYTE_RANGE)));
  return { rgba: paintInColour(planes, ranges, isPhotograph ? (raster.bands[0]?.nodata ?? 0) : 0), ranges };
}

export function hasValid(planes: readonly Float64Array[]): boolean {
  return planes.some((plane) => plane.some((value) => !Number.isNaN(value)));
}

/** Enlarges by a whole factor, so that pixels keep their edges. */
export async function encodePng(rgba: Uint8Array, size: Size, factor = 1): Promise<Buffer> {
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
  const colours = bands.length === 1 ? colormap(mapName) : undefined;
  const meaning = meaningOf(raster, present(bands[0]));
  const picks = Boolean(meaning.quantity && QUANTITIES[meaning.quantity].categorical);
  const { size, planes } = await shrinkRaster(raster, computation, { bands, maxSide, picks });
  const paintOne = (plane: Float64Array, table: Uint8Array): ReturnType<typeof paintComposite> => {
    const range = options.range ?? stretchOf(plane, picks ? 0 : CLIPPED_SHARE) ?? BYTE_RANGE;
    return { rgba: paintWithMap(plane, range, table), ranges: [range] };
  };
  const { rgba, ranges } = colours
    ? paintOne(present(planes[0]), colours)
    : paintComposite(raster, meaning, planes, options.range);
  const factor = Math.max(1, Math.floor(Math.min(minSide, maxSide) / Math.max(raster.grid.width, raster.grid.height)));
  return {
    png: await encodePng(rgba, size, factor),
    width: factor * size.width,
    height: factor * size.height,
    bands,
    colormap: colours && mapName,
    ranges: hasValid(planes) ? ranges : [],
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
