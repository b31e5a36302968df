import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { download } from "../../src/core/download.ts";
import { proxiedFetch } from "../../src/core/http.ts";
import { askScript } from "../support/ask.ts";
import { scratch } from "../support/files.ts";

async function listen(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, host: `127.0.0.1:${server.address().port}` };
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

test("a model and a download go through the proxy, unless NO_PROXY names their host", async () => {
  const seen = await proxyAs("http_proxy", (host) => host);
  const { host } = await listen((_, response) => response.end("content"));
  const both = async () => [
    (await askScript([{ text: "A" }])).answer,
    readFileSync(await download(`http://${host}/file`, join(scratch(), "a")), "utf8"),
  ];
  expect(await both()).toEqual(["A", "content"]);
  vi.stubEnv("NO_PROXY", "example.org, 127.0.0.1");
  expect(await both()).toEqual(["A", "content"]);
  expect(seen.map((url) => new URL(url).pathname)).toEqual(["/v1/chat/completions", "/file"]);
});

test("HTTPS asks the proxy for a tunnel, with its password", async () => {
  const seen = await proxyAs("HTTPS_PROXY", (host) => `http://me:p%40ss@${host}`);
  const { host } = await listen(() => {});
  await expect(proxiedFetch(`https://${host}/`)).rejects.toThrow();
  expect(seen).toEqual([`${host} Basic ${btoa("me:p@ss")}`]);
});

test("a proxy that is no address is named", async () => {
  await proxyAs("HTTPS_PROXY", () => "http://[");
  expect((await askScript([{ text: "A" }])).error.message).toContain("HTTPS_PROXY is not an address");
});
