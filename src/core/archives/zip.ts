import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { type ByteSource, bufferAt, corruptFile } from "../bytes.ts";
import { requireWithin } from "../limits.ts";
import { type Member, requireFewMembers, requireUnpackable, UNPACK, unsupportedArchive } from "./member.ts";

// The libraries read a zip whole or asynchronously, while a member must be read in place. See PKWARE's APPNOTE, 4.3.

export const METHODS = { stored: 0, deflate: 8, encrypted: -1 } as const;
const SIGNATURES = { member: 0x04034b50, entry: 0x02014b50, end64: 0x06064b50, locator: 0x07064b50 };
const [END_BYTES, LOCATOR_BYTES, ENTRY_BYTES, HEADER_BYTES] = [22, 20, 46, 30];
const LONGEST_COMMENT = 0xffff;
const [ZIP64_FIELD, IN_ZIP64] = [1, 0xffffffff];
const UNIX_LINK = 0xa;
const LONGEST_LINK = 4096;

const long = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

function findDirectory(source: ByteSource): { count: number; offset: number; length: number } {
  const tailBytes = Math.min(source.size, LOCATOR_BYTES + END_BYTES + LONGEST_COMMENT);
  const tail = bufferAt(source, source.size - tailBytes, tailBytes);
  const at = tailBytes < END_BYTES ? -1 : tail.lastIndexOf("PK\x05\x06", tailBytes - END_BYTES, "latin1");
  if (at < 0) throw corruptFile(source.path, "the list of files at the end of the zip is missing");
  if (at >= LOCATOR_BYTES && tail.readUInt32LE(at - LOCATOR_BYTES) === SIGNATURES.locator) {
    const end = bufferAt(source, long(tail, at - 12), 56);
    if (end.readUInt32LE() !== SIGNATURES.end64) throw corruptFile(source.path, "its list of files cannot be found");
    return { count: long(end, 32), length: long(end, 40), offset: long(end, 48) };
  }
  if (tail.readUInt16LE(at + 4) > 0) throw unsupportedArchive(source.path, "is one part of a split zip");
  return { count: tail.readUInt16LE(at + 10), length: tail.readUInt32LE(at + 12), offset: tail.readUInt32LE(at + 16) };
}

/** Numbers that are too large for their fields stand in an extra one, in the same order. */
function widened(numbers: readonly number[], extra: Buffer): number[] {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUInt16LE(at) !== ZIP64_FIELD) at += 4 + extra.readUInt16LE(at + 2);
  let taken = 0;
  return numbers.map((number) => (number === IN_ZIP64 ? long(extra, at + 4 + 8 * taken++) : number));
}

/** Where the stored bytes of a member begin. */
export function startOfBytes(source: ByteSource, { name, offset }: Pick<Member, "name" | "offset">): number {
  const header = bufferAt(source, offset, HEADER_BYTES);
  if (header.readUInt32LE() !== SIGNATURES.member) throw corruptFile(source.path, `${name} is not where it is listed`);
  return offset + HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
}

export function zipMembers(source: ByteSource): Member[] {
  const { path } = source;
  const { count, offset: start, length } = findDirectory(source);
  requireFewMembers(path, count);
  requireWithin("wholeFileBytes", length, `The size in bytes of the list of files in ${path}`, UNPACK);
  const [list, members] = [bufferAt(source, start, length), [] as Member[]];
  let [at, unpacked] = [0, 0];
  const take = (bytes: number): Buffer => {
    at += bytes;
    return list.subarray(at - bytes, at);
  };
  while (at < length) {
    const entry = take(ENTRY_BYTES);
    if (entry.readUInt32LE() !== SIGNATURES.entry) throw corruptFile(path, "its list of files is not valid");
    const [spelling, extra] = [28, 30, 32].map((place) => take(entry.readUInt16LE(place))) as [Buffer, Buffer];
    const name = spelling.toString(isUtf8(spelling) ? "utf8" : "latin1");
    const narrow = [24, 20, 42].map((place) => entry.readUInt32LE(place));
    const [size = 0, stored = 0, offset = 0] = widened(narrow, extra);
    if (offset + stored > start) throw corruptFile(path, `${name} lies beyond its end`);
    const method = entry.readUInt16LE(8) & 1 ? METHODS.encrypted : entry.readUInt16LE(10);
    const isLink = entry.readUInt32LE(38) >>> 28 === UNIX_LINK && method === METHODS.stored && size <= LONGEST_LINK;
    const link = isLink ? bufferAt(source, startOfBytes(source, { name, offset }), size).toString() : undefined;
    const target = link?.startsWith("/") ? link : link && posix.join(posix.dirname(name), link);
    if (method !== METHODS.stored) unpacked += size;
    requireFewMembers(
      path,
      members.push({ name, size, offset, target, zip: { method, stored, crc: entry.readUInt32LE(16) } }),
    );
  }
  // Old writers let a count of over 65,535 run round.
  if ((members.length - count) % 0x10000 !== 0) throw corruptFile(path, "its list of files is incomplete");
  requireUnpackable(path, unpacked);
  return members;
}
