import { EarthAgentError } from "../errors.ts";
import { requireWithin } from "../limits.ts";

/** A file in an archive. */
export interface Member {
  readonly name: string;
  /** Once unpacked. */
  readonly size: number;
  /** Of its bytes in a tar, and of its own header in a zip. */
  readonly offset: number;
  readonly zip?: { readonly method: number; readonly stored: number; readonly crc: number };
  /** For a link, the name of its target from the top of the archive. */
  readonly target?: string;
}

export const UNPACK = "Unpack it with another program, and use the files.";

export function requireFewMembers(path: string, count: number): void {
  requireWithin("fileParts", count, `The number of files in ${path}`, UNPACK);
}

export function requireUnpackable(path: string, bytes: number): void {
  requireWithin("unpackedBytes", bytes, `The size in bytes of ${path} once unpacked`, UNPACK);
}

export function unsupportedArchive(path: string, problem: string): EarthAgentError {
  return new EarthAgentError("unsupported_format", `${path} ${problem}, which earth-agent cannot read.`, UNPACK);
}
