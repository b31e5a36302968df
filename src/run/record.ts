import { appendFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync } from "node:fs";
import { join, resolve } from "node:path";
import { aboutFile, EarthAgentError } from "../core/errors.ts";
import { isFolder, realPath } from "../core/files.ts";
import { isRecord, tryParseJson } from "../core/json.ts";
import { claim, claimOn, release, sweep } from "../core/leftovers.ts";
import { redact } from "../core/secrets.ts";
import { readText, splitLines } from "../core/text.ts";
import { RUN_FORMAT, RUN_FORMAT_VERSION, type RunEvent, type RunStarted } from "./events.ts";

export const RECORD_NAME = "run.jsonl";

/** Nothing may write to a killed run's folder again, so each new run tidies this many before it. */
const RUNS_SWEPT = 10;

export interface RunRecord {
  readonly started: RunStarted;
  readonly events: readonly RunEvent[];
}

/** Makes a folder that no other run has, even one that starts in the same second. */
export function createRunFolder(root: string): string {
  mkdirSync(root, { recursive: true });
  const earlier = readdirSync(root).filter((name) => /^run-\d{8}-/.test(name));
  for (const name of earlier.sort().slice(-RUNS_SWEPT)) sweep(join(root, name));
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\.\d+Z/g, "")
    .replace("T", "-");
  for (let copy = 1; ; copy++) {
    const folder = join(root, `run-${time}${copy > 1 ? `-${copy}` : ""}`);
    try {
      mkdirSync(folder);
      return folder;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}

export function claimRunFolder(folder: string): string {
  if (existsSync(join(folder, RECORD_NAME)))
    throw new EarthAgentError("usage", `${folder} already holds a run.`, "Choose another folder.");
  mkdirSync(folder, { recursive: true });
  return realPath(resolve(folder));
}

/** Two processes that appended to one record would give two results the same id. Returns what ends the hold. */
export function holdRecord(folder: string): () => void {
  const path = join(folder, RECORD_NAME);
  if (claim(path)) return () => release(claimOn(path));
  const fix = `Wait for it to end. If it has been killed, delete ${claimOn(path)}.`;
  throw new EarthAgentError("usage", `The run in ${folder} is still going.`, fix);
}

/** Events are appended as they happen, so a run that is killed leaves all but its last line whole. */
export function appendEvent(folder: string, event: RunEvent): void {
  const path = join(folder, RECORD_NAME);
  const whole = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  try {
    appendFileSync(path, `${redact(JSON.stringify(event))}\n`, { flush: true });
  } catch (error) {
    // A full disk takes part of a line, and the next event that fitted would bury it in mid-record.
    if (whole === 0) rmSync(path, { force: true });
    else if (statSync(path).size > whole) truncateSync(path, whole);
    throw aboutFile(error, path);
  }
}

export function isQuestion(event: RunEvent): event is RunEvent & { readonly question: string } {
  return (event.type === "run_started" || event.type === "run_resumed") && event.question !== undefined;
}

function isWhole(event: Record<string, unknown>): boolean {
  if (event.type === "run_started") return typeof event.folder === "string" && Array.isArray(event.data);
  if (event.type === "model_replied")
    return Array.isArray(event.calls) && Array.isArray(event.messages) && isRecord(event.usage);
  if (event.type === "tool_started") return typeof event.id === "string" && typeof event.tool === "string";
  if (event.type === "tool_finished")
    return typeof event.tool === "string" && isRecord(event.outcome) && Array.isArray(event.inputs);
  return typeof event.type === "string";
}

/** `run` is a run's folder or its record. */
export function readRecord(run: string): RunRecord {
  const path = isFolder(run) ? join(run, RECORD_NAME) : run;
  const invalid = (problem: string, fix = 'Give the folder that "earth-agent ask" printed.'): EarthAgentError =>
    new EarthAgentError("bad_record", `${path} ${problem}.`, fix);
  if (!existsSync(path)) throw invalid("does not exist");
  const lines = splitLines(readText(path));
  const [first] = lines.filter((line) => line.trim()).map(tryParseJson);
  if (!isRecord(first) || first.format !== RUN_FORMAT) throw invalid("is not the record of a run");
  if (!(Number(first.version) <= RUN_FORMAT_VERSION)) {
    throw invalid(
      `has format version ${first.version}, and this earth-agent reads up to ${RUN_FORMAT_VERSION}`,
      "Update earth-agent.",
    );
  }
  const events = lines.flatMap((line, index) => {
    const event = tryParseJson(line);
    if (isRecord(event) && isWhole(event)) return [event as unknown as RunEvent];
    const wasCutShort = index === lines.length - 1 && index > 0;
    if (!line.trim() || wasCutShort) return [];
    throw invalid(`is damaged at line ${index + 1}`, "Restore it from a copy, or ask the question again.");
  });
  return { started: events[0] as RunStarted, events };
}
