import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { openToolbox } from "../../src/kits/open.ts";
import { askScript, twoMonths } from "../support/ask.ts";
import { makeRaster } from "../support/files.ts";
import { call, repeatResult } from "../support/model-server.ts";
import { anthropicRules, blockCount } from "../support/provider-rules.ts";

const TOOLS = openToolbox()
  .registry.list()
  .map(({ name }) => name);
const MEAN = call("call_tool", { name: "mean", arguments: { x: [1, 3] } });
const wordy = ({ body }) => ({
  text: "Thinking it over. ".repeat(150),
  ...call("mean", { x: [JSON.stringify(body).length] }),
});

beforeEach(() => {
  for (const name of ["ANTHROPIC", "GOOGLE_GENERATIVE_AI", "OPENAI", "OPENROUTER"])
    vi.stubEnv(`${name}_API_KEY`, "key-0123456789");
});
afterEach(() => vi.unstubAllEnvs());

describe("Claude", () => {
  const model = "anthropic:claude-test";
  let count = 0;
  const thinking = (turn) => (request) => ({
    ...(typeof turn === "function" ? turn(request) : turn),
    reasoning: `SEAL${count++}`,
  });
  const sealsIn = ({ body }) => JSON.stringify(body).match(/SEAL/g)?.length ?? 0;

  test("keeps all its thinking while tools are loaded, and each request is cached for the next", async () => {
    const script = [
      call("load_tools", { names: ["statistics"] }),
      MEAN,
      call("division", { a: 1, b: 2 }),
      repeatResult,
    ];
    const { answer, requests, usage } = await askScript(script.map(thinking), { model, maxSteps: 3 });
    expect([answer, requests.map(sealsIn), usage.inputTokens]).toEqual(["$r2 = 2", [0, 1, 2, 3], 400]);
    expect(requests.slice(1).map(({ cached }) => cached)).toEqual(
      requests.slice(0, -1).map(({ body }) => blockCount(body)),
    );
  });

  test("loses only the thinking that compacting has voided", async () => {
    const script = [...Array(18).fill(wordy), { text: "A" }].map(thinking);
    const { answer, requests, events } = await askScript(script, { model, contextTokens: 14_000 });
    const seals = requests.map(sealsIn);
    expect(answer).toBe("A");
    expect(events.some(({ type }) => type === "memory_compacted")).toBe(true);
    expect(seals.slice(seals.indexOf(0, 1), seals.indexOf(0, 1) + 3)).toEqual([0, 1, 2]);
  });

  test("goes on in a resumed run, also once the summary of the data has changed", async () => {
    const [data, rules] = [await twoMonths(), { anthropic: anthropicRules() }];
    const { run } = await askScript([MEAN, { text: "A" }].map(thinking), { model, rules, data: [data] });
    const followUp = () => askScript([thinking({ text: "B" })], { model: undefined, resume: run, rules });
    expect((await followUp()).requests.map(sealsIn)).toEqual([2]);
    await makeRaster(join(data, "lst_2020-08-01.tif"), [[300, 300]]);
    const { answer, requests } = await followUp();
    expect([answer, requests.map(sealsIn)]).toEqual(["B", [0]]);
  });

  test("is cached through OpenRouter too", async () => {
    const { requests } = await askScript([{ text: "A" }], { model: "openrouter:anthropic/claude-test" });
    expect(requests[0].body.cache_control).toEqual({ type: "ephemeral" });
  });
});

describe("with allTools", () => {
  test("Anthropic gets every schema", async () => {
    const { requests } = await askScript([{ text: "A" }], { model: "anthropic:m", allTools: true });
    expect(requests[0].tools).toEqual(expect.arrayContaining(TOOLS));
  });

  test.each(["openai:m", "google:m", "openrouter:google/gemini-test"])(
    "%s gets as many as it takes, and the rest by name",
    async (model) => {
      const { answer, requests } = await askScript([MEAN, repeatResult], { model, allTools: true });
      expect([answer, requests[0].tools.length]).toEqual(["$r1 = 2", 128]);
      const text = JSON.stringify(requests[0].body);
      expect(TOOLS.filter((name) => !text.includes(name))).toEqual([]);
    },
  );
});

test("Gemini is told each default in words, and gets a result under the name that it called", async () => {
  const { requests } = await askScript([MEAN, repeatResult], { model: "google:m", allTools: true });
  const evi = requests[0].body.tools[0].functionDeclarations.find(({ name }) => name === "calculate_batch_evi");
  expect(JSON.stringify(evi.parameters.properties.G)).toContain("Default 2.5.");
  expect(requests[1].body.contents.at(-1).parts[0].functionResponse.name).toBe("call_tool");
});

test.each([
  ["reports", 4096, undefined, 1],
  ["reports, whatever the user says", 4096, 32_000, 1],
  ["has by default, where it reports none", null, undefined, 0],
])("requests stay within the context that Ollama %s", async (_, ollamaContext, contextTokens, warned) => {
  const warnings = [];
  const options = {
    model: "ollama:m",
    rules: { ollamaContext },
    contextTokens,
    onWarning: (text) => warnings.push(text),
  };
  const { answer, requests } = await askScript([...Array(6).fill(wordy), { text: "A" }], options);
  expect(answer).toBe("A");
  for (const { body } of requests) expect(countTokens(JSON.stringify(body))).toBeLessThan(3600);
  expect(warnings).toEqual(Array(warned).fill(expect.stringMatching(/4,096 tokens.*OLLAMA_CONTEXT_LENGTH/)));
});

test("a large context that Ollama reports is used", async () => {
  const { events } = await askScript([...Array(6).fill(wordy), { text: "A" }], { model: "ollama:m:8b" });
  expect(events.filter(({ type }) => type === "memory_compacted")).toEqual([]);
});
