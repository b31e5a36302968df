import { isDeepStrictEqual } from "node:util";
import type { ToolResultPart } from "ai";
import { present, toFailure } from "../core/errors.ts";
import { isRecord, type JsonObject, quote, toJson } from "../core/json.ts";
import { DATA_GUIDES, guidanceIn } from "../kits/data/guides.ts";
import { VIEW_IMAGE } from "../kits/data/view-image.ts";
import type { ModelCall } from "../run/events.ts";
import { fillRecipe, type Recipe } from "../run/recipe.ts";
import { renumbered } from "../run/recipe-from-run.ts";
import { isRemote } from "../run/recorded-tools.ts";
import type { Run } from "../run/run.ts";
import { NOTHING_TO_CALL, unwrapped } from "../toolbox/call/indirect.ts";
import { referencedIds } from "../toolbox/call/references.ts";
import { resultText } from "../toolbox/call/result-text.ts";
import type { Outcome } from "../toolbox/declare/outcome.ts";
import { writesFiles } from "../toolbox/declare/tool.ts";
import { CALL_TOOL, LOAD_TOOLS } from "./offer.ts";
import type { ToolLoader } from "./tool-loader.ts";

export interface TurnSetting {
  readonly run: Run;
  readonly loader: ToolLoader;
  /** Results are bare values, as in the paper. */
  readonly plain: boolean;
  /** The most that one result may take. */
  readonly resultTokens: number;
}

const MOST_PICTURES = 4;

interface Told {
  readonly text: string;
  readonly failed?: boolean;
  readonly pictures?: readonly string[];
}

/** A call as it is recorded: unwrapped, and with the id of its result, unless it only looks around. */
export function numbered({ run, plain }: TurnSetting, call: ModelCall): ModelCall {
  const [tool, args] = plain ? [call.tool, call.args] : unwrapped(call.tool, call.args);
  const looksAround = !plain && [LOAD_TOOLS, CALL_TOOL, ...DATA_GUIDES].some(({ name }) => name === tool);
  const through = tool === call.tool ? undefined : call.tool;
  return { ...call, tool, args: toJson(args), through, id: looksAround ? undefined : run.toolbox.results.reserveId() };
}

async function lookAround({ run, loader }: TurnSetting, { tool, args }: ModelCall): Promise<Told> {
  if (tool === LOAD_TOOLS.name) return { text: loader.load(args) };
  if (tool === CALL_TOOL.name) return { text: NOTHING_TO_CALL, failed: true };
  const outcome = await run.toolbox.call(tool, args, { id: tool, signal: run.signal });
  return outcome.ok ? { text: guidanceIn(outcome).text } : { text: outcome.error.message, failed: true };
}

/** The earlier call of this question that a call repeats. */
export function repeated(run: Run, call: ModelCall): ModelCall | undefined {
  const earlier = run.sinceQuestion().flatMap((event) => (event.type === "model_replied" ? event.calls : []));
  const first = earlier.find(({ tool, args }) => tool === call.tool && isDeepStrictEqual(args, call.args));
  return first === call ? undefined : first;
}

/** A call that finished before an interruption is not made again. */
function callOnce(run: Run, tool: string, args: unknown, id: string): Promise<Outcome> | Outcome {
  return run.toolbox.results.get(id) ?? run.call(tool, args, id);
}

function textOf({ run, resultTokens }: TurnSetting, outcome: Outcome): string {
  const text = resultText(outcome, (path) => run.toolbox.workspace.nameOf(path), resultTokens);
  return outcome.ok ? text : `$${outcome.id} failed. ${text}`;
}

/** A recipe's steps are recorded as ordinary calls, so a replay does not need the recipe. */
async function followRecipe(setting: TurnSetting, recipe: Recipe, { args }: ModelCall, id: string): Promise<Told> {
  const { run } = setting;
  const ids = recipe.steps.map((_, index) => (index === recipe.steps.length - 1 ? id : `${id}_${index + 1}`));
  if (!isRecord(args)) return { text: `The arguments are ${quote(args)}, not an object.`, failed: true };
  const lines: string[] = [];
  try {
    for (const step of fillRecipe(renumbered(recipe, ids), args as JsonObject).steps) {
      const outcome = await callOnce(run, step.tool, step.args, step.id);
      lines.push(`${step.tool}: ${textOf(setting, outcome)}`);
      if (!outcome.ok) return { text: lines.join("\n"), failed: true };
    }
  } catch (error) {
    if (run.signal?.aborted) throw error;
    return { text: `$${id} failed. ${toFailure(error).message}`, failed: true };
  }
  return { text: lines.join("\n") };
}

