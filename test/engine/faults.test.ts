import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { range } from "../../src/core/collections.ts";
import { Engine } from "../../src/engine/engine.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { eventsOf } from "../support/ask.ts";
import { BIN, cleanEnv, cli } from "../support/cli.ts";
import { makeRaster, readRaster, scratch } from "../support/files.ts";
import { call, repeatResult, scriptedModel } from "../support/model-server.ts";

const data = scratch();
const SIDE = 1900;
const hidden = (folder) => (existsSync(folder) ? readdirSync(folder).filter((name) => name.startsWith(".")) : []);
const shown = (folder) => readdirSync(folder).filter((name) => !name.startsWith("."));
const math = (expression, file, output_path?) => ({ expression, inputs: { a: file }, output_path });
const toolboxOn = (out, engine = new Engine({ workers: 0 })) => openToolbox({ data: [data], out, engine });
/** Slow enough to be caught at work. It gives 2 for a pixel of 1. */
const SLOW = math(`${"log(exp(".repeat(12)}a${"))".repeat(12)} + 1`, "large.tif");

beforeAll(async () => {
  await makeRaster(join(data, "large.tif"), [new Uint8Array(SIDE * SIDE).fill(1)], { width: SIDE, type: "uint8" });
  await makeRaster(join(data, "small.tif"), [range(64 * 64)], { width: 64 });
});

const modelFlags = ({ url }) => ["--model", "compatible:m", "--base-url", url, "--json"];
const isWriting = (folder) => expect(hidden(folder).some((name) => name.endsWith(".partial"))).toBe(true);
const SOON = { timeout: 50_000, interval: 2 };

describe.skipIf(process.platform === "win32")("a process that is stopped in mid-write", () => {
  test("has no output yet, keeps its run to itself, and once killed is resumed to the same answer", async () => {
    const out = scratch();
    const turn = {
      calls: [...call("band_math", SLOW).calls, ...call("calc_batch_image_mean", { file_list: "$r1" }).calls],
    };
    const flags = modelFlags(await scriptedModel([turn, repeatResult]));
    let child = null;
    const onStart = (started) => {
      child = started;
    };
    const first = cli(["ask", "Q", "--data", data, "--out", out, ...flags], { onStart });
    const run = await vi.waitFor(() => {
      const folder = join(out, readdirSync(out)[0]);
      isWriting(folder);
      child.kill("SIGSTOP");
      return folder;
    }, SOON);
    const refused = await cli(["ask", "--resume", run, ...flags]).finally(() => child.kill("SIGKILL"));
    await first;
    expect(refused.json().error.message).toMatch(/is still going/);
    expect(shown(run)).toEqual(["run.jsonl"]);
    isWriting(run);
    expect(eventsOf(run).at(-1).type).toBe("tool_started");

    expect((await cli(["ask", "--resume", run, ...flags])).json().answer).toMatch(/^\$r2 = \[(large_math.tif: )?2\]/);
    expect(readdirSync(run).sort()).toEqual(["large_math.tif", "report.html", "run.jsonl"]);
  });

  test("keeps its file and its default name from a run that shares the folder", async () => {
    const out = scratch();
    let child = null;
    const onStart = (started) => {
      child = started;
    };
    const flags = ["--data", data, "--out", out, "--json", "--args", JSON.stringify(SLOW)];
    const first = cli(["tool", "band_math", ...flags], { onStart });
    await vi.waitFor(() => isWriting(out), SOON);
    child.kill("SIGSTOP");
    const second = await toolboxOn(out).call("band_math", math("a + 6", "large.tif"));
    child.kill("SIGCONT");
    const paths = [(await first).json().value, second.value];
    expect(paths).toEqual([join(out, "large_math.tif"), join(out, "large_math_v2.tif")]);
    const pixels = await Promise.all(paths.map(async (path) => [...new Set((await readRaster(path)).values[0])]));
    expect([pixels, hidden(out)]).toEqual([[[2], [7]], []]);
  });
});

