import { posix } from "node:path";
import { type ByteSource, bufferAt, corruptFile } from "../bytes.ts";
import { type Member, requireFewMembers, unsupportedArchive } from "./member.ts";

const BLOCK = 512;
const LONGEST_EXTENSION = 1 << 20;

function textAt(block: Buffer, start: number, length: number): string {
  return block.toString("utf8", start, start + length).split("\0", 1)[0] ?? "";
}

/** In octal, or in binary where the first bit is set. */
function numberAt(block: Buffer, start: number, length: number): number {
  if ((block[start] ?? 0) & 0x80) return Number(block.readBigUInt64BE(start + length - 8));
  return Number(`0o${textAt(block, start, length).trim() || 0}`);
}

function hasTrueChecksum(block: Buffer): boolean {
  return numberAt(block, 148, 8) === block.reduce((sum, byte, at) => sum + (at >= 148 && at < 156 ? 32 : byte), 0);
}

/** What a header of the pax or GNU kind says of the member after it. */
function extensionOf(kind: string, body: Buffer): Record<string, string> {
  if (kind !== "x") return { [kind === "L" ? "path" : "linkpath"]: textAt(body, 0, body.length) };
  const records = body.toString().matchAll(/^\d{1,7} ([\w.]{1,40})=(.*)$/gm);
  return Object.fromEntries([...records].map(([, key, value]) => [key, value]));
}

/** A member is given before its bytes are known to be there, so that the start of a tar can be looked into. */
export function* tarMembers(source: ByteSource): Generator<Member> {
  const { path } = source;
  let stated: Record<string, string> = {};
  // A tar ends in a block of zeros, which tells it from one that was cut between two members.
  for (let at = 0, count = 1; ; count++) {
    const block = bufferAt(source, at, BLOCK);
    if (block.every((byte) => byte === 0)) return;
    requireFewMembers(path, count);
    const [kind, offset] = [textAt(block, 156, 1), at + BLOCK];
    const size = Number(stated.size ?? numberAt(block, 124, 12));
    if (!hasTrueChecksum(block) || !(size >= 0)) throw corruptFile(path, `the tar has no valid header at byte ${at}`);
    at = offset + (/[1-6]/.test(kind) ? 0 : Math.ceil(size / BLOCK) * BLOCK);
    if (/[xLK]/.test(kind)) {
      stated = { ...stated, ...extensionOf(kind, bufferAt(source, offset, Math.min(size, LONGEST_EXTENSION))) };
      continue;
    }
    if (kind === "S" || Object.keys(stated).some((key) => key.startsWith("GNU.sparse")))
      throw unsupportedArchive(path, "holds a sparse file");
    const prefix = textAt(block, 257, 6) === "ustar" ? textAt(block, 345, 155) : "";
    const name = stated.path ?? `${prefix && `${prefix}/`}${textAt(block, 0, 100)}`;
    const link = stated.linkpath ?? textAt(block, 157, 100);
    stated = {};
    const isFromTop = kind === "1" || link.startsWith("/");
    if (/[12]/.test(kind))
      yield { name, size, offset, target: isFromTop ? link : posix.join(posix.dirname(name), link) };
    else if (/^[07]?$/.test(kind)) yield { name, size, offset };
  }
}
