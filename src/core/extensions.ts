import { basename, extname } from "node:path";
import { badArgument } from "./errors.ts";

export const GEOTIFF_EXTENSIONS = [".tif", ".tiff", ".gtif", ".gtiff", ".geotiff", ".cog"];

/** The ends of `ndvi_2020.06`, `scene.v2` and `scene.B04` are no extensions. */
const EXTENSION = /^\.([a-z]{2,8}|jp2|j2k|nc[34]|h(e|df)?[45]|gri?b[12]|7z)$/;

/** Refuses an output whose name promises another format than it would have. `advice` lists the usual endings. */
export function requireExtension(path: string, written: readonly string[], advice: string): void {
  const extension = extname(path).toLowerCase();
  if (!EXTENSION.test(extension) || written.includes(extension)) return;
  throw badArgument(
    `${basename(path)} cannot be written: this output is never a ${extension} file.`,
    `End the name in ${advice}.`,
  );
}

export function isNetcdfName(path: string): boolean {
  return /\.nc4?$/i.test(path);
}
