import { type JSONSchema7, jsonSchema, type ToolSet } from "ai";
import { mapValues } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { alternatives, exactSchema, inputSchema, type JsonSchema } from "../toolbox/schema.ts";
import { describeTool, type ToolDeclaration } from "../toolbox/tool.ts";

/** Without the forms that stand for patterns, references and broadcasting. */
function literalSchema(tool: ToolDeclaration): JsonSchema {
  const schema = inputSchema(tool);
  const properties = mapValues(schema.properties ?? {}, ({ anyOf, ...rest }, name) => {
    const types = alternatives(exactSchema(present(tool.params[name]))).map(({ type }) => type);
    const kept = (anyOf ?? []).filter(({ type }) => types.includes(type) || types.includes(undefined));
    return kept.length > 1 ? { ...rest, anyOf: kept } : { ...rest, ...kept[0] };
  });
  return { ...schema, properties };
}

/** The tools have no `execute`: the loop runs them itself, so that every call is recorded and none is refused early. */
export function offer(tools: readonly ToolDeclaration[], literal = false): ToolSet {
  const entries = tools.map((tool) => {
    const schema = (literal ? literalSchema : inputSchema)(tool) as JSONSchema7;
    return [tool.name, { description: describeTool(tool), inputSchema: jsonSchema(schema), strict: false }];
  });
  return Object.fromEntries(entries);
}
