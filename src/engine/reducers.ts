import { range } from "../core/collections.ts";
import { bytesPerSample } from "../raster/types.ts";
import type { Totals } from "../stats/summary.ts";
import { EMPTY_SUMMARY, mergeSummaries, type Summary } from "../stats/summary.ts";
import type { ReducerFactory } from "./evaluate.ts";
import { applyScale, type Lattice } from "./formula/program.ts";
import { type Machine, type OutputType, paddedBytes } from "./machine.ts";

export const DIGIT_BITS = 16;
export const DIGIT_BINS = 2 ** DIGIT_BITS;

/** One pass of a radix selection: for each prefix, count the next digit of the keys that start with it. */
export interface TallyPass {
  readonly lattice: Lattice;
  readonly shift: number;
  readonly prefixes: readonly bigint[];
}

/** The counts of a digit's values, from the `first` that occurs to the last. */
export interface Tally {
  readonly first: number;
  readonly counts: Uint32Array;
}

export function tallyAt(machine: Machine, table: number): Tally {
  const first = machine.run.firstUsedBin(table, 0, DIGIT_BINS - 1, 1);
  const last = machine.run.firstUsedBin(table, DIGIT_BINS - 1, first, -1);
  return { first, counts: new Uint32Array(machine.bytes(table + 4 * first, 4 * (last - first + 1)).slice().buffer) };
}

export interface Storage {
  readonly type: OutputType;
  /** Stored in place of NaN. */
  readonly invalid: number;
  readonly keepsInfinity: boolean;
}

export function summarizing(moments: boolean): ReducerFactory<Summary[]> {
  return (machine, results) => {
    const summaries = range(results).map(() => EMPTY_SUMMARY);
    return {
      take(registers, count) {
        for (let i = 0; i < results; i++) {
          summaries[i] = mergeSummaries(
            summaries[i] as Summary,
            machine.summarize(registers[i] as number, count, moments),
          );
        }
      },
      finish: () => summaries,
    };
  };
}

export const discarding: ReducerFactory<undefined> = () => ({ finish() {} });

/** The values of all results are pooled. */
export function tallying({ lattice, shift, prefixes }: TallyPass): ReducerFactory<Tally[]> {
  return (machine) => {
    const [makeKeys, { tally }] = [machine.run[`${lattice.kind}Keys`], machine.run];
    const [keys, bins] = [machine.register(), machine.register()];
    const [origin, perUnit] =
      lattice.kind === "integer"
        ? [applyScale(lattice.lowest, lattice.scale, lattice.offset), 1 / lattice.scale]
        : [0, 1];
    const tables = prefixes.map((prefix) => ({ prefix, address: machine.allocate((DIGIT_BINS + 4) * 4) }));
    for (const { address } of tables) machine.bytes(address, DIGIT_BINS * 4).fill(0);
    return {
      take(registers, count) {
        for (const register of registers) {
          const bytes = machine.seal(register, count);
          makeKeys(bytes, keys, register, origin, perUnit);
          for (const { address, prefix } of tables) tally(bytes, keys, bins, address, shift, prefix);
        }
      },
      finish: () => tables.map(({ address }) => tallyAt(machine, address)),
    };
  };
}

/** The planes are views of the machine's memory, good until the next evaluation. */
export function storing({ type, invalid, keepsInfinity }: Storage): ReducerFactory<Uint8Array[]> {
  return (machine, results, pixels) => {
    const [store, size] = [machine.storer(type), bytesPerSample(type)];
    const planes = range(results).map(() => machine.allocate(pixels * size));
    const largest = type === "float32" ? 3.4028234663852886e38 : Number.MAX_VALUE;
    const limit = keepsInfinity ? Number.POSITIVE_INFINITY : largest;
    return {
      take(registers, count, start) {
        for (let i = 0; i < results; i++) {
          store(paddedBytes(count), (planes[i] as number) + start * size, registers[i] as number, invalid, limit);
        }
      },
      finish: () => planes.map((plane) => machine.bytes(plane, pixels * size)),
    };
  };
}

export const asFloat64 = storing({ type: "float64", invalid: Number.NaN, keepsInfinity: true });

/** Stores the results and summarises them. Float32 is summarised as stored, just as a later reading would be. */
export function storingWithSummaries(storage: Storage): ReducerFactory<[Uint8Array[], Summary[]]> {
  return (machine, results, pixels) => {
    const stored = storing(storage)(machine, results, pixels);
    const summarized = storage.type === "float32" ? undefined : summarizing(false)(machine, results, pixels);
    return {
      take(registers, count, start) {
        stored.take?.(registers, count, start);
        summarized?.take?.(registers, count, start);
      },
      finish() {
        const planes = stored.finish();
        const observe = ({ byteOffset }: Uint8Array): Summary => machine.observe("float32", byteOffset, pixels).summary;
        return [planes, summarized?.finish() ?? planes.map(observe)];
      },
    };
  };
}

/** For each part of the window, given as pairs of start and end, a summary of each result with its variance. */
export function summarizingParts(parts: readonly (readonly number[])[], weighs: boolean): ReducerFactory<Totals[][]> {
  return (machine, results, pixels) => {
    const { take, finish } = asFloat64(machine, results, pixels);
    const runs = machine.allocate(4 * parts.reduce((most, { length }) => Math.max(most, length), 0));
    const summarize = (planes: readonly number[], weights: number | undefined, part: readonly number[]): Totals[] => {
      new Uint32Array(machine.run.memory.buffer, runs, part.length).set(part);
      const total = part.reduce((sum, offset, index) => (index % 2 ? sum + offset : sum - offset), 0);
      return planes.map((plane) => {
        const plain = machine.summarizeRuns(plane, runs, part.length / 2, total);
        return {
          plain,
          weighted: weights === undefined ? plain : machine.weighRuns(plane, weights, runs, part.length / 2, plain),
        };
      });
    };
    return {
      take,
      finish() {
        const planes = finish().map(({ byteOffset }) => byteOffset);
        const weights = weighs ? planes.pop() : undefined;
        return parts.map((part) => summarize(planes, weights, part));
      },
    };
  };
}
