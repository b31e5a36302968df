import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BIN, cleanEnv } from "./cli.ts";
import { scratch } from "./files.ts";

export const REVISIONS = { "2025-11-25": "legacy", "2026-07-28": { pin: "2026-07-28" } };

/** The official client. `call` gives a tool's outcome, and `errors` collects whatever was not the protocol. */
export async function connect(transport, revision = "2025-11-25") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: REVISIONS[revision] } });
  const errors = [];
  client.onerror = (error) => errors.push(error.message);
  await client.connect(transport);
  const reply = (name, args, options) => client.callTool({ name, arguments: args }, options);
  return Object.assign(client, { errors, reply, call: async (...args) => (await reply(...args)).structuredContent });
}

export function stdioTransport(flags) {
  return new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", ...flags], cwd: scratch() });
}

export function httpTransport(url, headers) {
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
}

/** The executable, serving HTTP on a free port of the loopback address. `stop` gives its exit code. */
export async function startHttpServer(flags, env) {
  const options = { cwd: scratch(), env: cleanEnv(env), stdio: ["ignore", "pipe", "ignore"] };
  const child = spawn(process.execPath, [BIN, "mcp", "--http", "0", "--json", ...flags], options);
  const exited = once(child, "exit");
  const [line] = await once(createInterface(child.stdout), "line");
  const stop = async () => {
    child.kill();
    return (await exited)[0];
  };
  return { ...JSON.parse(line), stop };
}
