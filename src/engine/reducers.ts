import { range } from "../core/collections.ts";
import { bytesPerSample } from "../raster/types.ts";
import { EMPTY_SUMMARY, mergeSummaries, type Summary } from "../stats/summary.ts";
import type { ReducerFactory } from "./evaluate.ts";
import { applyScale, type Lattice } from "./formula/program.ts";
import { type OutputType, paddedBytes } from "./machine.ts";

export const DIGIT_BITS = 16;
export const DIGIT_BINS = 2 ** DIGIT_BITS;

/** One pass of a radix selection: for each prefix, count the next digit of the keys that start with it. */
export interface TallyPass {
  readonly lattice: Lattice;
  readonly shift: number;
  readonly prefixes: readonly bigint[];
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

export const discarding: ReducerFactory<undefined> = () => ({ take() {}, finish() {} });

/** The values of all results are pooled. */
export function tallying({ lattice, shift, prefixes }: TallyPass): ReducerFactory<Uint32Array[]> {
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
      finish: () => tables.map(({ address }) => new Uint32Array(machine.bytes(address, DIGIT_BINS * 4).slice().buffer)),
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

export function both<A, B>(makeFirst: ReducerFactory<A>, makeSecond: ReducerFactory<B>): ReducerFactory<[A, B]> {
  return (...setting) => {
    const [first, second] = [makeFirst(...setting), makeSecond(...setting)];
    return {
      take(registers, count, start) {
        first.take(registers, count, start);
        second.take(registers, count, start);
      },
      finish: () => [first.finish(), second.finish()],
    };
  };
}
