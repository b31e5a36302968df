import { schemeSet3, schemeTableau10 } from "d3-scale-chromatic";
import { range as indexes } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import { markup } from "../core/markup.ts";
import { isQuantity, QUANTITIES } from "../sensors/quantities.ts";
import { colormap, colormapEntry } from "./colormaps.ts";
import {
  fitted,
  formatNumber,
  INK,
  INNER_WIDTH,
  type Measure,
  type Panel,
  SOFT_INK,
  swatchPanel,
  textPanel,
} from "./figure.ts";
import { positionIn, stretchOf, type ValueRange } from "./preview.ts";

export const SCALE_KINDS = ["auto", "sequential", "diverging", "classes"] as const;

export interface ScaleOptions {
  readonly scale?: (typeof SCALE_KINDS)[number];
  readonly colormap?: string;
  readonly range?: ValueRange;
}

export interface ColourScale {
  readonly kind: "ramp" | "classes";
  /** Red, green and blue in one number, as 0xrrggbb. */
  colourOf(value: number): number;
  legend(label: string): Panel[];
}

const CLASS_COLOURS = [...schemeTableau10, ...schemeSet3];
const MASK_COLOURS = ["#d9dee4", "#c8371f"];
/** Whole numbers of unknown meaning are taken for classes when there are no more than this many. */
const FEW_CLASSES = 16;

/** The quantities whose sign matters, as does that of any difference. */
export const ABOUT_ZERO = /difference$|^trend$|^z_score$/;
export const RAMPS: readonly (readonly [quantities: RegExp, colormap: string])[] = [
  [/temperature$/, "inferno"],
  [/^(ndvi|evi|fvc|leaf_area_index|fpar|productivity)$/, "YlGn"],
  [/^(ndwi|ndsi|water_vapour|soil_moisture|snow_\w+|ice_concentration|evapotranspiration)$/, "Blues"],
  [/^(reflectance|albedo|backscatter|digital_number)$/, "gray"],
  [/^tvdi$/, "YlOrRd"],
];

export function hexOf(colour: number): string {
  return `#${colour.toString(16).padStart(6, "0")}`;
}

export function isCategorical({ quantity }: Measure): boolean {
  return isQuantity(quantity) && Boolean(QUANTITIES[quantity].categorical);
}

/** The distinct values in order, or undefined where there are more than `most`. */
function distinctValues(values: Float64Array, most: number): number[] | undefined {
  const seen = new Set<number>();
  for (const value of values) if (!Number.isNaN(value) && seen.add(value).size > most) return undefined;
  return [...seen].sort((a, b) => a - b);
}

function classScale(classes: readonly number[]): ColourScale {
  const isMask = classes.every((value) => value === 0 || value === 1) || String(classes) === "0,255";
  const hexes = classes.map((value, index) => present(isMask ? MASK_COLOURS[Number(value > 0)] : CLASS_COLOURS[index]));
  const colours = new Map(classes.map((value, index) => [value, Number.parseInt(present(hexes[index]).slice(1), 16)]));
  const swatches = classes.map((value, index) => ({ colour: present(hexes[index]), label: String(value) }));
  return {
    kind: "classes",
    colourOf: (value) => present(colours.get(value)),
    legend: (label) => [textPanel(label, { size: 13, colour: INK }), swatchPanel(swatches)],
  };
}

/** The largest of 1, 2 and 5 times a power of ten that is at most `limit`. */
export function roundBelow(limit: number): number {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}

/** Widens a range to round ends, and gives the step between its ticks. */
export function roundedRange([low, high]: ValueRange, steps: number): { range: ValueRange; step: number } {
  const step = roundBelow((high - low) / steps);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return { range: [Number((first * step).toPrecision(15)), Number((last * step).toPrecision(15))], step };
}

function ticksOf([low, high]: ValueRange): number[] {
  const [step, clear] = [roundBelow((high - low) / 2.5), 0.15 * (high - low)];
  const inner = indexes(8).map((index) => (Math.ceil(low / step) + index) * step);
  return [low, ...inner.filter((tick) => tick > low + clear && tick < high - clear), high];
}

function rampScale(name: string, range: ValueRange, [least, most]: ValueRange): ColourScale {
  const table = Buffer.from(colormap(name));
  const colourAt = (position: number): number => table.readUIntBE(3 * colormapEntry(position), 3);
  const legend = (label: string): Panel[] => {
    const stops = indexes(33).map(
      (stop) => markup`<stop offset="${stop / 32}" stop-color="${hexOf(colourAt(stop / 32))}"/>`,
    );
    const ticks = ticksOf(range).map((tick, index, all) => {
      const x = (INNER_WIDTH * positionIn(range, tick)).toFixed(1);
      const [isFirst, isLast] = [index === 0, index === all.length - 1];
      const beyond = isFirst && least < tick ? "≤ " : isLast && most > tick ? "≥ " : "";
      return markup`<path d="M${x} 32v5" stroke="${SOFT_INK}"/><text x="${x}" y="50" text-anchor="${isFirst ? "start" : isLast ? "end" : "middle"}">${beyond}${formatNumber(tick, 10)}</text>`;
    });
    const content = markup`<text y="13">${fitted(label, INNER_WIDTH)}</text><linearGradient id="ramp">${stops}</linearGradient><rect y="20" width="${INNER_WIDTH}" height="12" fill="url(#ramp)" stroke="${SOFT_INK}" stroke-width="0.5"/>${ticks}`;
    return [{ height: 58, content }];
  };
  return { kind: "ramp", colourOf: (value) => colourAt(positionIn(range, value)), legend };
}

/**
 * Colours that fit the values, of which at least one must be valid: one for each class, a ramp that diverges about
 * zero, or a ramp for the quantity. A ramp leaves out the share `clipped` at each end.
 */
export function chooseScale(
  values: Float64Array,
  measure: Measure,
  options: ScaleOptions,
  clipped?: number,
): ColourScale {
  const { scale = "auto", range: given } = options;
  const { quantity = "" } = measure;
  const isFree = scale === "auto" && !given && !options.colormap;
  const hasClasses = scale === "classes" || (isFree && isCategorical(measure));
  if (hasClasses || (isFree && !quantity && !measure.unit)) {
    const classes = distinctValues(values, hasClasses ? CLASS_COLOURS.length : FEW_CLASSES);
    if (classes && (hasClasses || classes.every(Number.isInteger))) return classScale(classes);
    if (scale === "classes")
      throw badArgument(
        `There are more than ${CLASS_COLOURS.length} distinct values, too many for classes.`,
        "Leave scale out.",
      );
  }
  const extremes = present(stretchOf(values, 0));
  const [low, high] = present(stretchOf(values, clipped));
  const diverges = scale === "diverging" || (scale === "auto" && ABOUT_ZERO.test(quantity));
  const reach = Math.max(-low, high) || 1;
  const pad = low < high ? 0 : Math.abs(low) / 10 || 1;
  const range = given ?? roundedRange(diverges ? [-reach, reach] : [low - pad, high + pad], 10).range;
  const fitting = diverges ? "RdBu_r" : (RAMPS.find(([quantities]) => quantities.test(quantity))?.[1] ?? "viridis");
  return rampScale(options.colormap ?? fitting, range, extremes);
}
