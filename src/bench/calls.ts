import { existsSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { mapValues } from "../core/collections.ts";
import { isInside, portable, realPath } from "../core/files.ts";
import { isRecord, mapStrings, quote } from "../core/json.ts";
import type { Step, ToolFinished } from "../run/events.ts";
import { OUTPUT_PARAMETER } from "./metrics.ts";
import { DATA_ROOT, OUT_ROOT, type Question } from "./questions.ts";
import type { QuestionResult } from "./results.ts";

const LONGEST_RESULT = 200;

interface Setting {
  readonly question: Question;
  readonly data: string;
  readonly run: string;
  /** The calls were taken as written, so they are scored as written. */
  readonly literal: boolean;
}

/** A run's calls as the scorer sees them: patterns and references spelled out, and files named as the experts name them. */
export function callsOf(
  steps: readonly (Step & Pick<ToolFinished, "resolved">)[],
  { question, run, literal, ...setting }: Setting,
): QuestionResult["calls"] {
  const data = realPath(setting.data);
  const written = new Set<string>();
  const under = (folder: string, path: string): string =>
    isAbsolute(path) && isInside(folder, path) ? portable(relative(folder, path)) || "." : path;
  const spell = (text: string): string => {
    const output = under(run, text).replace(/^(benchmark\/)?out\//, "");
    if (written.has(output)) return `${OUT_ROOT}/${output}`;
    const name = under(data, text);
    const isData = name !== "" && !isAbsolute(name) && isInside(data, join(data, name)) && existsSync(join(data, name));
    return isData ? portable(join(DATA_ROOT, question.folder, name)).replace(/\/$/, "") : text;
  };
  return steps.map(({ tool, args, resolved = args, outcome }) => {
    const spelled = isRecord(resolved)
      ? mapValues(resolved, (value, name) => (OUTPUT_PARAMETER.test(name) ? value : mapStrings(value, spell)))
      : resolved;
    const call = { name: tool, input: literal ? args : spelled };
    if (!outcome.ok) return { ...call, result: outcome.error.message, errorCode: outcome.error.code };
    const outputs = outcome.outputs.map((path) => under(run, path));
    for (const name of outputs) written.add(name);
    const label = outcome.notes?.some((note) => note.startsWith("Recorded")) ? "(recorded) " : "";
    const value = quote(
      mapStrings(outcome.value, (text) => under(run, text)),
      LONGEST_RESULT,
    );
    return { ...call, ...(outputs.length > 0 && { outputs }), result: `${label}${value}` };
  });
}
