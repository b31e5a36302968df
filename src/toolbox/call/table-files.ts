import { mapInOrder } from "../../core/collections.ts";
import { isRecord } from "../../core/json.ts";
import { readText } from "../../core/text.ts";
import type { Reader } from "../../data/reader.ts";
import { parseTable, rowsOf } from "../../vector/table.ts";
import type { ToolDeclaration } from "../declare/tool.ts";

/** Reads the CSV files that are given where a parameter takes the rows of a table. */
export async function withTablesRead(
  tool: ToolDeclaration,
  given: unknown,
  { workspace, sources }: Pick<Reader, "workspace" | "sources">,
): Promise<unknown> {
  if (!isRecord(given)) return given;
  const entries = await mapInOrder(Object.entries(given), 1, async ([name, value]) => {
    const takesRows = Object.hasOwn(tool.params, name) && tool.params[name]?.fromRows;
    if (!takesRows || typeof value !== "string" || !/\.[ct]sv$/i.test(value)) return [name, value];
    const path = workspace.find(value);
    if (!path) throw workspace.notFound(value);
    sources.add(path);
    return [name, rowsOf(await parseTable(path, readText(path)))];
  });
  return Object.fromEntries(entries);
}
