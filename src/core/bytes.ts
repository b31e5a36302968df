import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { EarthAgentError } from "./errors.ts";
import { stampFrom } from "./files.ts";

export function corruptFile(path: string, problem: string, cause?: unknown): EarthAgentError {
  const fix = "Download or export the file again.";
  return new EarthAgentError("corrupt_file", `${path} is damaged or truncated: ${problem}.`, fix, { cause });
}

/** Ranged reads of one open file. */
export interface ByteSource {
  readonly path: string;
  readonly size: number;
  /** Changes whenever the file does. */
  readonly stamp: string;
  /** Exactly `length` bytes, in `into` if given. A file that ends sooner is an error. */
  read(offset: number, length: number, into?: Uint8Array): Uint8Array;
}

export interface OpenSource extends ByteSource {
  close(): void;
}

type Identity = Pick<ByteSource, "path" | "stamp">;

function sourceOf(
  { path, stamp }: Identity,
  size: number,
  fill: (offset: number, bytes: Uint8Array) => void,
  close = (): void => {},
): OpenSource {
  const read = (offset: number, length: number, into?: Uint8Array): Uint8Array => {
    if (!Number.isInteger(offset) || !Number.isInteger(length))
      throw corruptFile(path, "it gives a place that is no whole number");
    if (!(offset >= 0 && length >= 0 && offset + length <= size))
      throw corruptFile(path, `it ends at byte ${size} of at least ${offset + length}`);
    const bytes = into?.subarray(0, length) ?? new Uint8Array(length);
    fill(offset, bytes);
    return bytes;
  };
  return { path, stamp, size, read, close };
}

/** A file of the file system, as it lies there. */
export function openPlain(path: string): OpenSource {
  const descriptor = openSync(path, "r");
  const stats = fstatSync(descriptor, { bigint: true });
  if (stats.isDirectory()) {
    closeSync(descriptor);
    throw new EarthAgentError("bad_argument", `${path} is a folder.`, 'Name a file, or a pattern such as "*.tif".');
  }
  const fill = (offset: number, bytes: Uint8Array): void => {
    for (let done = 0; done < bytes.length; ) {
      const count = readSync(descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), offset + done);
      if (count === 0) throw corruptFile(path, `it ends at byte ${offset + done} of ${stats.size}`);
      done += count;
    }
  };
  return sourceOf({ path, stamp: stampFrom(stats) }, Number(stats.size), fill, () => closeSync(descriptor));
}

/** A run of a source as a file of its own. Closing it closes the whole. */
export function partOf(whole: OpenSource, identity: Identity, start: number, size: number): OpenSource {
  return sourceOf(identity, size, (offset, bytes) => whole.read(start + offset, bytes.length, bytes), whole.close);
}

export function inMemory(identity: Identity, content: Uint8Array): OpenSource {
  return sourceOf(identity, content.length, (offset, bytes) =>
    bytes.set(content.subarray(offset, offset + bytes.length)),
  );
}

export function bufferAt(source: ByteSource, offset: number, length: number): Buffer {
  const bytes = source.read(offset, length);
  return Buffer.from(bytes.buffer, bytes.byteOffset, length);
}

/** The first bytes in hexadecimal, which tell most formats. */
export function magicOf(source: ByteSource, length: number): string {
  return bufferAt(source, 0, Math.min(source.size, length)).toString("hex");
}

export function using<T>(source: OpenSource, use: (source: OpenSource) => T): T {
  try {
    return use(source);
  } finally {
    source.close();
  }
}
