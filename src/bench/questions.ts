import * as z from "zod";
import { EarthAgentError } from "../core/errors.ts";
import { isRecord, type Json, quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { PROFILES } from "../engine/policy.ts";
import { JsonFile } from "./json-file.ts";

export const MODES = ["auto", "instruct"] as const;
export type Mode = (typeof MODES)[number];

/** Earth-Bench tells a question's modality by its id. */
export const MODALITIES = { spectrum: [1, 100], products: [101, 188], rgb: [189, 248] } as const;
export type Modality = keyof typeof MODALITIES;

export const QUESTIONS_NAME = "question.json";
export const DATA_ROOT = "benchmark/data";
export const OUT_ROOT = "benchmark/out";
export const PRACTICE_VERSION = 1;

/** Marks a generated question, and names the profile under which its key holds. */
export const syntheticLabel = z.object({
  version: z.literal(PRACTICE_VERSION),
  seed: z.number(),
  profile: z.enum(PROFILES),
  kind: z.string(),
});

export interface Call {
  readonly name: string;
  readonly input: Json;
}

export interface Question {
  readonly id: string;
  readonly text: Readonly<Record<Mode, string>>;
  readonly options: readonly string[];
  /** As the prompt gives it: `benchmark/data/question1`, or a file in such a folder. */
  readonly data: string;
  /** The name of the folder that holds its files. */
  readonly folder: string;
  readonly key: string;
  readonly expert: readonly (Call & { readonly output: unknown })[];
  readonly synthetic?: z.infer<typeof syntheticLabel>;
}

const TYPES: Record<Mode, string> = { auto: "autonomous planning", instruct: "instruction following" };
const DATA_PATH = /^(?:\.\/)?(?:benchmark\/)?(?:data\/)?([^/\\.][^/\\]*)(?:\/.*)?$/;

const scalar = z.union([z.string(), z.number()]);
const schema = z.object({
  choices: z.array(scalar).max(26).nullish(),
  evaluation: z.array(
    z.object({
      type: z.string(),
      question: z.string().min(1),
      data: z.string().nullish(),
      gt_answer: z.object({ whitelist: z.union([scalar, z.array(scalar)]).nullish() }).nullish(),
    }),
  ),
  dialogs: z
    .array(
      z.object({
        tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) })).nullish(),
        content: z.unknown().optional(),
      }),
    )
    .default([]),
  synthetic: syntheticLabel.optional(),
});

export function isInRange(id: string, [first, last]: readonly [number, number]): boolean {
  return Number(id) >= first && Number(id) <= last;
}

export function optionLetter(index: number): string {
  return String.fromCharCode(65 + index);
}

function readQuestion(file: JsonFile, id: string, value: unknown): Question {
  const entry = `question ${quote(id)}`;
  if (!/^\d{1,9}$/.test(id)) throw file.malformed("the id is not a whole number", entry);
  const { choices, evaluation, dialogs, synthetic } = file.read(schema, value, entry);
  const [auto, instruct] = MODES.map((mode) => {
    const found = evaluation.find(({ type }) => type.trim().toLowerCase() === TYPES[mode]);
    if (!found) throw file.malformed(`evaluation has no entry of the type "${TYPES[mode]}"`, entry);
    return found;
  }) as [(typeof evaluation)[number], (typeof evaluation)[number]];
  const data = (auto.data || instruct.data || "").trim();
  const folder = DATA_PATH.exec(data)?.[1];
  if (!folder || /^(benchmark|data)$/.test(folder) || data.split("/").includes(".."))
    throw file.malformed(`data is ${quote(data)}, not a folder such as ${DATA_ROOT}/question${id}`, entry);
  const expert = dialogs.flatMap(({ tool_calls }, turn) => {
    const reply = dialogs[turn + 1]?.content;
    const output = isRecord(reply) ? reply.content : undefined;
    return (tool_calls ?? []).map((call) => ({
      name: call.function.name,
      input: call.function.arguments as Json,
      output,
    }));
  });
  return {
    id,
    text: { auto: auto.question, instruct: instruct.question },
    options: (choices ?? []).map(String),
    data,
    folder,
    key: String([auto.gt_answer?.whitelist].flat()[0] ?? "").trim(),
    expert,
    synthetic,
  };
}

export function questionsOf(file: JsonFile): Question[] {
  if (!isRecord(file.content)) throw file.malformed("is not an object of questions");
  const questions = Object.entries(file.content).map(([id, value]) => readQuestion(file, id, value));
  if (questions.length === 0) throw file.malformed("holds no question");
  return questions;
}

export function readQuestions(path: string): Question[] {
  const expected = `It should be Earth-Bench's question.json: {"1": {"choices": […], "evaluation": […], "dialogs": […]}, …}.`;
  return questionsOf(new JsonFile(path, expected));
}

export interface Subset {
  readonly modality?: readonly Modality[];
  readonly ids?: readonly string[];
}

export function selectQuestions(all: readonly Question[], { modality, ids }: Subset): Question[] {
  const unknown = ids?.filter((id) => !all.some((question) => question.id === id)) ?? [];
  if (unknown.length > 0)
    throw new EarthAgentError(
      "usage",
      `There is no question ${listSome(unknown)}.`,
      "Check --ids against the question file.",
    );
  const chosen = all.filter(
    ({ id }) => (ids?.includes(id) ?? true) && (modality?.some((name) => isInRange(id, MODALITIES[name])) ?? true),
  );
  if (chosen.length === 0)
    throw new EarthAgentError("usage", "No question passes the filters.", "Widen --modality or --ids.");
  return chosen;
}
