import { builtFile } from "../core/assets.ts";
import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { corners, coveringWindow, type Size, type Window } from "../core/grid.ts";
import { writeTiles } from "../raster/write-tiles.ts";
import { EMPTY_SUMMARY, type Summary } from "../stats/summary.ts";
import { countable, countStored } from "./count-stored.ts";
import { type Evaluation, evaluate, type Feed, type ReducerFactory } from "./evaluate.ts";
import type { Program } from "./formula/program.ts";
import type { Reading } from "./input.ts";
import type { Block, Kernel } from "./kernel.ts";
import { asFloat64, discarding, storingWithSummaries, summarizing, summarizingParts, tallying } from "./reducers.ts";
import { resample } from "./resample.ts";
import type { Goal, Goals, KernelCall, Layer, Task, TaskResult } from "./task.ts";
import { warp } from "./warp.ts";

type PixelGoal = Goal<"summary" | "tally" | "write">;

function passThrough(inputs: number): Program {
  return { steps: range(inputs).map((index) => ({ op: "input", index })), results: range(inputs), strict: true };
}

function copyOut(plane: Uint8Array): Float64Array {
  return new Float64Array(plane.slice().buffer);
}

async function toFeed(reading: Reading, grid: Size, window: Window): Promise<Feed> {
  const read = async (source: Window): Promise<Float64Array> =>
    copyOut(present((await evaluate(passThrough(1), [reading], source, asFloat64)).result[0]));
  if (reading.warp) return warp(read, reading.warp, reading.layout, window);
  return reading.resample ? resample(read, reading.resample, reading.layout, grid, window) : reading;
}

async function feedsOf({ readings }: Layer, grid: Size, window: Window): Promise<Feed[]> {
  const feeds: Feed[] = [];
  for (const reading of readings) feeds.push(await toFeed(reading, grid, window));
  return feeds;
}

function reducerFor(goal: PixelGoal, window: Window): ReducerFactory<Goals[PixelGoal["kind"]]["result"]> {
  if (goal.kind === "summary") return summarizing(goal.moments);
  if (goal.kind === "tally") return tallying(goal);
  return (...setting) => {
    const { take, finish } = storingWithSummaries(goal.storage)(...setting);
    return {
      take,
      finish() {
        const [planes, summaries] = finish();
        return { summaries, tiles: writeTiles(goal.sink, window, planes) };
      },
    };
  };
}

/** Places the values of `inner` in a plane of `outer`'s size, with NaN around them. */
function pad(values: Float64Array, inner: Window, outer: Window): Float64Array {
  if (inner.width === outer.width && inner.height === outer.height) return values;
  const padded = new Float64Array(outer.width * outer.height).fill(Number.NaN);
  for (let row = 0; row < inner.height; row++) {
    const at = (inner.y - outer.y + row) * outer.width + inner.x - outer.x;
    padded.set(values.subarray(row * inner.width, (row + 1) * inner.width), at);
  }
  return padded;
}

async function runKernel(
  { grid, window, layers }: Task,
  { name, params, halo }: KernelCall,
): Promise<TaskResult<"gather">> {
  if (!/^[\w-]+$/.test(name)) throw new Error(`${name} is not the name of a kernel`);
  const kernel = ((await import(builtFile(`${name}.kernel.js`).href)) as { default: Kernel<unknown, unknown> }).default;
  const grown = {
    x: window.x - halo,
    y: window.y - halo,
    width: window.width + 2 * halo,
    height: window.height + 2 * halo,
  };
  const inside = coveringWindow(corners(grown), grid);
  // A kernel may leave a window unread.
  const observed: (readonly Summary[])[] = layers.map(({ readings }) => readings.map(() => EMPTY_SUMMARY));
  const reduce = async <Result>(index: number, over: Window, reducer: ReducerFactory<Result>): Promise<Result> => {
    const layer = present(layers[index]);
    const evaluation = await evaluate(layer.program, await feedsOf(layer, grid, over), over, reducer);
    observed[index] = evaluation.observed;
    return evaluation.result;
  };
  const block: Block = {
    grid,
    window,
    layers: layers.length,
    read: async (layer) => (await reduce(layer, inside, asFloat64)).map((plane) => pad(copyOut(plane), inside, grown)),
    summarize: (layer, parts) => reduce(layer, window, summarizingParts(parts)),
  };
  return { result: await kernel(block, params), observed };
}

/** A thread runs one task at a time: they share its WebAssembly memory. */
export async function runTask(task: Task): Promise<TaskResult> {
  const { grid, window, goal, kernel } = task;
  if (kernel) {
    const { result, observed } = await runKernel(task, kernel);
    if (goal.kind === "gather") return { result, observed };
    const bands = result as Float64Array[];
    return {
      result: (await evaluate(passThrough(bands.length), bands, window, reducerFor(goal, window))).result,
      observed,
    };
  }
  const layer = present(task.layers[0]);
  const band = goal.kind === "tally" && !layer.readings[0]?.warp ? countable(layer, goal) : undefined;
  if (band) return countStored(band, window);
  const feeds = await feedsOf(layer, grid, window);
  const steps = layer.program.results.map((position) => layer.program.steps[position]);
  if (goal.kind === "summary" && !goal.moments && steps.every((step) => step?.op === "input")) {
    // Inputs are summarised anyway.
    const { observed } = await evaluate(layer.program, feeds, window, discarding);
    return { result: steps.map(({ index }) => observed[index]), observed: [observed] };
  }
  const { result, observed }: Evaluation<unknown> = await evaluate(
    layer.program,
    feeds,
    window,
    reducerFor(goal as PixelGoal, window),
  );
  return { result, observed: [observed] };
}
