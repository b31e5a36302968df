import { join } from "node:path";
import type { AsyncReadable, RangeQuery } from "zarrita";
import { using } from "../../core/bytes.ts";
import { lazy } from "../../core/collections.ts";
import { EarthAgentError, messageOf } from "../../core/errors.ts";
import { isInside, realPath } from "../../core/files.ts";
import { exists, openStored } from "../../core/inputs.ts";
import { nonFiniteAsNull } from "../../core/json.ts";
import { requireWithin } from "../../core/limits.ts";
import { corruptFile } from "../source.ts";
import type { ZarrStore } from "../types.ts";
import { boundCodecs } from "./codecs.ts";

const METADATA = /\/(\.z\w+|zarr\.json)$/;

export const zarrita = lazy(async () => {
  const library = await import("zarrita");
  boundCodecs(library.registry);
  return library;
});

/** The store as zarrita reads it, from a folder or from within an archive. */
export function readableStore({ path: root, trusted }: ZarrStore): AsyncReadable {
  const real = realPath(root);
  const getRange = async (key: string, range?: RangeQuery): Promise<Uint8Array | undefined> => {
    const path = join(root, key);
    if (!trusted && !isInside(real, realPath(path)))
      throw new EarthAgentError("forbidden_path", `${path} leads out of its Zarr store.`, "Copy the file into it.");
    if (!exists(path)) return undefined;
    return using(openStored(path), ({ size, read }) => {
      const { offset, length } = !range
        ? { offset: 0, length: size }
        : "suffixLength" in range
          ? { offset: size - range.suffixLength, length: range.suffixLength }
          : range;
      const isText = METADATA.test(key);
      requireWithin(isText ? "wholeFileBytes" : "blockBytes", length, `The size in bytes of ${path}`, "Rechunk it.");
      // Python writes NaN into attributes, though JSON has none.
      return isText ? Buffer.from(nonFiniteAsNull(Buffer.from(read(0, size)).toString())) : read(offset, length);
    });
  };
  return { get: (key) => getRange(key), getRange };
}

/** Puts what zarrita throws into the words of the other readers. */
export function zarrFault(path: string, error: unknown): unknown {
  const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  if (error instanceof EarthAgentError) return error;
  if (cause instanceof EarthAgentError) return cause;
  if (!(error instanceof Error && /^(UnknownCodec|Unsupported)Error$/.test(error.name)))
    return corruptFile(path, `the Zarr store cannot be read (${messageOf(cause).split("\n")[0]})`, error);
  const problem = `${path} is a Zarr store of a kind that earth-agent cannot read (${error.message}).`;
  return new EarthAgentError("unsupported_format", problem, "Write it again with the default compression.");
}
