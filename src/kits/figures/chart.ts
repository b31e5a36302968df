import { basename } from "node:path";
import * as z from "zod";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { asList, isRecord, type JsonObject, quote } from "../../core/json.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { plural } from "../../core/text.ts";
import { drawBars, drawHistogram, drawLines } from "../../render/chart.ts";
import { type Figure, type Labelled, nameOfMeasure } from "../../render/figure.ts";
import { histogramOfField, histogramOfValues } from "../../render/histogram.ts";
import type { Series } from "../../render/series.ts";
import { distinctDates, namesOf, seriesByZone, spanOf } from "../../render/series.ts";
import { columnOf, nameOfKey } from "../../render/table-column.ts";
import { parseDate } from "../../sensors/dates.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Annotation } from "../../toolbox/declare/outcome.ts";
import {
  type Arguments,
  boolean,
  choice,
  optional,
  raster,
  series,
  shaped,
  text,
} from "../../toolbox/declare/params.ts";
import { defineTool } from "../../toolbox/declare/tool.ts";
import { bandParam } from "../common/params.ts";
import { requireValues, valuesOf } from "../common/values.ts";
import { bandIndex, fieldOf, figureParams, requireOne, tableParams, writeFigure } from "./shared.ts";

const words = (): z.ZodType<(string | number)[]> => z.array(z.union([z.string(), z.number()])).max(LIMITS.listLength);

const params = {
  values: optional(series('Such as "$r2", whose dates and unit come with it, or ["$r3", "$r4"].')),
  labels: optional(shaped("A name or date for each value.", words)),
  compare: optional(series("A second series in the same unit.")),
  names: optional(shaped("What values and compare are, for the legend.", words)),
  series: optional({
    ...shaped('Several by name, such as {"summer": "$r1", "winter": [2, 3]}.', () =>
      z.record(z.string(), z.union([z.string(), z.array(z.number().nullable()).max(LIMITS.listLength)])),
    ),
    verbatim: true,
  }),
  low: optional(series("The lower end of each value's interval, series after series.")),
  high: optional(series("The upper ends.")),
  ...tableParams,
  image_path: optional(raster("A raster, for the histogram of its valid pixels.")),
  band: bandParam,
  kind: optional(choice("By default, bars for named values and a line for others.", ["line", "bars", "histogram"])),
  trend: boolean("Add the least-squares line, with its slope.", { default: false }),
  unit: optional(text("For values that have none.")),
  ...figureParams("chart"),
};

type Args = Arguments<typeof params>;

/** A series with what each of its values is of, where that is known. */
interface Named extends Series, Labelled {
  readonly keys?: readonly string[];
  readonly title?: string;
}

/** A line for each zone of a table that has several dates. */
function seriesOfTable(table: readonly JsonObject[], args: Args, context: ToolContext): Named[] {
  const origin = context.originOf("table");
  const column = columnOf(table, fieldOf(table, args.field, context), origin);
  const places = table.map(({ date, zone }, at) => ({
    zone,
    date:
      (origin.labels?.length === table.length && origin.labels[at]?.date) ||
      (typeof date === "string" ? parseDate(date) : undefined),
  }));
  const { unit, quantity, label, values } = column;
  const all = seriesByZone(values, places) ?? [{ name: label, values, keys: column.keys.map(nameOfKey) }];
  return all.map((each) => ({ ...each, unit, quantity, title: label }));
}

/** Values of several zones at several dates are a series for each zone. */
function labelled(name: string, values: Series["values"], { labels, unit, quantity }: Annotation): Named[] {
  const own = labels?.length === values.length ? labels : undefined;
  const whole = { name, values, keys: own && namesOf(own), dates: own && distinctDates(own) };
  return ((own && seriesByZone(values, own)) ?? [whole]).map((each) => ({ ...each, unit, quantity }));
}

/** Several references that are each a series are drawn apart, not end to end. */
function seriesOfValues(param: "values" | "compare", values: Series["values"], context: ToolContext): Named[] {
  const { references = [], ...origin } = context.originOf(param);
  if (references.length < 2 || references.every(({ length }) => length === 1)) return labelled(param, values, origin);
  const all = references.flatMap(({ name }) => seriesNamed(name, name, context));
  const spans = all.map(({ name, dates }) => (dates && name.startsWith("$") ? spanOf(dates) : name));
  return new Set(spans).size < all.length ? all : all.map((each, at) => ({ ...each, name: present(spans[at]) }));
}

function seriesNamed(name: string, given: string | Series["values"], context: ToolContext): Named[] {
  const found = typeof given === "string" ? context.lookUp(given) : { value: [...given] };
  const values = asList(found?.value).map((item) => (isRecord(item) ? item.value : item));
  if (found && values.every((value) => value === null || typeof value === "number"))
    return labelled(name, values, found);
  throw badArgument(`The series ${quote(name)} is no list of numbers.`, 'Give numbers, or a result such as "$r1".');
}

function withIntervals(all: readonly Named[], { low, high }: Args): readonly Named[] {
  if (!low && !high) return all;
  const count = all.reduce((sum, { values }) => sum + values.length, 0);
  if (low?.length !== count || high?.length !== count)
    throw badArgument(`There are ${plural(count, "value")}.`, "Give as many in both low and high.");
  let next = 0;
  return all.map((each) => ({
    ...each,
    intervals: each.values.map(() => ({ low: low[next] ?? null, high: high[next++] ?? null })),
  }));
}

