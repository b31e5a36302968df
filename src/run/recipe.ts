import * as z from "zod";
import { mapValues } from "../core/collections.ts";
import { badArgument } from "../core/errors.ts";
import { type Json, type JsonObject, mapStrings, quote } from "../core/json.ts";

const SLOT_TYPES = {
  /** A path, a pattern, a reference, or a list of them. */
  files: () => z.union([z.string(), z.array(z.string())]),
  number: () => z.number(),
  text: () => z.string(),
  /** The arguments of find_files that select by time. */
  period: () => z.record(z.string(), z.json()),
};

export interface Slot {
  readonly type: keyof typeof SLOT_TYPES;
  readonly description: string;
  readonly default?: Json;
}

export interface PlannedStep {
  /** Later steps and the answer refer to the result as `$` and this id. */
  readonly id: string;
  readonly tool: string;
  readonly args: JsonObject;
}

/** Ordinary tool calls, and the answer's text with `{{$id}}` wherever a result goes. */
export interface Plan {
  readonly steps: readonly PlannedStep[];
  readonly answer: string;
}

/**
 * A plan with typed slots, written `{{name}}`. A slot that is a whole argument keeps its type, and the argument
 * `"...": "{{name}}"` spreads a slot's fields.
 */
export interface Recipe extends Plan {
  readonly name: string;
  readonly summary: string;
  readonly slots: Readonly<Record<string, Slot>>;
}

const SLOT = /\{\{(\w+)\}\}/g;

function slotValues({ name, slots }: Recipe, given: Readonly<Record<string, Json | undefined>>): Record<string, Json> {
  const takes = `It takes: ${Object.entries(slots)
    .map(([key, { type }]) => `${key} (${type})`)
    .join(", ")}.`;
  const unknown = Object.keys(given).find((key) => !Object.hasOwn(slots, key));
  if (unknown) throw badArgument(`The recipe ${name} has no slot ${quote(unknown)}.`, takes);
  return mapValues(slots, (slot, key) => {
    const value = given[key] ?? slot.default;
    // A default of null makes the slot optional.
    if (value === null) return value;
    if (value !== undefined && SLOT_TYPES[slot.type]().safeParse(value).success) return value;
    throw badArgument(`The slot ${key} of the recipe ${name} is ${quote(value)}. ${slot.description}`, takes);
  });
}

export function fillRecipe(recipe: Recipe, given: Readonly<Record<string, Json | undefined>>): Plan {
  const values = slotValues(recipe, given);
  const inText = (text: string): string =>
    text.replace(SLOT, (whole, name: string) => (Object.hasOwn(values, name) ? String(values[name]) : whole));
  const inArgument = (text: string): Json => {
    const value = values[/^\{\{(\w+)\}\}$/.exec(text)?.[1] ?? ""];
    return value === undefined ? inText(text) : value;
  };
  const steps = recipe.steps.map(({ id, tool, args }) => {
    const { "...": spread, ...named } = mapStrings(args, inArgument) as JsonObject;
    return { id: inText(id), tool: inText(tool), args: { ...named, ...(spread as JsonObject | undefined) } };
  });
  return { steps, answer: inText(recipe.answer) };
}
