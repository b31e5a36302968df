import { entryOf, range } from "../../core/collections.ts";
import { requireWithin } from "../../core/limits.ts";
import { type ByteSource, corruptFile, unsupportedFile } from "../source.ts";

// An HDF4 file is a list of elements, each named by a tag and a reference number. See the HDF Group's
// "HDF Specification and Developer's Guide", chapters 2, 9 and 10.

export const TAG = {
  linked: 20,
  compressed: 40,
  numberType: 106,
  dimensions: 701,
  data: 702,
  table: 1962,
  records: 1963,
  group: 1965,
} as const;

/** How a special element keeps its bytes. */
export const SPECIAL = { linked: 1, external: 2, compressed: 3, chunked: 5 } as const;
const SPECIAL_BIT = 0x4000;
const UNWRITTEN = 0xffffffff;
const CODERS = ["none", "run-length", "n-bit", "Huffman", "deflate", "szip"];

interface Extent {
  readonly offset: number;
  readonly length: number;
}

/** Reads big-endian fields in turn. */
export class Fields {
  private at = 0;
  private readonly bytes: Buffer;

  constructor(bytes: Uint8Array) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  skip(count: number): this {
    this.at += count;
    return this;
  }

  short = (): number => this.bytes.readUInt16BE(this.skip(2).at - 2);
  long = (): number => this.bytes.readUInt32BE(this.skip(4).at - 4);
  take = (count: number): Buffer => this.bytes.subarray(this.at, this.skip(count).at);
  text = (): string => this.take(this.short()).toString("latin1");
}

/** The stored bytes of an element, and whether they are a zlib stream. */
export interface Content {
  readonly stored: ByteSource;
  readonly deflated: boolean;
  /** Once inflated. */
  readonly length: number;
}

const keyOf = (tag: number, reference: number): number => tag * 0x10000 + reference;

function readDirectory(source: ByteSource): Map<number, Extent> {
  const [directory, seen] = [new Map<number, Extent>(), new Set<number>()];
  let total = 0;
  for (let block = 4; block > 0; ) {
    if (seen.has(block)) throw corruptFile(source.path, "its list of elements is a loop");
    seen.add(block);
    const head = new Fields(source.read(block, 6));
    const count = head.short();
    total += count;
    requireWithin("fileParts", total, `The number of elements in ${source.path}`, "It is probably damaged.");
    const entries = new Fields(source.read(block + 6, 12 * count));
    for (let index = 0; index < count; index++) {
      const [key, offset, length] = [entries.long(), entries.long(), entries.long()];
      if (key < keyOf(2, 0) || offset === UNWRITTEN || length === UNWRITTEN) continue;
      if (offset + length > source.size)
        throw corruptFile(source.path, `it ends at byte ${source.size} of at least ${offset + length}`);
      directory.set(key, { offset, length });
    }
    block = head.long();
  }
  return directory;
}

/** Each variable and each window opens the file anew. */
const directories = new Map<string, Map<number, Extent>>();
const DIRECTORIES_KEPT = 64;

export class Elements {
  private readonly directory: Map<number, Extent>;

  constructor(readonly source: ByteSource) {
    if (directories.size > DIRECTORIES_KEPT) directories.clear();
    this.directory = entryOf(directories, `${source.path}|${source.stamp}`, () => readDirectory(source));
  }

  referencesOf(tag: number): number[] {
    return [...this.directory.keys()].filter((key) => key >>> 16 === tag).map((key) => key & 0xffff);
  }

  has(tag: number, reference: number): boolean {
    return [tag, tag | SPECIAL_BIT].some((one) => this.directory.has(keyOf(one, reference)));
  }

  /** The description of a special element, read past its kind. */
  special(tag: number, reference: number): { kind: number; fields: Fields } | undefined {
    const extent = this.directory.get(keyOf(tag | SPECIAL_BIT, reference));
    const fields = extent && new Fields(this.source.read(extent.offset, extent.length));
    return fields && { kind: fields.short(), fields };
  }

  /** The whole of a small element. */
  bytes(tag: number, reference: number): Uint8Array {
    const stored = this.stored(tag, reference);
    return stored.read(0, stored.size);
  }

  content(tag: number, reference: number): Content {
    const special = this.special(tag, reference);
    if (special?.kind !== SPECIAL.compressed) {
      const stored = this.stored(tag, reference);
      return { stored, deflated: false, length: stored.size };
    }
    const [length, body] = [special.fields.skip(2).long(), special.fields.short()];
    const deflated = this.isDeflate(special.fields);
    return { stored: length > 0 ? this.stored(TAG.compressed, body) : this.joined([], 0, ""), deflated, length };
  }

  /** Reads a model and a coder. */
  isDeflate(fields: Fields): boolean {
    const coder = CODERS[fields.skip(2).short()] ?? "an unknown";
    if (coder === "deflate" || coder === "none") return coder === "deflate";
    throw unsupportedFile(this.source.path, `is an HDF4 file with ${coder} compression`);
  }

  private stored(tag: number, reference: number): ByteSource {
    const [special, name] = [this.special(tag, reference), `${tag}:${reference}`];
    if (!special) return this.joined([this.extent(tag, reference)], Number.POSITIVE_INFINITY, name);
    if (special.kind === SPECIAL.external)
      throw unsupportedFile(this.source.path, "is an HDF4 file that keeps its pixels in another file");
    if (special.kind !== SPECIAL.linked) throw corruptFile(this.source.path, `element ${name} is of no known kind`);
    const [length, blocks, seen] = [special.fields.long(), [] as Extent[], new Set<number>()];
    const once = (block: number): Extent => {
      if (seen.has(block)) throw corruptFile(this.source.path, `the blocks of element ${name} are a loop`);
      seen.add(block);
      return this.extent(TAG.linked, block);
    };
    for (let next = special.fields.skip(8).short(); next > 0; ) {
      const { offset, length: bytes } = once(next);
      const table = new Fields(this.source.read(offset, bytes));
      next = table.short();
      const listed = range(Math.min(0xffff, (bytes >> 1) - 1)).map(table.short);
      blocks.push(...listed.filter(Boolean).map(once));
    }
    return this.joined(blocks, length, name);
  }

  private extent(tag: number, reference: number): Extent {
    const extent = this.directory.get(keyOf(tag, reference));
    if (extent) return extent;
    throw corruptFile(this.source.path, `element ${tag}:${reference} is missing`);
  }

  /** Some blocks as one run of at most `most` bytes. */
  private joined(blocks: readonly Extent[], most: number, name: string): ByteSource {
    const { source } = this;
    const held = blocks.reduce((total, { length }) => total + length, 0);
    const size = Math.min(most, held, source.size);
    const read = (offset: number, length: number, into?: Uint8Array): Uint8Array => {
      if (offset + length > size) throw corruptFile(source.path, `element ${name} ends too soon`);
      const bytes = into?.subarray(0, length) ?? new Uint8Array(length);
      let start = 0;
      for (const block of blocks) {
        const [from, to] = [Math.max(offset, start), Math.min(offset + length, start + block.length)];
        if (from < to) source.read(block.offset + from - start, to - from, bytes.subarray(from - offset));
        start += block.length;
      }
      return bytes;
    };
    return { path: source.path, stamp: `${source.stamp}|${name}`, size, read };
  }
}
