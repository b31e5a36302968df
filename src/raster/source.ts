import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { EarthAgentError } from "../core/errors.ts";
import { stampFrom } from "../core/files.ts";

export function corruptFile(path: string, problem: string, cause?: unknown): EarthAgentError {
  const fix = "Download or export the file again.";
  return new EarthAgentError("corrupt_file", `${path} is damaged or truncated: ${problem}.`, fix, { cause });
}

export function changedFile(path: string): EarthAgentError {
  return new EarthAgentError("io_error", `${path} changed while it was being read.`, "Run the call again.");
}

/** A sound file of a kind that earth-agent cannot read by itself, though GDAL may. */
export class UnsupportedFile extends EarthAgentError {
  constructor(readonly problem: string) {
    const fix = "Convert it first, for example: gdal_translate -co COMPRESS=DEFLATE -co TILED=YES INPUT OUTPUT.tif";
    super("unsupported_format", problem, fix);
  }
}

export function unsupportedFile(path: string, problem: string): UnsupportedFile {
  return new UnsupportedFile(`${path} ${problem}, which earth-agent cannot read by itself.`);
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

export async function withSource<T>(path: string, use: (source: ByteSource) => Promise<T>): Promise<T> {
  const descriptor = openSync(path, "r");
  try {
    const stats = fstatSync(descriptor, { bigint: true });
    const size = Number(stats.size);
    if (stats.isDirectory()) {
      throw new EarthAgentError("bad_argument", `${path} is a folder.`, 'Name a raster, or a pattern such as "*.tif".');
    }
    const read = (offset: number, length: number, into?: Uint8Array): Uint8Array => {
      const endsEarly = (): Error => corruptFile(path, `it ends at byte ${size} of at least ${offset + length}`);
      if (!Number.isInteger(offset) || !Number.isInteger(length))
        throw corruptFile(path, "it gives a place that is no whole number");
      if (!(offset >= 0 && length >= 0 && offset + length <= size)) throw endsEarly();
      const bytes = into?.subarray(0, length) ?? new Uint8Array(length);
      for (let done = 0; done < length; ) {
        const count = readSync(descriptor, bytes, done, Math.min(length - done, 2 ** 30), offset + done);
        if (count === 0) throw endsEarly();
        done += count;
      }
      return bytes;
    };
    return await use({ path, size, stamp: stampFrom(stats), read });
  } finally {
    closeSync(descriptor);
  }
}
