import { existsSync, readFileSync } from "node:fs";
import { distance } from "fastest-levenshtein";
import { bufferAt, using } from "./bytes.ts";
import { openInput, sizeOf } from "./inputs.ts";
import { requireWithin } from "./limits.ts";

/** Decodes text as editors and shells save it: UTF-8 or UTF-16, with or without a mark, or Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder("utf-16le").decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

export function requireSmall(what: string, bytes: number): void {
  requireWithin("wholeFileBytes", bytes, `The size in bytes of ${what}`, "Export only the part that you need.");
}

/** For files that are held in memory, as vectors, tables and other text are. */
export function readWhole(path: string | number): Buffer {
  if (typeof path === "number") return readFileSync(path);
  requireSmall(path, sizeOf(path));
  // A pipe has no size to read by.
  if (existsSync(path) && !/\.gz$/i.test(path)) return readFileSync(path);
  return using(openInput(path), (source) => {
    requireSmall(path, source.size);
    return bufferAt(source, 0, source.size);
  });
}

export function readText(path: string | number): string {
  return decodeText(readWhole(path));
}

/** Counts without keeping the matches. `pattern` must be global. */
export function countMatches(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

export function splitLines(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

/** "a, b, c and 7 more": a list short enough for a message. */
export function listSome(items: readonly string[], most = 3): string {
  if (items.length <= most + 1) return items.join(", ");
  return `${items.slice(0, most).join(", ")} and ${items.length - most} more`;
}

/** The first use of a locale takes some 20 ms, which small counts can save. */
export function plural(count: number, noun: string): string {
  return `${count < 1000 ? count : count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A number with enough digits for a message. */
export function brief(value: number, digits = 6): string {
  return String(Number.isInteger(value) && Math.abs(value) < 1e15 ? value : Number(value.toPrecision(digits)));
}

/** The candidates most like `name`, best first. Candidates that contain it, or that it contains, come first. */
export function nearest(name: string, candidates: readonly string[], most = 3): string[] {
  const wanted = name.toLowerCase().slice(0, 200);
  const score = (candidate: string): number => {
    const other = candidate.toLowerCase();
    const contained = Math.min(other.length, wanted.length) > 2 && (other.includes(wanted) || wanted.includes(other));
    return distance(wanted, other) / Math.max(wanted.length, other.length) - (contained ? 0.5 : 0);
  };
  return candidates
    .map((candidate) => ({ candidate, score: score(candidate) }))
    .filter(({ score }) => score < 0.7)
    .sort((a, b) => a.score - b.score)
    .slice(0, most)
    .map(({ candidate }) => candidate);
}

export function didYouMean(name: string, candidates: readonly string[]): string {
  const close = nearest(name, candidates);
  return close.length > 0 ? `The nearest: ${close.join(", ")}. ` : "";
}

/** Orders by code point, whatever the locale. */
export function byCodePoint(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
