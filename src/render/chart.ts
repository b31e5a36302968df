import type { Markish, PlotOptions } from "@observablehq/plot";
import { nice, ticks } from "d3-array";
import { DAY_MS } from "../core/calendar.ts";
import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { Markup, readableInXml } from "../core/markup.ts";
import { plural } from "../core/text.ts";
import { decimalYear, instantOf } from "../sensors/dates.ts";
import { summarizeValues } from "../stats/summary.ts";
import { fitLine, type Sample } from "../stats/trend.ts";
import {
  composeFigure,
  describeMeasure,
  type Figure,
  FONT,
  FONT_SIZE,
  fitted,
  formatNumber,
  type Heading,
  INK,
  INNER_WIDTH,
  type Labelled,
  nameOfMeasure,
  type Panel,
  swatchPanel,
  textPanel,
  unitOf,
  widthOf,
} from "./figure.ts";
import type { Histogram } from "./histogram.ts";
import type { Series } from "./series.ts";
import { CLASS_COLOURS } from "./style.ts";

/** `measure` names the values, where their quantity does not. */
type ChartHeading = Heading & Labelled & { readonly measure?: string };
type Plot = typeof import("@observablehq/plot");

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#b8a900"];
const HEIGHT = 340;
const TICKS = 6;
const MOST_DOTS = 200;
const MOST_BARS = 40;

const colourOf = (index: number): string =>
  COLOURS[index] ?? present(CLASS_COLOURS[(index - 2) % CLASS_COLOURS.length]);
const tickText = (value: number): string => formatNumber(value, 10);

async function plotPanel(describe: (plot: Plot) => PlotOptions): Promise<Panel> {
  const [plot, { parseHTML }] = await Promise.all([import("@observablehq/plot"), import("linkedom/worker")]);
  const { document } = parseHTML("<html></html>");
  const options = { height: HEIGHT, marginRight: 24, marginTop: 8, marginBottom: 44, ...describe(plot) };
  const svg = plot.plot({ ...options, width: INNER_WIDTH, document });
  // Its style sheet is for a chart within a page, and would resize this one.
  svg.querySelector("style")?.remove();
  const attributes = { "font-family": FONT, "font-size": FONT_SIZE, overflow: "visible" };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, String(value));
  return { height: options.height + 4, content: new Markup(readableInXml(svg.outerHTML).replaceAll("&nbsp;", " ")) };
}

/** Left out where it would only repeat the title. */
function axisTitle(text: string, { title }: Heading): Panel {
  return textPanel(text === title ? "" : text, { size: FONT_SIZE, colour: INK });
}

/** Room for the labels of an axis that spans these values. */
function marginFor(values: readonly number[]): number {
  const { min, max } = summarizeValues(values);
  const labels = [min, ...ticks(...nice(min, max, TICKS), 2 * TICKS)].slice(min < max ? 1 : 0).map(tickText);
  return 14 + Math.max(...labels.map((label) => widthOf(label)));
}

/** The intervals of a series that have both ends. */
function boundsIn({ intervals = [] }: Series): { at: number; low: number; high: number }[] {
  return intervals.flatMap((interval, at) => {
    const { low = null, high = null } = interval ?? {};
    return low === null || high === null ? [] : { at, low, high };
  });
}

function trendOf(
  { values, dates }: Series,
  measure: Labelled,
): { ends: [index: number, y: number][]; text: string } | undefined {
  const xs = dates?.map(decimalYear) ?? [...values.keys()];
  const kept = [...values.keys()]
    .filter((index) => values[index] !== null)
    .sort((a, b) => present(xs[a]) - present(xs[b]));
  const { slope, intercept } = fitLine(kept.map((index): Sample => [present(xs[index]), present(values[index])]));
  if (!Number.isFinite(slope)) return undefined;
  return {
    ends: [present(kept[0]), present(kept.at(-1))].map((index) => [index, intercept + slope * present(xs[index])]),
    text: [`${slope > 0 ? "+" : ""}${formatNumber(slope, 3)}`, unitOf(measure), dates ? "per year" : "per step"]
      .filter(Boolean)
      .join(" "),
  };
}

