// How values become colours. A style is plain data, so that a figure, a preview and a browser's tiles share it.

import { quantileSorted } from "d3-array";
import { schemeSet3, schemeTableau10 } from "d3-scale-chromatic";
import { present } from "../core/errors.ts";
import type { Raster } from "../raster/types.ts";
import { type Measure, meaningOf } from "../sensors/meaning.ts";
import { colormap, colormapEntry } from "./colormaps.ts";

export type ValueRange = readonly [low: number, high: number];
type Plane = Float32Array | Float64Array;

/** By class, along a ramp, or for three bands as red, green and blue. */
export interface Style {
  /** One for each band. */
  readonly ranges: readonly ValueRange[];
  readonly ramp?: string;
  /** The brightness of one invalid band among valid ones: in a photograph, a band may well equal the nodata. */
  readonly fill?: number;
  /** The values that get a colour each. Any other valid value is grey. */
  readonly classes?: readonly number[];
  /** For the classes, in order, as #rrggbb or #rrggbbaa; by default `CLASS_COLOURS`. */
  readonly colours?: readonly string[];
}

export const CLASS_COLOURS = [...schemeTableau10, ...schemeSet3];
export const OTHER_CLASS_COLOUR = "#999999";
export const CLEAR = "#00000000";
export const BYTE_RANGE: ValueRange = [0, 255];
export const DIVERGING_RAMP = "RdBu_r";
const CLIPPED_SHARE = 0.02;

const RAMPS: readonly (readonly [quantities: RegExp, colormap: string])[] = [
  [/difference$|^trend$|^z_score$/, DIVERGING_RAMP],
  [/temperature$/, "inferno"],
  [/^(ndvi|evi|fvc|leaf_area_index|fpar|productivity)$/, "YlGn"],
  [/^(ndwi|ndsi|water_vapour|soil_moisture|snow_\w+|ice_concentration|evapotranspiration)$/, "Blues"],
  [/^(reflectance|albedo|backscatter|digital_number)$/, "gray"],
  [/^tvdi$/, "YlOrRd"],
];

export const isClear = (colour = ""): boolean => /^#.{6}00$/.test(colour);

export function rampFor(quantity = ""): string {
  return RAMPS.find(([quantities]) => quantities.test(quantity))?.[1] ?? "viridis";
}

/** Leaves out the extremes, unless that would leave a single value, as in a sparse mask. */
export function stretchOf(plane: Plane, clipped = CLIPPED_SHARE): ValueRange | undefined {
  const sorted = Array.from(plane.filter(Number.isFinite).sort());
  if (sorted.length === 0) return undefined;
  const ends = (share: number): ValueRange => [
    present(quantileSorted(sorted, share)),
    present(quantileSorted(sorted, 1 - share)),
  ];
  const [low, high] = ends(clipped);
  return low < high ? [low, high] : ends(0);
}

export function aboutZero([low, high]: ValueRange): ValueRange {
  const reach = Math.max(-low, high) || 1;
  return [-reach, reach];
}

/** The quantity's own ramp. One that diverges is centred on zero, unless all values lie on one side of it. */
export function rampOver(range: ValueRange, quantity?: string): { ramp: string; range: ValueRange } {
  const ramp = rampFor(quantity);
  if (ramp !== DIVERGING_RAMP) return { ramp, range };
  if (range[0] >= 0 !== range[1] <= 0) return { ramp: range[0] >= 0 ? "Reds" : "Blues_r", range };
  return { ramp, range: aboutZero(range) };
}

export function isMask(classes: readonly number[], { classes: names }: Measure): boolean {
  return !names && (classes.every((value) => value === 0 || value === 1) || String(classes) === "0,255");
}

/** The product's own colour for each class, where it has one. */
export function coloursOfClasses(classes: readonly number[], { classColours }: Measure): string[] {
  return classes.map((value, at) => classColours?.[value] ?? present(CLASS_COLOURS[at % CLASS_COLOURS.length]));
}

/** The distinct values in order, or undefined where there are more than `most`. */
export function distinctValues(planes: readonly Plane[], most: number): number[] | undefined {
  const seen = new Set<number>();
  for (const plane of planes)
    for (const value of plane) if (!Number.isNaN(value) && seen.add(value).size > most) return undefined;
  return [...seen].sort((a, b) => a - b);
}

/** Red, green and blue, each stretched on its own. A photograph is left as it is. */
export function colourStyle(raster: Raster, planes: readonly Plane[], range?: ValueRange): Style {
  const { scale, offset } = meaningOf(raster, 0);
  const isPhotograph =
    raster.layout.type === "uint8" && [3, 4].includes(raster.bands.length) && scale === 1 && offset === 0;
  const ranges = planes.map((plane) => range ?? (isPhotograph ? BYTE_RANGE : (stretchOf(plane) ?? BYTE_RANGE)));
  return { ranges, fill: isPhotograph ? (raster.bands[0]?.nodata ?? 0) : 0 };
}

export function positionIn([low, high]: ValueRange, value: number): number {
  return high > low ? (value - low) / (high - low) : Number(value > 0);
}

/** Red, green, blue and alpha for each pixel. It is transparent where every band is invalid. */
export function paint(
  planes: readonly Plane[],
  { ranges, ramp = "viridis", classes, colours = CLASS_COLOURS, fill = 0 }: Style,
): Uint8ClampedArray {
  const rgba = new Uint8ClampedArray(4 * present(planes[0]).length);
  const opaque = [OTHER_CLASS_COLOUR, ...colours].map((colour) => colour.slice(1).padEnd(8, "f"));
  const table = planes.length === 3 ? undefined : classes ? Buffer.from(opaque.join(""), "hex") : colormap(ramp);
  const parts = classes ? 4 : 3;
  for (const [channel, plane] of planes.entries()) {
    const range = present(ranges[channel]);
    for (let cell = 0; cell < plane.length; cell++) {
      const value = plane[cell] as number;
      if (Number.isNaN(value)) {
        rgba[4 * cell + channel] = fill;
        continue;
      }
      rgba[4 * cell + 3] = 255;
      if (!table) rgba[4 * cell + channel] = 255 * positionIn(range, value);
      else {
        const entry = parts * (classes ? classes.indexOf(value) + 1 : colormapEntry(positionIn(range, value)));
        for (let part = 0; part < parts; part++) rgba[4 * cell + part] = table[entry + part] as number;
      }
    }
  }
  return rgba;
}

/** The colour of each value, as #rrggbb. */
export function hexesOf(values: readonly number[], style: Style): string[] {
  const rgba = Buffer.from(paint([Float64Array.from(values)], style));
  return values.map((_, at) => `#${rgba.toString("hex", 4 * at, 4 * at + 3)}`);
}
