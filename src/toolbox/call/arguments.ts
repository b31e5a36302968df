import { unique } from "../../core/collections.ts";
import { badArgument, type EarthAgentError } from "../../core/errors.ts";
import type { Findings } from "../../core/findings.ts";
import type { JsonObject } from "../../core/json.ts";
import { asList, isRecord, quote } from "../../core/json.ts";
import { requireBoundedValue } from "../../core/limits.ts";
import { didYouMean } from "../../core/text.ts";
import type { Profile } from "../../engine/policy.ts";
import type { Origin } from "../declare/context.ts";
import type { Label } from "../declare/outcome.ts";
import type { Param } from "../declare/params.ts";
import { exactSchema, signature, typeName } from "../declare/schema.ts";
import type { ToolDeclaration } from "../declare/tool.ts";
import { coerce } from "./coerce.ts";
import type { Referenced, Results } from "./references.ts";
import { parameterMeant, tidyArguments } from "./repair.ts";

/** One argument, valid for its parameter. Paths are still as the caller wrote them. */
export interface Argument {
  readonly name: string;
  readonly param: Param;
  readonly value: unknown;
  /** The caller gave it; otherwise `value` is the default. */
  readonly given: boolean;
  /** It was given as a list. For a parameter that takes one value, `value` is then that list. */
  readonly listed: boolean;
  /** What the results that it refers to say about it. */
  readonly origin?: Origin;
  /** As the caller wrote it, references and all. */
  readonly written?: unknown;
}

export interface ArgumentSetting {
  readonly profile: Profile;
  readonly results: Results;
  readonly findings: Findings;
  readonly literal?: boolean;
}

/** Only reads a list that was written as JSON text. */
const LIST_OR_ITEM = { anyOf: [{ type: "array", items: {} }, { type: "string" }, { type: "number" }] };

function underDeclaredNames(
  tool: ToolDeclaration,
  given: Record<string, unknown>,
  { findings, literal }: ArgumentSetting,
): Map<string, unknown> {
  const names = Object.keys(tool.params);
  const named = new Map<string, unknown>();
  for (const [key, value] of Object.entries(given)) {
    const name = names.includes(key) ? key : !literal && parameterMeant(key, tool);
    if (!name) {
      throw badArgument(
        `${tool.name} has no parameter ${quote(key)}.`,
        `${didYouMean(key, names)}Call it as ${signature(tool)}. ${tool.summary}`,
      );
    }
    if (named.has(name))
      throw badArgument(`${tool.name} was given ${name} twice, under two names.`, `Give only ${name}.`);
    if (name !== key) findings.note(`Read ${key} as ${name}.`);
    named.set(name, value);
  }
  return named;
}

function wrongValue(tool: ToolDeclaration, name: string, param: Param, value: unknown): EarthAgentError {
  const [issue] = param.schema().safeParse(value).error?.issues ?? [];
  const place = issue?.path.map((key) => `[${String(key)}]`).join("") ?? "";
  const found = issue?.path.reduce<unknown>((item, key) => (item as Record<PropertyKey, unknown>)?.[key], value);
  const reason = issue?.message.replace(/^Invalid (input|option): /, "").replace(/, received \w+$/, "") ?? "not valid";
  const problem = `${name}${place} of ${tool.name} is ${quote(found)}: ${reason.charAt(0).toLowerCase()}${reason.slice(1)}.`;
  return badArgument(problem, `Give ${name} as ${typeName(exactSchema(param))}. ${param.description}`);
}

function validated(
  tool: ToolDeclaration,
  name: string,
  param: Param,
  value: unknown,
  setting: ArgumentSetting,
): unknown {
  const asGiven = param.schema().safeParse(value);
  if (asGiven.success) return asGiven.data;
  const mended = setting.literal ? value : coerce(value, exactSchema(param), setting.results.isReferenced);
  const result = param.schema().safeParse(mended);
  const fallback = setting.profile === "earthbench" ? param.earthbenchFallback : undefined;
  if (!result.success && fallback === undefined) throw wrongValue(tool, name, param, mended);
  const read = result.success ? result.data : fallback;
  // One path for a list of paths is a documented form, not a slip.
  if (!param.role) setting.findings.note(`Read ${name} ${quote(value, 40)} as ${quote(read, 40)}.`);
  return read;
}