async function answerCall(setting: TurnSetting, call: ModelCall): Promise<Told> {
  const { run, loader, plain } = setting;
  const { tool, args, id } = call;
  if (id === undefined) return lookAround(setting, call);
  const name = run.toolbox.registry.meant(tool)?.name ?? tool;
  const offer = loader.find(name);
  if (name === VIEW_IMAGE && !offer)
    return { text: `$${id} failed. You cannot be shown pictures: measure with the other tools.`, failed: true };
  if (name === "query" && !offer && !plain)
    return { text: `$${id} failed. query is not offered in this run: use the catalogue's tools.`, failed: true };
  const unseen = offer && !loader.wasShown(offer);
  if (unseen) run.emit({ type: "tools_loaded", tools: [name] });
  if (offer?.recipe) return followRecipe(setting, offer.recipe, call, id);
  const outcome = await callOnce(run, tool, args, id);
  if (plain) return { text: outcome.ok ? JSON.stringify(outcome.value) : outcome.error.message, failed: !outcome.ok };
  const first = repeated(run, call);
  const notes = [
    // A name alone can mislead: `division` divides its second argument by its first.
    ...(unseen && name === tool ? [`Note: check that you meant ${name}: ${offer.summary}`] : []),
    ...(first ? [`Note: this repeats the call $${first.id}. Use what you have, or try something else.`] : []),
  ];
  const pictures = name === VIEW_IMAGE && outcome.ok ? outcome.outputs.slice(0, MOST_PICTURES) : [];
  if (outcome.ok && pictures.length > 0 && pictures.length < outcome.outputs.length)
    notes.push(`Note: only the first ${MOST_PICTURES} pictures are shown.`);
  return { text: [textOf(setting, outcome), ...notes].join("\n"), failed: !outcome.ok, pictures };
}

function fileUse({ run, loader }: TurnSetting, { tool: name }: ModelCall): "writes" | "reads" | undefined {
  const tool = run.toolbox.registry.meant(name);
  // What a recipe or another server does is not declared.
  if (tool ? writesFiles(tool) || isRemote(tool.name) : loader.find(name)) return "writes";
  return Object.values(tool?.params ?? {}).some(({ role }) => role) ? "reads" : undefined;
}

/**
 * Calls run at once, but each waits for those that it refers to. A call that writes files also keeps its place among
 * those that read or write any, since a pattern may match its outputs and their default names depend on the order.
 */
function startAll(setting: TurnSetting, calls: readonly ModelCall[]): Promise<Told>[] {
  const started = new Map<ModelCall, Promise<Told>>();
  const visited = new Set<ModelCall>();
  const start = (call: ModelCall): void => {
    if (visited.has(call)) return;
    visited.add(call);
    const ids = referencedIds(call.args);
    const sources = calls.filter(({ id }) => ids.some((other) => other === id || other.startsWith(`${id}_`)));
    sources.forEach(start);
    const own = fileUse(setting, call);
    const clashes = (other: ModelCall): boolean => {
      const theirs = fileUse(setting, other);
      return Boolean(own && theirs) && (own === "writes" || theirs === "writes");
    };
    const awaited = [...started].filter(([other]) => sources.includes(other) || clashes(other));
    started.set(
      call,
      Promise.all(awaited.map(([, done]) => done)).then(() => answerCall(setting, call)),
    );
  };
  calls.forEach(start);
  return calls.map((call) => present(started.get(call)));
}

/** Runs the calls of one reply, and tells the model each result under its own call's id. */
export async function answerCalls(setting: TurnSetting, calls: readonly ModelCall[]): Promise<void> {
  const running = startAll(setting, calls);
  // After a cancellation, every call must have stopped before the record is closed.
  await Promise.allSettled(running);
  const told = await Promise.all(running);
  const content = calls.map(({ callId, tool, through }, index): ToolResultPart => {
    const { text, failed } = present(told[index]);
    const output = { type: failed ? "error-text" : "text", value: text } as const;
    return { type: "tool-result", toolCallId: callId, toolName: through ?? tool, output };
  });
  const pictures = told.flatMap((each) => each.pictures ?? []);
  setting.run.emit({
    type: "model_told",
    messages: toJson([{ role: "tool", content }]),
    pictures: pictures.length > 0 ? pictures : undefined,
  });
}
