import * as z from "zod";
import { lazy, mapValues } from "../../core/collections.ts";
import { asList, isRecord } from "../../core/json.ts";
import type { Param } from "../declare/params.ts";
import { alternatives, type JsonSchema, typeName } from "../declare/schema.ts";

const MOST_INLINED = 200;

/** A name that every provider accepts and that is not yet `taken`, to which it is added. */
export function claimName(wanted: string, taken: Set<string>, longest = 64): string {
  const safe = wanted.replace(/\W/g, "_").replace(/^(?![a-z_])/i, "_");
  for (let copy = 1; ; copy++) {
    const suffix = copy > 1 ? `_${copy}` : "";
    const name = `${safe.slice(0, longest - suffix.length)}${suffix}`;
    if (taken.has(name)) continue;
    taken.add(name);
    return name;
  }
}

function pointedAt(root: unknown, pointer: string): unknown {
  const keys = pointer.split("/").slice(1);
  return keys.reduce((node, key) => (node as Record<string, unknown> | undefined)?.[key.replaceAll("~1", "/")], root);
}

/**
 * Spells out a schema's references, so that each parameter stands alone. One that recurs means any value.
 * An array gets `items`, without which OpenAI refuses the whole request.
 */
function selfContained(root: unknown): JsonSchema {
  let budget = MOST_INLINED;
  const visit = (node: unknown, within: readonly string[]): unknown => {
    if (Array.isArray(node)) return node.map((item) => visit(item, within));
    if (!isRecord(node)) return node;
    const { $ref: pointer, ...beside } = node;
    if (typeof pointer !== "string") {
      const items = asList(node.type).includes("array") ? { items: {} } : {};
      return { ...items, ...mapValues(node, (item) => visit(item, within)) };
    }
    const target = pointer.startsWith("#") && !within.includes(pointer) && budget-- > 0 && pointedAt(root, pointer);
    return visit({ ...(isRecord(target) && target), ...beside }, [...within, pointer]);
  };
  const { $defs, definitions, ...used } = root as Record<string, unknown>;
  return visit(used, ["#"]) as JsonSchema;
}

/** Only types and choices are checked, so that slips can be mended. The rest is the server's to judge. */
function hasType(value: unknown, schema: JsonSchema): boolean {
  return alternatives(schema).some(({ type, enum: words, items = {}, prefixItems, properties }) => {
    if (words && typeof value === "string") return words.includes(value);
    if (type === undefined) return true;
    if (Array.isArray(value))
      return type === "array" && value.every((item, index) => hasType(item, prefixItems?.[index] ?? items));
    if (isRecord(value))
      return type === "object" && Object.entries(value).every(([key, item]) => hasType(item, properties?.[key] ?? {}));
    return value === null ? type === "null" : type === typeof value || (type === "integer" && Number.isInteger(value));
  });
}

export interface RemoteParam extends Param {
  /** The server's own name for it. */
  readonly remoteName: string;
}

/** The parameters of another server's tool. Providers refuse a union at the top, so its branches' become optional. */
export function remoteParams(inputSchema: unknown): Record<string, RemoteParam> {
  const root: JsonSchema & { allOf?: JsonSchema[] } = selfContained(inputSchema);
  const branches = [root, ...(root.allOf ?? []), ...(root.anyOf ?? []), ...(root.oneOf ?? [])];
  const declared = new Map<string, JsonSchema>();
  for (const [name, schema] of branches.flatMap(({ properties }) => Object.entries(properties ?? {}))) {
    const [own, earlier] = [isRecord(schema) ? schema : {}, declared.get(name)];
    if (!root.properties?.[name] || !earlier) declared.set(name, earlier ? { anyOf: [earlier, own] } : own);
  }
  const taken = new Set<string>();
  const params = [...declared].map(([remoteName, { description = "", ...jsonSchema }]): [string, RemoteParam] => {
    const needed = root.required?.includes(remoteName) ?? false;
    // The toolbox reads null as a parameter left out.
    const nullable = needed && alternatives(jsonSchema).some(({ type }) => type === "null");
    const expected = `expected ${typeName(jsonSchema)}`;
    const param = {
      remoteName,
      description: String(description),
      jsonSchema,
      schema: lazy(() => z.unknown().refine((value) => hasType(value, jsonSchema), expected)),
      required: needed && !nullable,
      default: nullable ? null : undefined,
    };
    return [claimName(remoteName, taken), param];
  });
  return Object.fromEntries(params);
}
