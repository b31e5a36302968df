import { bufferAt } from "../../core/bytes.ts";
import { type ByteSource, corruptFile } from "../source.ts";

// The little of the HDF5 File Format Specification that leads to a chunk's bytes: object headers (IV.A.1), the layout
// message in version 3 (IV.A.2.i) and version 1 B-trees (III.A.1). It is what the NetCDF library writes.

const [LAYOUT, CONTINUATION] = [0x08, 0x10];
const [LAYOUT_VERSION, CHUNKED] = [3, 2];
const NODE_HEAD = 24;
const MOST_HEADER_PARTS = 64;

const wide = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

/** Whether addresses have eight bytes and count from the file's start. */
function hasPlainAddresses(source: ByteSource): boolean {
  const start = bufferAt(source, 0, 16);
  const sizes = start.readUInt8(8) < 2 ? 13 : 9;
  return start.toString("latin1", 1, 4) === "HDF" && start[sizes] === 8 && start[sizes + 1] === 8;
}

function* messagesOf(source: ByteSource, address: number): Generator<{ type: number; body: Buffer }> {
  const lead = bufferAt(source, address, 40);
  const isNew = lead.toString("latin1", 0, 4) === "OHDR";
  const flags = lead.readUInt8(5);
  const [sizeAt, sizeBytes] = [6 + (flags & 32 ? 16 : 0) + (flags & 16 ? 4 : 0), 1 << (flags & 3)];
  const parts: [start: number, length: number][] = isNew
    ? [[address + sizeAt + sizeBytes, lead.readUIntLE(sizeAt, Math.min(sizeBytes, 6))]]
    : [[address + 16, lead.readUInt32LE(8)]];
  const head = isNew ? (flags & 4 ? 6 : 4) : 8;
  for (const [start, length] of parts) {
    const bytes = bufferAt(source, start, length);
    for (let at = 0; at + head <= length; ) {
      const type = isNew ? bytes.readUInt8(at) : bytes.readUInt16LE(at);
      const body = bytes.subarray(at + head, at + head + bytes.readUInt16LE(at + (isNew ? 1 : 2)));
      // A newer header's later parts have a signature before them and a checksum after.
      const frame = isNew ? 4 : 0;
      if (type === CONTINUATION && parts.length < MOST_HEADER_PARTS)
        parts.push([wide(body, 0) + frame, wide(body, 8) - 2 * frame]);
      yield { type, body };
      at += head + body.length;
    }
  }
}

/** The root of the tree of a dataset's chunks. Undefined where they are indexed in another way, or none was written. */
export function chunkTreeOf(source: ByteSource, header: number): number | undefined {
  if (!hasPlainAddresses(source)) return undefined;
  for (const { type, body } of messagesOf(source, header)) {
    if (type !== LAYOUT) continue;
    const root = body[0] === LAYOUT_VERSION && body[1] === CHUNKED ? wide(body, 3) : Infinity;
    return root < source.size ? root : undefined;
  }
  return undefined;
}

export interface StoredChunk {
  readonly offset: number;
  readonly length: number;
  /** A bit for each filter that was not applied to it. */
  readonly skipped: number;
}

/** The chunk whose first value has these indexes, if it was written. */
export function findChunk(source: ByteSource, root: number, origin: readonly number[]): StoredChunk | undefined {
  const keyBytes = 8 * (origin.length + 2);
  for (let [address, above] = [root, 256]; ; ) {
    const head = bufferAt(source, address, NODE_HEAD);
    const level = head.readUInt8(5);
    if (head.toString("latin1", 0, 5) !== "TREE\x01" || level >= above)
      throw corruptFile(source.path, "its index of chunks is not valid");
    const entries = bufferAt(source, address + NODE_HEAD, head.readUInt16LE(6) * (keyBytes + 8));
    const order = (at: number): number =>
      origin.reduce((sign, index, axis) => sign || wide(entries, at + 8 + 8 * axis) - index, 0);
    let at = entries.length - keyBytes - 8;
    while (at >= 0 && order(at) > 0) at -= keyBytes + 8;
    if (at < 0 || (level === 0 && order(at) !== 0)) return undefined;
    [address, above] = [wide(entries, at + keyBytes), level];
    if (level === 0)
      return { offset: address, length: entries.readUInt32LE(at), skipped: entries.readUInt32LE(at + 4) };
  }
}
