import { basename } from "node:path";
import * as z from "zod";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { LIMITS, requireWithin } from "../../core/limits.ts";
import { plural } from "../../core/text.ts";
import { bandParam } from "../../data/zones.ts";
import { distinctDates, drawBars, drawHistogram, drawLines, type Series } from "../../render/chart.ts";
import { type Figure, type Measure, nameOfMeasure } from "../../render/figure.ts";
import { histogramOfRaster, histogramOfValues } from "../../render/histogram.ts";
import { columnOf, nameOfKey } from "../../render/table-column.ts";
import { parseDate } from "../../sensors/dates.ts";
import { meaningOf } from "../../sensors/meaning.ts";
import type { ToolContext } from "../../toolbox/call/context.ts";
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
import { requireValues, valuesOf } from "../paper/common/series.ts";
import { bandIndex, figureParams, requireOne, tableParams, writeFigure } from "./shared.ts";

const words = (): z.ZodType<(string | number)[]> => z.array(z.union([z.string(), z.number()])).max(LIMITS.listLength);

const params = {
  values: optional(series('Such as "$r2", whose dates and unit come with it, or ["$r3", "$r4"].')),
  labels: optional(shaped("A name or date for each value.", words)),
  compare: optional(series("A second series in the same unit.")),
  names: optional(shaped("What values and compare are, for the legend.", words)),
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
interface Named extends Series, Measure {
  readonly keys?: readonly string[];
}

function seriesFrom(param: "values" | "compare", args: Args, context: ToolContext): Named {
  const column =
    param === "values" && args.table ? columnOf(args.table, args.field, context.originOf("table")) : undefined;
  const values = column?.values ?? present(args[param]);
  const { labels, ...origin } = context.originOf(param);
  requireValues(column ? args.field : param, valuesOf(values).length, 1);
  requireWithin("chartValues", values.length, `The length of ${param}`, "Average the series by period first.");
  const own = labels?.length === values.length ? labels : undefined;
  const given = args.labels?.map(String);
  if (given && given.length !== values.length)
    throw badArgument(
      `${param} has ${plural(values.length, "value")}, but labels has ${given.length}.`,
      "Give one label for each value.",
    );
  const keys =
    given ?? column?.keys.map(nameOfKey) ?? (own && (distinctDates(own) ?? own.map(({ file }) => basename(file))));
  // A zone numbered 2001, or a file with a date in its name, is no point in time.
  const dates = given ? distinctDates(given.map((label) => ({ date: parseDate(label) }))) : own && distinctDates(own);
  const { unit, quantity } = column ?? origin;
  const name = String(args.names?.[Number(param === "compare")] ?? column?.label ?? param);
  return { name, values, keys, dates, unit, quantity };
}

/** Two series as bars: side by side under each key that either has, or by position where one has no keys. */
function sideBySide(all: readonly Named[]): { keys: readonly string[]; bars: readonly Series[] } {
  const [first, second] = [present(all[0]), all[1]];
  if (first.keys && second?.keys && String(first.keys) !== String(second.keys)) {
    const keys = [...new Set([...first.keys, ...second.keys])];
    const valueFor = (each: Named, key: string): number | null => each.values[present(each.keys).indexOf(key)] ?? null;
    return { keys, bars: all.map((each) => ({ ...each, values: keys.map((key) => valueFor(each, key)) })) };
  }
  if (second && second.values.length !== first.values.length)
    throw badArgument(
      `values has ${first.values.length} values, but compare has ${second.values.length}.`,
      "Give lists of one length.",
    );
  return { keys: first.keys ?? second?.keys ?? first.values.map((_, index) => String(index)), bars: all };
}

function chartOfValues(args: Args, context: ToolContext): Promise<Figure> {
  const first = seriesFrom("values", args, context);
  const all = args.compare ? [first, seriesFrom("compare", args, context)] : [first];
  const units = [...new Set([...all.map(({ unit }) => unit), args.unit].filter(Boolean))];
  if (units.length > 1)
    throw new EarthAgentError(
      "wrong_quantity",
      `One axis cannot be in both ${units.join(" and ")}.`,
      "Leave unit out, convert the values, or draw two charts.",
    );
  const quantity = all.every((each) => each.quantity === first.quantity) ? first.quantity : undefined;
  const kind = args.kind ?? (first.keys && !first.dates ? "bars" : "line");
  const name = (args.table && first.name) ?? nameOfMeasure({ quantity }) ?? "Values";
  const heading = { quantity, unit: units[0], title: args.title ?? name };
  if (args.trend && kind !== "line")
    throw badArgument(
      `A trend cannot be drawn on ${kind === "bars" ? "bars" : "a histogram"}.`,
      "Give dated values, or leave trend out.",
    );
  if (kind === "histogram") {
    if (args.compare) throw badArgument("A histogram shows one series.", "Leave compare out.");
    return drawHistogram(histogramOfValues(valuesOf(first.values)), "value", heading);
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
  summary: "A chart: series with trend, bars or histogram.",
  details: "Give one of values, table and image_path. The trend is per year for dated values, and otherwise per step.",
  params,
  run(args, context) {
    const { values, table, image_path, title } = args;
    requireOne({ values, table, image_path });
    return writeFigure(args.output_path, context, async () => {
      if (!image_path) return chartOfValues(args, context);
      if ((args.kind ?? "histogram") !== "histogram" || args.trend || args.compare)
        throw badArgument(
          "A raster gives only a histogram.",
          "For a series, call calc_batch_image_mean and give its result as values.",
        );
      const band = bandIndex(image_path, args.band);
      const histogram = await histogramOfRaster(image_path, band, context.engine);
      if (!histogram)
        throw new EarthAgentError("no_data", `${image_path.path} has no valid pixel.`, "Choose another image.");
      const { quantity, unit = args.unit } = meaningOf(image_path, band);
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
