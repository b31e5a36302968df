import { existsSync, readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { gunzipped, listArchive, openMember } from "./archives/archive.ts";
import { magicOf, type OpenSource, openPlain, using } from "./bytes.ts";
import { EarthAgentError } from "./errors.ts";
import { isFolder, onDisk, portable } from "./files.ts";
import { ZARR_MARKS } from "./variables.ts";

// The files that calls read. An archive is a folder, as in `scene.zip/B04.jp2`, and a `.gz` file is what it holds.

export interface Entry {
  readonly name: string;
  readonly kind: "file" | "folder" | "link" | "other";
}

const ARCHIVE = /\.(zip|tar|tgz|tar\.gz)$/i;
export const ZIP_MAGIC = "504b0304";
const NETCDF_MAGIC = /^(434446|89484446)/;

export function hasArchiveExtension(path: string): boolean {
  return ARCHIVE.test(path);
}

export function withoutArchiveExtension(path: string): string {
  return path.replace(ARCHIVE, "");
}

/** `scene.zip` for `scene.zip/B04.jp2`, by the name alone. */
export function upToArchive(name: string): string {
  return name.replace(/(\.(zip|tar|tgz|gz|nc))\/.*/i, "$1");
}

/** The Climate Data Store sends a zip under the name of the NetCDF file that was asked for, and the reverse. */
function isPacked(file: string): boolean {
  const mayBeMisnamed = /\.(nc|zip)$/i.test(file);
  if (!(mayBeMisnamed || hasArchiveExtension(file)) || !existsSync(file) || !statSync(file).isFile()) return false;
  const magic = mayBeMisnamed ? using(openPlain(file), (source) => magicOf(source, 4)) : "";
  return hasArchiveExtension(file) ? !NETCDF_MAGIC.test(magic) : magic === ZIP_MAGIC;
}

/** The archive that a path is or leads into, and the name within it. */
function inArchive(path: string) {
  const archive = /\.(zip|tar|tgz|gz|nc)([/\\]|$)/i.test(path) ? onDisk(path) : "";
  return isPacked(archive) ? { archive, name: portable(relative(archive, path)) } : undefined;
}

function memberAt(path: string) {
  const { archive, name } = inArchive(path) ?? {};
  const member = archive && name ? listArchive(archive).files.get(name) : undefined;
  return archive && member ? { archive, member } : undefined;
}

export function exists(path: string): boolean {
  return existsSync(path) || memberAt(path) !== undefined || hasEntries(path);
}

export function isArchive(path: string): boolean {
  return inArchive(path)?.name === "";
}

/** Whether it is a folder, an archive, or a folder in one. */
function hasEntries(path: string): boolean {
  const place = inArchive(path);
  return place ? place.name === "" || listArchive(place.archive).folders.has(place.name) : isFolder(path);
}

export function isZarrStore(path: string): boolean {
  return hasEntries(path) && ZARR_MARKS.some((mark) => exists(join(path, mark)));
}

/** Whether a name stands for the files in it. A Zarr store is a folder that stands for itself. */
export function holdsFiles(path: string): boolean {
  return hasEntries(path) && !isZarrStore(path);
}

export function entriesIn(folder: string): Entry[] {
  const place = inArchive(folder);
  if (!place)
    return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      kind: entry.isFile() ? "file" : entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "other",
    }));
  const { folders } = listArchive(place.archive);
  const prefix = place.name && `${place.name}/`;
  return [...(folders.get(place.name) ?? [])].map((name) => ({
    name,
    kind: folders.has(prefix + name) ? "folder" : "file",
  }));
}

/** The bytes of a file or a member. A `.gz` file counts as it is stored. */
export function sizeOf(path: string): number {
  return memberAt(path)?.member.size ?? statSync(path).size;
}

/** A file or a member, as it is stored. */
export function openStored(path: string): OpenSource {
  const found = memberAt(path);
  if (found) return openMember(found.archive, found.member, path);
  if (inArchive(path)?.name) throw new EarthAgentError("not_found", `${path} does not exist.`, "Check the path.");
  return openPlain(path);
}

export function openInput(path: string): OpenSource {
  return /\.gz$/i.test(path) ? gunzipped(openStored(path)) : openStored(path);
}
