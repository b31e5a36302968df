import { groupBy } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import type { Window } from "../core/grid.ts";
import { readWindow } from "../raster/read.ts";
import { bytesOf, bytesPerSample } from "../raster/types.ts";
import { EMPTY_SUMMARY, mergeSummaries, type Summary } from "../stats/summary.ts";
import type { Program } from "./formula/program.ts";
import type { BandRef, Reading } from "./input.ts";
import { CHUNK, isObservable, Machine, paddedBytes } from "./machine.ts";
import { assignRegisters, passesOf } from "./operations.ts";

/** An input's pixels: a band to read, or values that are already in memory. */
export type Feed = Reading | Float64Array;

/** Consumes a program's results, a chunk at a time. Without `take`, only the inputs are summarised. */
export interface Reducer<Result> {
  /** `registers` hold `count` values of each result, from pixel `start` of the window. */
  take?(registers: readonly number[], count: number, start: number): void;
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

  /** Where the band will be, once read. */
  addressOf({ layout, band }: BandRef): number {
    let plane = this.wanted.find((other) => other.layout === layout && other.band === band);
    if (!plane) {
      const bytes = this.window.width * this.window.height * bytesPerSample(layout.type);
      plane = { layout, band, address: this.machine.allocate(bytes) };
      this.wanted.push(plane);
    }
    return plane.address;
  }

  /** An action that loads a chunk of the band into `register`. */
  loadInto(register: number, ref: BandRef): Action {
    const { type } = ref.layout;
    const [load, size, address] = [this.machine.loader(type), bytesPerSample(type), this.addressOf(ref)];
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

export interface Evaluation<Result> {
  readonly result: Result;
  /** The valid stored values of each input, for the checks that guard against wrong units and hidden fill. */
  readonly observed: readonly Summary[];
}

/** Whether a band's valid values can be summarised as they are stored, without loading them. */
function isSimple(feed: Feed): feed is Reading {
  if (feed instanceof Float64Array) return false;
  return isObservable(feed.layout.type) && feed.masks.length === 0 && feed.fills.length <= 1;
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
  const inputs = program.steps.flatMap((step, position) => {
    if (step.op !== "input") return [];
    const [feed, out] = [present(feeds[step.index]), present(registers[position])];
    return [{ index: step.index, feed, out, load: loadActions(machine, planes, feed, out) }];
  });
  const pixels = window.width * window.height;
  const results = program.results.map((position) => present(registers[position]));
  const reducer = makeReducer(machine, results.length, pixels);
  await planes.read();
  const observed = feeds.map(() => EMPTY_SUMMARY);
  const actions = inputs.flatMap(({ index, feed, out, load }): Action[] => {
    if (isSimple(feed)) {
      const { summary, isClean } = machine.observe(feed.layout.type, planes.addressOf(feed), pixels, feed.fills[0]);
      observed[index] = summary;
      return reducer.take ? load.slice(0, isClean ? 1 : undefined) : [];
    }
    const observe: Action = (count) => {
      observed[index] = mergeSummaries(observed[index] as Summary, machine.summarize(out, count, false));
    };
    return [...load, observe];
  });
  const passes = reducer.take ? passesOf(machine, program, registers) : [];
  for (let start = 0; start < pixels; start += CHUNK) {
    const count = Math.min(CHUNK, pixels - start);
    for (const action of actions) action(count, start);
    for (const pass of passes) pass(paddedBytes(count));
    reducer.take?.(results, count, start);
  }
  return { result: reducer.finish(), observed };
}
