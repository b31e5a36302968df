import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { download } from "../../src/core/download.ts";
import { proxiedFetch } from "../../src/core/http.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { askScript } from "../support/ask.ts";
import { scratch } from "../support/files.ts";

/** Loopback too, but not one of the names that skip a proxy. */
const ELSEWHERE = "127.0.0.2";

async function listen(handle, address = "127.0.0.1") {
  const server = createServer(handle).listen(0, address);
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, host: `${address}:${server.address().port}` };
}

/** Forwards plain requests, and refuses tunnels. It notes both. */
async function proxyAs(variable, spell = (host) => `http://${host}`) {
  const seen = [];
  const { server, host } = await listen((incoming, response) => {
    const { url, method, headers } = incoming;
    seen.push(url);
    incoming.pipe(
      request(url, { method, headers }, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))),
    );
  });
  server.on("connect", ({ url, headers }, socket) => {
    seen.push(`${url} ${headers["proxy-authorization"]}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  for (const name of ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((each) => [each, each.toLowerCase()]))
    vi.stubEnv(name, undefined);
  vi.stubEnv(variable, spell(host));
  return seen;
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(process.platform === "darwin")("behind a proxy", () => {
  test("a model, a catalogue and a download use it, unless NO_PROXY names their host", async () => {
    const seen = await proxyAs("http_proxy", (host) => host);
    const reply = JSON.stringify({ choices: [{ message: { role: "assistant", content: "A" } }] });
    const { host } = await listen((_, response) => response.end(reply), ELSEWHERE);
    const toolbox = openToolbox({ data: [scratch()], out: scratch(), confined: false });
    const all = async () => {
      await toolbox.call("search_catalog", { catalog: `http://${host}/stac`, collection: "c", bbox: [0, 0, 1, 1] });
      return [
        (await askScript([], { baseUrl: `http://${host}/v1` })).answer,
        readFileSync(await download(`http://${host}/file`, join(scratch(), "a")), "utf8"),
      ];
    };
    expect(await all()).toEqual(["A", reply]);
    expect([...new Set(seen.splice(0).map((url) => new URL(url).pathname.split("/")[1]))]).toEqual([
      "stac",
      "v1",
      "file",
    ]);
    expect((await askScript([{ text: "On this machine." }])).answer).toBe("On this machine.");
    vi.stubEnv("NO_PROXY", `example.org, ${ELSEWHERE}`);
    expect([await all(), seen]).toEqual([["A", reply], []]);
  });

  test("HTTPS asks the proxy for a tunnel, with its password", async () => {
    const seen = await proxyAs("HTTPS_PROXY", (host) => `http://me:p%40ss@${host}`);
    const { host } = await listen(() => {}, ELSEWHERE);
    await expect(proxiedFetch(`https://${host}/`)).rejects.toThrow();
    expect(seen).toEqual([`${host} Basic ${btoa("me:p@ss")}`]);
  });
});

test("a proxy that is no address is named", async () => {
  await proxyAs("HTTPS_PROXY", () => "http://[");
  expect((await askScript([{ text: "A" }])).error.message).toContain("HTTPS_PROXY is not an address");
});
