import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { decode } from "fast-png";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { range } from "../../src/core/collections.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { BIN, cli } from "../support/cli.ts";
import { describeShared, describeWithPython, HAS_SHARED, makeRaster, ROOT, SHARED, scratch } from "../support/files.ts";
import { daysFrom } from "../support/many-files.ts";
import { connect, httpTransport, REVISIONS, startHttpServer, stdioTransport } from "../support/mcp.ts";

const root = scratch();
const [data, out, elsewhere] = ["data", "out", "elsewhere"].map((name) => join(root, name));
const LANDSAT = join(SHARED, "samples", "landsat8-c2l2-colombia");
const FLAGS = ["--data", data, "--out", out, ...(HAS_SHARED ? ["--data", LANDSAT] : [])];
const TOKEN = "a-token-for-this-test";
/** Billions of pixels, so the call is always cancelled long before its end. */
const LONG_CALL_FILES = 250;
const longCall = (folder) => ({
  input_frp_paths: Array(LONG_CALL_FILES).fill("large.tif"),
  output_paths: range(LONG_CALL_FILES).map((index) => `${folder}/${index}.tif`),
});
const http = { url: "", stop: async () => null };

beforeAll(async () => {
  for (const month of [1, 2, 3]) {
    await makeRaster(join(data, `nir_2020-0${month}-01.tif`), [[0.125 * (month + 1), 0.125 * (month + 1)]]);
    await makeRaster(join(data, `red_2020-0${month}-01.tif`), [[0.125, 0.125]]);
  }
  await makeRaster(join(data, "large.tif"), [new Uint8Array(3000 * 3000)], {
    width: 3000,
    type: "uint8",
    compressed: true,
  });
  await makeRaster(join(elsewhere, "private.tif"), [[7]]);
  mkdirSync(out);
  Object.assign(http, await startHttpServer(FLAGS));
});
afterAll(async () => expect(await http.stop()).toBe(0));

const DOORS = ["stdio", "HTTP"].flatMap((door) => Object.keys(REVISIONS).map((revision) => [door, revision]));
const textOf = ({ content }) => content[0].text;
const ndviOf = (month, rest) => ({
  input_nir_paths: `nir_2020-0${month}-01.tif`,
  input_red_paths: `red_2020-0${month}-01.tif`,
  ...rest,
});

