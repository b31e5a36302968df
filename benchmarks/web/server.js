import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../bin/earth-agent.js", import.meta.url));
const REPORTER = `process.on("message", (collects) => {
  if (collects) gc();
  process.send({ ...process.memoryUsage(), ...process.cpuUsage() });
});`;

/** Starts `earth-agent serve`, which tells its memory in bytes and its processor time in milliseconds when asked. */
export async function startServer(data, out) {
  const flags = ["serve", "--port", "0", "--json", "--model", "none", "--data", data, "--out", out];
  const execArgv = ["--expose-gc", "--import", `data:text/javascript,${REPORTER}`];
  const server = fork(BIN, flags, { execArgv, stdio: ["ignore", "pipe", "ignore", "ipc"] });
  return {
    url: JSON.parse((await once(server.stdout, "data"))[0]).url,
    async usage(collects = false) {
      server.send(collects);
      const [{ user, system, ...memory }] = await once(server, "message");
      return { ...memory, cpu: (user + system) / 1000 };
    },
    stop() {
      // The channel would keep a server that ends of itself alive.
      server.kill("SIGKILL");
      return once(server, "exit");
    },
  };
}
