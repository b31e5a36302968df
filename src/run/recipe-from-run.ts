import { isAbsolute, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { mapValues } from "../core/collections.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { isInside, portable } from "../core/files.ts";
import { asList, isRecord, type Json, type JsonObject, mapStrings, quote } from "../core/json.ts";
import { holdsWords } from "../data/file-names.ts";
import { referencedIds } from "../toolbox/call/references.ts";
import type { ToolRegistry } from "../toolbox/call/registry.ts";
import { parameterMeant } from "../toolbox/call/repair.ts";
import type { Success } from "../toolbox/declare/outcome.ts";
import type { Param } from "../toolbox/declare/params.ts";
import type { ToolFinished } from "./events.ts";
import type { PlannedStep, Recipe, Slot } from "./recipe.ts";
import { isQuestion, type RunRecord } from "./record.ts";
import { numbersIn, roundsTo } from "./written-numbers.ts";

type Done = ToolFinished & { readonly outcome: Success };

/** A shorter number may match a result by chance, unless it matches exactly. */
const TELLING_DIGITS = 3;
/** A text, or a number that is no part of a name or a reference. */
const QUERY_LITERAL = /("[^"]*"|'[^']*')|(?<![\w.[])(\d+(?:\.\d+)?)(?![\w.])/g;

/** The same recipe with other ids for its steps. */
export function renumbered(recipe: Recipe, ids: readonly string[]): Recipe {
  const renamed = new Map(recipe.steps.map(({ id }, index) => [id, present(ids[index])]));
  const inText = (text: string): string => text.replace(/\$([\w-]+)/g, (_, id: string) => `$${renamed.get(id) ?? id}`);
  const steps = recipe.steps.map(({ id, tool, args }) => ({
    id: present(renamed.get(id)),
    tool,
    args: mapStrings(args, inText) as JsonObject,
  }));
  return { ...recipe, steps, answer: inText(recipe.answer) };
}

/** Every part of a value, with the accessor that reaches it. */
function partsOf(value: Json, at = ""): [string, Json][] {
  const inner = Array.isArray(value)
    ? value.flatMap((item, index) => partsOf(item, `${at}[${index}]`))
    : Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) =>
        partsOf(item, `${at}[${JSON.stringify(key)}]`),
      );
  return [[at, value], ...inner];
}

function namedNumbers({ parts = {} }: Success): [string, Json][] {
  return Object.entries(parts).flatMap(([name, { value }]) =>
    /^\w+$/.test(name) && typeof value === "number" ? [[`.${name}`, value]] : [],
  );
}

function picked(step: Done, value: Json, from: Success): EarthAgentError {
  const problem = `The call $${step.outcome.id} has ${quote(value)} copied from the series $${from.id}, which would be wrong on other data.`;
  return new EarthAgentError("usage", problem, "Ask again, telling the model to pass references rather than numbers.");
}

class Draft {
  readonly slots: Record<string, Slot> = {};
  private readonly earlier: Done[] = [];
  private readonly questions: string;
  private readonly asked: number[];

  constructor(
    private readonly record: RunRecord,
    private readonly registry: ToolRegistry,
  ) {
    this.questions = record.events
      .filter(isQuestion)
      .map(({ question }) => question)
      .join("\n");
    this.asked = numbersIn(this.questions).flatMap(({ readings }) => readings.map(({ value }) => value));
  }

  add(step: Done): PlannedStep {
    const tool = this.registry.meant(step.tool);
    const given = isRecord(step.args) ? step.args : (step.resolved ?? {});
    const args = mapValues(given, (value, key) => {
      const name = (tool && !Object.hasOwn(tool.params, key) && parameterMeant(key, tool)) || key;
      const param = tool?.params[name];
      // A number that came as text is a number here too.
      const read =
        typeof value === "string" && !value.includes("$") && !param?.role ? step.resolved?.[name] : undefined;
      const isQuery = tool?.name === "query" && name === "expression" && typeof value === "string";
      const linked = isQuery ? this.linkedQuery(value, step) : this.linked(read ?? value, step);
      return this.slotted(
        name,
        param,
        mapStrings(linked, (text) => this.shortened(text)),
        tool?.name ?? step.tool,
      );
    });
    this.earlier.unshift(step);
    return { id: step.outcome.id, tool: tool?.name ?? step.tool, args };
  }

  private shortened(text: string): string {
    const { folder, data } = this.record.started;
    const root = [folder, ...data].find((each) => isAbsolute(text) && isInside(each, text));
    return root ? portable(relative(root, text)) || "." : text;
  }

  /** Whether `value` was copied from `part` of a result, perhaps rounded. */
  private isCopy(value: Json, part: Json): boolean {
    if (Array.isArray(value))
      return (
        Array.isArray(part) &&
        value.length === part.length &&
        value.every((item, at) => this.isCopy(item, part[at] ?? null))
      );
    if (typeof value === "string")
      return typeof part === "string" && isAbsolute(part) && this.shortened(part) === this.shortened(value);
    if (typeof value !== "number" || typeof part !== "number") return value === null && part === null;
    const [written] = numbersIn(String(value));
    return value === part || Boolean(written && written.digits >= TELLING_DIGITS && roundsTo(written, part));
  }

