import { entryOf, range } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import { requireWithin } from "../../core/limits.ts";
import { chunksUnder, copyChunk, emptySlab, stridesOf } from "../arrays/chunks.ts";
import { readClassicSlab } from "../arrays/classic.ts";
import { numberAttributes, type Slab } from "../arrays/variable.ts";
import { decodeDeflate } from "../fast-codecs.ts";
import { readStreamBytes } from "../long-strips.ts";
import { type ByteSource, corruptFile } from "../source.ts";
import type { Samples, Variable } from "../types.ts";
import { type Content, type Elements, Fields, SPECIAL, TAG } from "./elements.ts";
import { readTable, toSamples } from "./tables.ts";

interface Chunking {
  readonly shape: number[];
  readonly table: number;
  readonly fill: Uint8Array;
}

/** Undefined for a data set that is stored whole. Either is refused here if its compression cannot be read. */
export function chunkingOf(elements: Elements, data: number): Chunking | undefined {
  const { kind, fields } = elements.special(TAG.data, data) ?? {};
  if (kind !== SPECIAL.chunked || !fields) return void elements.content(TAG.data, data);
  const isCompressed = (fields.skip(5).long() & 0xff) === SPECIAL.compressed;
  const table = fields.skip(14).short();
  const shape = range(fields.skip(4).long() & 0xff).map(() => fields.skip(8).long());
  const fill = fields.take(fields.long());
  if (isCompressed) elements.isDeflate(fields.skip(6));
  return { shape, table, fill };
}

type ChunkPlaces = Map<string, [tag: number, reference: number]>;
const chunkTables = new Map<string, ChunkPlaces>();
const CHUNK_TABLES_KEPT = 256;

function chunkPlaces(elements: Elements, { shape, table }: Chunking): ChunkPlaces {
  if (chunkTables.size > CHUNK_TABLES_KEPT) chunkTables.clear();
  return entryOf(chunkTables, `${elements.source.path}|${elements.source.stamp}|${table}`, () => {
    const { count, records } = readTable(elements, table);
    requireWithin("fileParts", count, `The number of chunks in ${elements.source.path}`, "It is probably damaged.");
    const fields = new Fields(records());
    return new Map(range(count).map(() => [shape.map(fields.long).join(), [fields.short(), fields.short()]]));
  });
}

/** A data set that is one zlib stream is inflated in parts, each from where the last one ended. */
function inflating({ stored, length: size }: Content): ByteSource {
  const read = (offset: number, length: number, into = new Uint8Array(length)): Uint8Array => {
    const bytes = readStreamBytes(stored, { offset: 0, stored: stored.size, length: size }, offset, length);
    if (bytes.length < length) throw corruptFile(stored.path, "a data set ends too soon");
    into.set(bytes);
    return into.subarray(0, length);
  };
  return { ...stored, size, read };
}

export function readHdf4Slab(elements: Elements, variable: Variable, slab: Slab): Samples {
  const { element, shape, bits } = variable;
  const [declaredFill = 0] = numberAttributes(variable, "_FillValue");
  if (element === undefined) return emptySlab(variable, slab).fill(declaredFill);
  const chunking = chunkingOf(elements, element);
  if (!chunking) {
    const content = elements.content(TAG.data, element);
    if (content.length === 0) return emptySlab(variable, slab).fill(declaredFill);
    const placement = { offset: 0, strides: stridesOf(shape).map((stride) => (stride * bits) / 8) };
    return readClassicSlab(content.deflated ? inflating(content) : content.stored, { ...variable, placement }, slab);
  }
  const [values, places] = [emptySlab(variable, slab), chunkPlaces(elements, chunking)];
  const length = chunking.shape.reduce((bytes, size) => bytes * size, bits / 8);
  values.fill(toSamples(chunking.fill, variable)[0] ?? declaredFill);
  for (const position of chunksUnder(chunking.shape, slab)) {
    if (!places.has(position.join())) continue;
    const { stored, deflated } = elements.content(...present(places.get(position.join())));
    const bytes = deflated ? decodeDeflate(stored.read(0, stored.size), length) : stored.read(0, length);
    if (bytes.length !== length) throw corruptFile(stored.path, `a chunk holds ${bytes.length} of ${length} bytes`);
    copyChunk({ position, shape: chunking.shape, values: toSamples(bytes, variable) }, slab, values);
  }
  return values;
}
