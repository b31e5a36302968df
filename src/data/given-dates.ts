import { badArgument } from "../core/errors.ts";
import { quote, tryParseJson } from "../core/json.ts";
import { readText, splitLines } from "../core/text.ts";
import { type IsoDate, parseDate } from "../sensors/dates.ts";
import { withClock } from "../sensors/stamps.ts";
import { parseTable } from "../vector/table.ts";
import type { Reader } from "./reader.ts";

const YEAR_FIRST = "Write the year first, as in 2016-07-27.";

function dayOf(word: unknown): IsoDate | undefined {
  const day = parseDate(String(word).replace(/[ T]\d\d:\d\d.*$/, ""));
  return day && withClock(day, /[ T](\d\d:\d\d)/.exec(String(word))?.[1]);
}

export function requireDate(word: unknown, where: string): IsoDate {
  const date = dayOf(word);
  if (date) return date;
  throw badArgument(`${quote(word)} in ${where} is not a date.`, YEAR_FIRST);
}

/** A JSON list, bare dates, or a table with a column of them. */
async function datesInText(content: string, path: string): Promise<IsoDate[]> {
  const json = tryParseJson(content);
  const words = Array.isArray(json) ? json : splitLines(content.replace(/[,;]/g, "\n")).filter((word) => word.trim());
  if (Array.isArray(json) || words.every(dayOf)) return words.map((word) => requireDate(word, path));
  const { columns, doubts } = await parseTable(path, content);
  // A column of years beside the dates says less.
  const [fullest] = [...columns.values()]
    .filter((cells) => cells.every(dayOf))
    .map((cells) => cells.map((cell) => requireDate(cell, path)))
    .sort((a, b) => b.join().length - a.join().length);
  const doubt = [...doubts.values()].find((text) => text.includes("day_first"));
  if (fullest && !doubt) return fullest;
  throw badArgument(
    `${path} has no column that is plainly dates. ${doubt?.replace(" (day_first)", "") ?? ""}`.trim(),
    YEAR_FIRST,
  );
}

/** The dates of an argument: a list, the same written as text, or the name of a file. */
export async function givenDates(
  dates: string | readonly string[],
  { workspace, sources }: Reader,
): Promise<IsoDate[]> {
  if (typeof dates !== "string") return dates.map((word) => requireDate(word, "dates"));
  if (dates.trim().startsWith("[")) return datesInText(dates, "dates");
  if (/^[\d\s/-]+,/.test(dates)) return dates.split(",").map((word) => requireDate(word, "dates"));
  const path = workspace.find(dates);
  if (path) sources.add(path);
  if (path) return datesInText(readText(path), path);
  if (dayOf(dates)) return [requireDate(dates, "dates")];
  throw workspace.notFound(dates);
}
