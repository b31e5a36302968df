import { lazy } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";
import { chunksUnder, copyChunk, emptySlab, keptChunk, stridesOf } from "../arrays/chunks.ts";
import type { Slab } from "../arrays/variable.ts";
import type { Samples, Variable, ZarrStore } from "../types.ts";
import { readableStore, zarrFault, zarrita } from "./store.ts";

/** `key` is the array's folder within the store, and "" where the store is one array. */
export async function openArray(store: ZarrStore, key: string) {
  const { open, Location } = await zarrita();
  return open(new Location(readableStore(store), `/${key}`), { kind: "array" });
}

function toSamples(data: unknown): Samples {
  if (data instanceof BigInt64Array || data instanceof BigUint64Array)
    return Float64Array.from(data as ArrayLike<unknown>, Number);
  return ArrayBuffer.isView(data) ? (data as Samples) : Uint8Array.from(data as Iterable<boolean>, Number);
}

/** `isKept` is whether other slabs will want the same chunks. */
export async function readZarrSlab(variable: Variable, slab: Slab, isKept = true): Promise<Samples> {
  const [store, shape] = [present(variable.store), present(variable.chunks)];
  const count = shape.reduce((total, size) => total * size, 1);
  const what = `The size in bytes of one chunk of ${store.path}`;
  requireWithin("blockBytes", (count * variable.bits) / 8, what, "Rewrite it in smaller chunks.");
  const array = lazy(() => openArray(store, store.key));
  const decode = async (position: number[]): Promise<Samples> => {
    const { data, stride: strides } = await (await array()).getChunk(position);
    if (data.length !== count) throw new Error(`a chunk holds ${data.length} of ${count} values`);
    if (`${strides}` === `${stridesOf(shape)}`) return toSamples(data);
    const whole = shape.map((size) => [0, size] as const);
    const inOrder = emptySlab(variable, whole);
    copyChunk({ position: [], shape, strides, values: toSamples(data) }, whole, inOrder);
    return inOrder;
  };
  try {
    const values = emptySlab(variable, slab);
    for (const position of chunksUnder(shape, slab)) {
      const key = `${store.path}|${store.key}|${store.opening}|${position}`;
      const chunk = await (isKept ? keptChunk(key, () => decode(position)) : decode(position));
      copyChunk({ position, shape, values: present(chunk) }, slab, values);
    }
    return values;
  } catch (error) {
    throw zarrFault(store.path, error);
  }
}
