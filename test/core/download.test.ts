import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { download } from "../../src/core/download.ts";
import { fetchHubFile } from "../../src/core/hub.ts";
import { importOptional } from "../../src/core/optional.ts";
import { cli } from "../support/cli.ts";
import { scratch } from "../support/files.ts";

const CONTENT = randomBytes(300_000);
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const quick = { retryDelayMs: 1 };

async function serve(handle) {
  const requests = [];
  const server = createServer((request, response) => handle(request, response, requests.push(request)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Answers as a file server does. With `most`, it sends only that many bytes and then stalls. */
function sendFile(request, response, { content = CONTENT, most } = {}) {
  const start = Number(/^bytes=(\d+)-$/.exec(request.headers.range ?? "")?.[1] ?? 0);
  response.writeHead(start ? 206 : 200, {
    etag: `"${sha256(content)}"`,
    "content-length": content.length - start,
    ...(start && { "content-range": `bytes ${start}-${content.length - 1}/${content.length}` }),
  });
  if (most) response.write(content.subarray(start, start + most));
  else response.end(content.subarray(start));
}

async function cancelAt(bytes, url, path) {
  const controller = new AbortController();
  const onProgress = ({ done }) => done === bytes && controller.abort();
  await expect(download(url, path, { signal: controller.signal, onProgress })).rejects.toMatchObject({
    code: "cancelled",
  });
  expect(existsSync(path)).toBe(false);
}

afterEach(() => vi.unstubAllEnvs());

describe("download", () => {
  test.each([
    [{ "retry-after": "0.05" }, 50],
    [{ ratelimit: '"resolvers";r=0;t=0' }, 1000],
  ])("waits as %j asks", async (headers, waitMs) => {
    let opens = Number.POSITIVE_INFINITY;
    const { url, requests } = await serve((request, response) => {
      opens = Math.min(opens, Date.now() + waitMs - 10);
      return Date.now() < opens ? response.writeHead(429, headers).end() : sendFile(request, response);
    });
    const waits = [];
    await download(url, join(scratch(), "a"), { ...quick, onWait: (ms) => waits.push(ms) });
    expect([requests.length, waits]).toEqual([2, [waitMs]]);
  });

  test("says so when the wait would be too long", async () => {
    const { url } = await serve((_, response) => response.writeHead(429, { "retry-after": "7200" }).end());
    await expect(download(url, join(scratch(), "a"))).rejects.toThrow(/120 minutes' wait/);
  });

  test("goes on after every dropped connection, and leaves only the whole file", async () => {
    let current = null;
    const { url, requests } = await serve((request, response) => {
      current = response;
      sendFile(request, response, { most: 40_000 });
    });
    const folder = scratch();
    const onProgress = ({ done }) => done % 40_000 === 0 && current.destroy();
    await download(url, join(folder, "a"), { ...quick, sha256: sha256(CONTENT), onProgress });
    expect(readFileSync(join(folder, "a")).equals(CONTENT)).toBe(true);
    expect(requests.map(({ headers }) => headers.range).slice(0, 3)).toEqual([
      undefined,
      "bytes=40000-",
      "bytes=80000-",
    ]);
    expect(readdirSync(folder)).toEqual(["a"]);
  });

  const changed = randomBytes(300_000);
  test.each([
    ["resumes", (request, response) => sendFile(request, response), CONTENT, 2],
    ["starts again where ranges are ignored", (_, response) => response.end(CONTENT), CONTENT, 2],
    ["never joins two versions", (request, response) => sendFile(request, response, { content: changed }), changed, 3],
  ])("after a cancellation, a later call %s", async (_, later, expected, count) => {
    const { url, requests } = await serve((request, response, n) =>
      n === 1 ? sendFile(request, response, { most: 1000 }) : later(request, response),
    );
    const path = join(scratch(), "a");
    await cancelAt(1000, url, path);
    await download(url, path, quick);
    expect(requests[1].headers.range).toBe("bytes=1000-");
    expect(requests).toHaveLength(count);
    expect(readFileSync(path).equals(expected)).toBe(true);
  });

  test("two downloads of one file do not mix", async () => {
    const { url } = await serve((request, response) => sendFile(request, response));
    const path = join(scratch(), "a");
    await Promise.all([download(url, path), download(url, path)]);
    expect(readFileSync(path).equals(CONTENT)).toBe(true);
  });

  test.each([
    [{ sha256: "0".repeat(64) }, /SHA-256/],
    [{ bytes: 10 }, /expected 10 bytes/],
    [{ bytes: 400_000 }, /expected 400000 bytes/],
  ])("keeps nothing that fails the check %j", async (check, message) => {
    const { url } = await serve((request, response) => sendFile(request, response));
    const folder = scratch();
    await expect(download(url, join(folder, "a"), check)).rejects.toThrow(message);
    expect(readdirSync(folder)).toEqual([]);
  });

  test.each([
    [503, 5],
    [404, 1],
  ])("asks a server that answers %i %i times, and keeps the query out of the error", async (status, count) => {
    const { url, requests } = await serve((_, response) => response.writeHead(status).end());
    const error = await download(`${url}/a?sig=secret`, join(scratch(), "a"), quick).catch((caught) => caught);
    expect(error.message).toContain(`${url}/a: the server answered ${status}`);
    expect(requests).toHaveLength(count);
  });
});

describe("the hub", () => {
  const wanted = { repo: "someone/model", file: "onnx/model.onnx" };

  async function hub(handle) {
    const server = await serve(handle);
    vi.stubEnv("HF_ENDPOINT", `${server.url}/`);
    vi.stubEnv("HF_TOKEN", "hf_secret");
    vi.stubEnv("HF_HUB_OFFLINE", "");
    vi.stubEnv("EARTH_AGENT_CACHE", scratch());
    return server;
  }

  async function redirectingHub(hash) {
    const storage = await serve((request, response) => sendFile(request, response));
    const headers = { location: `${storage.url}/blob`, "x-linked-etag": `"${hash}"` };
    return { storage, ...(await hub((_, response) => response.writeHead(302, headers).end())) };
  }

  test("fetches a file once, and sends the token only to the hub", async () => {
    const { requests, storage } = await redirectingHub(sha256(CONTENT));
    const path = await fetchHubFile(wanted);
    expect(readFileSync(path).equals(CONTENT)).toBe(true);
    expect(await fetchHubFile(wanted)).toBe(path);
    expect(requests.at(-1).url).toBe("/someone/model/resolve/main/onnx/model.onnx");
    expect(requests.at(-1).headers.authorization).toBe("Bearer hf_secret");
    expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("checks the hash that the hub announces", async () => {
    await redirectingHub("0".repeat(64));
    await expect(fetchHubFile(wanted)).rejects.toThrow(/SHA-256/);
  });

  test("says how to get a file that is refused", async () => {
    await hub((_, response) => response.writeHead(403).end());
    const error = await fetchHubFile(wanted).catch((caught) => caught);
    expect(error.code).toBe("no_model");
    expect(error.message).toMatch(/someone\/model.*403.*HF_TOKEN.*save it as .*model\.onnx/);
    expect(error.message).not.toContain("hf_secret");
  });

  test.each([{ repo: "../x" }, { repo: "x" }, { file: "../../x" }, { file: "/x" }])("refuses %j", async (change) => {
    await hub((_, response) => response.end());
    await expect(fetchHubFile({ ...wanted, ...change })).rejects.toMatchObject({ code: "bad_argument" });
  });
});

describe("setup", () => {
  test("a runtime that is not set up names the command", async () => {
    vi.stubEnv("EARTH_AGENT_CACHE", scratch());
    await expect(importOptional("vision")).rejects.toThrow('Run "earth-agent setup vision"');
  });

  test("asks the registry for the runtime, and leaves nothing when that fails", async () => {
    const { url, requests } = await serve((_, response) => response.writeHead(404).end("{}"));
    const cache = scratch();
    const env = {
      EARTH_AGENT_CACHE: cache,
      npm_config_registry: url,
      npm_config_cache: scratch(),
      npm_config_update_notifier: "false",
    };
    const result = await cli(["setup", "vision", "--json"], { env });
    expect(result.code).toBe(1);
    expect(result.json().error.message).toMatch(/npm failed.*404/s);
    expect(requests.map((request) => request.url)).toContain("/onnxruntime-node");
    expect(readdirSync(join(cache, "runtimes"))).toEqual([]);
  });

  test("an unknown part is wrong usage", async () => {
    expect((await cli(["setup", "nothing"])).code).toBe(2);
  });
});
