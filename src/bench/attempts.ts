import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { type Cause, causeOfCode, causeOfText } from "./failures.ts";
import { JsonFile } from "./json-file.ts";
import { type Call, optionLetter } from "./questions.ts";
import { isBenchRun, MANIFEST_NAME, readResults, readSettings, type Settings } from "./results.ts";
import { questionId, recordedCall } from "./truth.ts";

const CALLS_NAME = "extracted_tool_calls.json";
const ANSWERS_NAME = "results_summary_polished.json";

export interface MadeCall extends Call {
  /** The files written, where the run records them. */
  readonly outputs?: readonly string[];
  readonly result?: string;
  readonly failure?: Cause;
}

/** What a run did on one question. The original's two files may each lack it. */
export interface Attempt {
  readonly question?: string;
  readonly calls?: readonly MadeCall[];
  readonly answer?: string;
  readonly cost?: { readonly inputTokens: number; readonly outputTokens: number; readonly ms: number };
  /** The question could not be put, so it is not scored. */
  readonly missingData?: boolean;
}

export interface Attempts {
  readonly byId: ReadonlyMap<string, Attempt>;
  /** Only for our own runs. */
  readonly settings?: Settings;
}

const trajectory = z
  .object({
    question_index: questionId,
    query: z.string().optional().catch(undefined),
    error: z.unknown().optional(),
    tool_calls: z.array(recordedCall).nullish(),
  })
  .refine(({ error, tool_calls }) => Boolean(error || tool_calls), { path: ["tool_calls"], error: "expected array" });

const answerText = z.union([z.string(), z.number(), z.boolean()]).nullish();
const summary = z.object({ question_id: questionId, final_answer: answerText, polished_answer: answerText });

function readOriginal(folder: string): Attempts {
  const calls = new JsonFile(
    join(folder, CALLS_NAME),
    'It should be a list of {"question_index", "tool_calls": [{"name", "input"}]}.',
  );
  const answers = new JsonFile(
    join(folder, ANSWERS_NAME),
    'It should be a list of {"question_id", "final_answer" or "polished_answer"}.',
  );
  const byId = new Map<string, Attempt>();
  for (const { question_index, query, error, tool_calls } of calls.list(trajectory, "question_index")) {
    const made = (error ? [] : (tool_calls ?? [])).map(({ name, input, output }) => ({
      name,
      input,
      result: typeof output === "string" ? output : JSON.stringify(output),
      failure: causeOfText(output),
    }));
    byId.set(question_index, { question: query?.replace(/^.*?\nQuestion: /s, ""), calls: made });
  }
  for (const { question_id, final_answer, polished_answer } of answers.list(summary, "question_id"))
    byId.set(question_id, { ...byId.get(question_id), answer: String(final_answer || polished_answer || "") });
  return { byId };
}

function readOurs(folder: string): Attempts {
  const settings = readSettings(folder);
  const entries = readResults(folder).map(({ id, status, answer, calls, ...result }): [string, Attempt] => {
    const options = result.options.map((option, index) => `${optionLetter(index)}. ${option}`);
    const question = [result.question, ...options].join("\n");
    if (status === "missing_data") return [id, { question, missingData: true }];
    const made = calls.map(({ errorCode, ...call }) => ({
      ...call,
      failure: errorCode === undefined ? undefined : causeOfCode(errorCode),
    }));
    return [id, { question, calls: made, answer: answer ?? "", cost: result }];
  });
  return { byId: new Map(entries), settings };
}

/** Reads a run of ours or of the original's. */
export function readAttempts(folder: string): Attempts {
  if (isBenchRun(folder)) return readOurs(folder);
  if ([CALLS_NAME, ANSWERS_NAME].some((name) => existsSync(join(folder, name)))) return readOriginal(folder);
  const state = isFolder(folder) ? "holds no benchmark run" : existsSync(folder) ? "is a file" : "does not exist";
  throw new EarthAgentError(
    "not_found",
    `${folder} ${state}.`,
    `Give a folder with ${MANIFEST_NAME}, or with the original's ${CALLS_NAME} and ${ANSWERS_NAME}.`,
  );
}
