import { Transform } from "node:stream";
import { LIMITS } from "../core/limits.ts";

const NEWLINE = 0x0a;
/** Clients put a request's id before its parameters or after them, so it lies within this of one end. */
const END_BYTES = 1024;
const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`;
const OTHER_FIELD = String.raw`\s*"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*`;
const ID_FIRST = new RegExp(String.raw`^\s*\{(?:${OTHER_FIELD},)*\s*${ID}`);
const ID_LAST = new RegExp(String.raw`${ID}(?:,${OTHER_FIELD})*\}\s*$`);

/**
 * Passes on whole lines, and drops one that is too long, where the SDK would end the connection and every call on it.
 * `refuse` learns the size of that request, and its id if it has one.
 */
export function requestLines(refuse: (id: string | number | undefined, bytes: number) => void): Transform {
  let parts: Buffer[] = [];
  let bytes = 0;
  const add = (part: Buffer): void => {
    bytes += part.length;
    parts.push(part);
    if (bytes <= LIMITS.requestBytes) return;
    const all = Buffer.concat(parts);
    parts = [all.subarray(0, END_BYTES), all.subarray(-END_BYTES)];
  };
  return new Transform({
    transform(chunk: Buffer, _encoding, done): void {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        add(chunk.subarray(start, end + 1));
        if (bytes <= LIMITS.requestBytes) this.push(Buffer.concat(parts));
        else {
          const id = (ID_FIRST.exec(String(parts[0])) ?? ID_LAST.exec(String(parts[1])))?.[1];
          refuse(id === undefined ? undefined : id.startsWith('"') ? id.slice(1, -1) : Number(id), bytes);
        }
        [parts, bytes, start] = [[], 0, end + 1];
      }
      add(chunk.subarray(start));
      done();
    },
  });
}
