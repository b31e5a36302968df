import { dirname } from "node:path";
import { forEachInOrder, mapInOrder } from "../core/collections.ts";
import { throwIfCancelled } from "../core/errors.ts";
import { pixelCount, wholeWindow } from "../core/grid.ts";
import { release, temporaryIn } from "../core/leftovers.ts";
import { createGeoTiff } from "../raster/write.ts";
import type { RasterSpec } from "../raster/write-types.ts";
import { EMPTY_SUMMARY, mergeSummaries, type Summary } from "../stats/summary.ts";
import type { Executor } from "./executors.ts";
import { commonLattice } from "./formula/compile.ts";
import type { Input } from "./input.ts";
import type { FormulaJob, Job, KernelJob } from "./job.ts";
import type { KernelRef } from "./kernel.ts";
import type { OutputType } from "./machine.ts";
import { selectPercentiles } from "./percentiles.ts";
import type { Policy } from "./policy.ts";
import type { PreparedJob } from "./prepare.ts";
import { prepareJob } from "./prepare.ts";
import { workWithin } from "./prune.ts";
import type { Goal, GoalKind, Goals, TaskResult } from "./task.ts";
import { planWindows, type WindowPlan } from "./windows.ts";

export interface ComputationSetting {
  readonly executor: Executor;
  readonly policy: Policy;
  readonly windowSide?: number;
  readonly signal?: AbortSignal;
  /** Told of the input pixels that have been scheduled, and of those that are done. */
  readonly onWork?: (scheduled: number, done: number) => void;
  /** Told, after each pass over an input, what its valid stored values were. */
  readonly onObserved?: (input: Input, stored: Summary) => void;
}

export interface OutputSpec extends Omit<RasterSpec, "grid" | "type"> {
  readonly type: OutputType;
}

function mergeEach(totals: readonly Summary[], more: readonly Summary[]): Summary[] {
  return more.map((summary, index) => mergeSummaries(totals[index] ?? EMPTY_SUMMARY, summary));
}

/** The engine as one caller sees it: jobs go in, and partial results are merged in a fixed order. */
export class Computation {
  constructor(private readonly setting: ComputationSetting) {}

  /** Maps over items, with as many in flight as keeps the workers busy. */
  each<T, R>(items: readonly T[], work: (item: T, index: number) => Promise<R>): Promise<R[]> {
    return mapInOrder(items, this.setting.executor.capacity, work);
  }

  /** Announces work of that many pixels in all, so that it goes to workers even if each job is small. */
  async expect(pixels: number): Promise<void> {
    await this.setting.executor.expect?.(pixels);
  }

  /** One summary of the finite values for each result of the formula. */
  async summarize(job: FormulaJob, moments = false): Promise<Summary[]> {
    let totals: Summary[] = [];
    await this.run<"summary">(await this.prepare(job), { kind: "summary", moments }, (summaries) => {
      totals = mergeEach(totals, summaries);
    });
    return totals;
  }

  /** Exact percentiles (0 to 100) of the finite values of all results of all jobs; NaN where there are none. */
  async percentiles(jobs: readonly FormulaJob[], percents: readonly number[]): Promise<number[]> {
    return (await this.rank(jobs, percents)).values;
  }

  /** The same, with the number of values. */
  async rank(jobs: readonly FormulaJob[], percents: readonly number[]): ReturnType<typeof selectPercentiles> {
    const prepared = await Promise.all(jobs.map((job) => this.prepare(job)));
    const lattice = commonLattice(prepared.flatMap(({ work }) => ("program" in work ? work.program.lattices : [])));
    return selectPercentiles(lattice, percents, async (pass, take) => {
      await this.each(prepared, (job) => this.run<"tally">(job, { kind: "tally", ...pass }, take));
    });
  }

  /** Hands `take` the kernel's result for each window, in reading order. */
  async gather<Params, Result>(job: KernelJob<Params, Result>, take: (result: Result) => void): Promise<void> {
    await this.run<"gather">(await this.prepare(job), { kind: "gather" }, (result) => take(result as Result));
  }

  /** Runs a kernel that reads no raster. Work that takes as long as many `pixels` goes to a thread, and can be cancelled. */
  async aside<Params, Result>({ name }: KernelRef<Params, Result>, params: Params, pixels: number): Promise<Result> {
    const { executor, signal } = this.setting;
    await this.expect(pixels);
    const [window, work] = [wholeWindow({ width: 1, height: 1 }), { name, params, halo: 0, layers: [], reused: false }];
    const done = await executor.run({ grid: window, window, work, goal: { kind: "gather" }, local: true }, signal);
    throwIfCancelled(signal);
    return done.result as Result;
  }

  /** Writes one band for each result, and returns a summary of each. */
  async write(job: Job, path: string, output: OutputSpec): Promise<Summary[]> {
    const prepared = await this.prepare(job);
    const floating = output.type.startsWith("float");
    const invalid = floating ? Number.NaN : (output.nodata ?? 0);
    const storage = { type: output.type, invalid, keepsInfinity: floating && !this.setting.policy.strict };
    let totals: Summary[] = [];
    const spool = temporaryIn(dirname(path));
    await createGeoTiff(path, { ...output, grid: prepared.grid }, prepared.tiling, (sink, append) =>
      this.run<"write">(prepared, { kind: "write", sink, storage, spool }, ({ summaries, tiles }) => {
        if (summaries.length !== output.bands.length) throw new Error("a job's results must match its output's bands");
        totals = mergeEach(totals, summaries);
        append(tiles);
      }),
    ).finally(() => release(spool));
    return totals;
  }

  private async prepare(job: Job): Promise<PreparedJob & WindowPlan> {
    const prepared = await prepareJob(job, this.setting.policy);
    return { ...prepared, ...planWindows(prepared.grid, { ...prepared.needs, side: this.setting.windowSide }) };
  }

  private async run<Kind extends GoalKind>(
    { grid, work, observers, windows, needs, effort }: PreparedJob & WindowPlan,
    goal: Goal<Kind>,
    take: (result: Goals[Kind]["result"]) => void,
  ): Promise<void> {
    const { executor, signal, onWork, onObserved } = this.setting;
    const size = { width: grid.width, height: grid.height };
    const bands = Math.max(1, observers.length);
    const pixels = bands * windows.reduce((sum, window) => sum + pixelCount(window), 0);
    const observed = new Map<number, Summary>();
    onWork?.(pixels, 0);
    await this.expect(pixels * effort);
    await forEachInOrder(
      windows,
      executor.capacity,
      async (window) => {
        const own = needs.warps ? workWithin(work, window) : work;
        const done = await executor.run({ grid: size, window, work: own, goal: goal as Goal }, signal);
        onWork?.(0, bands * pixelCount(window));
        return done as TaskResult<Kind>;
      },
      (done) => {
        throwIfCancelled(signal);
        for (const [slot, summary] of done.observed)
          observed.set(slot, mergeSummaries(observed.get(slot) ?? EMPTY_SUMMARY, summary));
        take(done.result);
      },
    );
    for (const [slot, observer] of observers.entries()) {
      const summary = observed.get(slot);
      if (!summary) continue;
      if ("take" in observer) observer.take(summary);
      else {
        observer.verify?.(summary);
        onObserved?.(observer, summary);
      }
    }
  }
}
