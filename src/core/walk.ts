import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { holdsAny } from "./archives/archive.ts";
import { groupBy } from "./collections.ts";
import { isFolder, realPath, withoutGz } from "./files.ts";
import { type Entry, entriesIn, isArchive, sizeOf, withoutArchiveExtension } from "./inputs.ts";
import { hasRasterExtension } from "./raster-names.ts";
import { ZARR_MARKS } from "./variables.ts";

export interface WalkRules {
  /** Levels of folders to enter below the first. An archive of rasters counts as a folder. */
  readonly depth: number;
  /** Whether to leave out a folder, or the target of a link; it is given a path with links resolved. */
  skips(real: string): boolean;
}

function entriesOf(folder: string): Entry[] {
  try {
    return entriesIn(folder);
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return []; // A folder that cannot be listed holds nothing that a call could read.
  }
}

function holdsRasters(archive: string): boolean {
  const unpacked = withoutArchiveExtension(archive);
  if (hasRasterExtension(archive) || [unpacked, `${unpacked}.SAFE`].some(isFolder)) return false;
  const isRaster = (name: string): boolean => hasRasterExtension(name) || /\.hdr$|\.zarr\//i.test(name);
  return holdsAny(archive, isRaster) && entriesIn(archive).length > 0;
}

/** The archives among some files that cannot be looked into. A walk passes over them. */
export function damagedArchives(paths: readonly string[]): { path: string; error: unknown }[] {
  return paths.filter(isArchive).flatMap((path) => {
    try {
      holdsRasters(path);
      return [];
    } catch (error) {
      return [{ path, error }];
    }
  });
}

/** Whether a member has been unpacked. Scenes share names such as `B04.tif`, so its name must have a date or a number. */
function isUnpacked(root: string, archive: string, member: string, namesakes: readonly string[]): boolean {
  const numbered = /[^/]*\d{4}.*/.exec(member)?.[0];
  const isCopy = (file: string): boolean =>
    `/${file}`.endsWith(`/${numbered}`) && sizeOf(join(root, file)) === sizeOf(join(root, archive, member));
  return numbered !== undefined && namesakes.some(isCopy);
}

/**
 * The files under a folder, as relative paths with forward slashes. Hidden entries are left out, and so is what lies
 * packed beside an unpacked copy of itself. A Zarr store is one file.
 */
export function walkFiles(root: string, { depth, skips }: WalkRules): string[] {
  const archives: { name: string; path: string; ancestors: readonly string[] }[] = [];
  const visit = (folder: string, prefix: string, ancestors: readonly string[], files: string[]): string[] => {
    const entries = entriesOf(folder);
    if (prefix && entries.some(({ name }) => ZARR_MARKS.includes(name))) files.push(prefix.slice(0, -1));
    else if (ancestors.length <= depth + 1) {
      const names = new Set(entries.map(({ name }) => name));
      for (const { name, kind } of entries) {
        if (name.startsWith(".") || name === "node_modules") continue;
        const path = kind === "link" ? realPath(join(folder, name)) : join(folder, name);
        const stats = kind === "link" ? statSync(path, { throwIfNoEntry: false }) : undefined;
        if ((kind === "link" || kind === "folder") && skips(path)) continue;
        if (kind === "folder" || stats?.isDirectory()) {
          if (!ancestors.includes(path)) visit(path, `${prefix}${name}/`, [...ancestors, path], files);
        } else if ((kind === "file" || stats?.isFile()) && !(withoutGz(name) !== name && names.has(withoutGz(name)))) {
          files.push(prefix + name);
          if (ancestors.length <= depth && isArchive(join(folder, name)))
            archives.push({ name: prefix + name, path: join(folder, name), ancestors });
        }
      }
    }
    return files;
  };
  const start = realPath(root);
  const loose = visit(start, "", [start], []);
  const sound = archives.filter(({ path }) => damagedArchives([path]).length === 0 && holdsRasters(path));
  const byName = groupBy(sound.length > 0 ? loose : [], (file) => basename(file));
  const packed = sound.flatMap(({ name, path, ancestors }) =>
    visit(path, `${name}/`, [...ancestors, path], []).filter(
      (file) => !isUnpacked(start, name, file.slice(name.length + 1), byName.get(basename(file)) ?? []),
    ),
  );
  return [...loose, ...packed];
}
