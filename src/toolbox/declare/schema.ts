import * as z from "zod";
import { mapValues } from "../../core/collections.ts";
import type { Param } from "./params.ts";
import type { ToolDeclaration } from "./tool.ts";

/** The part of JSON Schema that parameters use. */
export interface JsonSchema {
  readonly type?: string;
  readonly description?: string;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly items?: JsonSchema;
  readonly prefixItems?: readonly JsonSchema[];
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
  readonly const?: unknown;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly additionalProperties?: JsonSchema | boolean;
  readonly required?: readonly string[];
}

const exact = new WeakMap<Param, JsonSchema>();

/** What a parameter accepts once references are resolved and slips repaired. */
export function exactSchema(param: Param): JsonSchema {
  const schema: JsonSchema =
    param.jsonSchema ?? exact.get(param) ?? (z.toJSONSchema(param.schema(), { io: "input" }) as JsonSchema);
  exact.set(param, schema);
  return schema;
}

export function alternatives(schema: JsonSchema): JsonSchema[] {
  const types = [schema.type].flat();
  return (
    (schema.anyOf ?? schema.oneOf)?.flatMap(alternatives) ??
    (types.length > 1 ? types.map((type) => ({ ...schema, type })) : [schema])
  );
}

/** A type as the docs and error messages spell it, such as `number[]` or `"above"|"below"`. */
export function typeName(schema: JsonSchema): string {
  const names = alternatives(schema).map((option) => {
    if (option.enum) return option.enum.map((word) => JSON.stringify(word)).join("|");
    if (option.prefixItems) return `[${option.prefixItems.map(typeName).join(", ")}]`;
    if (option.type !== "array") return option.type ?? "any";
    const item = typeName(option.items ?? {});
    return /^[^[]*\|/.test(item) ? `(${item})[]` : `${item}[]`;
  });
  return names.filter((name) => name !== "null").join("|");
}

export function signature({ name, params }: ToolDeclaration): string {
  const parts = Object.entries(params).map(([key, param]) => {
    const initial = param.default === undefined ? "" : ` = ${JSON.stringify(param.default)}`;
    return `${key}${param.required || initial ? "" : "?"}: ${typeName(exactSchema(param))}${initial}`;
  });
  return `${name}(${parts.join(", ")})`;
}

const TEXT: JsonSchema = { type: "string" };
const ANY_SCALAR: readonly JsonSchema[] = [TEXT, { type: "number" }, { type: "boolean" }];

function anyOf(options: readonly JsonSchema[]): JsonSchema {
  const distinct = [
    ...new Map(options.flatMap(alternatives).map((option) => [JSON.stringify(option), option])).values(),
  ];
  return distinct.length === 1 ? (distinct[0] as JsonSchema) : { anyOf: distinct };
}

function portableOption(option: JsonSchema): JsonSchema {
  const { type, minimum, maximum, items, prefixItems, properties, required } = option;
  if (type === undefined) return { anyOf: ANY_SCALAR };
  if (type === "array") return { type, items: anyOf((prefixItems ?? [items ?? {}]).map(portable)) };
  if (type === "object") return properties ? { type, properties: mapValues(properties, portable), required } : { type };
  if (type === "string") return { type, enum: option.const === undefined ? option.enum : [option.const] };
  const bound = (value?: number): number | undefined =>
    Math.abs(value ?? 0) < Number.MAX_SAFE_INTEGER ? value : undefined;
  return { type, minimum: bound(minimum), maximum: bound(maximum) };
}

/**
 * Keeps only the keywords that every provider accepts. Gemini is the strictest: it takes no tuples, exclusive bounds,
 * `additionalProperties`, lists of types, arrays without `items`, or choices among anything but text.
 */
function portable(schema: JsonSchema): JsonSchema {
  return anyOf(alternatives(schema).map(portableOption));
}

function offered(param: Param): JsonSchema {
  const own: JsonSchema = param.jsonSchema ?? portable(exactSchema(param));
  if (param.arity === "one" && param.role?.kind !== "folder") return anyOf([own, TEXT, { type: "array", items: own }]);
  // Text stands for a reference or a pattern.
  const takesText = alternatives(own).some(({ type }) => type !== "boolean" && type !== "string");
  if (!takesText) return own;
  if (!param.jsonSchema) return anyOf([own, TEXT]);
  // Another program's keywords all stay.
  if (alternatives(own).some(({ type, enum: words }) => type === "string" && !words)) return own;
  return own.anyOf && !own.type ? { ...own, anyOf: [...own.anyOf, TEXT] } : { anyOf: [own, TEXT] };
}

/** The schema of a tool's arguments, as models and MCP clients get it. */
export function inputSchema({ params }: ToolDeclaration): JsonSchema {
  const properties = mapValues(params, (param) => ({
    ...offered(param),
    description: param.description,
    ...(param.default !== undefined && { default: param.default }),
  }));
  const required = Object.keys(params).filter((key) => params[key]?.required);
  return JSON.parse(JSON.stringify({ type: "object", properties, required })) as JsonSchema;
}
