import { closeSync, existsSync, openSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { type ByteSource, bufferAt, corruptFile, inMemory, type OpenSource, openPlain, partOf } from "../bytes.ts";
import { inCache } from "../cache.ts";
import { aboutFile, EarthAgentError, messageOf } from "../errors.ts";
import { release, temporaryIn } from "../leftovers.ts";
import { requireUnpackable } from "./member.ts";

/** What a zip states of a deflated member. A gzip stream states it at its own end. */
export interface Stated {
  readonly size: number;
  readonly crc: number;
}

/** Up to this size a file is unpacked in memory, and beyond it into the cache. */
export const SMALL_BYTES = 4 << 20;
const SMALL_FILES_KEPT = 8;
/** Deflate can make a thousand times as much of it. */
const PIECE_BYTES = 32 << 10;

// These are slow to load, and most commands meet no archive.
export const zlib = () => process.getBuiltinModule("node:zlib");
const crypto = () => process.getBuiltinModule("node:crypto");
/** Unlike `node:zlib`, it inflates piece by piece without a promise, as listing a folder must. */
const fflate = (): typeof import("fflate") => createRequire(import.meta.url)("fflate");

const small = new Map<string, Uint8Array>();

export function requireAsStated(path: string, found: Stated, stated: Stated): void {
  if ((found.size - stated.size) % 2 ** 32 !== 0 || found.crc !== stated.crc)
    throw corruptFile(path, "its content does not match its checksum");
}

/** Undefined where the content is not small. */
function unpackSmall(packed: ByteSource, stated: Stated | undefined): Uint8Array | undefined {
  if (Math.max(packed.size, stated?.size ?? 0) > SMALL_BYTES) return undefined;
  const { gunzipSync, inflateRawSync, crc32 } = zlib();
  try {
    const bytes = (stated ? inflateRawSync : gunzipSync)(packed.read(0, packed.size), { maxOutputLength: SMALL_BYTES });
    if (stated) requireAsStated(packed.path, { size: bytes.length, crc: crc32(bytes) }, stated);
    return bytes;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") return undefined;
    throw error;
  }
}

function unpackInPieces(packed: ByteSource, stated: Stated | undefined, write: (bytes: Uint8Array) => void): void {
  const [{ Gunzip, Inflate }, { crc32 }] = [fflate(), zlib()];
  let [total, size, crc] = [0, 0, 0];
  const take = (bytes: Uint8Array): void => {
    [total, size, crc] = [total + bytes.length, size + bytes.length, bytes.length > 0 ? crc32(bytes, crc) : crc];
    if (stated && total > stated.size) throw corruptFile(packed.path, "it holds more than its archive states");
    requireUnpackable(packed.path, total);
    write(bytes);
  };
  // A gzip file may be several streams in a row.
  const onmember = (end: number): void => {
    const trailer = bufferAt(packed, end - 8, 8);
    requireAsStated(packed.path, { size, crc }, { crc: trailer.readUInt32LE(), size: trailer.readUInt32LE(4) });
    [size, crc] = [0, 0];
  };
  const stream = stated ? new Inflate(take) : Object.assign(new Gunzip(take), { onmember });
  for (let at = 0; at < packed.size; at += PIECE_BYTES)
    stream.push(packed.read(at, Math.min(PIECE_BYTES, packed.size - at)), at + PIECE_BYTES >= packed.size);
  if (stated) requireAsStated(packed.path, { size, crc }, stated);
  else onmember(packed.size);
}

function unpackTo(target: string, packed: ByteSource, stated: Stated | undefined): void {
  const temporary = temporaryIn(dirname(target));
  try {
    const descriptor = openSync(temporary, "wx");
    try {
      unpackInPieces(packed, stated, (bytes) => writeFileSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, target);
  } catch (error) {
    throw aboutFile(error, target, temporary);
  } finally {
    release(temporary);
  }
}

/** The content of a gzip file, or of a deflated member with what its zip states, under the name of `packed`. */
export function unpacked(packed: ByteSource, stated?: Stated): OpenSource {
  const key = crypto()
    .createHash("sha256")
    .update(`${resolve(packed.path)}|${packed.stamp}|${!stated}`)
    .digest("hex");
  const cached = inCache("unpacked", "v1", key.slice(0, 32));
  try {
    if (!existsSync(cached)) {
      const bytes = small.get(key) ?? unpackSmall(packed, stated);
      if (bytes) {
        if (small.set(key, bytes).size > SMALL_FILES_KEPT) small.delete(small.keys().next().value ?? "");
        return inMemory(packed, bytes);
      }
      unpackTo(cached, packed, stated);
    }
  } catch (error) {
    if (error instanceof EarthAgentError || (error as NodeJS.ErrnoException).syscall) throw error;
    throw corruptFile(packed.path, `it cannot be unpacked (${messageOf(error)})`, error);
  }
  const whole = openPlain(cached);
  return partOf(whole, packed, 0, whole.size);
}

/** The first few megabytes of a gzip file's content. */
export function unpackedStart(packed: ByteSource): OpenSource {
  const pieces: Uint8Array[] = [];
  let total = 0;
  const stream = new (fflate().Gunzip)((bytes) => {
    total += bytes.length;
    pieces.push(bytes);
  });
  for (let at = 0; at < packed.size && total < SMALL_BYTES; at += PIECE_BYTES)
    stream.push(packed.read(at, Math.min(PIECE_BYTES, packed.size - at)));
  return inMemory(packed, Buffer.concat(pieces));
}
