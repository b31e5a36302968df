import { mapValues } from "../../core/collections.ts";
import { alternatives, type JsonSchema } from "../../toolbox/declare/schema.ts";

/** The SDK sends Gemini none of these keywords, so they are said in words. */
const SPELLED_OUT = { default: "Default", minimum: "At least", maximum: "At most" } as const;

const isFreeForm = ({ type, properties }: JsonSchema): boolean => type === "object" && !properties;

function oneType(schema: JsonSchema): JsonSchema {
  const { description, items, properties } = schema;
  const facts = Object.entries(SPELLED_OUT).flatMap(([keyword, words]) => {
    const value = schema[keyword as keyof typeof SPELLED_OUT];
    return value === undefined ? [] : `${words} ${JSON.stringify(value)}.`;
  });
  return {
    ...schema,
    description: [description ?? [], facts].flat().join(" ") || undefined,
    items: items && schemaForGemini(items),
    properties: properties && mapValues(properties, schemaForGemini),
  };
}

/** Vertex takes no keyword beside `anyOf`, so each alternative gets them. */
export function schemaForGemini(schema: JsonSchema): JsonSchema {
  const { anyOf, oneOf, ...shared } = schema;
  const all = alternatives(schema).filter(({ type }) => type !== "null");
  // Gemini tends to leave an object of unnamed properties empty. JSON text is read as one.
  const takesText = all.some(({ type, enum: words }) => type === "string" && !words);
  const options = all
    .filter((option) => !(takesText && isFreeForm(option)))
    .map((each) => oneType({ ...shared, ...each }));
  return options.length > 1 ? { anyOf: options } : (options[0] ?? shared);
}
