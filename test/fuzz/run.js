// Feeds mutated inputs to the built library, and prints those that gave neither a result nor a clean error.
//   node test/fuzz/run.js SEED ROUNDS [FILE...]
// Each target gets ROUNDS inputs. With files, those are the targets; without, the built-in texts are.
import { copyFileSync, cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { chooser, mutateBytes, mutateText } from "./mutate.js";
import { BUILT_IN, RASTERS, targetFor } from "./targets.js";

const MOST_SECONDS = Number(process.env.FUZZ_SECONDS ?? 10);
const MOST_MEGABYTES = 700;
const RASTER = new URL("../golden/inputs/landsat_red.tif", import.meta.url);

/** The input of one round, which follows from its number alone. Round 0 is the valid one. */
function inputOf({ text, content = text, whole }, seed, round) {
  const choose = chooser(seed * 1_000_003 + round);
  if (round === 0) return { input: content };
  if (choose.below(6) === 0) return { input: content.slice(0, choose.below(content.length)), isCut: whole };
  return { input: (typeof content === "string" ? mutateText : mutateBytes)(choose, content) };
}

async function feed({ targets, seed, rounds, from, folder }) {
  const { openToolbox } = await import("../../dist/index.js");
  for (const [index, target] of targets.entries()) {
    if (index < from.index) continue;
    const data = mkdtempSync(join(folder, "data-"));
    for (const name of RASTERS) copyFileSync(RASTER, join(data, name));
    writeFileSync(join(data, "plain.csv"), "x,y\n368400,3780900\n");
    for (const path of target.beside ?? []) cpSync(path, join(data, basename(path)), { recursive: true });
    const toolbox = openToolbox({ data: [data], out: join(data, "out"), workers: 0 });
    await toolbox.call("calc_batch_image_mean", { file_list: "ndvi_*.tif" });
    let original;
    for (let round = 0; round <= rounds; round = Math.max(round + 1, index === from.index ? from.round : 0)) {
      parentPort.postMessage({ index, round });
      const { input, isCut } = inputOf(target, seed, round);
      if (target.name) writeFileSync(join(data, target.name), input);
      const calls = target.call(target.name ?? input);
      let outcome;
      for (const [tool, args] of Array.isArray(calls[0]) ? calls : [calls])
        if (outcome?.ok !== false) outcome = await toolbox.call(tool, args);
      original ??= outcome;
      const { ok, value, error } = outcome;
      const unclean = !ok && (round === 0 || error.code === "internal" || /call stack|allocation/.test(error.message));
      const misread = ok && isCut && !isDeepStrictEqual(value, original.value);
      parentPort.postMessage({ ok, fault: unclean ? error.message : misread && `cut short, it gave ${value}` });
    }
  }
}

/** Feeds in a thread of its own until that ends or passes a cap, and gives the place to go on from. */
function watch(setting, report, note) {
  const worker = new Worker(new URL(import.meta.url), {
    workerData: setting,
    resourceLimits: { maxOldGenerationSizeMb: MOST_MEGABYTES / 2, stackSizeMb: 1 },
  });
  let [at, began, fault] = [setting.from, Date.now(), undefined];
  const guard = setInterval(() => {
    if (Date.now() - began > 1000 * MOST_SECONDS) fault ??= `no outcome in ${MOST_SECONDS} s`;
    if (process.memoryUsage.rss() > 1e6 * MOST_MEGABYTES) fault ??= `over ${MOST_MEGABYTES} MB of memory`;
    if (!fault) return;
    clearInterval(guard);
    worker.terminate();
  }, 20);
  worker.on("error", (error) => {
    fault ??= `crashed: ${error.message}`;
  });
  worker.on("message", (message) => {
    if ("round" in message) [at, began] = [message, Date.now()];
    else report[message.ok ? "results" : "errors"]++;
    if (message.fault) note(at, message.fault);
  });
  return new Promise((resolve) => {
    worker.on("exit", () => {
      clearInterval(guard);
      if (fault) note(at, fault);
      resolve(fault && (at.round === 0 ? { index: at.index + 1, round: 0 } : { ...at, round: at.round + 1 }));
    });
  });
}

const targetsOf = (files) => (files.length > 0 ? files.map(targetFor) : BUILT_IN);

if (isMainThread) {
  const [seed, rounds, ...files] = process.argv.slice(2);
  const folder = mkdtempSync(join(tmpdir(), "earth-agent-fuzz-"));
  const [targets, report] = [targetsOf(files), { results: 0, errors: 0, faults: [] }];
  const note = ({ index, round }, fault) => {
    const { kind, name = "input" } = targets[index];
    const saved = join(mkdtempSync(join(tmpdir(), "earth-agent-fault-")), basename(name));
    writeFileSync(saved, inputOf(targets[index], Number(seed), round).input);
    report.faults.push({ kind, fault: fault.slice(0, 200), saved });
  };
  for (let from = { index: 0, round: 0 }; from; )
    from = await watch({ files, seed: Number(seed), rounds: Number(rounds), from, folder }, report, note);
  rmSync(folder, { recursive: true });
  console.log(JSON.stringify(report, null, 1));
  process.exitCode = report.faults.length > 0 ? 1 : 0;
} else await feed({ ...workerData, targets: targetsOf(workerData.files) });
