export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type JsonObject = { [key: string]: Json };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Plain JSON data: NaN and infinities become null, typed arrays become lists. */
export function toJson(value: unknown): Json {
  if (typeof value === "number") return Number.isFinite(value) ? value + 0 : null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value as ArrayLike<unknown>, toJson);
  if (!isRecord(value)) return null;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, toJson(item)]));
}

/** The parsed value, or undefined where the text is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Python writes NaN and Infinity into JSON as bare words. They are missing values. */
export function nonFiniteAsNull(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  return text.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|NaN|-?Infinity/g, (_, quoted?: string) => quoted ?? "null");
}

/** As `tryParseJson`, for files that a user's own program may have written. */
export function tryParseData(text: string): unknown {
  return tryParseJson(text) ?? tryParseJson(nonFiniteAsNull(text));
}

export function asList<T>(value: T | readonly T[]): T[] {
  return Array.isArray(value) ? value : [value as T];
}

/** JSON cut to a length that fits a message. */
export function quote(value: unknown, most = 80): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** Replaces every string in a value, at any depth. */
export function mapStrings(value: Json, replace: (text: string) => Json): Json {
  if (typeof value === "string") return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, replace));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, replace)]));
}
