import { basename } from "node:path";
import { mapInOrder, range } from "../../core/collections.ts";
import { badArgument, EarthAgentError, present } from "../../core/errors.ts";
import { realPath } from "../../core/files.ts";
import { quote } from "../../core/json.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Step } from "../../data/cube.ts";
import type { Field } from "../../data/fields/field.ts";
import { storedField } from "../../data/fields/field.ts";
import { rastersBehind } from "../../query/passes.ts";
import type { QueryPlan } from "../../query/query.ts";
import { fieldsOfSlice, planQuery, runPlan } from "../../query/query.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import type { Source } from "../../toolbox/declare/params.ts";

// A raster or a stack may be given as a query, so that scenes need no preparing.

export const nameOf = (source: Source): string => (typeof source === "string" ? source : source.path);

export function requireNotInput({ contents }: QueryPlan, output: string): void {
  if (rastersBehind(contents, true).some(({ path }) => realPath(splitVariable(path).file) === realPath(output)))
    throw new EarthAgentError(
      "forbidden_path",
      `The output ${output} is an input of this query, and would be overwritten.`,
      "Choose another name.",
    );
}

/** Plans a query and computes the numbers that it needs. `output` is what the call will write. */
export async function runQuery(query: string, context: ToolContext, output?: string): Promise<QueryPlan> {
  const plan = await planQuery(query, context);
  if (output) requireNotInput(plan, output);
  await runPlan(plan, context);
  for (const [name, origin] of plan.origins) context.findings.note(`${name} is ${origin}.`);
  return plan;
}

/** The times of a query whose result still has space. */
export function stepsOfPlan({ value, query }: QueryPlan, context: ToolContext): Step[] {
  if (value.axis !== "space")
    throw badArgument(`${quote(query.source)} gives numbers, not a raster.`, "Leave out the step that reduces space.");
  return value.slices.map((slice) => ({
    time: slice.time,
    rasters: rastersBehind([slice.content]),
    async open() {
      const [field] = await fieldsOfSlice(value, slice, context);
      if (field) return field;
      throw new EarthAgentError("no_data", `The area of ${quote(query.source)} lies outside the data.`);
    },
  }));
}

export interface Layer {
  readonly field: Field;
  readonly name: string;
  readonly date?: string;
}

interface Reading {
  readonly output?: string;
  readonly mask?: boolean;
}

/** Every band of a file, calibrated, or every time of a query. */
export async function layersOfSource(source: Source, context: ToolContext, reading: Reading = {}): Promise<Layer[]> {
  if (typeof source === "string") {
    const steps = stepsOfPlan(await runQuery(source, context, reading.output), context);
    return mapInOrder(steps, 1, async ({ open, time }) => ({ field: await open(), name: source, date: time?.date }));
  }
  const indexes = range(source.bands.length).filter((index) => index !== source.alphaBand);
  return mapInOrder(indexes, 1, async (index) => ({
    field: await context.field(source, { index, masked: reading.mask }),
    name: `${basename(source.path)}${indexes.length > 1 ? `, band ${index + 1}` : ""}`,
    date: source.date,
  }));
}

/** The first band of a file, or the one time of a query. */
export async function layerOfSource(source: Source, context: ToolContext, output?: string): Promise<Layer> {
  if (typeof source !== "string")
    return { field: storedField(context.band(source)), name: source.path, date: source.date };
  const steps = stepsOfPlan(await runQuery(source, context, output), context);
  if (steps.length > 1)
    throw badArgument(
      `${quote(source)} has ${steps.length} times, and one raster is needed.`,
      `Choose one with .during("${steps[0]?.time?.label}"), or combine them with .median(time).`,
    );
  const { open, time } = present(steps[0]);
  return { field: await open(), name: source, date: time?.date };
}

/** Whatever lends its grid to a result. A query of several times lends that of its first. */
export async function gridOfSource(source: Source, context: ToolContext, output?: string): Promise<Field> {
  if (typeof source !== "string") return storedField(context.band(source));
  return present(stepsOfPlan(await runQuery(source, context, output), context)[0]).open();
}
