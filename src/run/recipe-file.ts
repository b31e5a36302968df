import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { packageFile } from "../core/assets.ts";
import { unique } from "../core/collections.ts";
import { configPath } from "../core/config.ts";
import { EarthAgentError } from "../core/errors.ts";
import { isFolder, stem, writeFileAtomically } from "../core/files.ts";
import { isRecord, quote, tryParseJson } from "../core/json.ts";
import { redact } from "../core/secrets.ts";
import { didYouMean, readText } from "../core/text.ts";
import type { Recipe } from "./recipe.ts";

const RECIPE_FORMAT = "earth-agent-recipe";
const RECIPE_FORMAT_VERSION = 1;
/** With its prefix, it must be a name that every provider accepts for a tool. */
const NAME = /^[A-Za-z0-9][\w-]{0,49}$/;

const schema = z.object({
  name: z.string().regex(NAME),
  summary: z.string(),
  slots: z.record(
    z.string().regex(/^\w+$/),
    z.object({
      type: z.enum(["files", "number", "text", "period"]),
      description: z.string(),
      default: z.json().optional(),
    }),
  ),
  steps: z
    .array(
      z.object({ id: z.string().regex(/^[A-Za-z_][\w-]*$/), tool: z.string(), args: z.record(z.string(), z.json()) }),
    )
    .min(1)
    .refine((steps) => unique(steps.map(({ id }) => id)).length === steps.length, "two steps have one id"),
  answer: z.string(),
});

const recipeFolder = (): string => join(dirname(configPath()), "recipes");

/** A name means one of the user's saved recipes; anything that ends in .json is a file. */
function pathOf(recipe: string): string {
  if (/\.json$/i.test(recipe)) return recipe;
  return join(recipeFolder(), `${nameOfRecipe(recipe)}.json`);
}

export function nameOfRecipe(recipe: string): string {
  const name = /\.json$/i.test(recipe) ? stem(recipe) : recipe;
  if (NAME.test(name)) return name;
  throw new EarthAgentError("usage", `${quote(name)} cannot name a recipe.`, "Use up to 50 of A-Z, a-z, 0-9, _ and -.");
}

const builtInNames = (): string[] => savedNames(packageFile("recipes"));

function savedNames(folder = recipeFolder()): string[] {
  const files = isFolder(folder) ? readdirSync(folder) : [];
  return files
    .filter((file) => file.endsWith(".json") && NAME.test(stem(file)))
    .map(stem)
    .sort();
}

export function loadRecipe(recipe: string): Recipe {
  const builtIn = !existsSync(pathOf(recipe)) && builtInNames().includes(recipe);
  const path = builtIn ? packageFile(`recipes/${recipe}.json`) : pathOf(recipe);
  if (!existsSync(path)) {
    const fix = `${didYouMean(recipe, [...savedNames(), ...builtInNames()])}See "earth-agent recipe list".`;
    throw new EarthAgentError("not_found", `There is no recipe ${path}.`, fix);
  }
  const invalid = (problem: string, fix = "Mend it, or save it again from a run."): EarthAgentError =>
    new EarthAgentError("bad_record", `${path} ${problem}.`, fix);
  const content = tryParseJson(readText(path));
  if (content === undefined) throw invalid("is not valid JSON");
  if (!isRecord(content) || content.format !== RECIPE_FORMAT) throw invalid("is not a recipe");
  if (!(Number(content.version) <= RECIPE_FORMAT_VERSION)) {
    const problem = `has format version ${content.version}, and this earth-agent reads up to ${RECIPE_FORMAT_VERSION}`;
    throw invalid(problem, "Update earth-agent.");
  }
  const { data, error } = schema.safeParse(content);
  if (data) return data;
  throw invalid(
    `is not valid: ${error.issues.map(({ path: place, message }) => `${place.join(".")}: ${message}`).join("; ")}`,
  );
}

/** The user's recipes, and if asked then those of the package that none of them replaces. */
export function savedRecipes({ builtIn = false } = {}): Recipe[] {
  return unique([...savedNames(), ...(builtIn ? builtInNames() : [])]).map((name) => ({ ...loadRecipe(name), name }));
}

/** Returns the file's path. */
export async function saveRecipe(recipe: Recipe, destination: string, replace = false): Promise<string> {
  const path = pathOf(destination);
  if (existsSync(path) && !replace)
    throw new EarthAgentError("usage", `${path} exists.`, "Choose another name, or add --force to replace it.");
  const content = { format: RECIPE_FORMAT, version: RECIPE_FORMAT_VERSION, ...recipe };
  await writeFileAtomically(path, `${redact(JSON.stringify(content, undefined, 2))}\n`);
  return path;
}
