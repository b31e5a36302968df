import { EventEmitter, once } from "node:events";
import {
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { cacheFolder } from "../../src/core/cache.ts";
import { range } from "../../src/core/collections.ts";
import { ownBuild } from "../../src/engine/queue/roster.ts";
import { openToolbox } from "../../src/index.ts";
import { cli } from "../support/cli.ts";
import { makeRaster, scratch, UTM } from "../support/files.ts";
import { connect, stdioTransport } from "../support/mcp.ts";
import { describeQueue, essence, localToolbox, PASSWORD } from "../support/queue.ts";
import { freePort, startRedis } from "../support/redis.js";
import { randomNumbers } from "../support/tools.ts";
import { serve } from "../support/web.ts";

const small = scratch();
const large = scratch();
const NDVI = [
  "calculate_batch_ndvi",
  { input_nir_paths: "nir.tif", input_red_paths: "red.tif", output_paths: "ndvi.tif" },
];
const MEAN = ["calc_batch_image_mean", { file_list: "nir.tif" }];
const WAIT = { timeout: 30_000 };

beforeAll(async () => {
  const random = randomNumbers(9);
  const odd = [Number.NaN, -9999, Infinity, -Infinity, -0];
  for (const name of ["red", "nir", "ndvi_2020-01-01", "ndvi_2021-01-01", "ndvi_2022-01-01", "ndvi_2023-01-01"]) {
    const values = range(100 * 70).map(() => odd[Math.floor(random() * 200)] ?? random());
    await makeRaster(join(small, `${name}.tif`), [values], { width: 100, nodata: -9999 });
  }
  // So many vertices that the zones do not travel inside each task.
  const [west, , , north] = UTM.geotransform;
  const ring = range(6001).map((step) => {
    const angle = (2 * Math.PI * (step % 6000)) / 6000;
    return [west + 1500 + 1200 * Math.cos(angle), north - 1000 + 900 * Math.sin(angle)];
  });
  const features = [{ type: "Feature", properties: { id: 1 }, geometry: { type: "Polygon", coordinates: [ring] } }];
  const crs = { type: "name", properties: { name: "EPSG:32633" } };
  writeFileSync(join(small, "zones.geojson"), JSON.stringify({ type: "FeatureCollection", crs, features }));
  await makeRaster(join(large, "ndvi_2020-06-01.tif"), [Float32Array.from({ length: 2048 * 2048 }, random)], {
    width: 2048,
  });
});

/** Starts a call, and freezes the queue's only worker while it holds tasks of that call. */
async function freezeInMidJob(queue, { child }, start) {
  const progress = new EventEmitter().once("made", () => child.kill("SIGSTOP"));
  const outcome = start({ onProgress: () => progress.emit("made") });
  await Promise.race([once(progress, "made"), outcome.then(essence)]);
  await vi.waitFor(async () => {
    child.kill("SIGSTOP");
    const active = await queue.command("LLEN", `earth-agent:${ownBuild()}:active`);
    if (active === 0) child.kill("SIGCONT");
    expect(active).toBeGreaterThan(0);
  }, WAIT);
  return { outcome };
}

describeQueue("the queue", (newQueue) => {
  test.for(["SIGKILL", "SIGSTOP"])("another worker finishes the job of one that got %s", async (signal) => {
    const [queue, out] = [newQueue(), scratch()];
    const first = await queue.workerProcess("--data", small);
    const { outcome } = await freezeInMidJob(queue, first, (options) =>
      queue.toolbox(small, out).call(...NDVI, options),
    );
    first.child.kill(signal);
    await queue.worker(small);
    const wanted = essence(await localToolbox(small).call(...NDVI));
    expect(essence(await outcome)).toEqual(wanted);
    // The frozen one wakes, and finishes tasks of a file that already has its name.
    const { mtimeMs } = statSync((await outcome).outputs[0]);
    for (const next of ["SIGCONT", "SIGTERM"]) first.child.kill(next);
    await first.ended;
    expect(statSync((await outcome).outputs[0]).mtimeMs).toBe(mtimeMs);
    expect(readdirSync(out)).toHaveLength(1);
  });

  test("tiles go through shared storage, or through the server from a worker that may not write there", async () => {
    const args = { expression: "x + 1", inputs: { x: "ndvi_2020-06-01.tif" }, output_path: "more.tif" };
    const wanted = essence(await localToolbox(large, 1024).call("band_math", args));
    const megabytesSent = async (shares) => {
      // A server of its own, whose traffic is this call's alone.
      const server = await startRedis();
      const [queue, out] = [newQueue(server.url), scratch()];
      queue.atEnd(server.stop);
      const received = async () => Number(/total_net_input_bytes:(\d+)/.exec(await queue.command("INFO", "stats"))[1]);
      await queue.workerProcess("--data", large, ...(shares ? ["--out", out] : []));
      const before = await received();
      expect(essence(await queue.toolbox(large, out, 1024).call("band_math", args))).toEqual(wanted);
      expect(readdirSync(out)).toEqual(["more.tif"]);
      return ((await received()) - before) / 1e6;
    };
    expect(await megabytesSent(true)).toBeLessThan(1);
    expect(await megabytesSent(false)).toBeGreaterThan(16);
  });

  test("the death of the last worker ends the call, and leaves no file", async () => {
    const [queue, out] = [newQueue(), scratch()];
    const [worker, toolbox] = [await queue.workerProcess("--data", small), queue.toolbox(small, out)];
    const { outcome } = await freezeInMidJob(queue, worker, (options) => toolbox.call(...NDVI, options));
    worker.child.kill("SIGKILL");
    expect((await outcome).error.message).toMatch(/last worker at redis:\/\/127.* stopped in mid-job/);
    expect(readdirSync(out)).toEqual([]);
    await queue.worker(small);
    expect(essence(await toolbox.call(...NDVI))).toEqual(essence(await localToolbox(small).call(...NDVI)));
  });

  test("tasks that the server forgets are sent again", async () => {
    const queue = newQueue();
    const first = await queue.workerProcess("--data", small);
    const { outcome } = await freezeInMidJob(queue, first, (options) => queue.toolbox(small).call(...MEAN, options));
    first.child.kill("SIGKILL");
    await queue.command("DEL", ...(await queue.command("KEYS", `earth-agent:${ownBuild()}:*`)));
    await queue.worker(small);
    expect(essence(await outcome)).toEqual(essence(await localToolbox(small).call(...MEAN)));
  });

  test("the loss of the server ends the call, and both sides use it again once it is back", async () => {
    const server = await startRedis();
    const queue = newQueue(server.url);
    queue.atEnd(server.stop);
    const [worker, toolbox] = [await queue.workerProcess("--data", small), queue.toolbox(small)];
    const { outcome } = await freezeInMidJob(queue, worker, (options) => toolbox.call(...NDVI, options));
    await server.stop();
    expect((await outcome).error).toEqual({ code: "remote_error", message: expect.stringContaining(server.url) });
    worker.child.kill("SIGCONT");
    queue.atEnd((await startRedis({ port: server.port })).stop);
    const wanted = essence(await localToolbox(small).call(...NDVI));
    await vi.waitFor(async () => expect(essence(await toolbox.call(...NDVI))).toEqual(wanted), WAIT);
  });

  test("cancelling takes back the waiting tasks, without waiting for a worker", async () => {
    const [queue, out, controller] = [newQueue(), scratch(), new AbortController()];
    const worker = await queue.workerProcess("--data", small);
    const { outcome } = await freezeInMidJob(queue, worker, (options) =>
      queue.toolbox(small, out).call(...NDVI, { ...options, signal: controller.signal }),
    );
    controller.abort();
    expect((await outcome).error.code).toBe("cancelled");
    expect(readdirSync(out)).toEqual([]);
    await vi.waitFor(async () => expect(await queue.command("LLEN", `earth-agent:${ownBuild()}:wait`)).toBe(0), WAIT);
  });

  test("results equal the local ones bit for bit", async () => {
    const [queue, out] = [newQueue(), scratch()];
    const workers = await Promise.all([queue.worker(small, out), queue.worker(small, out)]);
    const [remote, local] = [queue.toolbox(small, out, 48), localToolbox(small, 48)];
    for (const call of [
      NDVI,
      ["calc_batch_image_kurtosis", { file_list: "*.tif" }],
      ["calc_batch_image_median", { file_list: "red.tif" }],
      ["threshold_segmentation", { input_image_path: "red.tif", threshold: 0.5 }],
      ["count_skeleton_contours", { image_path: "red.tif" }],
      ["calculate_tif_average", { file_list: "ndvi*.tif" }],
      ["zonal_statistics", { raster_path: "red.tif", zones_path: "zones.geojson" }],
      ["pixel_trend", { stack: "ndvi*.tif" }],
      [
        "query",
        { expression: 'files("ndvi_20*").median(time).where(files("red.tif") > 0.5).mean(zones("zones.geojson"))' },
      ],
      ["query", { expression: 'n = files("ndvi_20*"); (n - n.percentile(space, 30)).sum(time)' }],
      ["reproject_raster", { raster_path: "red.tif", crs: "EPSG:4326" }],
    ])
      expect(essence(await remote.call(...call)), call[0]).toEqual(essence(await local.call(...call)));
    for (const worker of workers) expect(await worker.close()).toBeGreaterThan(10);
  });

  test("a worker reads only its own folders, links resolved, and writes nothing", async () => {
    const [queue, root] = [newQueue(), scratch()];
    const [allowed, out] = [join(root, "allowed"), scratch()];
    mkdirSync(allowed);
    for (const folder of [root, allowed]) copyFileSync(join(small, "nir.tif"), join(folder, "nir.tif"));
    symlinkSync(join(root, "nir.tif"), join(allowed, "link.tif"));
    await queue.worker(allowed);
    const toolbox = queue.toolbox(root, out);
    const mean = (file_list) => toolbox.call("calc_batch_image_mean", { file_list });
    expect((await mean("allowed/nir.tif")).ok).toBe(true);
    for (const name of ["nir.tif", "allowed/link.tif"])
      expect((await mean(name)).error).toMatchObject({
        code: "forbidden_path",
        message: expect.stringContaining("worker's"),
      });

    const { queue: executor } = toolbox.setting.engine;
    const run = vi.spyOn(executor, "run");
    await toolbox.call("calculate_tif_average", { file_list: "allowed/nir.tif" });
    const task = run.mock.calls.map(([each]) => each).find(({ goal }) => goal.kind === "write");
    const path = join(allowed, "nir.tif");
    await executor.run({ ...task, goal: { ...task.goal, sink: { ...task.goal.sink, path } } });
    expect(readFileSync(path).equals(readFileSync(join(small, "nir.tif")))).toBe(true);
  });

  test("files in the caller's own cache are read by the caller", async () => {
    const [queue, cache] = [newQueue(), scratch()];
    // A cache of its own, with the same libraries in it.
    symlinkSync(join(cacheFolder(), "runtimes"), join(cache, "runtimes"));
    cpSync(large, join(cache, "converted"), { recursive: true });
    const worker = await queue.worker(small);
    const words = ["tool", "calc_batch_image_mean_mean", "--file_list", "*.tif", "--data", join(cache, "converted")];
    const { stdout } = await cli([...words, "--queue", queue.url, "--json"], { env: { EARTH_AGENT_CACHE: cache } });
    expect([JSON.parse(stdout).value, await worker.close()]).toEqual([expect.closeTo(0.5, 2), 0]);
  });

  test("no server, a wrong password, no worker and another build are each told at once", async () => {
    const queue = newQueue();
    const failure = async (url) =>
      (
        await newQueue(url)
          .toolbox(small)
          .call(...MEAN)
      ).error.message;
    const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
    await once(silent, "listening");
    queue.atEnd(() => silent.close());
    const unanswered = failure(`redis://127.0.0.1:${silent.address().port}`);
    expect(await failure(`redis://127.0.0.1:${await freePort()}`)).toMatch(/cannot be used: .*ECONNREFUSED/);
    expect(await failure(queue.url.replace("hunter2", "hunter3"))).toMatch(
      /^(?!.*hunter).*password is missing or wrong/,
    );
    expect(await failure(queue.url.replace(/\d+$/, "99"))).toMatch(/DB index/);
    for (const words of [
      ["ask", "What is the mean NDVI?"],
      ["tool", "mean", "--x", "1"],
    ]) {
      const { code, stderr } = await cli([...words, "--data", small, "--queue", queue.url]);
      expect([code, stderr]).toEqual([1, expect.stringMatching(/^(?!.*hunter).*has no worker/)]);
    }
    const member = { id: "a", build: "0.0.1-abc-node20", threads: 4 };
    await queue.command("ZADD", "earth-agent:workers", Date.now() + 600_000, JSON.stringify(member));
    expect(await failure(queue.url)).toContain(`run build ${member.build}, and this is ${ownBuild()}`);
    expect(await unanswered).toContain("no answer in 5 s");
  });

  test("every door sends large jobs to the queue, and the password reaches no output or record", async () => {
    const [queue, out] = [newQueue(), scratch()];
    const worker = await queue.workerProcess("--data", large, "--out", out);
    const flags = ["--data", large, "--out", out, "--queue", queue.url];
    const call = ["calc_batch_image_mean", { file_list: "*.tif" }];
    const { value } = await openToolbox({ data: [large], workers: 0 }).call(...call);
    const question = "What is the mean NDVI?";
    const doors = {
      tool: async () => (await cli(["tool", call[0], "--file_list", "*.tif", "--json", ...flags])).json(),
      ask: async () => (await cli(["ask", question, "--json", ...flags])).json(),
      library: () => openToolbox({ data: [large], out, queue: queue.url }).call(...call),
      async mcp() {
        const client = await connect(stdioTransport(flags));
        return client.call(...call).finally(() => client.close());
      },
      async serve() {
        const app = await serve({ data: large, out, flags: ["--queue", queue.url] });
        return app.finish("ask", { question, folder: large, withModel: false }).finally(app.stop);
      },
    };
    const sent = async () => Number(await queue.command("GET", `earth-agent:${ownBuild()}:id`));
    const said = [];
    for (const [name, door] of Object.entries(doors)) {
      const before = await sent();
      said.push(JSON.stringify(await door()));
      expect(said.at(-1), name).toContain(String([value].flat()[0]));
      expect(await sent(), name).toBeGreaterThan(before);
    }
    worker.child.kill("SIGTERM");
    const { code, stdout, stderr } = await worker.ended;
    expect([code, JSON.parse(stdout.trim().split("\n").at(-1))]).toEqual([0, { tasks: await sent() }]);
    const records = readdirSync(out, { recursive: true }).filter((name) => /\.(jsonl|html)$/.test(name));
    expect(records.length).toBeGreaterThan(2);
    const texts = [...said, stdout, stderr, ...records.map((name) => readFileSync(join(out, name), "utf8"))];
    expect(texts.filter((text) => text.includes(PASSWORD.slice(0, 7)))).toEqual([]);
  });
});
