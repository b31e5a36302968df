import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { loadConfig } from "../../src/core/config.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { inputSchema } from "../../src/toolbox/declare/schema.ts";
import { connectMcpServers } from "../../src/toolbox/remote/connect.ts";
import { ROOT, scratch } from "../support/files.ts";
import { startHttpServer } from "../support/mcp.ts";

const SECRET = "sk-0123456789/abcdef";
const reference = (name) => `$\{${name}}`;
const other = (...args) => ({
  command: process.execPath,
  args: [join(ROOT, "test", "support", "other-mcp-server.js"), ...args],
  env: { SERVICE_KEY: reference("TEST_SECRET"), REGION: reference("TEST_UNSET:-north-east") },
});

function configured(mcpServers) {
  const path = join(scratch(), "config.json");
  writeFileSync(path, JSON.stringify({ mcpServers }));
  return loadConfig(path).mcpServers;
}

async function open(entries, options) {
  vi.stubEnv("TEST_SECRET", SECRET);
  const { kits, warnings, close } = await connectMcpServers(configured(entries), options);
  onTestFinished(close);
  return { toolbox: openToolbox({ data: [scratch()], out: scratch(), kits }), kits, warnings, close };
}

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

afterEach(() => vi.unstubAllEnvs());

describe("another server's tools", () => {
  test("take references and loose values, and give results that can be referred to", async () => {
    const { toolbox } = await open({ other: { ...other(), type: "stdio", autoApprove: [] } });
    await toolbox.call("multiply", { a: [1, 2, 3], b: 2 });
    expect(await toolbox.call("other__sum", { values: "$r1" })).toMatchObject({ ok: true, id: "r2", value: 12 });
    const echo = await toolbox.call("other__echo_args", { page_size_: "7", at: { x: "$r2" }, code: "007" });
    expect(echo.value).toEqual({ "page[size]": 7, at: { x: 12 }, code: "007" });
    expect((await toolbox.call("multiply", { a: "$r3.at.x", b: "$r2" })).value).toBe(144);
    expect((await toolbox.call("other__sum", { values: ["many"] })).error.message).toContain("expected number[]");
  });

  test("keep their schemas, and get safe and unique names", async () => {
    const { toolbox, kits, warnings } = await open({
      "1 a": other(),
      "1.a": other(),
      off: { ...other(), disabled: true },
    });
    const names = kits.flatMap(({ tools }) => tools.map(({ name }) => name));
    expect([names.length, new Set(names).size]).toEqual([16, 16]);
    for (const name of names) expect(name).toMatch(/^[a-z_]\w{0,63}$/);
    expect((await toolbox.call("_1_a_2__echo_args_2", {})).value).toBe("the other one");
    expect(warnings).toEqual(Array(2).fill(expect.stringContaining("malformed schema: malformed")));
    const sum = toolbox.registry.get("_1_a__sum");
    expect([sum.summary, sum.details]).toEqual(["Adds numbers.", "In any order."]);
    const numbers = { type: "array", items: { type: "number" }, minItems: 1 };
    expect(inputSchema(sum)).toEqual({
      type: "object",
      properties: { values: { anyOf: [numbers, { type: "string" }], description: "The numbers." } },
      required: ["values"],
    });
    const { properties } = inputSchema(toolbox.registry.get("_1_a__echo_args"));
    expect([properties.code.type, properties.limit.anyOf.map(({ type }) => type)]).toEqual([
      "string",
      ["integer", "null", "string"],
    ]);
    expect(properties.at.anyOf[0].properties).toEqual({ x: { type: "number" }, next: {} });
    expect([properties.tags.anyOf[0].items, properties.page_size_.anyOf[0].default]).toEqual([{}, 5]);
  });

  test("get only the variables that their entry names, and end with the run", async () => {
    vi.stubEnv("OPENAI_API_KEY", "the-model-key");
    const { toolbox, close } = await open({ other: other() });
    const { value } = await toolbox.call("other__environment", {});
    expect([value.SERVICE_KEY, value.REGION, value.OPENAI_API_KEY]).toEqual(["[hidden]", "north-east", undefined]);
    await close();
    expect(() => process.kill(value.pid, 0)).toThrow(/ESRCH/);
  });

  test("come over HTTP with a token from the environment", async () => {
    const server = await startHttpServer([], { EARTH_AGENT_MCP_TOKEN: SECRET });
    onTestFinished(server.stop);
    const headers = { Authorization: `Bearer ${reference("env:TEST_SECRET")}` };
    const { toolbox, warnings } = await open({
      far: { type: "http", url: server.url, headers },
      bare: { url: server.url },
    });
    expect(warnings).toEqual([expect.stringMatching(/server bare was left out: HTTP 401/)]);
    expect((await toolbox.call("far__mean", { x: [1, 2] })).value).toMatchObject({ ok: true, value: 1.5 });
    await server.stop();
    expect((await toolbox.call("far__mean", { x: [1] })).error.code).toBe("remote_error");
  });

  test("come from a server that speaks only the 2026 revision", async () => {
    const build = () => {
      const server = new McpServer({ name: "modern", version: "1" });
      server.registerTool("answer", {}, () => ({ content: [{ type: "text", text: "42" }] }));
      return server;
    };
    const url = await listen(toNodeHandler(createMcpHandler(build, { legacy: "reject" })));
    const { toolbox } = await open({ modern: { url } });
    expect((await toolbox.call("modern__answer", {})).value).toBe(42);
  });
});