describe.each(DOORS)("the official client over %s, revision %s", (door, revision) => {
  let client = null;
  beforeAll(async () => {
    client = await connect(door === "stdio" ? stdioTransport(FLAGS) : httpTransport(http.url), revision);
  });
  afterAll(() => client.close());

  test("lists a compact set, with annotations and instructions", async () => {
    const { tools } = await client.listTools();
    const annotations = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations.readOnlyHint]));
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    expect(tools).toHaveLength(23);
    expect(Object.keys(annotations)).toEqual(
      expect.arrayContaining(["query", "spectral_index", "band_math", "zonal_statistics"]),
    );
    expect(annotations).toMatchObject({
      mean: true,
      search_tools: true,
      calculate_batch_ndvi: false,
      call_tool: false,
    });
    expect(client.getInstructions()).toContain('"$r1"');
  });

  test("chains patterns and references", async () => {
    expect(textOf(await client.reply("summarize_data", {}))).toContain(
      "{nir,red}_*.tif: 3 files each; 2020-01-01 to 2020-03-01",
    );
    const ndvi = await client.call("calculate_batch_ndvi", { input_nir_paths: "nir_*", input_red_paths: "red_*" });
    expect(ndvi.id).toMatch(door === "HTTP" && revision > "2026" ? /^r\d{12}$/ : /^r1$/);
    const means = await client.call("calc_batch_image_mean", { file_list: `$${ndvi.id}` });
    const reply = await client.reply("mean", { x: `$${means.id}[1:]` });
    expect(reply.structuredContent).toMatchObject({
      ok: true,
      value: expect.closeTo(0.55, 6),
      outputs: [],
      warnings: [],
    });
    expect(textOf(reply)).toBe(`$${reply.structuredContent.id} = 0.55`);
    expect(client.errors).toEqual([]);
  });

  describeShared("on real data", () => {
    test("runs a three-step analysis, with the result that the library gives", async () => {
      const analyse = async (caller) => {
        const masked = await caller.call("apply_cloud_mask", {
          sr_band_path: "*_ST_B10.TIF",
          qa_pixel_path: "*_QA_PIXEL.TIF",
        });
        const kelvin = await caller.call("calc_batch_image_mean", { file_list: `$${masked.id}` });
        return caller.call("kelvin_to_celsius", { kelvin: `$${kelvin.id}[0]` });
      };
      const { value, unit } = await analyse(openToolbox({ data: [LANDSAT], out: scratch() }));
      expect(await analyse(client)).toMatchObject({ ok: true, value, unit });
      // The mean of the clear pixels, by rasterio and NumPy.
      expect([value, unit]).toEqual([expect.closeTo(35.197387, 3), "°C"]);
    });
  });

  test("passes loose calls and unlisted tools to the toolbox", async () => {
    expect((await client.call("percentage_change", { a: "4", b: "5" })).value).toBe(25);
    const single = { input_nir_path: "nir_2020-01-01.tif", input_red_path: "red_2020-01-01.tif" };
    expect((await client.call("calculate_ndvi", single)).outputs).toHaveLength(1);
    for (const form of [{ arguments: { a: 2, b: 3 } }, { arguments: '{"a": 2, "b": "3"}' }, { a: 2, b: 3 }])
      expect((await client.call("call_tool", { name: "multiply", ...form })).value).toBe(6);
  });

  test.each([
    ["meen", {}, "unknown_tool"],
    ["mean", undefined, "bad_argument"],
    ["mean", { x: "$r999" }, "bad_reference"],
    ["call_tool", {}, "bad_argument"],
    ["call_tool", { name: "mean", arguments: "[" }, "bad_argument"],
  ])("answers %s %j with a failed outcome", async (name, args, code) => {
    const reply = await client.reply(name, args);
    expect(reply).toMatchObject({ isError: true, structuredContent: { ok: false, error: { code } } });
    expect(textOf(reply)).toContain(reply.structuredContent.error.message);
  });

  test("receives progress, and a cancelled call stops and leaves no partial file", async () => {
    const [controller, steps, folder] = [new AbortController(), [], `cancelled-${door}-${revision}`];
    const onprogress = (step) => steps.push(step) === 2 && controller.abort();
    const args = longCall(folder);
    await expect(
      client.reply("calculate_batch_frp", args, { signal: controller.signal, onprogress }),
    ).rejects.toThrow();
    expect(steps[0].progress).toBeLessThan(steps[1].progress);
    expect(steps[1].progress).toBeLessThan(steps[1].total);
    // While the call runs, it always has a file in the making.
    const files = () => readdirSync(join(out, folder));
    await vi.waitFor(() => expect(files().filter((name) => name.endsWith(".partial"))).toEqual([]), 50_000);
    expect(files().length).toBeLessThan(LONG_CALL_FILES);
    expect((await client.call("mean", { x: [1, 3] })).value).toBe(2);
  });

  test("keeps twenty concurrent calls apart", async () => {
    const chains = range(20).map(async (index) => {
      const { id } = await client.call("calculate_batch_ndvi", ndviOf(1 + (index % 3)));
      return (await client.call("calc_batch_image_mean", { file_list: `$${id}` })).value[0];
    });
    expect(await Promise.all(chains)).toEqual(
      range(20).map((index) => expect.closeTo([1 / 3, 0.5, 0.6][index % 3], 6)),
    );
  });

  test("is refused a request that is too large or too deep, and goes on", async () => {
    await expect(client.reply("mean", { x: "1,".repeat(2_100_000) })).rejects.toThrow(/4000000|413/);
    const deep = JSON.parse(`${"[".repeat(500)}1${"]".repeat(500)}`);
    expect((await client.call("mean", { x: deep })).error.code).toBe("too_large");
    expect((await client.call("mean", { x: [1, 3] })).value).toBe(2);
    client.errors.length = 0;
  });

  // The later revision has no ping.
  test.runIf(revision === "2025-11-25")("has its pings answered while twenty calls are at work", async () => {
    const squares = { input_list: range(720).map((step) => step ** 2), indexes: range(720) };
    const { id } = await client.call("get_list_object_via_indexes", squares);
    let unfinished = 20;
    const calls = range(20).map(async (start) => {
      const { value } = await client.call("sens_slope", { x: `$${id}[${start}:${start + 700}]` });
      unfinished--;
      return value[0];
    });
    // A call that fails must not leave the pings going.
    const all = Promise.all(calls).finally(() => {
      unfinished = 0;
    });
    const unfinishedAtPings = new Set();
    while (unfinished > 0) await client.ping().then(() => unfinishedAtPings.add(unfinished));
    // The slope between the squares of i and j is i + j.
    expect(await all).toEqual(range(20).map((start) => 2 * start + 699));
    expect(unfinishedAtPings.size).toBeGreaterThan(4);
  });

  test("gets a bulky result as a summary and a link that it can read", async () => {
    const reply = await client.reply("multiply", { a: range(2000), b: Math.PI });
    expect(JSON.stringify(reply).length).toBeLessThan(3000);
    expect(reply.structuredContent.value).toMatch(/^Summary: .*more/);
    const { contents } = await client.readResource({
      uri: reply.content.find(({ type }) => type === "resource_link").uri,
    });
    const stored = JSON.parse(contents[0].text);
    expect([stored.version, stored.value]).toEqual([1, range(2000).map((a) => a * Math.PI)]);
    const last = await client.call("multiply", { a: `$${reply.structuredContent.id}[-1]`, b: 1 });
    expect(last.value).toBe(stored.value.at(-1));
  });
});

