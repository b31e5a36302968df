// The small files in which the app keeps what a record does not hold. They are hidden, so no run takes them for data.

import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isRecord, tryParseJson } from "../core/json.ts";
import { readText } from "../core/text.ts";
import type { Area, Scope } from "./api.ts";

const VERSION = 1;

/** Undefined where the folder has no such note, or one of a later version. */
export function readNote<T>(folder: string, kind: string): T | undefined {
  const path = join(folder, `.${kind}.json`);
  const note = existsSync(path) ? tryParseJson(readText(path)) : undefined;
  return isRecord(note) && note.format === `earth-agent-${kind}` && note.version === VERSION ? (note as T) : undefined;
}

/** It takes no turn of the event loop, so a note can be read, changed and written with nothing in between. */
export function writeNote(folder: string, kind: string, content: object): void {
  const path = join(folder, `.${kind}.json`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    `${path}.${process.pid}`,
    JSON.stringify({ ...content, format: `earth-agent-${kind}`, version: VERSION }),
  );
  renameSync(`${path}.${process.pid}`, path);
}

/** In the folder of a run that the app started. */
export interface RunNote {
  /** For one call that was made by hand. */
  readonly tool?: string;
  readonly area?: Area;
  readonly label?: string;
  readonly selection?: string;
  /** The steps that it took over from other runs. */
  readonly earlier: readonly string[];
}

export const readRunNote = (folder: string): RunNote | undefined => readNote(folder, "scope");
export const writeRunNote = (folder: string, note: RunNote): void => writeNote(folder, "scope", note);

/** Runs of version 0.1 kept to an area by reading a folder of clipped copies. This says what those were cut from. */
export function readClippedNote(folder: string): (Scope & { readonly leftOut: readonly string[] }) | undefined {
  return readNote(folder, "area");
}
