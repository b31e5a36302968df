import { EarthAgentError } from "../core/errors.ts";
import type { Span } from "../engine/formula/grammar.ts";

/** Characters of the query that are shown on either side of a fault. */
const CONTEXT = 40;

/** An error that already shows its place. */
class Located extends EarthAgentError {}

/** Adds the place in the query to an error, with a line that marks it. */
export function located(error: EarthAgentError, source: string, { from, to }: Span): EarthAgentError {
  if (error instanceof Located || error.code === "cancelled") return error;
  const start = Math.max(0, from - CONTEXT);
  const end = Math.min(to, from + CONTEXT);
  const before = `${start > 0 ? "…" : ""}${source.slice(start, from)}`;
  const line = `${before}${source.slice(from, end + CONTEXT)}${end + CONTEXT < source.length ? "…" : ""}`.replace(
    /\s/g,
    " ",
  );
  const mark = `${" ".repeat(before.length)}${"^".repeat(Math.max(1, end - from))}`;
  return new Located(error.code, `${error.message}\nAt position ${from + 1}:\n  ${line}\n  ${mark}`);
}

export function badQuery(problem: string, fix: string): EarthAgentError {
  return new EarthAgentError("bad_formula", problem, fix);
}