function seriesFrom(args: Args, context: ToolContext): Named[] {
  const given = args.labels?.map(String);
  const all = [
    ...(args.table
      ? seriesOfTable(args.table, args, context)
      : args.series
        ? Object.entries(args.series).flatMap(([name, given]) => seriesNamed(name, given, context))
        : seriesOfValues("values", present(args.values), context)),
    ...(args.compare ? seriesOfValues("compare", args.compare, context) : []),
  ];
  const values = all.flatMap((each) => each.values);
  requireValues(args.table ? args.field : "values", valuesOf(values).length, 1);
  return withIntervals(all, args).map((each, at) => {
    requireWithin(
      "chartValues",
      each.values.length,
      `The length of ${each.name}`,
      "Average the series by period first.",
    );
    const name = String(args.names?.[at] ?? each.name);
    if (!given) return { ...each, name };
    if (given.length !== each.values.length)
      throw badArgument(
        `${each.name} has ${plural(each.values.length, "value")}, but labels has ${given.length}.`,
        "Give one label for each value.",
      );
    // A zone numbered 2001, or a file with a date in its name, is no point in time.
    return { ...each, name, keys: given, dates: distinctDates(given.map((label) => ({ date: parseDate(label) }))) };
  });
}

/** Series as bars: side by side under each key that any has, or by position where one has no keys. */
function sideBySide(all: readonly Named[]): { keys: readonly string[]; bars: readonly Series[] } {
  const first = present(all[0]);
  const keysOf = ({ keys, dates }: Named): readonly string[] | undefined => keys ?? dates;
  if (all.every(keysOf) && all.some((each) => String(keysOf(each)) !== String(keysOf(first)))) {
    const keys = [...new Set(all.flatMap((each) => present(keysOf(each))))];
    const valueFor = (each: Named, key: string): number | null =>
      each.values[present(keysOf(each)).indexOf(key)] ?? null;
    return { keys, bars: all.map((each) => ({ ...each, values: keys.map((key) => valueFor(each, key)) })) };
  }
  const other = all.find(({ values }) => values.length !== first.values.length);
  if (other)
    throw badArgument(
      `${first.name} has ${first.values.length} values, but ${other.name} has ${other.values.length}.`,
      "Give lists of one length.",
    );
  return { keys: all.map(keysOf).find(Boolean) ?? first.values.map((_, index) => String(index)), bars: all };
}

function chartOfValues(args: Args, context: ToolContext): Promise<Figure> {
  const all = seriesFrom(args, context);
  const first = present(all[0]);
  const units = [...new Set([...all.map(({ unit }) => unit), args.unit].filter(Boolean))];
  if (units.length > 1)
    throw new EarthAgentError(
      "wrong_quantity",
      `One axis cannot be in both ${units.join(" and ")}.`,
      "Leave unit out, convert the values, or draw two charts.",
    );
  const quantity = all.every((each) => each.quantity === first.quantity) ? first.quantity : undefined;
  const kind = args.kind ?? (first.keys && !first.dates ? "bars" : "line");
  const name = first.title ?? nameOfMeasure({ quantity }) ?? "Values";
  const heading = { quantity, unit: units[0], title: args.title ?? name };
  if (args.trend && kind !== "line")
    throw badArgument(
      `A trend cannot be drawn on ${kind === "bars" ? "bars" : "a histogram"}.`,
      "Give dated values, or leave trend out.",
    );
  if (kind === "histogram") {
    if (args.compare) throw badArgument("A histogram shows one series.", "Leave compare out.");
    return drawHistogram(histogramOfValues(valuesOf(all.flatMap(({ values }) => values))), "value", heading);
  }
  if (kind === "bars") {
    const { keys, bars } = sideBySide(all);
    return drawBars(keys, bars, heading);
  }
  if (all.some(({ dates }) => Boolean(dates) !== Boolean(first.dates)))
    throw badArgument("Only one of values and compare has dates.", "Give labels, which then stand for both.");
  return drawLines(all, heading, args.trend);
}

export const drawChart = defineTool({
  name: "draw_chart",
  standardOnly: true,
  acceptsCloud: true,
  summary: "A chart: series with trend, bars or histogram.",
  details:
    "Give one of values, series, table and image_path. The trend is per year for dated values, and otherwise per step.",
  params,
  rewrite({ values, ...rest }) {
    const areLists =
      Array.isArray(values) && values.length > 1 && values.every((each) => Array.isArray(each) && each.length > 1);
    if (areLists) return { ...rest, series: Object.fromEntries(values.map((each, at) => [`Series ${at + 1}`, each])) };
    return values === undefined ? rest : { ...rest, [isRecord(values) ? "series" : "values"]: values };
  },
  run(args, context) {
    const { values, table, image_path, title } = args;
    requireOne({ values, series: args.series, table, image_path });
    return writeFigure(args.output_path, context, async () => {
      if (!image_path) return chartOfValues(args, context);
      if ((args.kind ?? "histogram") !== "histogram" || args.trend || args.compare)
        throw badArgument(
          "A raster gives only a histogram.",
          "For a series, call calc_batch_image_mean and give its result as values.",
        );
      const field = await context.field(image_path, { index: bandIndex(image_path, args.band) });
      const histogram = await histogramOfField(field, context.engine);
      if (!histogram)
        throw new EarthAgentError("no_data", `${image_path.path} has no valid pixel.`, "Choose another image.");
      const { quantity, unit = args.unit } = field.meaning;
      const heading = {
        quantity,
        unit,
        title: title ?? "Distribution of the values",
        subtitle: basename(image_path.path),
      };
      return drawHistogram(histogram, "pixel", heading);
    });
  },
});
