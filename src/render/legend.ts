// A figure's style, and the legend that explains it.

import { nice, ticks } from "d3-array";
import { range as indexes } from "../core/collections.ts";
import { badArgument, present } from "../core/errors.ts";
import { markup } from "../core/markup.ts";
import type { Measure } from "../sensors/meaning.ts";
import { isQuantity, QUANTITIES } from "../sensors/quantities.ts";
import type { Labelled, Panel } from "./figure.ts";
import { fitted, formatNumber, INK, INNER_WIDTH, SOFT_INK, swatchPanel, textPanel } from "./figure.ts";
import type { Style, ValueRange } from "./style.ts";
import {
  aboutZero,
  CLASS_COLOURS,
  coloursOfClasses,
  DIVERGING_RAMP,
  distinctValues,
  hexesOf,
  isClear,
  isMask,
  positionIn,
  rampFor,
  rampOver,
  stretchOf,
} from "./style.ts";

export const SCALE_KINDS = ["auto", "sequential", "diverging", "classes"] as const;

export interface ScaleOptions {
  readonly scale?: (typeof SCALE_KINDS)[number];
  readonly colormap?: string;
  readonly range?: ValueRange;
}

type Legend = Pick<Measure, "classes" | "classColours">;

const MASK_COLOURS = ["#d9dee4", "#c8371f"] as const;
/** Whole numbers of unknown meaning are taken for classes when there are no more than this many. */
const FEW_CLASSES = 16;

/**
 * Colours that fit the values, of which at least one must be valid: one for each class, a ramp that diverges about
 * zero, or a ramp for the quantity. A ramp leaves out the share `clipped` at each end.
 */
export function figureStyle(
  values: Float64Array,
  measure: Labelled & Legend,
  options: ScaleOptions,
  clipped?: number,
): Style {
  const { quantity, unit } = measure;
  const legend = { classes: measure.classes, classColours: measure.classColours };
  const { scale = "auto", range: given } = options;
  const [low, high] = present(stretchOf(values, clipped));
  const isFree = scale === "auto" && !given && !options.colormap;
  const hasClasses = scale === "classes" || (isFree && isQuantity(quantity) && QUANTITIES[quantity].categorical);
  if (hasClasses || (isFree && !quantity && !unit)) {
    const named = Object.keys(legend.classes ?? {}).length;
    const classes = distinctValues([values], hasClasses ? Math.max(named, CLASS_COLOURS.length) : FEW_CLASSES);
    if (classes && (hasClasses || classes.every(Number.isInteger))) {
      const colours = isMask(classes, legend)
        ? classes.map((value) => MASK_COLOURS[value > 0 ? 1 : 0])
        : coloursOfClasses(classes, legend);
      return { ranges: [[low, high]], classes, colours };
    }
    if (scale === "classes")
      throw badArgument(
        `There are more than ${CLASS_COLOURS.length} distinct values, too many for classes.`,
        "Leave scale out.",
      );
  }
  const pad = low < high ? 0 : Math.abs(low) / 10 || 1;
  const spread = [low - pad, high + pad] as const;
  const own = rampOver(spread, quantity);
  const { ramp, range } =
    scale === "diverging"
      ? { ramp: DIVERGING_RAMP, range: aboutZero([low, high]) }
      : scale === "sequential" && own.ramp === DIVERGING_RAMP
        ? { ramp: rampFor(), range: spread }
        : given && scale === "auto"
          ? rampOver(given, quantity)
          : own;
  return { ranges: [given ?? nice(...range, 15)], ramp: options.colormap ?? ramp };
}

function rampLegend(style: Style, label: string, [least, most]: ValueRange): Panel {
  const range = present(style.ranges[0]);
  const [low, high] = range;
  const steps = indexes(33).map((stop) => low + (stop / 32) * (high - low));
  const stops = hexesOf(steps, style).map(
    (colour, stop) => markup`<stop offset="${stop / 32}" stop-color="${colour}"/>`,
  );
  const inner = ticks(low, high, 4).filter((tick) => Math.abs(positionIn(range, tick) - 0.5) < 0.35);
  const marks = [low, ...inner, high].map((tick, index, all) => {
    const x = (INNER_WIDTH * positionIn(range, tick)).toFixed(1);
    const [isFirst, isLast] = [index === 0, index === all.length - 1];
    const beyond = isFirst && least < tick ? "≤ " : isLast && most > tick ? "≥ " : "";
    return markup`<path d="M${x} 32v5" stroke="${SOFT_INK}"/><text x="${x}" y="50" text-anchor="${isFirst ? "start" : isLast ? "end" : "middle"}">${beyond}${formatNumber(tick, 10)}</text>`;
  });
  const content = markup`<text y="13">${fitted(label, INNER_WIDTH)}</text><linearGradient id="ramp">${stops}</linearGradient><rect y="20" width="${INNER_WIDTH}" height="12" fill="url(#ramp)" stroke="${SOFT_INK}" stroke-width="0.5"/>${marks}`;
  return { height: 58, content };
}

export function legendOf(style: Style, label: string, values: Float64Array, names: Measure["classes"] = {}): Panel[] {
  const { classes } = style;
  if (!classes) return [rampLegend(style, label, present(stretchOf(values, 0)))];
  const colours = hexesOf(classes, style);
  const swatches = classes
    .map((value, at) => ({ colour: present(colours[at]), label: names[value] ?? String(value) }))
    .filter((_, at) => !isClear(style.colours?.[at]));
  return [textPanel(label, { size: 13, colour: INK }), swatchPanel(swatches)];
}
