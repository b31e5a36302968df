import { groupBy } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Window } from "../core/grid.ts";
import { readWindow } from "../raster/read.ts";
import { bytesOf, bytesPerSample } from "../raster/types.ts";
import { EMPTY_SUMMARY, mergeSummaries, type Summary } from "../stats/summary.ts";
import type { Program } from "./formula/program.ts";
import type { BandRef, Reading } from "./input.ts";
import { CHUNK, Machine, paddedBytes } from "./machine.ts";

/** An input's pixels: a band to read, or values that are already in memory. */
export type Feed = Reading | Float64Array;

/** Consumes a program's results, a chunk at a time. */
export interface Reducer<Result> {
  /** `registers` hold `count` values of each result, from pixel `start` of the window. */
  take(registers: readonly number[], count: number, start: number): void;
  finish(): Result;
}

/** Reserves what it needs of the machine's memory for `results` results of `pixels` pixels. */
export type ReducerFactory<Result> = (machine: Machine, results: number, pixels: number) => Reducer<Result>;

type Action = (count: number, start: number) => void;

/** The bands of a window in the machine's memory. Bands of one file are read together, so a block is decoded once. */
class Planes {
  private readonly wanted: (BandRef & { address: number })[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly window: Window,
  ) {}

  /** An action that loads a chunk of the band into `register`. */
  loadInto(register: number, { layout, band }: BandRef): Action {
    const size = bytesPerSample(layout.type);
    let plane = this.wanted.find((other) => other.layout === layout && other.band === band);
    if (!plane) {
      plane = { layout, band, address: this.machine.allocate(this.window.width * this.window.height * size) };
      this.wanted.push(plane);
    }
    const [load, { address }] = [this.machine.loader(layout.type), plane];
    return (count, start) => load(paddedBytes(count), register, address + start * size);
  }

  async read(): Promise<void> {
    for (const [layout, planes] of groupBy(this.wanted, (plane) => plane.layout)) {
      const length = this.window.width * this.window.height * bytesPerSample(layout.type);
      const targets = planes.map(({ band, address }) => ({ band, bytes: this.machine.bytes(address, length) }));
      await readWindow(layout, this.window, targets);
    }
  }
}

function loadActions(machine: Machine, planes: Planes, feed: Feed, register: number): Action[] {
  if (feed instanceof Float64Array) {
    return [(count, start) => machine.bytes(register, count * 8).set(bytesOf(feed.subarray(start, start + count)))];
  }
  const { dropValue, dropMasked } = machine.run;
  const limit = feed.dropsInfinity ? Number.MAX_VALUE : Number.POSITIVE_INFINITY;
  const fills = feed.fills.length === 0 && feed.dropsInfinity ? [Number.NaN] : feed.fills;
  return [
    planes.loadInto(register, feed),
    ...fills.map(
      (fill): Action =>
        (count) =>
          dropValue(paddedBytes(count), register, fill, limit),
    ),
    ...feed.masks.flatMap((mask): Action[] => {
      const spare = machine.register();
      return [planes.loadInto(spare, mask), (count) => dropMasked(paddedBytes(count), register, spare)];
    }),
  ];
}

/** Gives each step a register, reusing those that no later step reads. */
function assignRegisters(machine: Machine, { steps, results }: Program): number[] {
  const lastUse = new Map<number, number>();
  for (const [position, step] of steps.entries())
    if ("args" in step) for (const arg of step.args) lastUse.set(arg, position);
  const [registers, idle]: [number[], number[]] = [[], []];
  for (const [position, step] of steps.entries()) {
    for (const arg of new Set("args" in step ? step.args : [])) {
      const reusable = lastUse.get(arg) === position && steps[arg]?.op !== "constant" && !results.includes(arg);
      if (reusable) idle.push(present(registers[arg]));
    }
    registers.push((step.op === "constant" ? undefined : idle.pop()) ?? machine.register());
  }
  return registers;
}

export interface Evaluation<Result> {
  readonly result: Result;
  /** The valid stored values of each input, for the checks that guard against wrong units and hidden fill. */
  readonly observed: readonly Summary[];
}

/** Reads, masks, scales, computes and reduces one window, without the pixels leaving this thread. */
export async function evaluate<Result>(
  program: Program,
  feeds: readonly Feed[],
  window: Window,
  makeReducer: ReducerFactory<Result>,
): Promise<Evaluation<Result>> {
  const machine = new Machine();
  const planes = new Planes(machine, window);
  const registers = assignRegisters(machine, program);
  const observed = feeds.map(() => EMPTY_SUMMARY);
  const actions = program.steps.flatMap((step, position): Action[] => {
    const out = present(registers[position]);
    if (step.op === "constant") {
      machine.fill(out, step.value, 0, CHUNK);
      return [];
    }
    if (step.op === "input") {
      const observe: Action = (count) => {
        observed[step.index] = mergeSummaries(observed[step.index] as Summary, machine.summarize(out, count, false));
      };
      return [...loadActions(machine, planes, present(feeds[step.index]), out), observe];
    }
    const [operate, [a = 0, b = 0, c = 0]] = [machine.run[step.op], step.args.map((arg) => registers[arg])];
    return [(count) => operate(paddedBytes(count), out, a, b, c)];
  });
  const pixels = window.width * window.height;
  const results = program.results.map((position) => present(registers[position]));
  const reducer = makeReducer(machine, results.length, pixels);
  await planes.read();
  machine.run.setUnordered(program.strict ? Number.NaN : 0);
  for (let start = 0; start < pixels; start += CHUNK) {
    const count = Math.min(CHUNK, pixels - start);
    for (const action of actions) action(count, start);
    reducer.take(results, count, start);
  }
  return { result: reducer.finish(), observed };
}
