import { instantiateWasm, reserveMemory } from "../core/assets.ts";
import { lazy } from "../core/collections.ts";
import type { SampleType } from "../raster/types.ts";
import type { Summary } from "../stats/summary.ts";
import type { Lattice, Operation } from "./formula/program.ts";

export type OutputType = "uint8" | "uint16" | "int32" | "float32" | "float64";

type Load = (bytes: number, out: number, from: number) => void;
type Store = (bytes: number, to: number, register: number, invalid: number, limit: number) => void;
type MakeKeys = (bytes: number, keys: number, register: number, origin: number, perUnit: number) => void;

/** The exports of `wasm/index.ts`. */
type Operations = Record<Operation, (bytes: number, out: number, a: number, b: number, c: number) => void> &
  Record<`load${Capitalize<SampleType>}`, Load> &
  Record<`store${Capitalize<OutputType>}`, Store> &
  Record<`${Lattice["kind"]}Keys`, MakeKeys> & {
    readonly memory: WebAssembly.Memory;
    heapBase(): number;
    setUnordered(value: number): void;
    dropValue(bytes: number, register: number, fill: number, limit: number): void;
    dropMasked(bytes: number, register: number, mask: number): void;
    summarize(bytes: number, register: number, out: number): void;
    tally(bytes: number, keys: number, bins: number, table: number, shift: number, prefix: bigint): void;
    countSamples(samples: number, count: number, table: number, flip: number): void;
    centralSums(bytes: number, register: number, mean: number, out: number): void;
  };

/** Pixels in a register: few enough that a formula's registers stay in the processor's nearest caches. */
export const CHUNK = 2048;

const operations = lazy(() => instantiateWasm<Operations>("operations"));

function capitalize<T extends string>(word: T): Capitalize<T> {
  return (word.charAt(0).toUpperCase() + word.slice(1)) as Capitalize<T>;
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
    const [view, at] = [this.view(), this.scratch / 8];
    const read = (index: number): number => view[at + index] as number;
    this.run.summarize(bytes, register, this.scratch);
    if (moments) this.run.centralSums(bytes, register, read(1) / read(0), this.scratch + 32);
    else view.fill(Number.NaN, at + 4, at + 7);
    return { total, count: read(0), sum: read(1), min: read(2), max: read(3), m2: read(4), m3: read(5), m4: read(6) };
  }

  private view(): Float64Array {
    if (this.doubles.length === 0) this.doubles = new Float64Array(this.run.memory.buffer);
    return this.doubles;
  }
}
