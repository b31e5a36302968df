import { existsSync } from "node:fs";
import type * as z from "zod";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { isFolder } from "../core/files.ts";
import { quote, tryParseJson } from "../core/json.ts";
import { readText } from "../core/text.ts";

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|Infinity/g;

/** One of a benchmark's JSON files. Its errors name the file and the entry, and say what belongs there. */
export class JsonFile {
  readonly content: unknown;

  constructor(
    readonly path: string,
    private readonly expected: string,
  ) {
    if (!existsSync(path)) throw new EarthAgentError("not_found", `${path} does not exist.`, expected);
    if (isFolder(path)) throw this.malformed("is a folder");
    this.content = this.parse(readText(path));
  }

  malformed(problem: string, entry?: string): EarthAgentError {
    const place = entry === undefined ? this.path : `${this.path}, ${entry}:`;
    return new EarthAgentError("bad_record", `${place} ${problem}.`, this.expected);
  }

  read<T>(schema: z.ZodType<T>, value: unknown, entry?: string): T {
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    const { path = [], message = "" } = result.error.issues[0] ?? {};
    const field = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
    const found = path.reduce<unknown>((item, key) => (item as Record<PropertyKey, unknown>)?.[key], value);
    const reason = message.replace(/^Invalid (input|option):? ?/, "").replace(/, received \w+$/, "");
    const state = found === undefined ? "is missing" : `is ${quote(found)}${reason && ` (${reason})`}`;
    throw this.malformed(`${field.replace(/^\./, "") || "it"} ${state}`.replace(/^it /, entry ? "it " : ""), entry);
  }

  /** The entries of a file that is a list. `idField` helps a message to point at one. */
  list<T>(schema: z.ZodType<T>, idField: string): T[] {
    if (!Array.isArray(this.content)) throw this.malformed("is not a list");
    return this.content.map((item, index) => {
      const id = item?.[idField] === undefined ? "" : ` (${idField} ${quote(item[idField])})`;
      return this.read(schema, item, `entry ${index + 1}${id}`);
    });
  }

  private parse(text: string): unknown {
    try {
      // Python writes bare NaN and Infinity. Both become a number that equals no real argument, and not null.
      return (
        tryParseJson(text) ??
        JSON.parse(text.replace(STRING_OR_NON_FINITE, (word) => (word[0] === '"' ? word : "1e999")))
      );
    } catch (error) {
      const position = /position (\d+)/.exec(messageOf(error))?.[1];
      const line = position ? ` near line ${text.slice(0, Number(position)).split("\n").length}` : "";
      throw this.malformed(`is not valid JSON${line}: ${messageOf(error).replace(/ (in JSON )?at position.*/s, "")}`);
    }
  }
}
