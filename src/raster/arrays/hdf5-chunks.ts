import type { Dataset } from "h5wasm";
import { present } from "../../core/errors.ts";
import { decodeDeflate, unshuffled } from "../fast-codecs.ts";
import { sampleType } from "../layout.ts";
import type { ByteSource } from "../source.ts";
import { type Samples, type Variable, viewAs } from "../types.ts";
import { chunksUnder, copyChunk, emptySlab, keptChunk } from "./chunks.ts";
import { chunkTreeOf, findChunk } from "./hdf5-index.ts";
import type { Slab } from "./variable.ts";

// Deflated chunks are read without the HDF5 library, which takes twice as long and forgets each chunk after a window.

const [DEFLATE, SHUFFLE] = [1, 2];

/** How to read a dataset's chunks directly, where they are ordinary: deflated, perhaps shuffled, and little-endian. */
export function directChunksOf(dataset: Dataset, source: ByteSource): Variable["deflated"] {
  const { chunks, littleEndian, size, type } = dataset.metadata;
  const isFloat = type === 1;
  if (!chunks || !littleEndian || !(isFloat ? [4, 8] : [1, 2, 4]).includes(size)) return undefined;
  const filters = dataset.filters.map(({ id }) => id).join();
  if (filters !== `${DEFLATE}` && filters !== `${SHUFFLE},${DEFLATE}`) return undefined;
  const root = chunkTreeOf(source, Number(Buffer.from(dataset.create_reference().ref_data).readBigUInt64LE()));
  return root === undefined ? undefined : { root, shuffled: filters !== `${DEFLATE}` };
}

/** Undefined where a chunk was never written or skipped a filter, which the library then sees to. */
export async function readDeflatedSlab(
  source: ByteSource,
  variable: Variable,
  slab: Slab,
): Promise<Samples | undefined> {
  const [{ root, shuffled }, shape, size] = [present(variable.deflated), present(variable.chunks), variable.bits / 8];
  const length = shape.reduce((bytes, side) => bytes * side, size);
  const positions = chunksUnder(shape, slab);
  const isWhole = slab.every(([, count], axis) => count === shape[axis]) && positions.length === 1;
  const values = isWhole ? undefined : emptySlab(variable, slab);
  for (const position of positions) {
    const decode = async (): Promise<Samples | undefined> => {
      const stored = findChunk(
        source,
        root,
        position.map((at, axis) => at * present(shape[axis])),
      );
      if (!stored || stored.skipped) return undefined;
      const plain = decodeDeflate(source.read(stored.offset, stored.length), length);
      if (plain.length !== length) throw new Error(`a chunk holds ${plain.length} of ${length} bytes`);
      const bytes = (shuffled ? unshuffled(plain, size) : plain).slice();
      return viewAs(sampleType(variable.name, variable.format, variable.bits), bytes);
    };
    if (!values) return decode();
    const chunk = await keptChunk(`${source.path}|${source.stamp}|${root}|${position}`, decode);
    if (!chunk) return undefined;
    copyChunk({ position, shape, values: chunk }, slab, values);
  }
  return values;
}
