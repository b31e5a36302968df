import { randomUUID } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { basename, extname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type CallToolResult, type ReadResourceResult, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { EarthAgentError, toFailure } from "../core/errors.ts";
import { isInside, realPath, writeFileAtomically } from "../core/files.ts";
import { LIMITS } from "../core/limits.ts";
import { decodeText } from "../core/text.ts";
import type { Workspace } from "../core/workspace.ts";
import { guidanceIn } from "../kits/data/guides.ts";
import { headline, type Shorten } from "../toolbox/call/outcome-text.ts";
import { resultText } from "../toolbox/call/result-text.ts";
import type { Outcome, Success } from "../toolbox/declare/outcome.ts";
import { picturesOf } from "./pictures.ts";

/** Clients hand the structured form to their model, and some refuse a reply of more than 25,000 tokens. */
const MOST_CHARACTERS = 16_000;
const STORED_RESULT_VERSION = 1;
const MEDIA_TYPES: Readonly<Record<string, string>> = {
  ".json": "application/json",
  ".geojson": "application/geo+json",
  ".csv": "text/csv",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".tif": "image/tiff",
};

const fits = (value: unknown): boolean => JSON.stringify(value).length <= MOST_CHARACTERS;

/** Lists are left out or summarised in words, never cut: part of a list could pass for the whole. */
function summarized(outcome: Success, stored: string[], shorten: Shorten): Success {
  const { parts, ...own } = outcome;
  const { labels, intervals, p_value, ...bare } = own;
  const outputs = [...outcome.outputs, ...stored];
  const shorter = [
    { ...own, outputs },
    { ...own, labels: undefined, outputs },
    { ...own, labels: undefined, outputs: stored },
  ];
  const value = `Summary: ${headline(outcome, shorten)}. show_result pages through "$${outcome.id}".`;
  return shorter.find(fits) ?? { ...bare, value, outputs: stored };
}

export async function outcomeReply(tool: string, outcome: Outcome, workspace: Workspace): Promise<CallToolResult> {
  const shorten: Shorten = (path) => workspace.nameOf(path);
  const unknown = !outcome.ok && outcome.error.code === "unknown_tool";
  const text = `${resultText(outcome, shorten)}${unknown ? " Here, search_tools shows the catalogue." : ""}`;
  const pictures = outcome.ok ? await picturesOf(outcome.outputs) : [];
  if (!outcome.ok || fits(outcome))
    return { content: [{ type: "text", text }, ...pictures], structuredContent: { ...outcome }, isError: !outcome.ok };
  let path: string;
  try {
    path = workspace.outputPath(`results/${tool}-${randomUUID().slice(0, 13)}.json`);
    await writeFileAtomically(path, JSON.stringify({ version: STORED_RESULT_VERSION, ...outcome }));
  } catch (error) {
    const warnings = [...outcome.warnings, `The whole result could not be saved. ${toFailure(error).message}`];
    const unsaved = { ...outcome, warnings };
    return {
      content: [{ type: "text", text: resultText(unsaved, shorten) }],
      structuredContent: { ...summarized(unsaved, [], shorten) },
    };
  }
  return {
    content: [
      { type: "text", text: `${text}\nThe whole result is in ${path}, and behind "$${outcome.id}".` },
      { type: "resource_link", uri: pathToFileURL(path).href, name: basename(path), mimeType: "application/json" },
      ...pictures,
    ],
    structuredContent: { ...summarized(outcome, [path], shorten), storedIn: path },
    isError: false,
  };
}

/** A guide's words are for reading: they are never cut, and have no id. */
export function guidanceReply(outcome: Success): CallToolResult {
  const [{ text, images }, { warnings }] = [guidanceIn(outcome), outcome];
  return {
    content: [
      { type: "text", text: [text, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n") },
      ...images.map((data) => ({ type: "image" as const, data, mimeType: "image/png" })),
    ],
    structuredContent: { ok: true, value: text, outputs: [], warnings },
    isError: false,
  };
}

function outputFileAt(uri: string, { out }: Workspace): { path: string; size: number } | undefined {
  try {
    const path = realPath(fileURLToPath(uri));
    const stats = statSync(path);
    return isInside(out, path) && stats.isFile() ? { path, size: stats.size } : undefined;
  } catch {
    return undefined;
  }
}

/** Any file under the output folder, by its `file:` address. */
export function readResource(uri: string, workspace: Workspace): ReadResourceResult {
  const file = outputFileAt(uri, workspace);
  if (!file) throw new ResourceNotFoundError(uri, `${uri} is not a file under the output folder, ${workspace.out}.`);
  if (file.size > LIMITS.resourceBytes) {
    const problem = `${file.path} has ${file.size} bytes, and at most ${LIMITS.resourceBytes} can be sent.`;
    throw new EarthAgentError("too_large", problem, "Open it from the disk, or give its result's id to a tool.");
  }
  const mimeType = MEDIA_TYPES[extname(file.path).toLowerCase()] ?? "application/octet-stream";
  const bytes = readFileSync(file.path);
  const body = /json$|^text/.test(mimeType) ? { text: decodeText(bytes) } : { blob: bytes.toString("base64") };
  return { contents: [{ uri, mimeType, ...body }] };
}
