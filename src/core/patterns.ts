import { runInNewContext } from "node:vm";
import picomatch from "picomatch";
import { EarthAgentError } from "./errors.ts";
import { quote } from "./json.ts";

const OPTIONS = { nocase: true, noextglob: true, nonegate: true, windows: false };

const HARMLESS_STARS = 4;
const LONGEST_MATCHING_MS = 2000;

export function isPattern(name: string): boolean {
  return /[*?]|\[.+\]|\{.*,.*\}/.test(name);
}

/** The folders that a pattern starts with, and the rest. One that `exists` is no pattern, whatever its name holds. */
export function splitPattern(pattern: string, exists: (folder: string) => boolean): { base: string; glob: string } {
  const parts = pattern.split("/");
  const firstWild = parts.findIndex(
    (part, index) =>
      (isPattern(part) || part.includes("{")) &&
      (index === parts.length - 1 || !exists(parts.slice(0, index + 1).join("/"))),
  );
  const length = firstWild < 0 ? parts.length : firstWild;
  const base = parts.slice(0, length).join("/");
  return { base: base || (pattern.startsWith("/") ? "/" : ""), glob: parts.slice(length).join("/") || "*" };
}

/** Each star multiplies the ways to try a name, and only a script's time-out can stop a regular expression. */
function inBoundedTime(glob: string, count: number, match: () => string[]): string[] {
  if (glob.split("*").length - 1 <= HARMLESS_STARS) return match();
  try {
    return runInNewContext("match()", { match }, { timeout: LONGEST_MATCHING_MS + count }) as string[];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new EarthAgentError("too_large", `The pattern ${quote(glob)} takes too long to match.`, "Use fewer stars.");
  }
}

/**
 * The names that a pattern matches. Round brackets are always text: to picomatch, `(copy)*` would match every name.
 * Other brackets are text if that matches anything, so that `scene [12]*` does not also take `scene 1.tif`.
 */
export function matching(names: readonly string[], glob: string): string[] {
  const withText = (signs: RegExp): string[] => {
    const matches = picomatch(glob.normalize().replace(signs, "\\$&"), OPTIONS);
    return inBoundedTime(glob, names.length, () => names.filter((name) => matches(name.normalize())));
  };
  const asText = /[[{]/.test(glob) ? withText(/[()|"[\]{}]/g) : [];
  return asText.length > 0 ? asText : withText(/[()|"]/g);
}