/** Lines over time, broken where a value is missing. Either every series has dates, or none has. */
export async function drawLines(all: readonly Series[], heading: ChartHeading, withTrend = false): Promise<Figure> {
  const isDated = all.every(({ dates }) => dates);
  const trends = all.map((series) => (withTrend ? trendOf(series, heading) : undefined));
  const times = summarizeValues(all.flatMap(({ dates = [] }) => dates.map(instantOf)));
  const longest = Math.max(...all.map(({ values }) => values.length));
  const panel = await plotPanel((plot) => ({
    marginLeft: marginFor(
      all.flatMap((series) => [
        ...series.values.filter((value) => value !== null),
        ...boundsIn(series).flatMap(({ low, high }) => [low, high]),
      ]),
    ),
    x: isDated
      ? { type: "utc", label: null, ticks: times.max - times.min <= TICKS * DAY_MS ? "day" : TICKS, inset: 10 }
      : {
          label: "Position in the series",
          labelAnchor: "center",
          labelArrow: false,
          labelOffset: 38,
          ticks: Math.min(TICKS, longest - 1),
          inset: 10,
        },
    y: { grid: true, label: null, nice: true, ticks: TICKS, tickFormat: tickText },
    marks: all.flatMap((series, index): Markish[] => {
      const { values, dates } = series;
      const xOf = (at: number): number => (dates ? instantOf(present(dates[at])) : at);
      const points = values.map((value, at) => [xOf(at), value ?? Number.NaN] as const).sort((a, b) => a[0] - b[0]);
      // A value between two gaps has no line to show it.
      const isAlone = (_: unknown, at: number): boolean =>
        [at - 1, at + 1].every((near) => Number.isNaN(points[near]?.[1] ?? Number.NaN));
      const ends = trends[index]?.ends.map(([at, y]) => [xOf(at), y]);
      return [
        plot.ruleX(boundsIn(series), {
          x: ({ at }) => xOf(at),
          y1: "low",
          y2: "high",
          stroke: colourOf(index),
          marker: "tick",
        }),
        plot.line(points, { stroke: colourOf(index), strokeWidth: 1.8 }),
        plot.dot(points.length <= MOST_DOTS ? points : points.filter(isAlone), { fill: colourOf(index), r: 3 }),
        ends && plot.line(ends, { stroke: all.length > 1 ? colourOf(index) : INK, strokeDasharray: "6 4" }),
      ];
    }),
  }));
  const missing = all.flatMap(({ values }) => values).filter((value) => value === null).length;
  const slopes = trends.flatMap((trend, index) =>
    trend ? `${trend.text}${all.length > 1 ? ` (${all[index]?.name})` : ""}` : [],
  );
  const notes = [
    slopes.length > 0 && `Dashed: least-squares trend, ${slopes.join("; ")}.`,
    missing > 0 && `${plural(missing, "value")} missing.`,
  ];
  return composeFigure(heading, [
    axisTitle(describeMeasure(heading, nameOfMeasure(heading) ?? heading.measure), heading),
    panel,
    swatchPanel(all.length > 1 ? all.map(({ name }, index) => ({ colour: colourOf(index), label: name })) : []),
    textPanel(notes.filter(Boolean).join(" ")),
  ]);
}

/** Bars from zero, each with its value; one group for each name. Of too many, those with the largest values are drawn. */
export async function drawBars(
  names: readonly string[],
  all: readonly Series[],
  heading: ChartHeading,
): Promise<Figure> {
  const most = Math.max(1, Math.floor(MOST_BARS / all.length));
  const sizeOf = (index: number): number => Math.abs(all[0]?.values[index] ?? 0);
  const groups =
    names.length > most ? [...names.keys()].sort((a, b) => sizeOf(b) - sizeOf(a)).slice(0, most) : [...names.keys()];
  const gap = Number(all.length > 1);
  // Rows are keyed by position, since two zones may share a name.
  const bars = groups
    .flatMap((group) =>
      all.map(({ values, intervals }, index) => ({
        low: intervals?.[group]?.low ?? null,
        high: intervals?.[group]?.high ?? null,
        name: index === 0 ? fitted(present(names[group]), 170) : "",
        value: values[group] ?? null,
        colour: colourOf(index),
      })),
    )
    .map((bar, row) => ({
      ...bar,
      row: row + Math.floor(row / all.length) * gap,
      text: bar.value === null ? "no data" : formatNumber(bar.value, 5),
    }));
  const rows = range(present(bars.at(-1)).row + 1);
  const panel = await plotPanel((plot) => ({
    height: 36 + rows.length * (rows.length > 10 ? 19 : 32),
    marginBottom: 28,
    marginLeft: 14 + Math.max(...bars.map(({ name }) => widthOf(name))),
    marginRight: 14 + Math.max(...bars.map(({ text }) => widthOf(text))),
    // On an axis of no length, every bar would fill the chart.
    x: {
      domain: bars.some(({ value }) => value) ? undefined : [0, 1],
      grid: true,
      label: null,
      ticks: 3,
      nice: true,
      tickFormat: tickText,
    },
    y: {
      type: "band",
      domain: rows,
      label: null,
      tickSize: 0,
      padding: 0.22,
      tickFormat: (row: number) => bars.find((bar) => bar.row === row)?.name ?? "",
    },
    color: { type: "identity" },
    marks: [
      plot.barX(bars, { x: ({ value }) => value ?? 0, y: "row", fill: "colour" }),
      plot.ruleX([0]),
      plot.ruleY(bars, { y: "row", x1: "low", x2: "high", marker: "tick" }),
      plot.text(bars, { y: "row", text: "text", frameAnchor: "right", textAnchor: "start", dx: 8 }),
    ],
  }));
  return composeFigure(heading, [
    axisTitle(describeMeasure(heading, nameOfMeasure(heading) ?? heading.measure), heading),
    panel,
    swatchPanel(all.length > 1 ? all.map(({ name }, index) => ({ colour: colourOf(index), label: name })) : []),
    textPanel(groups.length < names.length ? `The ${groups.length} largest in size, of ${names.length}.` : ""),
  ]);
}

export async function drawHistogram(
  { edges, counts }: Histogram,
  counted: "pixel" | "value",
  heading: ChartHeading,
): Promise<Figure> {
  const bins = counts.map((count, bin) => ({ from: edges[bin], to: edges[bin + 1], count }));
  const panel = await plotPanel((plot) => ({
    marginLeft: marginFor([0, ...counts]),
    x: {
      label: describeMeasure(heading),
      labelAnchor: "center",
      labelArrow: false,
      labelOffset: 38,
      ticks: 5,
      tickFormat: tickText,
    },
    y: { grid: true, label: null, nice: true, ticks: Math.min(TICKS, Math.max(...counts)), tickFormat: tickText },
    marks: [
      plot.rectY(bins, { x1: "from", x2: "to", y: "count", fill: colourOf(0), insetLeft: 0.5, insetRight: 0.5 }),
      plot.ruleY([0]),
    ],
  }));
  const total = counts.reduce((sum, count) => sum + count, 0);
  return composeFigure(heading, [
    axisTitle(`Number of ${counted}s`, heading),
    panel,
    textPanel(`${plural(total, `valid ${counted}`)} in all.`),
  ]);
}
