import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

/** The server that EARTH_AGENT_REDIS_SERVER names, else one on the path, else undefined. */
export const REDIS_SERVER =
  process.env.EARTH_AGENT_REDIS_SERVER ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["redis-server", "valkey-server"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A server on loopback that keeps nothing on disk. */
export async function startRedis({ port, password = "" } = {}) {
  port ??= await freePort();
  const settings = { bind: "127.0.0.1", port, save: "", requirepass: password, dir: tmpdir() };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(REDIS_SERVER, flags, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  let log = "";
  await new Promise((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      log += chunk;
      if (/ready to accept/i.test(log)) resolve();
    });
    exited.then(() => reject(new Error(`The server did not start: ${log}`)), reject);
  });
  return {
    port,
    url: `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`,
    async stop() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}
