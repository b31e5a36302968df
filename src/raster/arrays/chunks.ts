import { range } from "../../core/collections.ts";
import { sampleType } from "../layout.ts";
import { SAMPLE_ARRAYS, type Samples, type Variable } from "../types.ts";
import type { Slab } from "./variable.ts";

export interface Chunk {
  /** Counted in chunks along each dimension. */
  readonly position: readonly number[];
  readonly shape: readonly number[];
  readonly values: Samples;
  /** By default, the last dimension runs fastest. */
  readonly strides?: readonly number[];
}

export function stridesOf(shape: readonly number[]): number[] {
  return shape.map((_, axis) => shape.slice(axis + 1).reduce((total, size) => total * size, 1));
}

export function emptySlab({ name, format, bits }: Variable, slab: Slab): Samples {
  return new SAMPLE_ARRAYS[sampleType(name, format, bits)](slab.reduce((total, [, count]) => total * count, 1));
}

/** The positions of the chunks of some shape that hold part of a slab. */
export function chunksUnder(shape: readonly number[], slab: Slab): number[][] {
  return slab.reduce<number[][]>(
    (positions, [start, count], axis) => {
      const size = shape[axis] ?? 1;
      const first = Math.floor(start / size);
      const steps = range(Math.ceil((start + count) / size) - first);
      return positions.flatMap((position) => steps.map((step) => [...position, first + step]));
    },
    [[]],
  );
}

/** Copies the part of a chunk that lies in a slab to its place in `target`. */
export function copyChunk(chunk: Chunk, slab: Slab, target: Samples): void {
  const { position, shape, values, strides = stridesOf(shape) } = chunk;
  const targetStrides = stridesOf(slab.map(([, count]) => count));
  const copy = (axis: number, from: number, to: number): void => {
    const [start, count] = slab[axis] ?? [0, 1];
    const [size = 1, stride = 1, targetStride = 1] = [shape[axis], strides[axis], targetStrides[axis]];
    const origin = (position[axis] ?? 0) * size;
    const first = Math.max(start, origin);
    const steps = Math.min(start + count, origin + size) - first;
    const [source, place] = [from + (first - origin) * stride, to + (first - start) * targetStride];
    if (axis < slab.length - 1)
      for (let step = 0; step < steps; step++) copy(axis + 1, source + step * stride, place + step * targetStride);
    else if (stride === 1) target.set(values.subarray(source, source + steps), place);
    else for (let step = 0; step < steps; step++) target[place + step] = values[source + step * stride] as number;
  };
  copy(0, 0, 0);
}

const KEPT_BYTES = 112 << 20;
const kept = new Map<string, Samples>();
let keptBytes = 0;

/** A chunk often spans many steps of time, which are read one after another, so each thread keeps its latest. */
export async function keptChunk(key: string, decode: () => Promise<Samples | undefined>): Promise<Samples | undefined> {
  const values = kept.get(key) ?? (await decode());
  if (!values) return undefined;
  if (!kept.delete(key)) keptBytes += values.byteLength;
  kept.set(key, values);
  for (const [oldest, { byteLength }] of kept) {
    if (keptBytes <= KEPT_BYTES) break;
    kept.delete(oldest);
    keptBytes -= byteLength;
  }
  return values;
}
