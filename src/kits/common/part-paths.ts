import { dirname } from "node:path";
import { stem } from "../../core/files.ts";
import { dateInName, type IsoDate } from "../../sensors/dates.ts";
import type { ToolContext } from "../../toolbox/declare/context.ts";

export interface Part {
  /** What tells the file from the call's others, such as a band's name or a date. */
  readonly suffix: string;
  /** Added to a name that has no date. */
  readonly date?: IsoDate;
}

/**
 * The paths for a tool that knows only once it runs what it writes. `output` is its `output_path`, whose default
 * name ends in `defaultSuffix`. A name that the caller gave to a single file is used as it is; no other replaces a file.
 */
export function partPaths(
  context: ToolContext,
  output: string,
  defaultSuffix: string,
  parts: readonly Part[],
): string[] {
  const ending = new RegExp(`(^|_)${defaultSuffix}(_v\\d+)?$`);
  if (context.wasGiven("output_path") && parts.length === 1) return [output];
  const base = stem(output).replace(ending, "");
  return parts.map(({ suffix, date }) => {
    const name = [base, dateInName(base) ? "" : date, suffix].filter(Boolean).join("_").replaceAll(":", "");
    // The default name is taken already, by this very call.
    if (name === stem(output).replace(/_v\d+$/, "") && !context.wasGiven("output_path")) return output;
    return context.freshPath(dirname(output), name);
  });
}
