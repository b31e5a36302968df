import { writeReport } from "../report/report.ts";
import type { CommonOptions } from "./options.ts";
import { fromHere } from "./run-view.ts";
import { print, printJson } from "./terminal.ts";

export async function reportCommand(
  run: string,
  { json, workers }: Pick<CommonOptions, "json" | "workers">,
): Promise<void> {
  const report = await writeReport(run, { workers });
  if (json) printJson({ report });
  else print(fromHere(report));
}