test("another machine's temporary file is removed after a day, and a user's hidden file never", async () => {
  const out = scratch();
  const [old, recent, own] = [".earth-agent-far-7-a.partial", ".earth-agent-far-7-b.partial", ".notes.partial"];
  for (const name of [old, recent, own]) writeFileSync(join(out, name), "");
  for (const name of [old, own]) utimesSync(join(out, name), 0, 0);
  await toolboxOn(out).call("band_math", math("a", "small.tif"));
  expect(hidden(out).sort()).toEqual([recent, own]);
});

describe("an output that was replaced", () => {
  const meanOf = (toolbox, file_list) => toolbox.call("calc_batch_image_mean", { file_list });

  test("by another run is refused by id, by name and by pattern", async () => {
    const out = scratch();
    const [first, second] = [toolboxOn(out), toolboxOn(out)];
    await first.call("band_math", math("a * 0 + 1", "small.tif", "same.tif"));
    await second.call("band_math", math("a * 0 + 2", "small.tif", "same.tif"));
    for (const name of ["$r1", "same.tif", "sam*.tif"]) {
      expect((await meanOf(first, name)).error?.message, name).toMatch(/has been replaced/);
      expect((await meanOf(second, name)).value, name).toEqual([2]);
    }
  });

  test("by a later call is refused under the earlier id, unless that call was the same", async () => {
    const toolbox = toolboxOn(scratch());
    for (const value of [1, 2, 2]) await toolbox.call("band_math", math(`a * 0 + ${value}`, "small.tif", "same.tif"));
    expect((await meanOf(toolbox, "$r1")).error?.code).toBe("bad_reference");
    for (const name of ["$r2", "$r3", "same.tif"]) expect((await meanOf(toolbox, name)).value, name).toEqual([2]);
  });
});

test("threads that are killed again and again in mid-job change no byte of the output", async () => {
  const engine = new Engine({ workers: 2, inlinePixels: 0, windowSide: 16 });
  const args = math("sqrt(a)", "small.tif");
  const calm = await toolboxOn(scratch(), engine).call("band_math", args);
  const { threads } = engine.executorFor(1);
  const victims = [...threads];
  const onProgress = () => void victims.pop()?.worker.terminate();
  const troubled = await toolboxOn(scratch(), engine).call("band_math", args, { onProgress });
  await engine.close();
  expect([victims.length, readFileSync(troubled.value).equals(readFileSync(calm.value))]).toEqual([0, true]);
});

/** Like a full disk, a limit on the size of files takes the part of a write that fits and refuses the rest. */
describe.skipIf(process.platform === "win32")("without room", () => {
  const cramped = (kilobytes, args) =>
    promisify(execFile)("bash", ["-c", `ulimit -f ${kilobytes}; exec "$@"`, "-", process.execPath, BIN, ...args], {
      env: cleanEnv(),
    }).then(
      ({ stdout }) => JSON.parse(stdout),
      ({ stdout }) => JSON.parse(stdout),
    );

  test("the record stays whole, and the run is resumed to its answer", async () => {
    const long = call("mean", { x: range(3001) });
    const flags = modelFlags(await scriptedModel([long, long, repeatResult]));
    const { run, error } = await cramped(8, ["ask", "Q", "--data", data, "--out", scratch(), ...flags]);
    expect(error.message).toContain(`${join(run, "run.jsonl")} could not be written`);
    expect(eventsOf(run).at(-1)).toMatchObject({ type: "run_finished", reason: "failed" });
    expect((await cli(["ask", "--resume", run, ...flags])).json().answer).toBe("$r1 = 1500");
  });

  test.each([0, 2])(
    "a call on %i threads names its output, leaves nothing of it, and keeps the file that it was to replace",
    async (workers) => {
      const out = scratch();
      writeFileSync(join(out, "kept.tif"), "earlier");
      const args = { expression: "a + b", inputs: { a: "large.tif", b: "large.tif" }, output_path: "kept.tif" };
      const flags = ["--data", data, "--out", out, "--args", JSON.stringify(args), "--workers", `${workers}`];
      const { error } = await cramped(8, ["tool", "band_math", "--json", ...flags]);
      expect(error.message).toContain(`${join(out, "kept.tif")} could not be written`);
      expect([readdirSync(out), readFileSync(join(out, "kept.tif"), "utf8")]).toEqual([["kept.tif"], "earlier"]);
    },
  );
});
