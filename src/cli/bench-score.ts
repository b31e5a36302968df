import { compareRuns } from "../bench/compare.ts";
import { comparisonPage } from "../bench/compare-page.ts";
import { exportRuns } from "../bench/export.ts";
import { scoreRun } from "../bench/score.ts";
import { caveats, comparisonCsv, pairedTable, SHOWN_RANGES, scoreTable, tableText } from "../bench/tables.ts";
import { readTruth } from "../bench/truth.ts";
import { writeFileAtomically } from "../core/files.ts";
import { plural } from "../core/text.ts";
import { finish } from "./options.ts";
import { print, printJson, tell } from "./terminal.ts";

interface ScoreOptions {
  readonly truth: string;
  readonly json?: boolean;
}

const LEGEND = "The first six rows are the paper's metrics. Brackets hold 95% confidence intervals.";

export function scoreCommand(folder: string, options: ScoreOptions): void {
  const run = scoreRun(folder, readTruth(options.truth));
  if (options.json) printJson(run.ranges);
  else {
    const shown = SHOWN_RANGES.filter((range) => run.ranges[range].questions > 0);
    print(tableText(scoreTable(shown.map((range) => [range, run.ranges[range]]))));
    tell(`\n${LEGEND}`, "dim");
  }
  for (const caveat of caveats(run)) tell(caveat, "yellow");
}

export async function compareCommand(
  folders: readonly string[],
  options: ScoreOptions & { readonly csv?: string; readonly html?: string },
): Promise<void> {
  const runs = compareRuns(folders, readTruth(options.truth));
  if (options.csv) await writeFileAtomically(options.csv, comparisonCsv(runs));
  if (options.html) await writeFileAtomically(options.html, comparisonPage(runs));
  if (options.json)
    printJson(runs.map(({ name, settings, ranges, paired }) => ({ name, settings, ...ranges, paired })));
  else {
    print(tableText(scoreTable(runs.map(({ name, ranges }) => [name, ranges.overall]))));
    for (const run of runs.slice(1)) print(`\n${tableText(pairedTable(runs[0]?.name ?? "", run))}`);
    tell(`\n${LEGEND} p is from the exact sign test.`, "dim");
  }
  for (const run of runs) if (caveats(run).length > 0) tell(`${run.name}: ${caveats(run).join(" ")}`, "yellow");
}

export async function exportCommand(
  folders: readonly string[],
  options: ScoreOptions & { readonly out: string },
): Promise<void> {
  const exported = await exportRuns(folders, readTruth(options.truth), options.out);
  const { written, leftOut } = exported;
  if (options.json) printJson(exported);
  else {
    print(
      written > 0
        ? `Wrote ${plural(written, "conversation")} to ${options.out}.`
        : "No answer is fit to export; nothing was written.",
    );
    print(
      `Correct but left out: ${leftOut.doubtedKey} with a doubted key, ${leftOut.guessed} without a successful call.`,
    );
  }
  if (written > 0) tell("A model tuned on these can no longer be fairly scored on the same questions.", "yellow");
  finish(written > 0);
}
