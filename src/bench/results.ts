import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { EarthAgentError } from "../core/errors.ts";
import { writeFileAtomically } from "../core/files.ts";
import { isRecord, type Json } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import { PROFILES } from "../engine/policy.ts";
import { JsonFile } from "./json-file.ts";
import { MODES } from "./questions.ts";

export const MANIFEST_NAME = "bench.json";
export const HARNESSES = ["earth-agent", "paper"] as const;
export type Harness = (typeof HARNESSES)[number];

const FORMAT = "earth-agent-bench";
const VERSION = 1;
const RESULTS = "results";
const EXPECTED = 'It should be as "earth-agent bench run" wrote it.';

/** Whatever makes the results of two runs unfit to be mixed. */
const settingsSchema = z.object({
  model: z.string(),
  mode: z.enum(MODES),
  harness: z.enum(HARNESSES),
  profile: z.enum(PROFILES),
  perception: z.enum(["models", "recorded"]),
  maxSteps: z.number(),
  temperature: z.number().nullable(),
  questionsSha256: z.string(),
  /** Null unless the questions were generated. */
  practiceSeed: z.number().nullable(),
});

const resultSchema = z.object({
  id: z.string(),
  /** `missing_data`, `timeout`, or the reason that the agent's run gives for its end. */
  status: z.string(),
  answer: z.string().nullable(),
  error: z.string().optional(),
  question: z.string(),
  options: z.array(z.string()),
  /** The folder of the agent's run, relative to that of the benchmark run. */
  run: z.string().optional(),
  calls: z.array(
    z.object({
      name: z.string(),
      input: z.custom<Json>(),
      outputs: z.array(z.string()).optional(),
      /** The start of the value, or the error's message. */
      result: z.string(),
      errorCode: z.string().optional(),
    }),
  ),
  inputTokens: z.number(),
  outputTokens: z.number(),
  ms: z.number(),
});

export type Settings = z.infer<typeof settingsSchema>;
export type QuestionResult = z.infer<typeof resultSchema>;

export function isBenchRun(folder: string): boolean {
  return existsSync(join(folder, MANIFEST_NAME));
}

export function readSettings(folder: string): Settings {
  const file = new JsonFile(join(folder, MANIFEST_NAME), EXPECTED);
  const { format, version } = isRecord(file.content) ? file.content : ({} as Record<string, unknown>);
  if (format !== FORMAT) throw file.malformed("does not describe a benchmark run");
  if (!(Number(version) <= VERSION)) {
    const problem = `${file.path} has format version ${version}, and this earth-agent reads up to ${VERSION}.`;
    throw new EarthAgentError("bad_record", problem, "Update earth-agent.");
  }
  return file.read(settingsSchema, file.content);
}

export function writeSettings(folder: string, settings: Settings, productVersion: string): Promise<void> {
  const manifest = { format: FORMAT, version: VERSION, productVersion, time: new Date().toISOString(), ...settings };
  return writeFileAtomically(join(folder, MANIFEST_NAME), `${redact(JSON.stringify(manifest, null, 2))}\n`);
}

export function readResults(folder: string): QuestionResult[] {
  const names = existsSync(join(folder, RESULTS)) ? readdirSync(join(folder, RESULTS)) : [];
  return names
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => {
      const file = new JsonFile(join(folder, RESULTS, name), `${EXPECTED} Delete it to have the question run again.`);
      return file.read(resultSchema, file.content);
    })
    .sort((a, b) => Number(a.id) - Number(b.id));
}

/** A file for each question, which appears whole or not at all: that is all that resuming needs. */
export function writeResult(folder: string, result: QuestionResult): Promise<void> {
  return writeFileAtomically(join(folder, RESULTS, `${result.id}.json`), `${redact(JSON.stringify(result))}\n`);
}
