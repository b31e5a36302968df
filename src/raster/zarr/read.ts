import { present } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";
import { chunksUnder, copyChunk, emptySlab } from "../arrays/chunks.ts";
import type { Slab } from "../arrays/variable.ts";
import type { Samples, Variable } from "../types.ts";
import { readableStore, type Store, zarrFault, zarrita } from "./store.ts";

/** `key` is the array's folder within the store, and "" where the store is one array. */
export async function openArray(store: Store, key: string) {
  const { open, Location } = await zarrita();
  return open(new Location(readableStore(store), `/${key}`), { kind: "array" });
}

function toSamples(data: unknown): Samples {
  if (data instanceof BigInt64Array || data instanceof BigUint64Array)
    return Float64Array.from(data as ArrayLike<unknown>, Number);
  return ArrayBuffer.isView(data) ? (data as Samples) : Uint8Array.from(data as Iterable<boolean>, Number);
}

export async function readZarrSlab(variable: Variable, slab: Slab): Promise<Samples> {
  const store = present(variable.store);
  try {
    const [array, values] = [await openArray(store, store.key), emptySlab(variable, slab)];
    const count = array.chunks.reduce((total, size) => total * size, 1);
    const what = `The size in bytes of one chunk of ${store.path}`;
    requireWithin("blockBytes", (count * variable.bits) / 8, what, "Rewrite it in smaller chunks.");
    for (const position of chunksUnder(array.chunks, slab)) {
      const { data, stride } = await array.getChunk(position);
      if (data.length !== count) throw new Error(`a chunk holds ${data.length} of ${count} values`);
      copyChunk({ position, shape: array.chunks, strides: stride, values: toSamples(data) }, slab, values);
    }
    return values;
  } catch (error) {
    throw zarrFault(store.path, error);
  }
}
