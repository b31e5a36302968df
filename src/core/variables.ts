const NAMED_VARIABLE = /^(.+?(?:\*|\.(?:nc4?|cdf|hdf[45]?|h[45]|he[25]|zarr(?:\.zip)?)(?:\.gz)?)):(.+)$/i;

/** Splits `climate.nc:pr` into the file and its variable. Groups may be joined by `/` or `:`, and come back with `:`. */
export function splitVariable(path: string): { file: string; variable?: string } {
  const [, file, variable] = NAMED_VARIABLE.exec(path) ?? [];
  return file && variable ? { file, variable: variable.split(/[/\\]/).filter(Boolean).join(":") } : { file: path };
}

export function withVariable(file: string, variable: string | undefined): string {
  return variable ? `${file}:${variable}` : file;
}
