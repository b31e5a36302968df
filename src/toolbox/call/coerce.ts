import { mapValues } from "../../core/collections.ts";
import { isRecord, tryParseJson } from "../../core/json.ts";
import { requireBoundedValue } from "../../core/limits.ts";
import { alternatives, type JsonSchema } from "../declare/schema.ts";

const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const MISSING = /^(null|none|nan)$/i;

/** Whether a list came from a reference, and so may be spliced into the list around it. */
export type IsReferenced = (list: unknown[]) => boolean;

function fromText(text: string, options: readonly JsonSchema[], isReferenced: IsReferenced): unknown {
  const word = text.trim().replace(/^−/, "-");
  const accepts = (...types: string[]): JsonSchema | undefined =>
    options.find(({ type }) => types.includes(type ?? ""));
  const known = options
    .flatMap((option) => option.enum ?? [])
    .find((other) => `${other}`.toLowerCase() === word.toLowerCase());
  if (known !== undefined) return known;
  if (accepts("number", "integer") && NUMBER.test(word)) return Number(word);
  if (accepts("boolean") && /^(true|false)$/i.test(word)) return word.toLowerCase() === "true";
  if (accepts("null") && MISSING.test(word)) return null;
  const parsed = accepts("array", "object") && /^[[{]/.test(word) ? tryParseJson(word) : undefined;
  requireBoundedValue(parsed, "the arguments");
  if (parsed !== undefined) return coerce(parsed, { anyOf: options }, isReferenced);
  const list = accepts("array");
  if (!list || accepts("string")) return text;
  const parts = word.split(",").map((part) => part.trim());
  requireBoundedValue(parts, "the arguments");
  // In "1,5, 2,5" some commas may be decimal.
  const isPlain = !(/\d,\d/.test(word) && /,\s/.test(word));
  const isNumbers =
    isPlain && parts.every((part) => NUMBER.test(part) || MISSING.test(part)) && list.items?.type !== "string";
  return coerce(isNumbers ? parts : [text], list, isReferenced);
}

function fromList(list: unknown[], options: readonly JsonSchema[], isReferenced: IsReferenced): unknown {
  const arrays = options.filter(({ type }) => type === "array");
  const nests = ({ items }: JsonSchema): boolean =>
    alternatives(items ?? {}).some(({ type }) => !type || type === "array");
  const schema = arrays.find((option) => nests(option) === Array.isArray(list[0])) ?? arrays[0];
  if (!schema) return list.length === 1 ? coerce(list[0], { anyOf: options }, isReferenced) : list;
  const flat = nests(schema)
    ? list
    : list.flatMap((item) => (Array.isArray(item) && (list.length === 1 || isReferenced(item)) ? item : [item]));
  return flat.map((item, index) => coerce(item, schema.prefixItems?.[index] ?? schema.items ?? {}, isReferenced));
}

/** Mends slips that have one reading: numbers and booleans as text, a word's case, one item for a list, and so on. */
export function coerce(value: unknown, schema: JsonSchema, isReferenced: IsReferenced): unknown {
  const options = alternatives(schema);
  if (options.some(({ type }) => type === undefined)) return value;
  if (typeof value === "string") return fromText(value, options, isReferenced);
  if (Array.isArray(value)) return fromList(value, options, isReferenced);
  const types = options.map(({ type }) => type);
  if (isRecord(value)) {
    const { properties, additionalProperties: others } = options.find(({ type }) => type === "object") ?? {};
    return mapValues(value, (item, key) =>
      coerce(item, properties?.[key] ?? (typeof others === "object" ? others : {}), isReferenced),
    );
  }
  if (typeof value !== "number" || types.includes("number") || types.includes("integer")) return value;
  if (types.includes("array")) return coerce([value], schema, isReferenced);
  if (types.includes("boolean") && (value === 0 || value === 1)) return value === 1;
  return types.includes("string") ? String(value) : value;
}
