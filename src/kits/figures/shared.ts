import * as z from "zod";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { writeFileAtomically } from "../../core/files.ts";
import type { JsonObject } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Raster } from "../../raster/types.ts";
import { type Figure, figureAsPng } from "../../render/figure.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";
import { optional, output, type Param, shaped, text } from "../../toolbox/declare/params.ts";

export const tableParams = {
  table: optional({
    ...shaped('Rows, such as the "$r2" of zonal_statistics.', () =>
      z.array(z.looseObject({})).min(1).max(LIMITS.listLength),
    ),
    fromTables: (tables, labels) =>
      tables.flatMap((rows, at) => rows.map((row) => ({ date: labels?.[at]?.date ?? null, ...row }))),
  }) as Param<JsonObject[] | undefined>,
  field: text("The table's field to draw.", { default: "mean" }),
};

/** The rows of a series by zone have a value where those of zonal_statistics have a mean. */
export function fieldOf(rows: readonly JsonObject[], field: string, context: ToolContext): string {
  return !context.wasGiven("field") && rows.every((row) => !(field in row) && "value" in row) ? "value" : field;
}

export function figureParams(suffix: string): { title: Param<string | undefined>; output_path: Param<string> } {
  return {
    title: optional(text("By default, what the values are.")),
    output_path: output("Where to write: a .png or .svg name.", { suffix, extension: ".png", keepsName: true }),
  };
}

/** Exactly one of some arguments must be given. */
export function requireOne(args: Readonly<Record<string, unknown>>): void {
  const given = Object.keys(args).filter((name) => args[name] !== undefined);
  if (given.length === 1) return;
  const problem = given.length === 0 ? "There is nothing to draw." : `Both ${given.join(" and ")} were given.`;
  throw badArgument(problem, `Give one of ${Object.keys(args).join(", ")}.`);
}

/** The index of a band that is counted from 1. */
export function bandIndex({ path, bands }: Raster, band: number): number {
  if (band <= bands.length) return band - 1;
  throw new EarthAgentError("missing_band", `${path} has no band ${band}.`, `Give one from 1 to ${bands.length}.`);
}

/** Checks the name before any work is done, then writes what `draw` gives and returns its path. */
export async function writeFigure(path: string, context: ToolContext, draw: () => Promise<Figure>): Promise<string> {
  if (!/\.(png|svg)$/i.test(path))
    throw badArgument(`A figure cannot be written as ${path}.`, "End output_path in .png or .svg, or leave it out.");
  const figure = await draw();
  await writeFileAtomically(path, /\.svg$/i.test(path) ? figure.svg : await figureAsPng(figure));
  return context.wrote(path);
}