function originOf(given: unknown, references: readonly Referenced[]): Origin | undefined {
  const [first] = references;
  if (!first || typeof given === "string") return first;
  const units = unique(references.map(({ unit }) => unit));
  const labels = references.flatMap((found): readonly (Label | undefined)[] => found.labels ?? [found.label]);
  const onlyReferences = Array.isArray(given) && given.length === references.length;
  return {
    references: onlyReferences
      ? references.map(({ value }, at) => ({ name: String(given[at]), length: asList(value).length }))
      : undefined,
    unit: onlyReferences && units.length === 1 ? units[0] : undefined,
    labels: onlyReferences && labels.every((label) => label !== undefined) ? labels : undefined,
  };
}

function readArgument(
  tool: ToolDeclaration,
  name: string,
  param: Param,
  given: unknown,
  setting: ArgumentSetting,
): Argument {
  if (given === undefined || given === null) {
    if (param.required)
      throw badArgument(`${tool.name} needs ${name}: ${param.description}`, `Call it as ${signature(tool)}.`);
    return { name, param, value: param.default, given: false, listed: false };
  }
  if (param.standardOnly && setting.profile === "earthbench")
    return { name, param, value: param.default, given: true, listed: false };
  if (setting.literal || param.verbatim) {
    const value = validated(tool, name, param, given, setting);
    return { name, param, value, given: true, listed: Array.isArray(given) };
  }
  const references: Referenced[] = [];
  const referred = setting.results.resolve(given, (found) => references.push(found));
  const isTable = setting.profile === "standard" && Array.isArray(referred) && referred.every(isRecord);
  const areTables =
    Array.isArray(referred) &&
    referred.length > 0 &&
    referred.every((rows) => Array.isArray(rows) && rows.every(isRecord));
  const origin = originOf(given, references);
  const resolved =
    (isTable && param.fromRows?.(referred)) ||
    (areTables && param.fromTables?.(referred as JsonObject[][], origin?.labels)) ||
    // A search's result names its file.
    (param.role && isRecord(referred) && referred.results) ||
    referred;
  if (references.length > 0) requireBoundedValue(resolved, name);
  const read = (value: unknown): unknown => validated(tool, name, param, value, setting);
  const units = unique(references.flatMap(({ unit }) => unit ?? []));
  if (
    Array.isArray(given) &&
    !param.role &&
    units.length > 1 &&
    [resolved].flat(2).every((item) => typeof item === "number")
  )
    setting.findings.warn(`Mixed units: ${name} joins results in ${units.join(" and ")}.`, { caution: "mixed_units" });
  const broadcast = param.arity === "one" ? coerce(resolved, LIST_OR_ITEM, setting.results.isReferenced) : undefined;
  if (Array.isArray(broadcast) && (param.role || broadcast.length !== 1)) {
    const flat = broadcast.flat();
    requireBoundedValue(flat, name);
    const items = flat.map((item) => (item === null && !param.role ? Number.NaN : read(item)));
    return { name, param, value: items, given: true, listed: true, origin, written: given };
  }
  const value = read(resolved);
  return { name, param, value, given: true, listed: Array.isArray(resolved), origin, written: given };
}

/** Names, references, coercion and validation: everything about a call that needs no file. */
export function readArguments(tool: ToolDeclaration, given: unknown, setting: ArgumentSetting): Argument[] {
  requireBoundedValue(given, "the arguments");
  if (!isRecord(given)) {
    throw badArgument(
      `The arguments of ${tool.name} are ${quote(given)}, not ${typeof given === "string" ? "whole JSON" : "an object"}.`,
      `Call it as ${signature(tool)}.`,
    );
  }
  const tidy = setting.literal ? given : tidyArguments(tool.rewrite?.(given) ?? given, tool, setting.findings);
  const named = underDeclaredNames(tool, tidy, setting);
  return Object.entries(tool.params).map(([name, param]) => readArgument(tool, name, param, named.get(name), setting));
}
