// What the queue costs beside a thread of this process. Needs redis-server on the path, a build, and
// `earth-agent setup queue`. docs/queue.md has the method.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  createReadStream,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  utimesSync,
} from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp from "sharp";
import { openToolbox } from "../../dist/index.js";
import { REDIS_SERVER, startRedis } from "../../test/support/redis.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const [DATA, OUT] = ["data", "out"].map((name) => join(ROOT, ".bench", "queue", name));
const REPEATS = Number(process.argv[2] ?? 5);
const JOBS = {
  "Means of 400 files, 128 x 128": ["calc_batch_image_mean", { file_list: "small/*.tif" }],
  "Mean of a scene, 8192 x 8192": ["calc_batch_image_mean", { file_list: "scene/nir.tif" }],
  "NDVI of that scene, written": [
    "calculate_batch_ndvi",
    { input_nir_paths: "scene/nir.tif", input_red_paths: "scene/red.tif", output_paths: "ndvi.tif" },
  ],
  "Trend of 46 dates, 512 x 512, written": ["pixel_trend", { stack: "stack/*.tif", output_path: "trend.tif" }],
  "A query over 1,000 scenes, 1024 x 1024": ["query", { expression: 'files("scenes/*.tif").mean(space).mean(year)' }],
};

let noise = 1;

async function makeRaster(folder, name, side) {
  const path = join(DATA, folder, `${name}.tif`);
  if (existsSync(path)) return;
  const pixels = new Uint16Array(side * side).map(() => {
    noise = (Math.imul(noise, 1664525) + 1013904223) >>> 0;
    return 3000 + (noise >>> 23);
  });
  mkdirSync(join(DATA, folder), { recursive: true });
  await sharp(pixels, { raw: { width: side, height: side, channels: 1 } })
    .toColourspace("grey16")
    .tiff({ compression: "deflate", tile: side > 256 })
    .toFile(`${path}.partial`);
  renameSync(`${path}.partial`, path);
}

async function startWorker(url) {
  const flags = ["--queue", url, "--data", DATA, "--out", OUT, "--workers", "1", "--json"];
  const stdio = ["ignore", "pipe", "inherit"];
  const worker = spawn(process.execPath, [join(ROOT, "bin", "earth-agent.js"), "worker", ...flags], { stdio });
  const exited = once(worker, "exit");
  const [first] = await Promise.race([once(worker.stdout, "data"), exited]);
  if (!String(first).includes('"build"')) throw new Error(`The worker did not start: ${first}`);
  return async () => {
    let last = "";
    worker.stdout.on("data", (chunk) => {
      last += chunk;
    });
    worker.kill();
    await once(worker, "close");
    return JSON.parse(last).tasks;
  };
}

async function timed(toolbox, [tool, args]) {
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  const outcome = await toolbox.call(tool, args);
  const [ms, { user, system }] = [performance.now() - began, process.cpuUsage(cpu)];
  if (!outcome.ok) throw new Error(outcome.error.message);
  const hash = createHash("sha256").update(JSON.stringify(outcome.value));
  for (const path of outcome.outputs) {
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    rmSync(path);
  }
  return { ms, cpuMs: (user + system) / 1000, result: hash.digest("hex") };
}

/** New times on the inputs, so that no cache answers for a repeat. */
function touchInputs() {
  for (const name of readdirSync(DATA, { recursive: true })) utimesSync(join(DATA, name), new Date(), new Date());
}

const median = (runs, key) => runs.map((run) => run[key]).sort((a, b) => a - b)[Math.floor(runs.length / 2)];

async function measure(url, job) {
  let stop = await startWorker(url);
  const toolboxes = [{ workers: 1 }, { queue: url }].map((how) => openToolbox({ data: [DATA], out: OUT, ...how }));
  const [local, queued] = [[], []];
  const doubled = [];
  let tasks;
  try {
    for (let round = 0; round <= REPEATS; round++) {
      for (const [index, runs] of [local, queued].entries()) {
        touchInputs();
        runs.push(await timed(toolboxes[index], job));
      }
    }
    tasks = (await stop()) / (REPEATS + 1);
    const pair = [await startWorker(url), await startWorker(url)];
    stop = () => Promise.all(pair.map((end) => end()));
    for (let round = 0; round <= REPEATS; round++) {
      touchInputs();
      doubled.push(await timed(toolboxes[1], job));
    }
  } finally {
    await Promise.all(toolboxes.map((toolbox) => toolbox.close()));
    await stop();
  }
  if (new Set([...local, ...queued, ...doubled].map(({ result }) => result)).size > 1)
    throw new Error("The results differ.");
  // The first round starts threads and loads libraries.
  const [here, there, busy] = [
    median(local.slice(1), "ms"),
    median(queued.slice(1), "ms"),
    median(queued.slice(1), "cpuMs"),
  ];
  const cells = [tasks, ...[here, there, median(doubled.slice(1), "ms"), busy].map(Math.round)];
  return [...cells, (here / busy).toFixed(1)];
}

if (!REDIS_SERVER)
  throw new Error("The benchmark needs redis-server on the path, or named by EARTH_AGENT_REDIS_SERVER.");
for (let index = 0; index < 400; index++) await makeRaster("small", `tile${index}`, 128);
for (let year = 1975; year < 2021; year++) await makeRaster("stack", `x_${year}-07-01`, 512);
for (const band of ["red", "nir"]) await makeRaster("scene", band, 8192);
await makeRaster("scenes", "x_2000-01-01", 1024);
for (let day = 2; day <= 1000; day++) {
  const path = join(DATA, "scenes", `x_${new Date(Date.UTC(2000, 0, day)).toISOString().slice(0, 10)}.tif`);
  if (!existsSync(path)) linkSync(join(DATA, "scenes", "x_2000-01-01.tif"), path);
}

console.log(`${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Node ${process.version}\n`);
const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
const heads = [
  "Job",
  "Tasks",
  "Local, ms",
  "One worker, ms",
  "Two workers, ms",
  "Caller's CPU, ms",
  "Threads it can feed",
];
for (const cells of [heads, heads.map(() => "---")]) row(cells);
const server = await startRedis();
try {
  for (const [name, job] of Object.entries(JOBS)) row([name, ...(await measure(server.url, job))]);
} finally {
  await server.stop();
}
