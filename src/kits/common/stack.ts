import { basename } from "node:path";
import * as z from "zod";
import { unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import type { DatedStep } from "../../data/cube.ts";
import { stepsKeepingRepeats } from "../../data/cube.ts";
import { converted, type Field } from "../../data/fields/field.ts";
import { piecesOfFiles } from "../../data/file-cube.ts";
import { requireDate } from "../../data/given-dates.ts";
import type { DatedField } from "../../data/reduce/time.ts";
import { isBetween } from "../../sensors/dates.ts";
import { conversion } from "../../sensors/units.ts";
import type { Reduction, StatisticName } from "../../stats/statistics.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { type Arguments, allSources, integer, number, optional, shaped, text } from "../../toolbox/declare/params.ts";
import { maskParam } from "./params.ts";
import { runQuery, stepsOfPlan } from "./sources.ts";

export const stackParams = {
  stack: allSources("One file a date, files whose bands are dates, such as NetCDF, or a query such as ndvi."),
  dates: optional(
    shaped("Where names and band descriptions have none: a date for each file or band, or a text file of them.", () =>
      z.union([z.array(z.string()), z.string()]),
    ),
  ),
};

export const selectionParams = {
  start: optional(text("The first date to use: 2016, 2016-07 or 2016-07-27.")),
  end: optional(text("The last.")),
  band: optional(integer("For dated files of several bands: which, from 1.", { min: 1 })),
  mask: maskParam,
};

export type StackArguments = Arguments<typeof stackParams & typeof selectionParams>;

/** The steps from `start` to `end`, of which there must be some. */
export function within<T extends Pick<DatedStep, "time">>(
  steps: readonly T[],
  start: string | undefined,
  end: string | undefined,
): T[] {
  const [from, to] = [start, end].map((word) => (word === undefined ? word : requireDate(word, "the range of dates")));
  const kept = steps.filter(({ time }) => isBetween(time.date, from, to));
  if (kept.length > 0) return kept;
  const problem = `The stack has no date from ${from ?? "its start"} to ${to ?? "its end"}.`;
  throw new EarthAgentError("no_data", problem, `It runs from ${steps[0]?.time.date} to ${steps.at(-1)?.time.date}.`);
}

async function stackOfQuery(
  { stack: [query, ...others], band, dates, output_path }: StackArguments & { readonly output_path?: string },
  context: ToolContext,
): Promise<DatedStep[]> {
  if (typeof query !== "string" || others.length > 0 || band !== undefined || dates !== undefined)
    throw badArgument(
      "A query is a whole stack, and takes no other files, band or dates beside it.",
      'Name files by a pattern, or put it all in the query: files("pattern", band=1, dates="dates.txt").',
    );
  const steps = stepsOfPlan(await runQuery(query, context, output_path), context);
  if (steps.every(({ time }) => time)) return steps as DatedStep[];
  throw badArgument(`${query} has no dates.`, "Leave out the step that reduces time.");
}

/** Dates every band of a stack, and orders them. Neither `start` nor `end` applies yet. */
export async function openStack(
  args: StackArguments & { readonly output_path?: string },
  context: ToolContext,
): Promise<DatedStep[]> {
  const { stack, band, dates, mask } = args;
  const files = stack.filter((each) => typeof each !== "string");
  if (files.length < stack.length) return stackOfQuery(args, context);
  const { pieces } = await piecesOfFiles(files, { band, dates, masked: mask, requiresMask: true }, context);
  const undated = unique(
    pieces.filter(({ scene }) => !scene.date).map(({ rasters }) => basename(present(rasters[0]).path)),
  );
  if (undated.length > 0)
    throw badArgument(
      `No dates were found for ${listSome(undated)}.`,
      "Give dates: a list, or a text file with one a line.",
    );
  return (await stepsKeepingRepeats(pieces, context)) as DatedStep[];
}

/** Opens the steps that were selected. */
export async function fieldsOf(steps: readonly DatedStep[], context: ToolContext): Promise<DatedField[]> {
  const dates = steps.map(({ time }) => time.date);
  const repeated = unique(dates.filter((date, at) => date === dates[at - 1]));
  if (repeated.length > 0)
    context.findings.warn(`The stack has several images of ${listSome(repeated)}. Check that it holds one variable.`);
  return context.engine.each(steps, async ({ time, open }) => ({ time, field: await open() }));
}

/** The dates of a stack in the unit of the first, where theirs convert to it. */
export function inOneMeasure(fields: readonly Field[]): Field[] {
  const { unit } = present(fields[0]).meaning;
  return fields.map((field) => {
    const { unit: own, quantity } = field.meaning;
    const change = unit && own && conversion(own, unit, Boolean(quantity?.endsWith("difference")));
    return change ? converted(field, change) : field;
  });
}

export const percentileParam = optional(
  number("For the statistic percentile: which, from 0 to 100.", { min: 0, max: 100 }),
);

export function reductionOf({ statistic, percentile }: { statistic: StatisticName; percentile?: number }): Reduction {
  if ((statistic === "percentile") === (percentile !== undefined)) return { statistic, percent: percentile };
  throw badArgument(
    "The statistic percentile and the parameter percentile go together.",
    'Give both, as in statistic: "percentile", percentile: 90.',
  );
}
