import { lazy, mapValues } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { estimateTokens } from "../core/tokens.ts";
import type { Recipe, Slot } from "../run/recipe.ts";
import { callTool, toolPage } from "../toolbox/call/indirect.ts";
import { alternatives, exactSchema, inputSchema, type JsonSchema } from "../toolbox/declare/schema.ts";
import { describeTool, type Tool } from "../toolbox/declare/tool.ts";

/** Something that a model may call: a tool, a recipe, or the loop's own `load_tools`. */
export interface Offer {
  readonly name: string;
  readonly kit: string;
  readonly summary: string;
  readonly description: string;
  readonly schema: () => JsonSchema;
  /** What `load_tools` shows of it. */
  readonly page?: () => string;
  readonly recipe?: Recipe;
}

export const LOAD_TOOLS: Offer = {
  name: "load_tools",
  kit: "",
  summary: "",
  description: "Shows the parameters of tools from the catalogue, which call_tool then runs.",
  schema: () => ({
    type: "object",
    properties: {
      names: { type: "array", items: { type: "string" }, description: "Tools or kits, or words to search for." },
    },
    required: ["names"],
  }),
};

/** Without the forms that stand for patterns, references and broadcasting. */
function literalSchema(tool: Tool): JsonSchema {
  const schema = inputSchema(tool);
  const properties = mapValues(schema.properties ?? {}, ({ anyOf, ...rest }, name) => {
    const types = alternatives(exactSchema(present(tool.params[name]))).map(({ type }) => type);
    const kept = (anyOf ?? []).filter(({ type }) => types.includes(type) || types.includes(undefined));
    return kept.length > 1 ? { ...rest, anyOf: kept } : { ...rest, ...kept[0] };
  });
  return { ...schema, properties };
}

export function offerTool(tool: Tool, literal: boolean): Offer {
  const schema = lazy(() => (literal ? literalSchema : inputSchema)(tool));
  return {
    name: tool.name,
    kit: tool.kit,
    summary: tool.summary,
    description: describeTool(tool),
    schema,
    page: () => toolPage(tool),
  };
}

export const CALL_TOOL = offerTool({ ...callTool, kit: "" }, false);

const SLOT_SCHEMAS: Readonly<Record<Slot["type"], string>> = {
  files: "string",
  number: "number",
  text: "string",
  period: "object",
};

export function offerRecipe(recipe: Recipe): Offer {
  const { name, summary, slots, steps } = recipe;
  const schema = (): JsonSchema => ({
    type: "object",
    properties: mapValues(slots, (slot) => ({ ...slot, type: SLOT_SCHEMAS[slot.type] })),
    required: Object.keys(slots).filter((key) => slots[key]?.default === undefined),
  });
  const description = `${summary} Runs ${steps.map(({ tool }) => tool).join(", then ")}.`;
  return { name: `recipe_${name}`, kit: "recipes", summary, description, schema, recipe };
}

export function declaration({ name, description, schema }: Offer): string {
  return JSON.stringify({ name, description, parameters: schema() });
}

export function tokensOf(offers: readonly Offer[]): number {
  return offers.reduce((sum, offer) => sum + estimateTokens(declaration(offer)), 0);
}
