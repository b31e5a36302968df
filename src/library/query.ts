import { EarthAgentError } from "../core/errors.ts";
import { checkedOptions, requireText } from "./options.ts";
import type { Measured } from "./tool-values.ts";
import { openToolbox, type ToolboxOptions } from "./toolbox.ts";
import type { TypedSuccess } from "./typed.ts";

export interface QueryOptions extends Omit<ToolboxOptions, "profile" | "kits"> {
  /** Saves numbers as `.csv`, or names a raster's `.tif`. */
  readonly outputPath?: string;
  readonly signal?: AbortSignal;
}

/** A number, the place of an extreme, a series, rows of a table, or the paths of rasters. */
export type QueryValue =
  | Measured
  | { label: string | number; value: Measured }
  | Measured[]
  | { date: string; zone: string | number; value: Measured }[]
  | string
  | string[];

/** Evaluates one expression of the query language on the data. It throws an `EarthAgentError` if that fails. */
export async function query(expression: string, options?: QueryOptions): Promise<TypedSuccess<QueryValue>> {
  const { outputPath, signal, ...setting } = checkedOptions(options);
  const args = { expression: requireText(expression, "the query"), output_path: outputPath };
  const toolbox = openToolbox(setting);
  const outcome = await toolbox.call("query", args, { signal }).finally(toolbox.close);
  if (!outcome.ok) throw new EarthAgentError(outcome.error.code, outcome.error.message);
  return outcome as TypedSuccess<QueryValue>;
}
