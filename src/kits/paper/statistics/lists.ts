import * as z from "zod";
import { badArgument } from "../../../core/errors.ts";
import {
  adjustedExcessKurtosisOf,
  adjustedSkewnessOf,
  deviationOf,
  isConstant,
  kurtosisOf,
  meanOf,
  type Summary,
  skewnessOf,
  summarizeValues,
} from "../../../stats/summary.ts";
import type { Sample } from "../../../stats/trend.ts";
import type { ToolContext } from "../../../toolbox/declare/context.ts";
import { boolean, integer, series, shaped } from "../../../toolbox/declare/params.ts";
import { type Annotated, annotated, defineTool, type ToolDeclaration } from "../../../toolbox/declare/tool.ts";
import { requireValues, valuesOf } from "../../common/values.ts";
import { followsOriginal, type Series, samplesOf } from "../common/series.ts";

const x = series("The numbers; null is a missing value.");
const bias = boolean("False corrects for the size of the sample.", { default: true });

function summarize(values: Series, context: ToolContext): Summary {
  const summary = summarizeValues(valuesOf(values));
  if (context.profile === "standard") requireValues("x", summary.count, 1);
  return summary;
}

/** The original standardises by the sample deviation where the population one belongs. */
function overSampleDeviation(summary: Summary, power: 3 | 4): number {
  return summary[`m${power}`] / summary.count / deviationOf(summary, 1) ** power;
}

/** The first of the largest values, or with `sign` −1 of the smallest. */
function extreme(values: Series, sign: 1 | -1): Sample {
  const samples = samplesOf(values);
  requireValues("x", samples.length, 1);
  return samples.reduce((best, sample) => (sign * sample[1] > sign * best[1] ? sample : best));
}

function extremeTool(name: string, adjective: string, sign: 1 | -1): ToolDeclaration {
  return defineTool({
    name,
    summary: `The ${adjective} of a list and where it is: [value, index].`,
    details:
      "The index counts from 0, and the first of equal values wins. For a per-file result, the outcome's label gives the file and date.",
    unit: "input",
    params: { x },
    run({ x: values }, context) {
      const [index, value] = extreme(values, sign);
      return annotated([value, index], { label: context.originOf("x").labels?.[index] });
    },
  });
}

function itemsAt(list: readonly unknown[], indexes: readonly number[], context: ToolContext, param: string): Annotated {
  const outside = indexes.find((index) => index >= list.length || index < -list.length);
  if (outside !== undefined)
    throw badArgument(
      `Index ${outside} is outside a list of ${list.length}.`,
      "Indexes count from 0, or from the end if negative.",
    );
  const { labels, unit, quantity } = context.originOf(param);
  const picked = labels && indexes.flatMap((index) => labels.at(index) ?? []);
  return annotated(
    indexes.map((index) => list.at(index)),
    { labels: picked, unit, quantity },
  );
}

export const listTools = [
  defineTool({
    name: "mean",
    summary: "The arithmetic mean of a list.",
    unit: "input",
    params: { x },
    run: (args, context) => meanOf(summarize(args.x, context)),
  }),
  defineTool({
    name: "coefficient_of_variation",
    summary: "The standard deviation of a list over its mean.",
    details: "A ratio, not a percentage; null where the mean is 0.",
    unit: "1",
    params: { x, ddof: integer("The deviation divides by n − ddof.", { default: 1, min: 0 }) },
    run(args, context) {
      const summary = summarize(args.x, context);
      return deviationOf(summary, args.ddof) / meanOf(summary);
    },
  }),
  defineTool({
    name: "skewness",
    summary: "The skewness of a list.",
    details: "m₃/m₂^1.5, or with bias false the adjusted G₁. Null for a constant list.",
    unit: "1",
    params: { x, bias },
    run(args, context) {
      const summary = summarize(args.x, context);
      if (!followsOriginal(args.x, context)) return args.bias ? skewnessOf(summary) : adjustedSkewnessOf(summary);
      if (isConstant(summary)) return 0;
      const n = summary.count;
      return args.bias
        ? skewnessOf(summary)
        : overSampleDeviation(summary, 3) * (n > 2 ? Math.sqrt(n * (n - 1)) / (n - 2) : 1);
    },
  }),
  defineTool({
    name: "kurtosis",
    summary: "The kurtosis of a list; by default the excess, 0 for a normal distribution.",
    details: "m₄/m₂², or with bias false the adjusted G₂. Null for a constant list.",
    unit: "1",
    params: { x, bias, fisher: boolean("Subtract 3.", { default: true }) },
    run(args, context) {
      const summary = summarize(args.x, context);
      const original = followsOriginal(args.x, context);
      if (isConstant(summary)) return original ? 0 : null;
      const excess = adjustedExcessKurtosisOf(summary);
      // The original takes 3 off a value that is an excess already.
      const originalAdjusted = summary.count > 3 ? excess : overSampleDeviation(summary, 4);
      const adjusted = original ? originalAdjusted : excess + 3;
      return (args.bias ? kurtosisOf(summary) : adjusted) - (args.fisher ? 3 : 0);
    },
  }),
  extremeTool("max_value_and_index", "largest", 1),
  extremeTool("min_value_and_index", "smallest", -1),
  defineTool({
    name: "get_list_object_via_indexes",
    summary: "The items of a list at some indexes.",
    details: "Indexes count from 0, or from the end if negative.",
    params: {
      input_list: shaped("Any list.", () => z.array(z.unknown())),
      indexes: shaped("The positions to take, in order.", () => z.array(z.int())),
    },
    run: ({ input_list, indexes }, context) => itemsAt(input_list, indexes, context, "input_list"),
  }),
  defineTool({
    name: "argmax",
    hidden: true,
    summary: "The index of the largest of a list.",
    params: { x },
    run: (args) => extreme(args.x, 1)[0],
  }),
  defineTool({
    name: "index_to_date_range",
    hidden: true,
    summary: "The date at an index and the one after it.",
    params: {
      dates: shaped("The dates.", () => z.array(z.unknown())),
      start_index: integer("Counted from 0.", { min: 0 }),
    },
    run({ dates, start_index }, context) {
      const [from, to] = itemsAt(dates, [start_index, start_index + 1], context, "dates").value as unknown[];
      return { from, to };
    },
  }),
];
