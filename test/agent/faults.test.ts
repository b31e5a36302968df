import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { replay } from "../../src/run/replay.ts";
import { number } from "../../src/toolbox/declare/params.ts";
import { askScript, twoMonths } from "../support/ask.ts";
import { makeRaster, scratch } from "../support/files.ts";
import { call, repeatResult, scriptedModel } from "../support/model-server.ts";

const fault = (status, message = "No.", headers = {}) => ({ status, headers, body: { error: { message } } });
const MEAN = call("mean", { x: [1, 3] });
const MEANS = call("calc_batch_image_mean", { file_list: "lst_*.tif" });
const ofType = (events, type) => events.filter((event) => event.type === type);
const lastSaid = ({ body }) => body.messages.at(-1).content;

afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

describe("a request that fails", () => {
  test.each([
    ["a rate limit", fault(429)],
    ["a server error", fault(500)],
    ["an overload", fault(529)],
    ["a dropped connection", ({ response }) => void response.destroy()],
    ["a reply cut in half", ({ response }) => void response.writeHead(200).write('{"cho', () => response.destroy())],
    ["a proxy's page", ({ response }) => void response.end("<html>Bad gateway</html>")],
    ["a reply with no choice", { body: { choices: [] } }],
  ])("is sent again after %s", async (_, trouble) => {
    const { answer, events, requests } = await askScript([MEAN, trouble, trouble, repeatResult]);
    expect(answer).toBe("$r1 = 2");
    expect(requests[3].body).toEqual(requests[1].body);
    const [first, second] = ofType(events, "model_retried");
    expect(second.waitMs).toBeGreaterThan(first.waitMs);
  });

  test("is sent again after a time-out, and in the end says which flag allows longer", async () => {
    const { error, events } = await askScript([() => undefined], { timeout: 0.05 });
    expect(ofType(events, "model_retried")).toHaveLength(2);
    expect(error.message).toMatch(/did not reply within.*--timeout/);
  });

  test.each([
    [{ "retry-after": "0.04" }, 40],
    [{ "retry-after-ms": "25", "retry-after": "1" }, 25],
    [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
  ])("waits as %j asks", async (headers, waitMs) => {
    const { events } = await askScript([fault(429, "Slow down.", headers), { text: "A" }]);
    expect(ofType(events, "model_retried")).toMatchObject([{ waitMs }]);
  });

  test.each([
    ["a server that stays down", fault(503), 6, /status 503.*later/],
    ["a wait of an hour", fault(429, "No.", { "retry-after": "3600" }), 1, /status 429/],
    ["a refused key", fault(401), 1, /EARTH_AGENT_API_KEY/],
    ["a key refused as Google does it", fault(400, "API key not valid."), 1, /EARTH_AGENT_API_KEY/],
    ["an empty account", fault(429, "insufficient_quota"), 1, /credit/],
    ["an unknown model", fault(404), 1, /name and address/],
    ["three empty replies", { text: " " }, 3, /neither a call nor an answer/],
  ])("ends clearly after %s, with the steps so far", async (_, trouble, tries, message) => {
    const { reason, error, steps, events, requests } = await askScript([MEAN, trouble]);
    expect([reason, steps.length, requests.length - 1]).toEqual(["failed", 1, tries]);
    expect(error.message).toMatch(message);
    expect(events.at(-1)).toMatchObject({ type: "run_finished", reason: "failed" });
  });

  test("is not waited for once the run is cancelled", async () => {
    const controller = new AbortController();
    const onEvent = ({ type }) => type === "model_retried" && controller.abort();
    const script = [fault(429, "No.", { "retry-after": "200" })];
    expect((await askScript(script, { signal: controller.signal, onEvent })).reason).toBe("cancelled");
  });
});

test.each([
  ["empty", {}, /empty/],
  ["only thought", { text: "<think>Hm.</think>" }, /empty/],
  ["cut off", { text: "It is 3", finish: "length" }, /cut off/],
  ["a call as text", { text: '<tool_call>{"name": "mean"}</tool_call>' }, /did not run/],
])("a reply that is %s is asked for again", async (_, reply, reminder) => {
  const { answer, requests } = await askScript([reply, { text: "A" }]);
  expect(answer).toBe("A");
  expect(lastSaid(requests[1])).toMatch(reminder);
});

describe("a budget", () => {
  const untilStopped = (turn) => (request) =>
    request.body.tool_choice === "none" ? repeatResult(request) : turn(request);
  const endless = untilStopped(({ results }) => call("mean", { x: [results.length] }));

  test.each([
    ["step_limit", { maxSteps: 2 }, 2],
    ["token_limit", { maxTokens: 300 }, 3],
    ["time_limit", { maxSeconds: 0 }, 1],
  ])("ends in a marked answer at the %s", async (reason, budget, count) => {
    const result = await askScript([endless], budget);
    expect(result).toMatchObject({ reason, forced: true, answer: `$r${count} = ${count - 1}` });
    expect(lastSaid(result.requests.at(-1))).toMatch(/final answer/);
    expect(await replay(result.run, { out: scratch() })).toMatchObject({ identical: true, reason, forced: true });
  });

  test("is not needed to stop a model that repeats itself", async () => {
    const { reason, forced, requests } = await askScript([untilStopped(() => MEAN)]);
    expect([reason, forced, requests.length]).toEqual(["repetition", true, 5]);
    expect(requests[2].results[1]).toContain("repeats the call $r1");
  });
});

describe("memory", () => {
  const wordy = ({ body }) => ({
    text: "Thinking it over. ".repeat(150),
    ...call("mean", { x: [JSON.stringify(body).length] }),
  });
  const isPaired = ({ body: { messages } }) =>
    messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)).join() ===
    messages.flatMap(({ tool_call_id }) => tool_call_id ?? []).join();

  test("is compacted before the context fills, and keeps the question and every id", async () => {
    const script = [MEANS, ...Array(12).fill(wordy), call("max_value_and_index", { x: "$r1" }), repeatResult];
    const { answer, events, requests } = await askScript(script, { contextTokens: 8000, question: "Which month?" });
    expect(answer).toContain("[311.25,1] (2020-07-01)");
    expect(ofType(events, "memory_compacted").length).toBeGreaterThan(0);
    const { countTokens } = await import("gpt-tokenizer/encoding/o200k_base");
    for (const request of requests) expect(countTokens(JSON.stringify(request.body))).toBeLessThan(7000);
    expect(requests.every(isPaired)).toBe(true);
    expect(requests.at(-1).body.messages[1].content).toMatch(
      /\$r1 = calc_batch_image_mean.*The question: Which month\?$/s,
    );
  });

  test("is compacted when the server says that it is too long", async () => {
    const tooLong = fault(400, "This model's maximum context length is 4096 tokens.");
    const { answer, requests } = await askScript([wordy, wordy, wordy, tooLong, { text: "A" }]);
    expect(answer).toBe("A");
    expect(requests[4].body.messages.length).toBeLessThan(requests[3].body.messages.length);
    expect((await askScript([wordy, wordy, tooLong])).error.message).toMatch(/larger context/);
  });
});

