import type { BandInput } from "../data/fields/field.ts";
import type { Input } from "../engine/input.ts";
import type { Expression } from "../engine/job.ts";
import type { Summary } from "../stats/summary.ts";
import {
  type Arguments,
  allRasters,
  boolean,
  choice,
  type Dataset,
  integer,
  number,
  optional,
  output,
  type Params,
  raster,
  series,
  text,
} from "../toolbox/declare/params.ts";
import { defineTool as defineInternal, type ToolDeclaration } from "../toolbox/declare/tool.ts";

export const param = { raster, allRasters, output, number, integer, boolean, text, choice, series, optional } as const;

export interface Job extends Pick<Expression, "constants"> {
  readonly inputs: Readonly<Record<string, Input>>;
  readonly formula: string;
}

/** The part of a built-in tool's context that is promised to last. */
export interface ToolContext {
  readonly signal?: AbortSignal;
  /** A band as a formula's input: masked, scaled and in its unit. `index` counts from 0. */
  band(raster: Dataset, options?: { readonly index?: number }): BandInput;
  /** Of the valid values of each of the formula's results. */
  summarize(job: Job): Promise<Pick<Summary, "count" | "sum" | "min" | "max">[]>;
  /** Writes the formula's result as a float32 GeoTIFF, and returns `path`. */
  write(path: string, job: Job): Promise<string>;
  warn(text: string): void;
}

export interface CustomTool<P extends Params>
  extends Pick<ToolDeclaration<P>, "name" | "summary" | "details" | "source" | "params" | "unit"> {
  /** Handles one scene, and returns JSON data. */
  run(args: Arguments<P>, context: ToolContext): unknown;
}

export function defineTool<const P extends Params>(tool: CustomTool<P>): ToolDeclaration {
  return defineInternal({
    ...tool,
    run: (args, context) =>
      tool.run(args, {
        signal: context.signal,
        band: (dataset, options) => context.band(dataset, { index: options?.index }),
        summarize: (job) => context.engine.summarize(job),
        write: (path, job) => context.write(path, job),
        warn: (warning) => context.findings.warn(warning),
      }),
  });
}
