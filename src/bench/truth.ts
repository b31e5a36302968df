import * as z from "zod";
import { isRecord, type Json } from "../core/json.ts";
import { DOUBTED_KEYS } from "./audit.ts";
import { JsonFile } from "./json-file.ts";
import { type Call, questionsOf, syntheticLabel } from "./questions.ts";

export const TRUTH_NAME = "extracted_tool_calls_GT.json";

/** What one question is scored against. */
export interface Truth {
  readonly id: string;
  readonly key: string;
  readonly calls: readonly Call[];
  readonly doubted: boolean;
  /** Only on a generated question. */
  readonly practiceSeed?: number;
}

/** `7`, `"7"` and `"question7"` are one question. */
export const questionId = z.union([z.string(), z.int()]).transform((id) => String(id).replace(/^question(?=\d+$)/, ""));

export const recordedCall = z.object({
  name: z
    .string()
    .nullable()
    .transform((name) => name ?? ""),
  input: z
    .unknown()
    .optional()
    .transform((input) => (input === undefined ? {} : (input as Json))),
  output: z.unknown().optional(),
});

const schema = z.object({
  question_index: questionId,
  tool_calls: z.array(recordedCall),
  final_answer: z.union([z.string(), z.number(), z.null()]),
  synthetic: syntheticLabel.optional(),
});

/** Reads the scoring file, or else takes the keys and trajectories of a question file. */
export function readTruth(path: string): Truth[] {
  const file = new JsonFile(
    path,
    `It should be ${TRUTH_NAME}, a list of {"question_index", "tool_calls", "final_answer"}, or question.json.`,
  );
  if (isRecord(file.content)) {
    return questionsOf(file).map(({ id, key, expert, synthetic }) => ({
      id,
      key,
      calls: expert,
      doubted: !synthetic && DOUBTED_KEYS.questionFile.includes(Number(id)),
      practiceSeed: synthetic?.seed,
    }));
  }
  const entries = file.list(schema, "question_index").map(({ question_index: id, synthetic, ...entry }) => ({
    id,
    key: String(entry.final_answer ?? "").trim(),
    calls: entry.tool_calls,
    doubted: !synthetic && DOUBTED_KEYS.scoringFile.includes(Number(id)),
    practiceSeed: synthetic?.seed,
  }));
  if (entries.length === 0) throw file.malformed("holds no question");
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()];
}