describe("a server that goes wrong", () => {
  test("at its start is a warning without secrets, and the others still work", async () => {
    const echoing = await listen((request, response) =>
      response.writeHead(500).end(`${request.url} ${request.headers["x-id"]}`),
    );
    const silent = await listen(() => {});
    const { toolbox, warnings } = await open({
      absent: { command: join(scratch(), "no-such-program") },
      crash: other("crash", "--api-key", "literal-key"),
      silent: { ...other("silent"), timeoutSeconds: 0.2 },
      unset: { url: reference("TEST_UNSET") },
      notHttp: { url: reference("TEST_SECRET") },
      echoing: {
        url: `${echoing}/a-long-key-in-the-path?sig=in-the-query`,
        headers: { "x-id": reference("TEST_SECRET") },
      },
      silentHttp: { url: silent, timeoutSeconds: 0.2 },
      silentStream: { type: "sse", url: silent, timeoutSeconds: 0.2 },
      good: other(),
    });
    expect(warnings.slice(0, -1)).toEqual(
      [
        /absent was left out: .*ENOENT/,
        /crash was left out: it has stopped, saying: Error: rejected \[hidden] --api-key,\[hidden]/,
        /silent was left out: it did not answer within 0.2 s/,
        /unset was left out: the environment variable TEST_UNSET is not set/,
        /notHttp was left out: its url is not an http or https address/,
        /echoing was left out: HTTP 500: .*\/\[hidden]\?sig=\[hidden] \[hidden]/,
        /silentHttp was left out: it did not answer/,
        /silentStream was left out: it did not answer/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(warnings.join()).not.toContain(SECRET);
    expect((await toolbox.call("good__sum", { values: [1, 2] })).value).toBe(3);
  });

  test("in a call fails only that step", async () => {
    const { toolbox } = await open({ other: other() });
    const messageFrom = async (name) => {
      const { error } = await toolbox.call(`other__${name}`, {});
      expect(error.code).toBe("remote_error");
      return error.message;
    };
    expect(await messageFrom("refuse")).toBe("other__refuse failed: Bad key [hidden].");
    const controller = new AbortController();
    const hanging = toolbox.call("other__hang", {}, { signal: controller.signal });
    expect((await toolbox.call("other__sum", { values: [1] })).value).toBe(1);
    controller.abort();
    expect((await hanging).error.code).toBe("cancelled");
    expect(await messageFrom("die")).toContain("it has stopped, saying: Error: rejected [hidden]");
    expect(await messageFrom("environment")).toContain("it has stopped");
    expect((await toolbox.call("mean", { x: [1, 3] })).value).toBe(2);
  });

  test("by hanging is given up on", async () => {
    const { toolbox } = await open({ other: other() });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const hanging = toolbox.call("other__hang", {});
    while (vi.getTimerCount() === 0) await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(61_000);
    vi.useRealTimers();
    expect((await hanging).error.message).toContain("did not answer within 60 s");
    expect((await toolbox.call("other__sum", { values: [1] })).value).toBe(1);
  });

  test("is not waited for once the run is cancelled", async () => {
    const { kits, warnings } = await open(
      { silent: { ...other("silent"), timeoutSeconds: 600 } },
      { signal: AbortSignal.timeout(50) },
    );
    expect([kits, warnings.length]).toEqual([[], 1]);
  });

  test("in its entry is an error that names the place", () => {
    expect(() => configured({ x: { args: [] } })).toThrow(/mcpServers.x: give either "command" or "url"/);
    expect(() => configured({ x: { command: "a", args: "b" } })).toThrow(/mcpServers.x.args/);
  });
});
