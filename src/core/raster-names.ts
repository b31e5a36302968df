import { extname, isAbsolute } from "node:path";
import { withoutGz } from "./files.ts";
import { exists, isArchive, isZarrStore } from "./inputs.ts";
import { splitVariable } from "./variables.ts";

const RASTER =
  /\.(g?tiff?|geotiff?|png|jpe?g|webp|jp2|j2k|nc4?|hdf[45]?|h5|he5|img|bil|bip|bsq|flt|asc|hgt|zarr(\.zip)?)$/i;
/** Bare pixels have any of these endings, or none. Only the header beside them tells. */
const BARE = /^(\.(dat|bin|raw|envi))?$/i;

/** The places where the header of a file of bare pixels may be. */
export function headerNames(path: string): string[] {
  const plain = withoutGz(path);
  const bases = [plain, plain.slice(0, plain.length - extname(plain).length)];
  return bases.flatMap((base) => [`${base}.hdr`, `${base}.HDR`]);
}

/** Whether the name is that of a raster, as opposed to a sidecar, a table or a vector file. */
export function hasRasterExtension(path: string): boolean {
  const { file } = splitVariable(path);
  if (RASTER.test(withoutGz(file))) return !(/\.nc$/i.test(file) && isAbsolute(file) && isArchive(file));
  return (
    isAbsolute(file) && BARE.test(extname(withoutGz(file))) && (headerNames(file).some(exists) || isZarrStore(file))
  );
}
