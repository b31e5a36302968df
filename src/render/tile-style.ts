import { nice } from "d3-array";
import { present } from "../core/errors.ts";
import type { Raster } from "../raster/types.ts";
import { meaningOf } from "../sensors/meaning.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import type { Image } from "./pyramid.ts";
import type { Style, ValueRange } from "./style.ts";
import { aboutZero, CLASS_COLOURS, colourStyle, DIVERGING_RAMP, distinctValues, rampFor, stretchOf } from "./style.ts";

export interface TileStyle extends Style {
  /** Counted from 0. */
  readonly bands: readonly number[];
}

/** The next class colour is a grey, too like that of the other values. */
export const TILE_CLASS_COLOURS = CLASS_COLOURS.slice(0, 9);
const SAMPLED_VALUES = 50_000;

export function defaultBands({ bands, layout }: Raster): number[] {
  return bands.length >= 3 && bands.length <= 4 && layout.format !== "float" ? [0, 1, 2] : [0];
}

function sampleOf(planes: readonly Float32Array[]): Float32Array {
  const values: number[] = [];
  for (const plane of planes) {
    // An odd stride does not keep to the same columns of an image of even width.
    const stride = Math.floor((plane.length * planes.length) / SAMPLED_VALUES) | 1;
    for (let cell = 0; cell < plane.length; cell += stride) values.push(plane[cell] as number);
  }
  return Float32Array.from(values);
}

/** The ends show in fields that a user can edit, so they have few digits. */
function rounded([low, high]: ValueRange): ValueRange {
  return low === high ? [low, low + 1] : nice(low, high, 255);
}

/** One style for all the images, so that a colour means the same on every date. */
export function chooseStyle(raster: Raster, bands: readonly number[], images: readonly Image["planes"][]): TileStyle {
  const planesOf = (position: number): Float32Array[] => images.map((planes) => present(planes[position]));
  const samples = bands.map((_, position) => sampleOf(planesOf(position)));
  if (bands.length === 3) {
    const { ranges, fill } = colourStyle(raster, samples);
    return { bands, ranges: ranges.map(rounded), fill };
  }
  const range = rounded(stretchOf(present(samples[0])) ?? [0, 1]);
  const { quantity, scaledBy } = meaningOf(raster, present(bands[0]));
  const mayBeCodes = quantity ? QUANTITIES[quantity].categorical : scaledBy === "unknown";
  const classes = mayBeCodes ? distinctValues(planesOf(0), TILE_CLASS_COLOURS.length) : undefined;
  if (classes?.length) return { bands, ranges: [range], classes };
  const ramp = rampFor(quantity);
  return { bands, ramp, ranges: [ramp === DIVERGING_RAMP ? aboutZero(range) : range] };
}
