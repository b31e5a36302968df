// What the providers document that they refuse, cache or report.

import { json } from "node:stream/consumers";

const MOST_TOOLS = 128;
const MOST_CACHE_MARKS = 4;

const nodesOf = (value) =>
  value && typeof value === "object" ? [value, ...Object.values(value).flatMap(nodesOf)] : [];
const schemasIn = (schema) => [
  schema,
  ...[Object.values(schema.properties ?? {}), schema.items ?? [], schema.anyOf ?? []].flat().flatMap(schemasIn),
];

/** Why Chat Completions or Gemini on Vertex would refuse a request. */
export function breachOf({ format, body, tools }) {
  if (format !== "anthropic" && tools.length > MOST_TOOLS)
    return `Invalid 'tools': array too long, at ${tools.length}.`;
  const isGemini = format === "google" || /gemini/.test(body.model);
  if (isGemini && nodesOf(body.tools).some((node) => node.anyOf && Object.keys(node).length > 1))
    return "A schema specified other fields alongside any_of. When using any_of, it must be the only field set.";
  const schemas = nodesOf(body.tools).flatMap(({ parameters }) =>
    parameters?.properties ? schemasIn(parameters) : [],
  );
  if (isGemini && schemas.some(({ type, anyOf }) => !anyOf && typeof type !== "string"))
    return "A schema didn't specify the schema type field.";
  return undefined;
}

/** A request in the order that Anthropic reads it. */
const blocksOf = ({ tools = [], system = [], messages }) => [
  ...tools,
  ...system,
  ...messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block }))),
];
const prefixOf = (blocks) => JSON.stringify(blocks.map(({ cache_control, ...block }) => block));

/** A thinking block is bound to all that came before it, and a prefix is cached only up to a mark. */
export function anthropicRules() {
  const [bound, cache] = [new Map(), new Set()];
  return {
    bind: (signature, body) => bound.set(signature, prefixOf(blocksOf(body))),
    breachOf(body) {
      const blocks = blocksOf(body);
      if (blocks.filter(({ cache_control }) => cache_control).length > MOST_CACHE_MARKS) return "Too many cache marks.";
      const isStale = ({ signature }, at) =>
        bound.has(signature) && bound.get(signature) !== prefixOf(blocks.slice(0, at));
      return blocks.some(isStale) ? "The block is bound to a different conversation." : undefined;
    },
    /** How many of the request's blocks come from the cache. */
    cachedBlocks(body) {
      const blocks = blocksOf(body);
      const prefixes = blocks.map((_, at) => prefixOf(blocks.slice(0, at + 1)));
      const count = prefixes.findLastIndex((prefix) => cache.has(prefix)) + 1;
      for (const [at, { cache_control }] of blocks.entries()) if (cache_control) cache.add(prefixes[at]);
      return count;
    },
  };
}

export const blockCount = (body) => blocksOf(body).length;

/** Ollama lists a model, with its context, only once it is loaded. With a null context it has no routes of its own. */
export function ollamaRules(context) {
  const models = [];
  return async (incoming) => {
    if (context === null) return [404, {}];
    if (incoming.url === "/api/ps") return [200, { models }];
    const { model } = await json(incoming);
    models.push({ name: model.includes(":") ? model : `${model}:latest`, context_length: context });
    return [200, { model, done: true, done_reason: "load" }];
  };
}