  /** Turns what the model copied from a result back into a reference: on other data, the copy would be wrong. */
  private linked(value: Json, step: Done): Json {
    const isSetting = typeof value === "number" && (this.asked.includes(value) || value === 0 || value === 1);
    if (value === null || isSetting) return value;
    const found = this.earlier.flatMap(({ outcome }) =>
      [...partsOf(outcome.value), ...namedNumbers(outcome)].flatMap(([at, part]) =>
        this.isCopy(value, part) ? [{ outcome, at }] : [],
      ),
    );
    // Which item of a series the model picked depended on what it saw there.
    const [fixed] = found.filter(
      ({ outcome, at }) => !at || at.startsWith(".") || !outcome.labels || outcome.labels.length === 1,
    );
    if (fixed) return `$${fixed.outcome.id}${fixed.at}`;
    if (found[0] && typeof value === "number") throw picked(step, value, found[0].outcome);
    if (Array.isArray(value)) return value.map((item) => this.linked(item, step));
    return isRecord(value) ? mapValues(value, (item) => this.linked(item, step)) : value;
  }

  /** The same for a query's text. No reference can stand for a date or a zone that an earlier call found. */
  private linkedQuery(expression: string, step: Done): string {
    return expression.replace(QUERY_LITERAL, (whole, text?: string, number?: string) => {
      if (number) {
        const isTelling = number.replace(/^[0.]+|\.|0+$/g, "").length >= TELLING_DIGITS;
        const copies = (isTelling ? [1, -1] : []).map((sign) => this.linked(sign * Number(number), step));
        const at = copies.findIndex((copy) => typeof copy === "string");
        return at < 0 ? whole : at === 0 ? `${copies[0]}` : `(-${copies[1]})`;
      }
      const name = text?.slice(1, -1) ?? "";
      const finder = this.earlier.find(({ outcome: { value } }) => isRecord(value) && value.label === name);
      if (finder && !holdsWords(this.questions, name)) throw picked(step, name, finder.outcome);
      return whole;
    });
  }

  private slotted(name: string, param: Param | undefined, value: Json, tool: string): Json {
    const isFiles = param?.role !== undefined && asList(value).every((item) => typeof item === "string");
    const type = isFiles
      ? "files"
      : typeof value === "number"
        ? "number"
        : typeof value === "string"
          ? "text"
          : undefined;
    if (!type || !/^\w+$/.test(name) || param?.role?.kind === "output" || referencedIds(value).length > 0) return value;
    const same = Object.keys(this.slots).find(
      (key) =>
        (isFiles ? this.slots[key]?.type === "files" : key === name) &&
        isDeepStrictEqual(this.slots[key]?.default, value),
    );
    let key = same ?? name;
    for (let copy = 2; !same && Object.hasOwn(this.slots, key); copy++) key = `${name}_${copy}`;
    this.slots[key] ??= { type, description: `${name} of ${tool}. ${param?.description ?? ""}`.trim(), default: value };
    return `{{${key}}}`;
  }
}

function answerLine({ id, tool, args }: PlannedStep, { value, labels, label }: Success): string {
  const isSeries = Array.isArray(value) && labels && value.every((item) => typeof item !== "object" || item === null);
  const isExtreme = Array.isArray(value) && !labels && label?.date;
  const plain = isSeries ? `\n{{$${id}|series}}` : isExtreme ? ` {{$${id}[0]}} on {{$${id}.date}}` : ` {{$${id}}}`;
  const shown = tool === "query" ? ` {{$${id}|result}}` : plain;
  const sources = referencedIds(args).join(", ");
  return `${id} = ${tool}${sources && ` of ${sources}`}:${shown}`;
}

/**
 * The calls of a run that worked, with a slot for each file pattern, number and word that the model chose. The answer
 * lists results: the model's own words, such as "higher", were true only of the first data.
 */
export function recipeFromRun(record: RunRecord, name: string, registry: ToolRegistry): Recipe {
  const done = record.events.filter((event): event is Done => event.type === "tool_finished" && event.outcome.ok);
  const ending = record.events.findLast((event) => event.type === "run_finished");
  if (ending?.reason !== "answered" || done.length === 0)
    throw new EarthAgentError("usage", "That run did not reach an answer through tools.", "Save one that did.");
  const draft = new Draft(record, registry);
  const steps = done.map((step) => draft.add(step));
  const used = new Set(steps.flatMap(({ args }) => referencedIds(args)));
  const lines = steps.flatMap((step, index) => {
    const { outcome } = present(done[index]);
    const isFinding = typeof outcome.value === "number" || (step.tool === "query" && outcome.outputs.length === 0);
    return used.has(step.id) && !isFinding ? [] : answerLine(step, outcome);
  });
  return { name, summary: record.started.question, slots: draft.slots, steps, answer: lines.join("\n") };
}
