import Ajv from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { openToolbox } from "../../src/kits/open.ts";
import { shaped } from "../../src/toolbox/declare/params.ts";
import { inputSchema } from "../../src/toolbox/declare/schema.ts";
import { scratch } from "../support/files.ts";
import { connect, stdioTransport } from "../support/mcp.ts";

const ajv = new Ajv({ strict: false });

/** The fields of the Gemini API's Schema object. It refuses a request with any other. */
const GEMINI_FIELDS =
  /^(type|format|title|description|nullable|enum|(min|max)(Items|Properties|Length|imum)|properties|required|pattern|example|anyOf|propertyOrdering|default|items)$/;

function nodesOf(schema) {
  const children = [Object.values(schema.properties ?? {}), schema.items ?? [], schema.anyOf ?? []].flat();
  return [schema, ...children.flatMap(nodesOf)];
}

const everywhere = (holds) => (tool) => nodesOf(tool.inputSchema).every(holds);

/** What the providers demand of a function outside their strict modes, from their references and their refusals. */
const RULES = {
  "all: a name of at most 64 letters, digits, _ and -": ({ name }) => /^[a-zA-Z_][\w-]{0,63}$/.test(name),
  "all: an object at the top": ({ inputSchema: { type, properties } }) => type === "object" && Boolean(properties),
  "Anthropic: valid under draft 2020-12": (tool) => ajv.validateSchema(tool.inputSchema),
  "OpenAI, Anthropic: no union at the top": (tool) =>
    !["anyOf", "oneOf", "allOf", "enum", "not"].some((keyword) => keyword in tool.inputSchema),
  "Anthropic, Gemini: plain parameter names": (tool) =>
    Object.keys(tool.inputSchema.properties ?? {}).every((name) => /^[a-zA-Z_]\w{0,63}$/.test(name)),
  "OpenAI, Gemini: arrays have items": everywhere(({ type, items }) => type !== "array" || Boolean(items)),
  "Gemini: known fields only": everywhere((node) => Object.keys(node).every((key) => GEMINI_FIELDS.test(key))),
  "Gemini: one type, or anyOf": everywhere(({ type, anyOf }) => (anyOf ? !type : typeof type === "string")),
  "Gemini: choices are text": everywhere(
    (node) => !node.enum || node.enum.every((word) => word && typeof word === "string"),
  ),
  "Gemini: what is required is declared": everywhere(({ required = [], properties = {} }) =>
    required.every((name) => name in properties),
  ),
};

const brokenBy = (tool) => Object.keys(RULES).filter((rule) => !RULES[rule](tool));
const taking = (x, name = "x") => ({ name: "tool", inputSchema: { type: "object", properties: { [name]: x } } });

describe("schemas", () => {
  test("of every tool that the server lists suit OpenAI, Anthropic and Gemini", async () => {
    const client = await connect(stdioTransport(["--kits", "all"]));
    const { tools } = await client.listTools();
    await client.close();
    const declared = openToolbox({ data: [scratch()] }).registry.list();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(declared.map(({ name }) => name)));
    expect(tools.flatMap((tool) => brokenBy(tool).map((rule) => `${tool.name} breaks "${rule}"`))).toEqual([]);
  });

  test.each([
    ["a tuple", z.tuple([z.number(), z.string()]), [1, "a"]],
    ["a record", z.record(z.string(), z.number()), { a: 1 }],
    ["an exclusive bound", z.number().positive(), 1],
    ["a choice of numbers", z.literal([4, 8]), 8],
    ["a list of anything", z.array(z.unknown()), [1, "a", true]],
    [
      "a tagged union",
      z.discriminatedUnion("is", [z.object({ is: z.literal("a") }), z.object({ is: z.literal("b") })]),
      { is: "b" },
    ],
  ])("are made portable for %s, and still accept its values", (_, shape, value) => {
    const { $schema, ...asDeclared } = z.toJSONSchema(shape);
    expect(brokenBy(taking(asDeclared))).not.toEqual([]);
    const schema = inputSchema({ params: { x: shaped("A value.", () => shape) } });
    expect(brokenBy({ name: "tool", inputSchema: schema })).toEqual([]);
    expect([value, "$r1"].map((x) => ajv.validate(schema, { x }))).toEqual([true, true]);
  });

  test("can break each of the rules", () => {
    const text = { type: "string" };
    const faulty = [
      { ...taking(text), name: "a.b" },
      { name: "tool", inputSchema: text },
      taking({ type: "float" }),
      { name: "tool", inputSchema: { anyOf: [taking(text).inputSchema] } },
      taking(text, "page[size]"),
      taking({ type: "array" }),
      taking({ type: "object", additionalProperties: text }),
      taking({ type: ["string", "null"] }),
      taking({ type: "integer", enum: [4, 8] }),
      taking({ type: "object", required: ["y"] }),
    ];
    expect(faulty.map(brokenBy)).toEqual(Object.keys(RULES).map((rule) => expect.arrayContaining([rule])));
  });
});
