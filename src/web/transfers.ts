import { createReadStream, createWriteStream, existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Zip, ZipPassThrough } from "fflate";
import { badArgument, EarthAgentError, toFailure } from "../core/errors.ts";
import { writeAtomically } from "../core/files.ts";
import { quote } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Library } from "./library.ts";
import { readWithin } from "./overlays.ts";

const PLAIN_NAME = /^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u;

export class AlreadyThere extends EarthAgentError {
  constructor(
    name: string,
    readonly isReplaceable: boolean,
  ) {
    super("bad_argument", `${name} is here already.`, isReplaceable ? "Replace it, or rename the new file." : "");
  }
}

export interface Upload {
  /** It may lie in sub-folders. */
  readonly name: string;
  readonly request: Request;
  readonly replaces: boolean;
  readonly megabytes: number;
}

export function requirePlain(name: string, parts = name.split("/")): string {
  if (parts.every((part) => PLAIN_NAME.test(part))) return name;
  throw badArgument(`${quote(name)} is not a plain name.`, "Remove any leading dot or slash.");
}

async function isDamaged(library: Library, path: string): Promise<boolean> {
  const reading = hasRasterExtension(path)
    ? library.open(path)
    : /\.(geojson|gpkg)$/i.test(path) && readWithin(library.workspace, path);
  return Promise.resolve(reading).then(
    () => false,
    (error: unknown) => /^(corrupt_file|unsupported_format)$/.test(toFailure(error).code),
  );
}

/**
 * Streams one file into `folder`, where it takes the place of a damaged one. `beside` is data that it joins, and
 * cannot replace. A refused upload leaves no file behind.
 */
export async function receive(library: Library, folder: string, upload: Upload, beside?: string): Promise<void> {
  const { name, request, replaces, megabytes } = upload;
  const requireWithinLimit = (bytes: number): void => {
    if (bytes <= megabytes * 1e6) return;
    const fix = "Start the server with a higher --max-upload, or name the file's folder with --data.";
    throw new EarthAgentError("too_large", `${name} is over the upload limit of ${megabytes} MB.`, fix);
  };
  requireWithinLimit(Number(request.headers.get("content-length") ?? 0));
  const path = library.workspace.outputPath(join(folder, requirePlain(name)));
  async function* counted(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of (request.body ?? []) as unknown as AsyncIterable<Uint8Array>) {
      bytes += chunk.length;
      requireWithinLimit(bytes);
      yield chunk;
    }
  }
  const isData = beside !== undefined && existsSync(join(beside, name));
  if (isData || (existsSync(path) && !replaces && !(await isDamaged(library, path)))) {
    // A browser that is cut off in mid-request never sees the answer.
    for await (const _ of counted());
    throw new AlreadyThere(name, !isData);
  }
  await writeAtomically(path, (temporary) => pipeline(counted, createWriteStream(temporary)));
}

async function* zipped(folder: string, names: readonly string[]): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    ready.push(chunk);
  });
  for (const name of names) {
    const entry = new ZipPassThrough(`${basename(folder)}/${name}`);
    zip.add(entry);
    for await (const chunk of createReadStream(join(folder, name)) as AsyncIterable<Buffer>) {
      entry.push(chunk);
      yield* ready.splice(0);
    }
    entry.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

/** A run's folder as a zip, made as it is sent. */
export function archive(library: Library, folder: string): AsyncGenerator<Uint8Array> {
  const names = library.within(folder).filesUnder(folder);
  // A zip without the 64-bit extension ends at 4 GiB.
  if (names.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0) > LIMITS.archiveBytes)
    throw new EarthAgentError("too_large", "The run holds over 4 GB, too much for one zip.", `Copy ${folder} instead.`);
  return zipped(folder, names);
}