describe("one client", () => {
  let client = null;
  beforeAll(async () => {
    client = await connect(stdioTransport(["--data", data, "--out", out]));
  });
  afterAll(() => client.close());

  test("finds and reads about a tool that is not listed", async () => {
    expect(textOf(await client.reply("search_tools", { query: "the ratio of burns" }))).toMatch(
      /^calculate_batch_nbr\(/,
    );
    expect(textOf(await client.reply("search_tools", { kit: "analysis" }))).toContain("sens_slope: ");
    expect(textOf(await client.reply("describe_tools", { names: "division" }))).toMatch(
      /^division\(a: number.*\n.*divisor/,
    );
  });

  test("gets a bounded picture with its legend", async () => {
    const { content } = await client.reply("preview_raster", { path: "large.tif", size: "100", range: [0, 1] });
    expect(content[0].text).toContain("large.tif: Band 1 in the viridis colour map, scaled from 0 to 1");
    expect(decode(Buffer.from(content[1].data, "base64"))).toMatchObject({ width: 100, height: 100 });
    expect((await client.call("preview_raster", { path: "*.tif" })).error.code).toBe("bad_argument");
  });

  test("gets a query's one number as it is, however long the series behind it", async () => {
    await makeRaster(
      join(out, "bands.tif"),
      range(150).map((band) => [band]),
    );
    const dates = JSON.stringify(daysFrom("2020-01-01", 150, 1));
    const reply = await client.reply("query", {
      expression: `t = files("bands.tif", dates=${dates}).mean(space); t.max(time)`,
    });
    expect(reply.structuredContent).toMatchObject({ value: 149, storedIn: expect.any(String) });
    expect(JSON.stringify(reply.structuredContent).length).toBeLessThan(16_000);
  });

  test("gets a figure as an image, and can page through a result", async () => {
    const { id } = (await client.callTool({ name: "query", arguments: { expression: "nir.mean(space)" } }))
      .structuredContent;
    const page = await client.callTool({ name: "show_result", arguments: { result: `$${id}`, from: 2 } });
    expect(textOf(page)).toMatch(/3 items\n\[2\] 2020-03-01: 0.5$/);
    const { content } = await client.callTool({ name: "draw_map", arguments: { image_path: "nir_2020-01-01.tif" } });
    expect(decode(Buffer.from(content.find(({ type }) => type === "image").data, "base64")).width).toBeGreaterThan(100);
  });

  test("previews several variables without a warning of mixed units", async () => {
    await makeRaster(join(data, "counts.tif"), [[5000, 6000]], { type: "int16" });
    const { content } = await client.reply("preview_raster", { path: ["counts.tif", "nir_2020-01-01.tif"] });
    expect([content.length, content[0].text]).toEqual([3, expect.not.stringContaining("Mixed units")]);
  });

  describe("is refused", () => {
    beforeAll(() => {
      symlinkSync(join(elsewhere, "private.tif"), join(data, "link.tif"));
      symlinkSync(elsewhere, join(data, "linked"));
      symlinkSync(join(elsewhere, "absent.tif"), join(data, "dangling.tif"));
      symlinkSync(elsewhere, join(out, "exit"));
      symlinkSync(data, join(out, "back"));
      symlinkSync(join(elsewhere, "private.tif"), join(out, "link-out.tif"));
      symlinkSync(join(elsewhere, "new.tif"), join(out, "dangling-out.tif"));
      symlinkSync(join(elsewhere, "new"), join(out, "dangling-folder"));
    });

    test.each([
      "../elsewhere/private.tif",
      "../elsewhere/*.tif",
      "ELSEWHERE/private.tif",
      "ELSEWHERE/*.tif",
      "link.tif",
      "linked/private.tif",
      "linked/*",
      "dangling.tif",
    ])("the input %s", async (name) => {
      const path = name.replace("ELSEWHERE", elsewhere);
      expect((await client.call("calc_batch_image_mean", { file_list: path })).error.code).toBe("forbidden_path");
      expect((await client.call("preview_raster", { path })).error.code).toBe("forbidden_path");
    });

    test.each([
      "../elsewhere/new.tif",
      "ELSEWHERE/new.tif",
      "exit/new.tif",
      "link-out.tif",
      "dangling-out.tif",
      "dangling-folder/new.tif",
      "back/nir_2020-01-01.tif",
      "../data/nir_2020-01-01.tif",
    ])("the output %s", async (name) => {
      const { error } = await client.call(
        "calculate_batch_ndvi",
        ndviOf(1, { output_paths: name.replace("ELSEWHERE", elsewhere) }),
      );
      expect([error?.code, readdirSync(elsewhere)]).toEqual(["forbidden_path", ["private.tif"]]);
    });

    test("an output that is an input", async () => {
      const { id, outputs } = await client.call("calculate_batch_ndvi", ndviOf(1, { output_paths: "own.tif" }));
      const before = readFileSync(outputs[0]);
      const { error } = await client.call(
        "calculate_batch_ndvi",
        ndviOf(1, { input_nir_paths: `$${id}`, output_paths: "own.tif" }),
      );
      expect(error).toMatchObject({
        code: "forbidden_path",
        message: expect.stringContaining("an input of this call"),
      });
      expect(readFileSync(outputs[0])).toEqual(before);
    });

    test("a summary or a resource from outside", async () => {
      expect((await client.call("summarize_data", { folder: "linked" })).error.code).toBe("forbidden_path");
      const files = [join(elsewhere, "private.tif"), join(out, "link-out.tif"), out].map(
        (path) => pathToFileURL(path).href,
      );
      for (const uri of [...files, `${pathToFileURL(out)}/../elsewhere/private.tif`, "output:x"])
        await expect(client.readResource({ uri })).rejects.toThrow(/not a file under the output folder/);
    });
  });
});

describe.each(Object.keys(REVISIONS))("two clients of revision %s over HTTP", (revision) => {
  test("never get each other's result under an id", async () => {
    const [first, second] = await Promise.all([1, 2].map(() => connect(httpTransport(http.url), revision)));
    const own = await first.call("mean", { x: [1] });
    const { error } = await second.call("mean", { x: "$r1" });
    expect([error.code, error.message.includes(own.id) && own.id !== "r1"]).toEqual(["bad_reference", false]);
    await second.call("mean", { x: [2] });
    expect((await first.call("mean", { x: `$${own.id}` })).value).toBe(1);

    const made = await Promise.all([first, second].map((client) => client.call("calculate_batch_ndvi", ndviOf(2))));
    expect(made[0].outputs).not.toEqual(made[1].outputs);

    const replaced = await first.call("calculate_batch_ndvi", ndviOf(1, { output_paths: "same.tif" }));
    const latest = await second.call("calculate_batch_ndvi", ndviOf(2, { output_paths: "same.tif" }));
    expect((await first.call("calc_batch_image_mean", { file_list: `$${replaced.id}` })).error.message).toMatch(
      /has been replaced/,
    );
    expect((await second.call("calc_batch_image_mean", { file_list: `$${latest.id}` })).value).toEqual([0.5]);
    await Promise.all([first.close(), second.close()]);
  });
});

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-03-26", capabilities: {}, clientInfo: { name: "test", version: "1" } },
});

