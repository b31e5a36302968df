import { appendFileSync, readFileSync, truncateSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder, realPath } from "../core/files.ts";
import { hashFile } from "../core/hash.ts";
import { tryParseJson } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import { RECORD_NAME, type RunRecord, readRecord } from "./record.ts";

const START_ANEW = "Ask the question again in a new run.";

/** Drops a last line that a kill cut short, so that what is appended starts on a line of its own. */
function mendEnding(path: string): void {
  const content = readFileSync(path);
  const end = content.lastIndexOf("\n") + 1;
  if (end === content.length) return;
  if (tryParseJson(content.subarray(end).toString()) === undefined) truncateSync(path, end);
  else appendFileSync(path, "\n");
}

/** The record of a run that can go on. Old results beside changed data would give an answer that is true of neither. */
export async function readToResume(run: string): Promise<RunRecord> {
  const record = readRecord(run);
  const { folder, data, model } = record.started;
  if (model === "none")
    throw new EarthAgentError("usage", `${run} was made without a model, so it cannot be resumed.`, START_ANEW);
  if (realPath(resolve(isFolder(run) ? run : dirname(run))) !== folder)
    throw new EarthAgentError("bad_record", `${run} was made in ${folder}.`, `Move it back there. Or: ${START_ANEW}`);
  const changed: string[] = [];
  for (const { name, sha256 } of record.events.flatMap((event) =>
    event.type === "tool_finished" ? event.inputs : [],
  )) {
    const now = await Promise.all([...data, folder].map((root) => hashFile(resolve(root, name))));
    if (!now.some((file) => file?.sha256 === sha256)) changed.push(name);
  }
  if (changed.length > 0)
    throw new EarthAgentError("bad_record", `Data changed since the run read it: ${listSome(changed)}.`, START_ANEW);
  mendEnding(join(folder, RECORD_NAME));
  return record;
}
