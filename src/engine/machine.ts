import { instantiateWasm, reserveMemory } from "../core/assets.ts";
import { lazy } from "../core/collections.ts";
import type { SampleType } from "../raster/types.ts";
import type { Summary } from "../stats/summary.ts";
import type { Routine } from "./formula/loop.ts";
import type { Lattice } from "./formula/program.ts";

export type OutputType = "uint8" | "uint16" | "int32" | "float32" | "float64";

type Load = (bytes: number, out: number, from: number) => void;
type Store = (bytes: number, to: number, register: number, invalid: number, limit: number) => void;
type Observe = (samples: number, length: number, fill: number, lowest: number, out: number) => void;
type MakeKeys = (bytes: number, keys: number, register: number, origin: number, perUnit: number) => void;

/** The exports of `wasm/index.ts`. */
type Operations = Record<Routine, (bytes: number, out: number, a: number, b: number) => void> &
  Record<`load${Capitalize<SampleType>}`, Load> &
  Record<`store${Capitalize<OutputType>}`, Store> &
  Record<`${Lattice["kind"]}Keys`, MakeKeys> & {
    readonly memory: WebAssembly.Memory;
    heapBase(): number;
    dropValue(bytes: number, register: number, fill: number, limit: number): void;
    dropMasked(bytes: number, register: number, mask: number): void;
    summarize(bytes: number, register: number, out: number): void;
    summarizeRuns(plane: number, runs: number, length: number, out: number): void;
    weighRuns(plane: number, weights: number, runs: number, length: number, origin: number, out: number): void;
    observeShorts: Observe;
    observeFloats: Observe;
    tally(bytes: number, keys: number, bins: number, table: number, shift: number, prefix: bigint): void;
    countSamples(samples: number, count: number, table: number, flip: number): void;
    firstUsedBin(table: number, from: number, to: number, step: number): number;
    centralSums(bytes: number, register: number, mean: number, out: number): void;
  };

/** Pixels in a register: few enough that a formula's registers stay in the processor's nearest caches. */
export const CHUNK = 2048;

const operations = lazy(() => instantiateWasm<Operations>("operations"));

function capitalize<T extends string>(word: T): Capitalize<T> {
  return (word.charAt(0).toUpperCase() + word.slice(1)) as Capitalize<T>;
}

/** The types that most imagery has, which are summarised as they are stored. */
export function isObservable(type: SampleType): boolean {
  return type === "uint16" || type === "int16" || type === "float32";
}

/** The operations work on four values at a time. */
export function paddedBytes(count: number): number {
  return ((count + 3) & ~3) * 8;
}

/**
 * This thread's WebAssembly instance, with its memory handed out from the start. A thread evaluates one window at
 * a time, so a new Machine takes over the last one's memory, and memory stays flat.
 */
export class Machine {
  readonly run = operations();
  private free = this.run.heapBase();
  private readonly scratch = this.allocate(64);
  private doubles = new Float64Array(0);

  /** Views taken before a call may be detached by it. */
  allocate(bytes: number): number {
    const address = this.free;
    this.free += Math.ceil(bytes / 64) * 64 + 64;
    reserveMemory(this.run.memory, this.free);
    return address;
  }

  register(): number {
    return this.allocate(CHUNK * 8);
  }

  bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.run.memory.buffer, address, length);
  }

  fill(register: number, value: number, from: number, to: number): void {
    this.view().fill(value, register / 8 + from, register / 8 + to);
  }

  loader(type: SampleType): Load {
    return this.run[`load${capitalize(type)}`];
  }

  storer(type: OutputType): Store {
    return this.run[`store${capitalize(type)}`];
  }

  /** Makes the padding after `count` values invalid, so that no reducer sees it, and gives the length in bytes. */
  seal(register: number, count: number): number {
    if (count % 4 !== 0) this.fill(register, Number.NaN, count, paddedBytes(count) / 8);
    return paddedBytes(count);
  }

  summarize(register: number, total: number, moments: boolean): Summary {
    const bytes = this.seal(register, total);
    this.run.summarize(bytes, register, this.scratch);
    if (moments) this.run.centralSums(bytes, register, this.reported(1) / this.reported(0), this.scratch + 32);
    return this.summary(total, moments ? 3 : 0);
  }

  /** Summarises stored samples of an observable type. `isClean` is whether every invalid one is NaN already. */
  observe(type: SampleType, samples: number, total: number, fill = Number.NaN): { summary: Summary; isClean: boolean } {
    const observe = type === "float32" ? this.run.observeFloats : this.run.observeShorts;
    observe(samples, total, fill, type === "int16" ? -32768 : 0, this.scratch);
    return { summary: this.summary(total, 0), isClean: this.reported(4) === 0 };
  }

  /** `runs` is the address of `length` pairs of start and end in a plane of float64, which cover `total` pixels. */
  summarizeRuns(plane: number, runs: number, length: number, total: number): Summary {
    this.run.summarizeRuns(plane, runs, length, this.scratch);
    return this.summary(total, 1);
  }

  /** The summary of the same runs in which each value counts by its weight. */
  weighRuns(plane: number, weights: number, runs: number, length: number, plain: Summary): Summary {
    if (plain.count === 0) return plain;
    this.run.weighRuns(plane, weights, runs, length, plain.sum / plain.count, this.scratch);
    return { ...plain, count: this.reported(0), sum: this.reported(1), m2: this.reported(2) };
  }

  private reported(index: number): number {
    return this.view()[this.scratch / 8 + index] as number;
  }

  private summary(total: number, moments: 0 | 1 | 3): Summary {
    return {
      total,
      count: this.reported(0),
      sum: this.reported(1),
      min: this.reported(2),
      max: this.reported(3),
      m2: moments > 0 ? this.reported(4) : Number.NaN,
      m3: moments > 1 ? this.reported(5) : Number.NaN,
      m4: moments > 2 ? this.reported(6) : Number.NaN,
    };
  }

  private view(): Float64Array {
    if (this.doubles.length === 0) this.doubles = new Float64Array(this.run.memory.buffer);
    return this.doubles;
  }
}
