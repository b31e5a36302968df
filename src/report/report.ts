import { join } from "node:path";
import { toFailure } from "../core/errors.ts";
import { writeFileAtomically } from "../core/files.ts";
import type { RunResult } from "../run/events.ts";
import type { DrawingOptions } from "./key-map.ts";
import { readStory } from "./story.ts";

export const REPORT_NAME = "report.html";

/** Writes the report of any stored run, given its folder or its record, beside the record. Returns its path. */
export async function writeReport(run: string, options: DrawingOptions = {}): Promise<string> {
  const story = readStory(run);
  const [{ keyFigures }, { reportPage }] = await Promise.all([import("./key-figures.ts"), import("./page.ts")]);
  const path = join(story.folder, REPORT_NAME);
  await writeFileAtomically(path, reportPage(story, await keyFigures(story, options)));
  return path;
}

/** A result with the path of its report. A report that cannot be written costs the run nothing but a warning. */
export async function withReport<Result extends RunResult>(
  result: Result,
  options: DrawingOptions & { readonly onWarning?: (warning: string) => void } = {},
): Promise<Result> {
  try {
    return { ...result, report: await writeReport(result.run, options) };
  } catch (error) {
    (options.onWarning ?? process.emitWarning)(`The report could not be written: ${toFailure(error).message}`);
    return result;
  }
}
