import { schemeTableau10 } from "d3-scale-chromatic";
import { present } from "../core/errors.ts";
import type { Raster } from "../raster/types.ts";
import { meaningOf } from "../sensors/meaning.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import { colormap, colormapEntry } from "./colormaps.ts";
import { ABOUT_ZERO, RAMPS } from "./colour-scale.ts";
import type { ValueRange } from "./preview.ts";
import type { Image } from "./pyramid.ts";

/** How values become colours: by class, along a ramp, or for three bands as red, green and blue. */
export interface TileStyle {
  /** Counted from 0. */
  readonly bands: readonly number[];
  /** One for each band. */
  readonly ranges: readonly ValueRange[];
  readonly ramp?: string;
  /** The brightness of one invalid band among valid ones: in a photograph, a band may well equal the nodata. */
  readonly fill?: number;
  /** The values that get `CLASS_COLOURS`, in order. Any other valid value is grey. */
  readonly classes?: readonly number[];
}

export const CLASS_COLOURS = schemeTableau10.slice(0, 9);
export const OTHER_CLASS_COLOUR = "#999999";
const SAMPLED_VALUES = 50_000;
const CLIPPED_SHARE = 0.02;

export function defaultBands({ bands, layout }: Raster): number[] {
  return bands.length >= 3 && bands.length <= 4 && layout.format !== "float" ? [0, 1, 2] : [0];
}

function sortedSample(planes: readonly Float32Array[]): Float32Array {
  const values: number[] = [];
  for (const plane of planes) {
    // An odd stride does not keep to the same columns of an image of even width.
    const stride = Math.floor((plane.length * planes.length) / SAMPLED_VALUES) | 1;
    for (let cell = 0; cell < plane.length; cell += stride) values.push(plane[cell] as number);
  }
  return Float32Array.from(values.filter(Number.isFinite)).sort();
}

function stretch(sorted: Float32Array): ValueRange {
  const clipped = Math.floor(CLIPPED_SHARE * sorted.length);
  const skipped = sorted[clipped] === sorted.at(-1 - clipped) ? 0 : clipped;
  const [low = 0, high = 1] = [sorted[skipped], sorted.at(-1 - skipped)];
  if (low === high) return [low, low + 1];
  const grain = Math.floor(Math.log10(high - low)) - 2;
  const round = (value: number): number => Number(`${Math.round(value / 10 ** grain)}e${grain}`);
  return [round(low), round(high)];
}

/** The distinct values, unless there are more than colours for them. */
function classesIn(planes: readonly Float32Array[]): number[] | undefined {
  const found = new Set<number>();
  for (const plane of planes) {
    for (const value of plane)
      if (!Number.isNaN(value) && found.add(value).size > CLASS_COLOURS.length) return undefined;
  }
  return [...found].sort((a, b) => a - b);
}

/** One style for all the images, so that a colour means the same on every date. */
export function chooseStyle(raster: Raster, bands: readonly number[], images: readonly Image["planes"][]): TileStyle {
  const planesOf = (position: number): Float32Array[] => images.map((planes) => present(planes[position]));
  const { quantity, scale, scaledBy } = meaningOf(raster, present(bands[0]));
  const isPhotograph = bands.length === 3 && raster.layout.type === "uint8" && scale === 1;
  const ranges = bands.map(
    (_, position): ValueRange => (isPhotograph ? [0, 255] : stretch(sortedSample(planesOf(position)))),
  );
  if (bands.length === 3) return { bands, ranges, fill: isPhotograph ? (raster.bands[0]?.nodata ?? 0) : 0 };
  const mayBeCodes = quantity ? QUANTITIES[quantity].categorical : scaledBy === "unknown";
  const classes = mayBeCodes ? classesIn(planesOf(0)) : undefined;
  if (classes?.length) return { bands, ranges, classes };
  const fitting = RAMPS.find(([pattern]) => pattern.test(quantity ?? ""))?.[1] ?? "viridis";
  const ramp = ABOUT_ZERO.test(quantity ?? "") ? "RdBu_r" : fitting;
  const reach = Math.max(...present(ranges[0]).map(Math.abs));
  return { bands, ramp, ranges: ramp === "RdBu_r" ? [[-reach, reach]] : ranges };
}

/** Red, green, blue and alpha for each pixel. It is transparent where every band is invalid. */
export function paint(
  { planes, width, height }: Image,
  { ranges, ramp, classes, fill = 0 }: TileStyle,
): Uint8ClampedArray {
  const rgba = new Uint8ClampedArray(4 * width * height);
  const classTable = classes && Buffer.from([OTHER_CLASS_COLOUR, ...CLASS_COLOURS].join("").replaceAll("#", ""), "hex");
  const table = planes.length === 3 ? undefined : (classTable ?? colormap(ramp ?? "viridis"));
  for (const [channel, plane] of planes.entries()) {
    const [low, high] = present(ranges[channel]);
    for (let cell = 0; cell < plane.length; cell++) {
      const value = plane[cell] as number;
      if (Number.isNaN(value)) {
        rgba[4 * cell + channel] = fill;
        continue;
      }
      const position = (value - low) / (high - low);
      rgba[4 * cell + 3] = 255;
      if (!table) rgba[4 * cell + channel] = 255 * position;
      else {
        const entry = 3 * (classes ? classes.indexOf(value) + 1 : colormapEntry(position));
        for (let part = 0; part < 3; part++) rgba[4 * cell + part] = table[entry + part] as number;
      }
    }
  }
  return rgba;
}
