import { nice } from "d3-array";
import { present } from "../core/errors.ts";
import type { Raster } from "../raster/types.ts";
import { isCodes, type Meaning } from "../sensors/meaning.ts";
import type { Image } from "./pyramid.ts";
import type { Style, ValueRange } from "./style.ts";
import { CLEAR, colourStyle, coloursOfClasses, distinctValues, isMask, rampOver, stretchOf } from "./style.ts";

export interface TileStyle extends Style {
  /** Counted from 0. */
  readonly bands: readonly number[];
}

/** Unnamed codes get colours of their own up to this many. The next is a grey, too like that of the other values. */
const MOST_UNNAMED = 9;
const MASK_COLOUR = "#00a8ff";
const LEAST_REFLECTANCE_SPAN = 0.12;
const SAMPLED_VALUES = 50_000;

/** A photograph's bands come as red, green and blue, and a sensor's from blue upwards. */
export function defaultBands({ bands, layout }: Raster): number[] {
  if (bands.length < 3 || layout.format === "float") return [0];
  return bands.length <= 4 ? [0, 1, 2] : [2, 1, 0];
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

/** Reflectances share one range, which keeps hues true. A dark, even scene is not stretched until only noise shows. */
function inCommon(ranges: readonly ValueRange[]): ValueRange[] {
  const low = Math.max(0, Math.min(...ranges.map(([each]) => each)));
  const high = Math.max(low + LEAST_REFLECTANCE_SPAN, ...ranges.map(([, each]) => each));
  return ranges.map(() => [low, high]);
}

/** A mask lets what lies under it show where it is 0. */
function classStyle(found: readonly number[], meaning: Meaning): Pick<Style, "classes" | "colours"> {
  if (!isMask(found, meaning)) return { classes: found, colours: coloursOfClasses(found, meaning) };
  return { classes: [0, found.at(-1) || 1], colours: [CLEAR, MASK_COLOUR] };
}

/** One style for all the images, so that a colour means the same on every date. Three bands need their `raster`. */
export function chooseStyle(meaning: Meaning, images: readonly Image["planes"][], raster?: Raster): Style {
  const planesOf = (position: number): Float32Array[] => images.map((planes) => present(planes[position]));
  const samples = present(images[0]).map((_, position) => sampleOf(planesOf(position)));
  if (samples.length === 3) {
    const { ranges, fill } = colourStyle(present(raster), samples);
    const isTrue = meaning.quantity === "reflectance" && meaning.scaledBy !== "unknown";
    return { ranges: (isTrue ? inCommon(ranges) : ranges).map(rounded), fill };
  }
  const stretch = rounded(stretchOf(present(samples[0])) ?? [0, 1]);
  const mayBeCodes = meaning.quantity ? isCodes(meaning) : meaning.scaledBy === "unknown";
  const most = Math.max(MOST_UNNAMED, Object.keys(meaning.classes ?? {}).length);
  const classes = mayBeCodes ? distinctValues(planesOf(0), most) : undefined;
  if (classes?.length) return { ranges: [stretch], ...classStyle(classes, meaning) };
  const { ramp, range } = rampOver(stretch, meaning.quantity);
  return { ramp, ranges: [range] };
}