describe("the HTTP server", () => {
  async function statusOf(url, extra, body = INITIALIZE) {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...extra };
    const [response] = await once(request(url, { method: "POST", headers, agent: false }).end(body), "response");
    response.on("error", () => {}).resume();
    return response.statusCode;
  }

  test.each([
    [{}, 200],
    [{ host: "localhost:1", origin: "http://localhost:6274" }, 200],
    [{ host: "foreign.example" }, 403],
    [{ host: "localhost.foreign.example" }, 403],
    [{ origin: "https://foreign.example" }, 403],
    [{ origin: "http://127.0.0.1.foreign.example" }, 403],
    [{ origin: "null" }, 403],
    [{ "content-type": "text/plain" }, 415],
    [{ "content-length": 5_000_000 }, 413],
    [{ "mcp-session-id": "unknown" }, 404],
  ])("answers %j with %i", async (headers, status) => {
    expect(http.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    expect(await statusOf(http.url, headers)).toBe(status);
  });

  test("makes room for new sessions by ending the one unused for longest", async () => {
    const [idle, busy] = [await connect(httpTransport(http.url)), await connect(httpTransport(http.url))];
    for (const count of [200, 100]) {
      for (const _ of range(count)) await statusOf(http.url);
      expect((await busy.call("mean", { x: [1] })).value).toBe(1);
    }
    await expect(idle.call("mean", { x: [1] })).rejects.toThrow(/session has ended/);
    await Promise.all([idle.close(), busy.close()]);
  });

  test("demands its token when it has one", async () => {
    const server = await startHttpServer(FLAGS, { EARTH_AGENT_MCP_TOKEN: TOKEN });
    const tries = [{}, { authorization: `Bearer ${TOKEN}x` }, { authorization: `Bearer ${TOKEN}` }];
    const statuses = await Promise.all(tries.map((headers) => statusOf(server.url, headers)));
    await server.stop();
    expect(statuses).toEqual([401, 401, 200]);
  });

  test("refuses an address beyond loopback without a token, and a port that is taken", async () => {
    const exposed = await cli(["mcp", "--print-config", "--http", "8808", "--host", "0.0.0.0"], {
      env: { EARTH_AGENT_MCP_TOKEN: "" },
    });
    expect([exposed.code, exposed.stderr]).toEqual([2, expect.stringContaining("needs a token")]);
    const taken = await cli(["mcp", "--http", new URL(http.url).port]);
    expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining("Choose another port")]);
  });
});

