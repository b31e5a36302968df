import { EarthAgentError } from "../core/errors.ts";
import { type Json, quote, tryParseJson } from "../core/json.ts";
import { readText, splitLines } from "../core/text.ts";
import { PERCEPTION_TOOLS } from "./failures.ts";
import { DATA_ROOT } from "./questions.ts";

export const MASK_TOOLS = ["SAM2", "ChangeOS"];
const COLUMNS = ["file_path", "model", "text_prompt", "bbox", "result"];

/** One row of the benchmark's model_results.csv. */
export interface Recording {
  /** Such as `question189/J.jpg`; two for a change. */
  readonly images: readonly string[];
  readonly tool: string;
  readonly prompt: string;
  readonly boxes: unknown;
  /** For a mask, the name of its file. */
  readonly result: Json;
}

const letters = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z\d]/g, "");

/** The published file has no quoting, but a spreadsheet that saves it may add some. */
function cellsOf(line: string, separator: string): string[] {
  const cell = new RegExp(`(?:^|${separator})(?: *"((?:[^"]|"")*)" *(?=${separator}|$)|([^${separator}]*))`, "g");
  return Array.from(` ${line}`.matchAll(cell), ([, quoted, plain]) =>
    (quoted?.replaceAll('""', '"') ?? plain ?? "").trim(),
  );
}

/** Python's spelling has single quotes, and round brackets for tuples. */
function parseLiteral(text: string): unknown {
  const json = text.replace(/"[^"]*"|'([^']*)'|[()]/g, (token, inner) =>
    inner === undefined ? ({ "(": "[", ")": "]" }[token] ?? token) : JSON.stringify(inner),
  );
  return tryParseJson(json);
}

export function readRecordings(path: string): Recording[] {
  const malformed = (problem: string): EarthAgentError =>
    new EarthAgentError(
      "bad_record",
      `${path}${problem}.`,
      `It should be Earth-Bench's model_results.csv, with the columns ${COLUMNS.join(";")}.`,
    );
  const lines = splitLines(readText(path));
  const top = lines.findIndex((line) => /file_path/i.test(line));
  const separator = /[;,\t]/.exec(lines[top] ?? "")?.[0] ?? ";";
  const header = cellsOf(lines[top]?.toLowerCase() ?? "", separator);
  const absent = COLUMNS.find((name) => !header.includes(name));
  if (absent) throw malformed(` has no column ${absent}`);
  return lines.flatMap((line, index) => {
    const cells = cellsOf(line, separator);
    if (index <= top || cells.every((cell) => !cell)) return [];
    const [files = "", model = "", prompt = "", box = "", text = ""] = COLUMNS.map(
      (name) => cells[header.indexOf(name)],
    );
    const tool = PERCEPTION_TOOLS.find((name) => letters(name) === letters(model));
    const images = files
      .split(/^\(|, (?=benchmark\/)|\)$/)
      .flatMap((name) => (name ? name.replace(`${DATA_ROOT}/`, "") : []));
    // One SAM2 row of the published file is shifted a column to the left.
    if (tool === "SAM2" && !text && prompt.startsWith("["))
      return [{ images, tool, prompt: "", boxes: parseLiteral(prompt), result: box }];
    const result = MASK_TOOLS.includes(tool ?? "") ? text || undefined : parseLiteral(text);
    if (!files || !tool || result === undefined || cells.slice(header.length).some(Boolean))
      throw malformed(`, line ${index + 1}: ${quote(line)} is not an image, one of the eight models and its result`);
    return [{ images, tool, prompt, boxes: parseLiteral(box), result: result as Json }];
  });
}
