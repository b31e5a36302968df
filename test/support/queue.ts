import { once } from "node:events";
import { readFileSync, realpathSync } from "node:fs";
import { basename } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { isSetUp } from "../../src/core/optional.ts";
import { Engine } from "../../src/engine/engine.ts";
import { parseQueueAddress } from "../../src/engine/queue/address.ts";
import { connect } from "../../src/engine/queue/redis.ts";
import { startWorker } from "../../src/engine/queue/worker.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { cli } from "./cli.ts";
import { scratch } from "./files.ts";
import { REDIS_SERVER, startRedis } from "./redis.js";

export const PASSWORD = "hunter2/@ secret";

/** Tests with a real server. Each call of `newQueue` gives a database of its own, so they can run at once. */
export function describeQueue(name, body) {
  if (!process.env.EARTH_AGENT_REDIS_SERVER && !(REDIS_SERVER && isSetUp("queue"))) {
    console.warn(`Skipped "${name}": it needs redis-server on the path, and "earth-agent setup queue".`);
    return describe(name, (test) => test.skip("needs a server", () => {}));
  }
  describe.concurrent(name, () => {
    const cleanups = [];
    let [server, databases] = [undefined, 0];
    beforeAll(async () => {
      server = await startRedis({ password: PASSWORD });
    });
    afterAll(async () => {
      for (const cleanup of cleanups.reverse()) await cleanup();
      await server?.stop();
    });
    body((url = `${server.url}/${databases++}`) => queueAt(url, (cleanup) => cleanups.push(cleanup)));
  });
}

function queueAt(url, atEnd) {
  const address = parseQueueAddress(url);
  return {
    url,
    atEnd,
    async command(...words) {
      const redis = await connect(address, {});
      return redis.call(...words).finally(() => redis.disconnect());
    },
    /** A worker in this process. */
    async worker(...folders) {
      const setting = { address, folders: folders.map((folder) => realpathSync(folder)), threads: 1 };
      const worker = await startWorker({ ...setting, onNotice() {} });
      let closing: Promise<number> | undefined;
      const close = () => (closing ??= worker.close());
      atEnd(close);
      return { close };
    },
    /** The executable as a worker. */
    async workerProcess(...flags) {
      let child: import("node:child_process").ChildProcess;
      const onStart = (started) => {
        child = started;
      };
      const ended = cli(["worker", "--queue", url, "--workers", "1", "--json", ...flags], { onStart });
      atEnd(() => child.kill("SIGKILL"));
      const failed = ended.then(({ stdout, stderr }) => Promise.reject(new Error(stdout + stderr)));
      await Promise.race([once(child.stdout, "data"), failed]);
      return { child, ended };
    },
    /** A toolbox that sends even small rasters to the queue, in many windows. */
    toolbox(data, out = scratch(), windowSide = 16) {
      const engine = new Engine({ queue: url, inlinePixels: 0, windowSide });
      atEnd(() => engine.close());
      return openToolbox({ data: [data], out, engine });
    },
  };
}

export function localToolbox(data, windowSide = 16) {
  return openToolbox({ data: [data], out: scratch(), engine: new Engine({ workers: 0, windowSide }) });
}

/** What must be equal wherever a call ran: its value, its counts and warnings, and every byte of its files. */
export function essence({ ok, error, value, outputs, pixels, warnings }) {
  if (!ok) throw new Error(error.message);
  const unplaced = (_, item) => (outputs.includes(item) ? basename(item) : item);
  const files = outputs.map((path) => readFileSync(path).toString("base64"));
  return { value: JSON.stringify(value, unplaced), files, pixels, warnings };
}