describe("the calls of one turn", () => {
  test("run at once, and each result goes to its own call", async () => {
    // The first call can end only after the second has begun.
    let release = (_value) => {};
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const run = ({ n }) =>
      (n === 1 ? released.then(() => new Promise(setImmediate)) : Promise.resolve(release(0))).then(() => 10 * n);
    const kits = [{ name: "own", summary: "", tools: [{ name: "meet", summary: "", params: { n: number("") }, run }] }];
    const calls = [1, 2].map((n) => ({ id: "same", tool: "meet", args: { n } }));
    const { requests, steps, events } = await askScript([{ calls }, { text: "A" }], { kits });
    const [, , { tool_calls }, ...results] = requests[1].body.messages;
    expect(ofType(events, "tool_finished").map(({ outcome }) => outcome.value)).toEqual([20, 10]);
    expect(steps.map(({ outcome }) => outcome.value)).toEqual([10, 20]);
    expect(results.map(({ content }) => content.split("\n")[0])).toEqual(["$r1 = 10", "$r2 = 20"]);
    expect(new Set(tool_calls.map(({ id }) => id)).size).toBe(2);
    expect(results.map(({ tool_call_id }) => tool_call_id)).toEqual(tool_calls.map(({ id }) => id));
  });

  test("wait for the results and files that they need, in whichever order they came", async () => {
    const calls = [
      { tool: "load_tools", args: { names: ["mean"] } },
      { tool: "calculate_batch_frp", args: { input_frp_paths: "lst_2020-06-01.tif", output_paths: "fire.tif" } },
      { tool: "mean", args: { x: "$r3" } },
      { tool: "calc_batch_image_max", args: { file_list: "fire*.tif" } },
      { tool: "mean", args: { x: "$r4" } },
    ];
    const { steps, run } = await askScript([{ calls }, { text: "A" }]);
    expect(steps.slice(1).map(({ outcome }) => outcome.value ?? outcome.error.code)).toEqual([
      255,
      [255],
      "bad_reference",
    ]);
    expect((await replay(run, { out: scratch() })).identical).toBe(true);
  });
});