describe("the command", () => {
  test("writes only the protocol, and exits when its client goes in the middle of a call", async () => {
    const child = spawn(process.execPath, [BIN, "mcp", ...FLAGS], { stdio: ["pipe", "pipe", "inherit"] });
    const params = {
      name: "calculate_batch_frp",
      arguments: longCall("left"),
      _meta: { progressToken: 0 },
    };
    child.stdin.write(`${INITIALIZE}\n${JSON.stringify({ jsonrpc: "2.0", id: 2, method: "tools/call", params })}\n`);
    let written = "";
    child.stdout.on("data", (chunk) => {
      written += chunk;
      if (written.includes("notifications/progress")) child.stdin.end();
    });
    expect(await once(child, "close")).toEqual([0, null]);
    for (const line of written.trimEnd().split("\n")) expect(JSON.parse(line).jsonrpc).toBe("2.0");
    const left = readdirSync(join(out, "left"));
    expect(left.length).toBeLessThan(LONG_CALL_FILES);
    expect(left.filter((name) => !name.endsWith(".tif"))).toEqual([]);
  });

  test("prints configuration that works from any folder and without a PATH", async () => {
    const printed = (
      await cli(["mcp", "--print-config", "--json", "--data", "data", "--kits", "analysis"], { cwd: root })
    ).json();
    expect(printed.map(({ client }) => client)).toEqual(["Claude Desktop", "Claude Code", "Cursor", "VS Code"]);
    const entries = printed.map(({ config }) => (config.mcpServers ?? config.servers)["earth-agent"]);
    for (const entry of entries) expect(entry).toMatchObject(entries[0]);
    const client = await connect(new StdioClientTransport({ ...entries[0], cwd: scratch(), env: { PATH: "" } }));
    const names = (await client.listTools()).tools.map(({ name }) => name);
    const { outputs } = await client.call("calculate_batch_ndvi", ndviOf(1, { output_paths: "a.tif" }));
    await client.close();
    expect([names.includes("sens_slope"), names.includes("mean")]).toEqual([true, false]);
    expect(outputs).toEqual([join(root, "earth-agent-out", "a.tif")]);
  });

  test("prints an address and a reference to the token, never the token", async () => {
    const { stdout } = await cli(["mcp", "--print-config", "--http", "8808"], {
      env: { EARTH_AGENT_MCP_TOKEN: TOKEN },
    });
    expect(stdout).toMatch(
      /"url": "http:\/\/127.0.0.1:8808\/mcp",\s+"headers": {\s+"Authorization": "Bearer \$\{EARTH_AGENT_MCP_TOKEN}"/,
    );
    expect(stdout).not.toContain(TOKEN);
  });

  test("names the kits when one is unknown", async () => {
    expect(await cli(["mcp", "--kits", "index,nope"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("inversion"),
    });
  });
});

describeWithPython("the Python SDK", (python) => {
  test("lists and calls the tools over both transports and both revisions", async () => {
    const script = join(ROOT, "test", "support", "mcp_client.py");
    const { stdout } = await promisify(execFile)(python, [script, http.url, process.execPath, BIN, "mcp", ...FLAGS]);
    const expected = (revision) => ({
      revision,
      tools: expect.arrayContaining(["calculate_batch_ndvi", "call_tool"]),
      mean: expect.closeTo((1 / 3 + 0.5 + 0.6) / 3, 6),
      progressed: true,
      preview: "image/png",
      refusal: [true, "forbidden_path"],
    });
    expect(JSON.parse(stdout)).toEqual(DOORS.map(([, revision]) => expected(revision)));
  });
});
