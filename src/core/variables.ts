import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";

const NAMED_VARIABLE = /^(.+?(?:\*(?=:[^.*?]+$)|\.(?:nc4?|cdf|hdf[45]?|h[45]|he[25]|zarr(?:\.zip)?)(?:\.gz)?)):(.+)$/i;

export const ZARR_MARKS = [".zgroup", ".zarray", "zarr.json"];

/** A Zarr store need not end in `.zarr`, and then only its content tells. */
function inBareStore(path: string): string[] | undefined {
  const parts = isAbsolute(path) ? /^(..[^:]*):(.+)$/.exec(path) : null;
  return parts && ZARR_MARKS.some((mark) => existsSync(join(parts[1] ?? "", mark))) ? parts : undefined;
}

/** Splits `climate.nc:pr` into the file and its variable. Groups may be joined by `/` or `:`, and come back with `:`. */
export function splitVariable(path: string): { file: string; variable?: string } {
  const [, file, variable] = NAMED_VARIABLE.exec(path) ?? inBareStore(path) ?? [];
  return file && variable ? { file, variable: variable.split(/[/\\]/).filter(Boolean).join(":") } : { file: path };
}

export function withVariable(file: string, variable: string | undefined): string {
  return variable ? `${file}:${variable}` : file;
}
