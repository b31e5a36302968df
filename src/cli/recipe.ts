import { EarthAgentError } from "../core/errors.ts";
import { type Json, quote, tryParseJson } from "../core/json.ts";
import { openToolbox } from "../kits/open.ts";
import { withReport } from "../report/report.ts";
import { followPlan, unlessRefused } from "../run/follow-plan.ts";
import { fillRecipe, type Recipe } from "../run/recipe.ts";
import { loadRecipe, nameOfRecipe, savedRecipes, saveRecipe } from "../run/recipe-file.ts";
import { recipeFromRun } from "../run/recipe-from-run.ts";
import { readRecord } from "../run/record.ts";
import { Run } from "../run/run.ts";
import { type CommonOptions, finish } from "./options.ts";
import { runView, showEnding } from "./run-view.ts";
import { interruptSignal, print, printJson } from "./terminal.ts";

function describe({ name, summary, slots }: Recipe): string {
  const lines = Object.entries(slots).map(([key, slot]) => `  ${key} = ${quote(slot.default)}  ${slot.description}`);
  return [`${name}: ${summary}`, ...lines].join("\n");
}

export async function saveCommand(
  run: string,
  name: string,
  flags: { force?: boolean; json?: boolean },
): Promise<void> {
  const recipe = recipeFromRun(readRecord(run), nameOfRecipe(name), openToolbox().registry);
  const path = await saveRecipe(recipe, name, flags.force);
  if (flags.json) printJson({ path, ...recipe });
  else print(`${describe(recipe)}\nSaved as ${path}`);
}

export function listCommand({ json }: { json?: boolean }): void {
  const recipes = savedRecipes({ builtIn: true });
  if (json) printJson(recipes);
  else print(recipes.map(describe).join("\n"));
}

function slotValue(setting: string, { slots }: Recipe): [string, Json] {
  const [, name, text = ""] = /^(\w+)=(.*)$/s.exec(setting) ?? [];
  if (!name) throw new EarthAgentError("usage", `${quote(setting)} sets no slot.`, "Write --set NAME=VALUE.");
  const type = slots[name]?.type;
  const isText = type === "text" || (type === "files" && !text.startsWith("["));
  return [
    name,
    isText ? text : ((tryParseJson(text) ?? (text.trim() && Number.isFinite(+text) ? +text : text)) as Json),
  ];
}

export async function runCommand(name: string, flags: CommonOptions & { set?: string[] }): Promise<void> {
  const recipe = loadRecipe(name);
  const plan = fillRecipe(recipe, Object.fromEntries((flags.set ?? []).map((setting) => slotValue(setting, recipe))));
  const question = [`Recipe ${recipe.name}`, ...(flags.set ?? [])].join(", ");
  const run = new Run(
    { question, model: "none", recipe: recipe.name },
    { ...flags, signal: interruptSignal(), onEvent: runView() },
  );
  const ended = await run.complete(() => unlessRefused(() => followPlan(run, plan)));
  const result = await withReport(ended, { workers: flags.workers, signal: run.signal });
  (flags.json ? printJson : showEnding)(result);
  finish(result.answer !== null);
}
