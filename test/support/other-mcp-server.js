// Another MCP server on stdio, written without the SDK so that it can misbehave. Its argument says how.
import { createInterface } from "node:readline";

const mode = process.argv[2];
const text = (words, isError) => ({ content: [{ type: "text", text: words }], isError });
const numbers = { type: "array", items: { type: "number" }, minItems: 1, description: "The numbers." };
const point = { type: "object", properties: { x: { type: "number" }, next: { $ref: "#/$defs/Point" } } };

const TOOLS = {
  sum: {
    description: "Adds numbers.\nIn any order.",
    schema: { properties: { values: numbers }, required: ["values"] },
    run: ({ values }) => ({ content: [], structuredContent: { result: values.reduce((a, b) => a + b) } }),
  },
  "echo.args": {
    schema: {
      properties: {
        "page[size]": { type: "integer", default: 5 },
        at: { $ref: "#/$defs/Point" },
        tags: { type: "array" },
        limit: { anyOf: [{ type: "integer" }, { type: "null" }], default: null },
      },
      anyOf: [{ properties: { code: { type: "string" } }, required: ["code"] }, { required: ["at"] }],
      $defs: { Point: point },
    },
    run: (args) => text(JSON.stringify(args)),
  },
  "echo/args": { run: () => text("the other one") },
  ["long".repeat(30)]: { run: () => text("long") },
  malformed: { schema: { properties: { x: { anyOf: 5 } } } },
  environment: { run: () => text(JSON.stringify({ ...process.env, pid: process.pid })) },
  refuse: { run: () => text(`Bad key ${process.env.SERVICE_KEY}`, true) },
  hang: { run() {} },
  die: { run: die },
};

function die() {
  process.stderr.write(`Error: rejected ${process.env.SERVICE_KEY} ${process.argv.slice(3)}\n`, () => process.exit(1));
}

const METHODS = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "other", version: "1" },
  }),
  "tools/list": () => ({
    tools: Object.entries(TOOLS).map(([name, { description, schema }]) => ({
      name,
      description,
      inputSchema: { type: "object", ...schema },
    })),
  }),
  "tools/call": ({ name, arguments: args }) => TOOLS[name].run(args),
};

if (mode === "crash") die();
else {
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params } = JSON.parse(line);
    const result = mode === "silent" ? undefined : METHODS[method]?.(params);
    if (result) console.log(`A stray log line\n${JSON.stringify({ jsonrpc: "2.0", id, result })}`);
  }
}
