// Uses the package as a project that has installed it does. .ci/ship copies this file into such a project.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { openToolbox } from "earth-agent";

const BIN = resolve("node_modules/.bin/earth-agent");
const DATA = "earth-agent-out/synthetic-year";
const MEANS = ["calc_batch_image_mean", { file_list: "*_BT10.tif" }];
const run = (...words) => JSON.parse(execFileSync(BIN, [...words, "--json"], { stdio: "pipe", encoding: "utf8" }));

assert.equal(run("doctor").ok, true);
assert.ok(!existsSync("node_modules/bullmq"), "the queue is not in the default install");

const { answer, steps, report, run: folder } = run("demo");
assert.match(answer, /\d K/);
assert.ok(steps.every(({ outcome }) => outcome.ok));
assert.match(readFileSync(report, "utf8"), /<img |<svg/);
assert.equal(run("replay", folder).identical, true);
assert.match(run("ask", "On which date was the mean NDVI highest?", "--data", DATA).answer, /\d{4}-\d\d-\d\d/);
assert.match(JSON.stringify(run("recipe", "list")), /heat-island/);

const { value } = await openToolbox({ data: [DATA] }).call(...MEANS);
assert.ok(value.length > 10 && value.some((mean) => mean > 0));

const client = new Client({ name: "check", version: "1" });
await client.connect(new StdioClientTransport({ command: BIN, args: ["mcp", "--data", DATA] }));
assert.ok((await client.listTools()).tools.some(({ name }) => name === MEANS[0]));
assert.deepEqual((await client.callTool({ name: MEANS[0], arguments: MEANS[1] })).structuredContent.value, value);
await client.close();

const server = spawn(BIN, ["serve", "--port", "0", "--json", "--data", DATA], { stdio: ["ignore", "pipe", 2] });
try {
  const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
  for (const name of ["", "app.js"]) assert.equal((await fetch(url + name)).status, 200);
} finally {
  server.kill();
}
console.log(`The installed package works: ${answer.split("\n")[0]}`);
