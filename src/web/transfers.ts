import { createReadStream, createWriteStream, existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Zip, ZipPassThrough } from "fflate";
import { badArgument, EarthAgentError } from "../core/errors.ts";
import { writeAtomically } from "../core/files.ts";
import { quote } from "../core/json.ts";
import { LIMITS } from "../core/limits.ts";
import { type Library, UPLOADS } from "./library.ts";

const PLAIN_NAME = /^[^./\\\p{Cc}][^/\\\p{Cc}]*$/u;

/** Streams one file into a folder of uploads, and gives that folder. A refused upload leaves no file behind. */
export async function receive(
  library: Library,
  batch: string,
  name: string,
  request: Request,
  megabytes: number,
): Promise<string> {
  for (const part of [batch, name]) {
    if (!PLAIN_NAME.test(part))
      throw badArgument(`${quote(part)} is not a plain name.`, "Remove any slash and leading dot.");
  }
  const requireWithinLimit = (bytes: number): void => {
    if (bytes <= megabytes * 1e6) return;
    const fix = "Start the server with a higher --max-upload, or name the file's folder with --data.";
    throw new EarthAgentError("too_large", `${name} is over the upload limit of ${megabytes} MB.`, fix);
  };
  requireWithinLimit(Number(request.headers.get("content-length") ?? 0));
  const folder = join(library.out, UPLOADS, batch);
  const path = library.workspace.outputPath(join(folder, name));
  if (existsSync(path)) throw badArgument(`${name} has been uploaded here already.`, "Rename the new file.");
  async function* counted(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of (request.body ?? []) as unknown as AsyncIterable<Uint8Array>) {
      bytes += chunk.length;
      requireWithinLimit(bytes);
      yield chunk;
    }
  }
  await writeAtomically(path, (temporary) => pipeline(counted, createWriteStream(temporary)));
  return folder;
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
