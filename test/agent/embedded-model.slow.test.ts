import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { askWith } from "../../src/agent/ask.ts";
import { replyGrammar } from "../../src/agent/embedded/grammar.ts";
import { findWeights } from "../../src/agent/embedded/weights.ts";
import { offerTool } from "../../src/agent/offer.ts";
import { connectModel } from "../../src/agent/providers.ts";
import { importOptional } from "../../src/core/optional.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { twoMonths } from "../support/ask.ts";
import { cli } from "../support/cli.ts";
import { HAS_SHARED, SHARED, scratch } from "../support/files.ts";

const GGUF = process.env.EARTH_AGENT_TEST_GGUF;

afterEach(() => vi.unstubAllEnvs());

describe("finding the weights", () => {
  /** A hub whose every file holds its own name. */
  async function hubWith(files) {
    const asked = [];
    const server = createServer(({ url }, response) => {
      asked.push(url);
      if (url === "/api/models/o/m")
        response.end(JSON.stringify({ siblings: files.map((rfilename) => ({ rfilename })) }));
      else if (url.startsWith("/o/m/resolve/main/")) response.end(url.split("/").at(-1));
      else response.writeHead(404).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}`);
    for (const name of ["HF_HUB_OFFLINE", "HF_TOKEN"]) vi.stubEnv(name, "");
    vi.stubEnv("EARTH_AGENT_CACHE", scratch());
    return asked;
  }
  const FILES = ["README.md", "mmproj-Q4_K_M.gguf", "m-IQ8_0.gguf", "m-Q8_0.gguf", "m-Q4_K_M.gguf"];
  const content = async (source, options = {}) => readFileSync(await findWeights(source, options), "utf8");

  test("an id is fetched once, with progress, in the usual or the named quantisation", async () => {
    const [asked, onDownload] = [await hubWith(FILES), vi.fn()];
    expect(await content("o/m", { onDownload })).toBe("m-Q4_K_M.gguf");
    expect(onDownload).toHaveBeenCalled();
    expect(await content("o/m:q8_0")).toBe("m-Q8_0.gguf");
    asked.length = 0;
    expect([await content("o/m"), asked]).toEqual(["m-Q4_K_M.gguf", []]);
  });

  test.each([
    ["o/m:Q2_K", /no GGUF file of that kind.*m-Q8_0/],
    ["o/other", /status 404.*local:FILE/],
    ["models/absent.gguf", /no model file/],
  ])("%s gets a clear error", async (source, message) => {
    await hubWith(FILES);
    await expect(findWeights(source, {})).rejects.toThrow(message);
  });

  test("without the runtime, nothing is downloaded and the error names the command", async () => {
    const asked = await hubWith(FILES);
    const done = await cli(["ask", "Q", "--model", "local:o/m"]);
    expect([done.code, asked]).toEqual([1, []]);
    expect(done.stderr).toContain("earth-agent setup local-model");
  });
});

if (!GGUF) console.warn('Skipped "a real model": EARTH_AGENT_TEST_GGUF is not set.');

describe.skipIf(!GGUF)("a real model", () => {
  test("the grammar of all tools allows valid calls and nothing else", async () => {
    const llama = await (await importOptional("local-model")).getLlama({ build: "never", logLevel: "disabled" });
    onTestFinished(() => llama.dispose());
    const offers = openToolbox()
      .registry.list()
      .map((tool) => offerTool(tool, false));
    const grammar = await llama.createGrammar({ grammar: replyGrammar(offers, false) });
    const allows = (tool, args) => grammar._testText(`{"tool": "${tool}", "arguments": ${args}}`);
    expect([allows("mean", '{"x": [1, -2.5]}'), allows("mean", '{"x": "$r1"}')]).toEqual([true, true]);
    expect([allows("find_files", "{}"), allows("find_files", '{"pattern": "湖*", "season": "winter"}')]).toEqual([
      true,
      true,
    ]);
    expect([allows("maen", '{"x": [1]}'), allows("mean", '{"y": [1]}'), allows("mean", "{}")]).toEqual([
      false,
      false,
      false,
    ]);
    expect([allows("find_files", '{"season": "wet"}'), grammar._testText('{"answer": "3"}')]).toEqual([false, false]);
  });

  test("drives the loop to a valid tool call, and stops when cancelled", { timeout: 300_000 }, async () => {
    const data = [HAS_SHARED ? join(SHARED, "samples", "modis-ndvi-2016") : await twoMonths()];
    // Two tools keep the prompt short. A model of this size is not expected to be right.
    const tools = ["calc_batch_image_mean", "calc_batch_image_max"];
    const controller = new AbortController();
    const onEvent = ({ type }) => type === "model_told" && controller.abort();
    const setting = { model: `local:${GGUF}`, harness: "earth-agent", allTools: true, tools, data, out: scratch() };
    const { steps, reason, usage } = await askWith("What is the mean of each image?", {
      ...setting,
      onEvent,
      signal: controller.signal,
    });
    expect(tools).toContain(steps[0].tool);
    expect(steps[0].args).toHaveProperty("file_list");
    expect(usage.outputTokens).toBeGreaterThan(10);
    expect(reason).toBe("cancelled");
  });

  test("the parser goes first, and the model's reading is checked and marked", { timeout: 300_000 }, async () => {
    const setting = { model: `local:${GGUF}`, data: [await twoMonths()], out: scratch(), contextTokens: 2048 };
    const parsed = await askWith("What is the mean LST?", setting);
    expect([parsed.readBy, parsed.usage.outputTokens]).toEqual(["parser", 0]);
    const { usage, reason, readBy, answer } = await askWith("Kindly eyeball the mean LST", setting);
    expect(usage.outputTokens).toBeGreaterThan(0);
    // A model of this size may well fail the checks.
    expect([reason, readBy, answer]).toBeOneOf([
      ["answered", "model", expect.stringContaining("the model's reading")],
      ["unanswerable", undefined, null],
    ]);
  });

  test("answers in words when it must", { timeout: 300_000 }, async () => {
    const model = await connectModel(`local:${GGUF}`);
    onTestFinished(model.close);
    const messages = [{ role: "user", content: "What is the capital of France?" }];
    const { text, calls } = await model.reply({ messages, tools: [], callable: [], mustAnswer: true });
    expect([text, calls]).toEqual([expect.stringMatching(/\w/), []]);
  });

  test.each([
    ["is no model", () => "GGUF, or so it says"],
    ["was cut short", () => readFileSync(GGUF).subarray(0, 5_000_000)],
  ])("a file that %s gets a clear error", async (_, content) => {
    const path = join(scratch(), "broken.gguf");
    writeFileSync(path, content());
    await expect(askWith("Q", { model: `local:${path}`, out: scratch() })).rejects.toThrow(
      /could not be loaded.*whole GGUF/s,
    );
  });
});
