import { renameSync } from "node:fs";
import { dirname } from "node:path";
import { present } from "../../core/errors.ts";
import type { Grid } from "../../core/grid.ts";
import { release, temporaryIn } from "../../core/leftovers.ts";
import type { OutputSpec } from "../../engine/computation.ts";
import { type NetcdfSpec, writeNetcdf } from "../../raster/arrays/write.ts";
import { openRaster } from "../../raster/open.ts";
import type { BandSpec } from "../../raster/write-types.ts";
import { RECORDED } from "../../sensors/meaning.ts";
import { timeStamp } from "../../sensors/stamps.ts";

const ISO_DATE = /^\d{4}(-\d\d){1,2}(T[\d:]+Z?)?$/;

export function variableName({ metadata = {}, description }: BandSpec): string {
  return metadata[RECORDED.bandName] ?? metadata[RECORDED.quantity] ?? description ?? "value";
}

/** Bands that are dates become one variable over time, and any others a variable each. */
function asNetcdf({ bands, ...spec }: OutputSpec, grid: Grid): NetcdfSpec {
  const dates = bands.flatMap(({ description = "" }) => (ISO_DATE.test(description) ? description : []));
  const isStack = dates.length === bands.length;
  const described = isStack ? [{ ...present(bands[0]), description: undefined }] : bands;
  const names = described.map(variableName);
  const isAmbiguous = new Set(names).size < names.length;
  const variables = described.map((band, at) => ({
    ...band,
    name: (isAmbiguous && band.description) || present(names[at]),
  }));
  const shared = spec.metadata?.[RECORDED.date];
  const times = (isStack ? dates : shared ? [shared] : []).map((date) => timeStamp(date).start);
  return { ...spec, grid, variables, times };
}

/** Has `writeTiff` write a temporary GeoTIFF, and turns that into NetCDF. */
export async function writeAsNetcdf<T>(
  path: string,
  spec: OutputSpec,
  writeTiff: (temporary: string) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const draft = temporaryIn(dirname(path));
  try {
    const result = await writeTiff(draft);
    const { grid } = await openRaster(draft);
    await writeNetcdf(path, asNetcdf(spec, grid), [async (part) => renameSync(draft, part)], signal);
    return result;
  } finally {
    release(draft);
  }
}
