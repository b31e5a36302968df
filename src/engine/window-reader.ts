import { builtFile } from "../core/assets.ts";
import { range } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { boundsMeet, corners, coveringWindow, type Size, type Window } from "../core/grid.ts";
import { keepingBlocks } from "../raster/kept-blocks.ts";
import type { Summary } from "../stats/summary.ts";
import { evaluate, type Feed, type ReducerFactory } from "./evaluate.ts";
import type { Program } from "./formula/program.ts";
import type { Block, Kernel } from "./kernel.ts";
import { asFloat64, discarding, summarizing, summarizingParts } from "./reducers.ts";
import { pad, resample } from "./resample.ts";
import type { KernelCall, Layer, Source, TaskResult } from "./task.ts";
import { warp } from "./warp.ts";

function passThrough(inputs: number): Program {
  return { steps: range(inputs).map((index) => ({ op: "input", index })), results: range(inputs), strict: true };
}

/** Reduces planes that are in memory, or bands as they are stored. */
export async function reduceFeeds<Result>(
  feeds: readonly Feed[],
  window: Window,
  reducer: ReducerFactory<Result>,
): Promise<Result> {
  return (await evaluate(passThrough(feeds.length), feeds, window, reducer)).result;
}

function copyOut(plane: Uint8Array): Float64Array {
  return new Float64Array(plane.slice().buffer);
}

const placeOf = ({ x, y, width, height }: Window): string => `${x} ${y} ${width} ${height}`;

/** Computes layers and kernels for one task, through whatever is nested in them, and notes what the bands held. */
export class WindowReader {
  /** By slot and window, so that what is read twice counts once. */
  private readonly seen = new Map<string, TaskResult["observed"][number]>();
  private readonly kept = new Map<KernelCall, { place: string; planes: Float64Array[] }>();

  get observed(): TaskResult["observed"] {
    return [...this.seen.values()];
  }

  async reduce<Result>(layer: Layer, grid: Size, window: Window, reducer: ReducerFactory<Result>): Promise<Result> {
    return (await this.evaluate(layer, grid, window, reducer)).result;
  }

  /** A summary of each result. Inputs are summarised anyway, so a formula that only names them is not run. */
  async summarize(layer: Layer, grid: Size, window: Window, moments: boolean): Promise<Summary[]> {
    const steps = layer.program.results.map((position) => layer.program.steps[position]);
    if (moments || !steps.every((step) => step?.op === "input"))
      return this.reduce(layer, grid, window, summarizing(moments));
    const { observed } = await this.evaluate(layer, grid, window, discarding);
    return steps.map(({ index }) => present(observed[index]));
  }

  async runKernel({ name, params, halo, layers }: KernelCall, grid: Size, window: Window): Promise<unknown> {
    if (!/^[\w-]+$/.test(name)) throw new Error(`${name} is not the name of a kernel`);
    const kernel = ((await import(builtFile(`${name}.kernel.js`).href)) as { default: Kernel<unknown, unknown> })
      .default;
    const grown = {
      x: window.x - halo,
      y: window.y - halo,
      width: window.width + 2 * halo,
      height: window.height + 2 * halo,
    };
    const inside = coveringWindow(corners(grown), grid);
    const block: Block = {
      grid,
      window,
      layers: layers.length,
      read: async (layer) =>
        (await this.reduce(present(layers[layer]), grid, inside, asFloat64)).map((plane) =>
          pad(copyOut(plane), inside, grown),
        ),
      borrow: async (layer, part) =>
        (await this.reduce(present(layers[layer]), grid, part ?? inside, asFloat64)).map((plane) => {
          const values = new Float64Array(plane.buffer, plane.byteOffset, plane.length / 8);
          return part ? values : pad(values, inside, grown);
        }),
      summarize: (layer, moments) => this.summarize(present(layers[layer]), grid, window, moments),
      summarizeParts: (layer, parts, weighs) =>
        this.reduce(present(layers[layer]), grid, window, summarizingParts(parts, weighs)),
    };
    return kernel(block, params);
  }

  private async evaluate<Result>(
    layer: Layer,
    grid: Size,
    window: Window,
    reducer: ReducerFactory<Result>,
  ): ReturnType<typeof evaluate<Result>> {
    const feeds: Feed[] = [];
    for (const source of layer.sources) feeds.push(await this.feed(source, grid, window));
    const evaluation = await evaluate(layer.program, feeds, window, reducer);
    for (const [index, source] of layer.sources.entries())
      if (source.kind === "stored") this.note(source.slot, window, present(evaluation.observed[index]));
    return evaluation;
  }

  private note(slot: number, window: Window, summary: Summary): void {
    this.seen.set(`${slot} ${placeOf(window)}`, [slot, summary]);
  }

  private async feed(source: Source, grid: Size, window: Window): Promise<Feed> {
    if (source.kind === "kernel") return present((await this.planesOf(source.call, grid, window))[source.plane]);
    if (source.kind === "stored") {
      const read = async (part: Window): Promise<Float64Array> =>
        copyOut(present((await reduceFeeds([source], part, asFloat64))[0]));
      return source.resample ? resample(read, source.resample, source.layout, grid, window) : source;
    }
    const { x, y, width, height } = window;
    if (source.kind === "absent" || !boundsMeet(source.extent, [x, y, x + width, y + height]))
      return new Float64Array(width * height).fill(Number.NaN);
    const read = async (part: Window): Promise<Float64Array> =>
      copyOut(present((await this.reduce(source.layer, source.size, part, asFloat64))[0]));
    return warp(read, source.warp, source.size, window);
  }

  private async planesOf(call: KernelCall, grid: Size, window: Window): Promise<Float64Array[]> {
    const place = placeOf(window);
    const known = this.kept.get(call);
    if (known?.place === place) return known.planes;
    const planes = await this.inSlices(call, grid, window);
    if (call.reused) this.kept.set(call, { place, planes });
    if (call.watched) {
      const [summary] = await reduceFeeds([present(planes[call.watched.plane])], window, summarizing(true));
      this.note(call.watched.slot, window, present(summary));
    }
    return planes;
  }

  private async inSlices(call: KernelCall, grid: Size, window: Window): Promise<Float64Array[]> {
    const { y, width, height } = window;
    const count = Math.ceil((width * height) / (call.slice ?? width * height));
    if (count <= 1) return (await this.runKernel(call, grid, window)) as Float64Array[];
    const rows = Math.ceil(height / count);
    const planes: Float64Array[] = [];
    await keepingBlocks(async () => {
      for (let top = 0; top < height; top += rows) {
        const slice = { ...window, y: y + top, height: Math.min(rows, height - top) };
        for (const [index, part] of ((await this.runKernel(call, grid, slice)) as Float64Array[]).entries()) {
          planes[index] ??= new Float64Array(width * height);
          planes[index].set(part, top * width);
        }
      }
    });
    return planes;
  }
}
