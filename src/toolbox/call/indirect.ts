// For callers whose list of tools is fixed: finding, reading about and calling the tools that are not on it.

import * as z from "zod";
import { range } from "../../core/collections.ts";
import { EarthAgentError } from "../../core/errors.ts";
import { isRecord, tryParseJson } from "../../core/json.ts";
import { optional, shaped, text } from "../declare/params.ts";
import { signature } from "../declare/schema.ts";
import { defineTool, describeTool, type Tool } from "../declare/tool.ts";

/** Words are compared by their first letters, so that "temperatures" finds "temperature". */
const STEM_LENGTH = 6;
const FILLER = /^(an?|and|by|for|from|in|is|of|on|or|the|to|with|calc|calculate|compute)$/;

function stems(words: string): Set<string> {
  const found = words.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
  return new Set(
    found.filter((word) => !FILLER.test(word)).map((word) => word.replace(/(?<=...)s$/, "").slice(0, STEM_LENGTH)),
  );
}

/** Best first. A word counts for more in a name than in the details, and for more the fewer tools have it. */
export function ranked(tools: readonly Tool[], query: string): Tool[] {
  const fields = tools.map((tool) => [describeTool(tool), tool.summary, tool.name].map(stems));
  const scores = tools.map(() => 0);
  for (const word of stems(query)) {
    const weights = fields.map((own) => own.findLastIndex((field) => field.has(word)) + 1);
    const rarity = Math.log(1 + tools.length / (weights.filter(Boolean).length || 1));
    for (const index of range(tools.length)) scores[index] = (scores[index] ?? 0) + (weights[index] ?? 0) * rarity;
  }
  return tools
    .map((tool, index) => ({ tool, score: scores[index] ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

/** All that a caller needs to know of a tool, in fewer tokens than its schema. */
export function toolPage(tool: Tool): string {
  const params = Object.entries(tool.params).map(
    ([key, { description, jsonSchema }]) =>
      `  ${key}: ${description}${jsonSchema ? ` ${JSON.stringify(jsonSchema)}` : ""}`,
  );
  return [signature(tool), describeTool(tool), ...params].join("\n");
}

export const NOTHING_TO_CALL =
  'call_tool was not given a tool to run. Call it as {"name": "mean", "arguments": {"x": [1, 2]}}.';

/** A call of it is unwrapped, and is then the same as a direct call. Only a malformed one runs. */
export const callTool = defineTool({
  name: "call_tool",
  summary: "Runs any tool of the catalogue by name.",
  params: {
    name: text("The tool's name."),
    arguments: optional(
      shaped("Its arguments, as an object or as JSON text.", () => z.record(z.string(), z.unknown())),
    ),
  },
  run() {
    throw new EarthAgentError("bad_argument", NOTHING_TO_CALL);
  },
});

/** The call that a call of call_tool stands for. Models also write the arguments beside the name, or as JSON text. */
export function unwrapped(name: string, args: unknown): [name: string, args: unknown] {
  if (name !== callTool.name || !isRecord(args) || typeof args.name !== "string") return [name, args];
  const { name: inner, arguments: spelled, args: short, ...beside } = args;
  const given = spelled ?? short ?? {};
  const read = typeof given === "string" ? (tryParseJson(given) ?? given) : given;
  return [inner, isRecord(read) ? { ...beside, ...read } : read];
}