describe("reasoning goes back unchanged", () => {
  const thinking = { ...MEAN, reasoning: "SEAL" };
  const details = [{ type: "reasoning.encrypted", data: "SEAL" }];
  const signed = { extra_content: { google: { thought_signature: "SEAL" } } };

  test.each([
    ["deepseek", "DEEPSEEK_API_KEY", thinking, '"reasoning_content":"SEAL"'],
    ["anthropic", "ANTHROPIC_API_KEY", thinking, '"signature":"SEAL"'],
    ["google", "GOOGLE_GENERATIVE_AI_API_KEY", thinking, '"thoughtSignature":"SEAL"'],
    ["openrouter", "OPENROUTER_API_KEY", { ...MEAN, fields: { reasoning_details: details } }, JSON.stringify(details)],
    [
      "compatible",
      "EARTH_AGENT_API_KEY",
      { calls: [{ ...MEAN.calls[0], fields: signed }] },
      '"thought_signature":"SEAL"',
    ],
  ])("to %s, also from a record", async (provider, variable, turn, field) => {
    vi.stubEnv(variable, "key-0123456789");
    const { run, requests } = await askScript([turn, fault(404)], { model: `${provider}:m` });
    const again = await askScript([repeatResult], { model: undefined, resume: run, question: "" });
    for (const { body } of [requests[1], again.requests[0]]) expect(JSON.stringify(body)).toContain(field);
    expect(again.answer).toBe("$r1 = 2");
  });

  test("to OpenAI's Responses API", async () => {
    const [server, realFetch] = [await scriptedModel([thinking, repeatResult]), fetch];
    vi.stubEnv("OPENAI_API_KEY", "key-0123456789");
    vi.stubEnv("OPENAI_BASE_URL", undefined);
    vi.stubGlobal("fetch", (url, init) => realFetch(new URL(new URL(url).pathname, server.url), init));
    const { answer } = await askScript([], { model: "openai:gpt-5", baseUrl: undefined });
    const { format, body } = server.requests[1];
    expect([answer, format, body.store]).toEqual(["$r1 = 2", "responses", false]);
    expect(body.input).toContainEqual(expect.objectContaining({ type: "reasoning", encrypted_content: "SEAL" }));
  });
});

describe("resuming", () => {
  const turn = { calls: [MEANS.calls[0], { tool: "mean", args: { x: "$r1" } }] };

  test("finishes a turn wherever the process was killed, and repeats no finished call", async () => {
    const { run } = await askScript([turn, repeatResult]);
    const path = join(run, "run.jsonl");
    const lines = readFileSync(path, "utf8").trimEnd().split("\n");
    for (let kept = 1; kept < lines.length; kept++) {
      writeFileSync(path, `${lines.slice(0, kept).join("\n")}\n${lines[kept].slice(0, 20)}`);
      const script = [(request) => (request.results.length > 0 ? repeatResult(request) : turn)];
      const { answer, events, steps } = await askScript(script, { resume: run, question: "" });
      expect([answer, steps.length, ofType(events, "tool_finished").length]).toEqual(["$r2 = 306.25", 2, 2]);
    }
    expect((await replay(run, { out: scratch() })).identical).toBe(true);
  });

  test("makes a cancelled call again under its id", async () => {
    const controller = new AbortController();
    const onEvent = ({ type }) => type === "tool_started" && controller.abort();
    const { run, reason } = await askScript([turn], { signal: controller.signal, onEvent });
    expect(reason).toBe("cancelled");
    expect((await askScript([repeatResult], { resume: run, question: "" })).answer).toBe("$r2 = 306.25");
    expect((await replay(run, { out: scratch() })).identical).toBe(true);
  });

  test("is refused where the data changed, the run is answered, or its server's address is missing", async () => {
    const data = await twoMonths();
    const { run } = await askScript([MEANS, repeatResult], { data: [data] });
    await expect(askScript([], { resume: run, question: "" })).rejects.toThrow(/has its answer/);
    await expect(askScript([], { resume: run, baseUrl: undefined })).rejects.toThrow(/--base-url again/);
    await makeRaster(join(data, "lst_2020-06-01.tif"), [[1, 2]]);
    await expect(askScript([], { resume: run })).rejects.toThrow(/changed.*lst_2020-06-01.tif/);
    appendFileSync(join(run, "run.jsonl"), "nonsense\n{}\n");
    await expect(askScript([], { resume: run })).rejects.toThrow(/damaged at line/);
  });
});
