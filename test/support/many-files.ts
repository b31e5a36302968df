import { linkSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeRaster, scratch } from "./files.ts";

export const daysFrom = (start, count, step) =>
  Array.from({ length: count }, (_, index) =>
    new Date(Date.parse(start) + index * step * 86_400_000).toISOString().slice(0, 10),
  );

/** A folder of rasters of two pixels. Files of one value are links to one another, since there may be thousands. */
export async function folderOf(names, valueFor = (_name) => 1) {
  const [folder, store, made] = [scratch(), scratch(), new Map()];
  for (const [index, name] of names.entries()) {
    const value = valueFor(name);
    const key = `${value}-${Math.floor(index / 1000)}`; // NTFS allows 1,023 links to a file.
    if (!made.has(key)) made.set(key, await makeRaster(join(store, `${key}.tif`), [[value, value]]));
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    linkSync(made.get(key), join(folder, name));
  }
  return folder;
}
