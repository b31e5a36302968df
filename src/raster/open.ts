import { basename } from "node:path";
import { listArchive } from "../core/archives/archive.ts";
import { magicOf } from "../core/bytes.ts";
import { badArgument, EarthAgentError, messageOf } from "../core/errors.ts";
import { onDisk, withoutGz } from "../core/files.ts";
import { isArchive, isZarrStore } from "../core/inputs.ts";
import { hasRasterExtension } from "../core/raster-names.ts";
import { listSome } from "../core/text.ts";
import { splitVariable } from "../core/variables.ts";
import { readClassicHeader, readHdf4Header, readHdf5Header, readZarrHeader } from "./arrays/header.ts";
import { readAsciiGrid } from "./bare/ascii.ts";
import { hasBareHeader, isHeightTile, readBareHeader, readHeightTile } from "./bare/header.ts";
import { toBand } from "./declared.ts";
import { convertWithGdal, SELF_CONTAINED, withTrueOffsets } from "./gdal.ts";
import type { Header } from "./header.ts";
import { aroundHugeNodata, codesInMetadata } from "./invalid.ts";
import { readJpeg2000Header } from "./jpeg2000/header.ts";
import { readPhotoHeader, readPngHeader } from "./pictures.ts";
import { type Guard, readAuxiliary, readMaskFile, readWorldFile } from "./sidecars.ts";
import { type ByteSource, corruptFile, UnsupportedFile, withSource } from "./source.ts";
import { readTiffHeader } from "./tiff/header.ts";
import type { Raster } from "./types.ts";

interface Format {
  readonly name: string;
  readonly read: (source: ByteSource, variable: string | undefined, guard: Guard) => Promise<Header>;
  /** GDAL's drivers for what `read` cannot. */
  readonly drivers?: readonly string[];
}

/** `magic` is tested on the first bytes, in hexadecimal: extensions are often wrong. */
const FORMATS: readonly (Format & { readonly magic: RegExp })[] = [
  { name: "TIFF", magic: /^(49492[ab]00|4d4d002[ab])/, read: readTiffHeader, drivers: ["GTiff"] },
  { name: "PNG", magic: /^89504e47/, read: readPngHeader },
  { name: "JPEG", magic: /^ffd8ff/, read: (source) => readPhotoHeader(source, "jpeg") },
  { name: "WebP", magic: /^52494646.{8}57454250/, read: (source) => readPhotoHeader(source, "webp") },
  { name: "JPEG 2000", magic: /^(0000000c6a502020|ff4fff51)/, read: readJpeg2000Header, drivers: ["JP2OpenJPEG"] },
  { name: "NetCDF", magic: /^4344460[125]/, read: readClassicHeader, drivers: ["netCDF"] },
  { name: "HDF5 or NetCDF 4", magic: /^89484446/, read: readHdf5Header },
  { name: "HDF4", magic: /^0e031301/, read: readHdf4Header, drivers: ["HDF4", "HDF4Image"] },
  { name: "ASCII grid", magic: /^(efbbbf)?(20|0a|0d)*(6e636f6c73|4e434f4c53|4e436f6c73)/, read: readAsciiGrid },
];

export { hasRasterExtension };

/** Files of bare pixels start with anything, so their header or their name must tell first. */
function formatOf(source: ByteSource): Format | undefined {
  if (hasBareHeader(source)) return { name: "ENVI or BIL", read: readBareHeader, drivers: ["ENVI", "EHdr"] };
  if (isHeightTile(source.path)) return { name: "SRTM", read: readHeightTile, drivers: ["SRTMHGT"] };
  const start = magicOf(source, 12);
  return FORMATS.find(({ magic }) => magic.test(start));
}

async function readDirectly(
  source: ByteSource,
  format: Format | undefined,
  variable: string | undefined,
  guard: Guard,
): Promise<Header> {
  const { path } = source;
  if (!format) throw new UnsupportedFile(`${path} is not a raster that earth-agent can read by itself.`);
  try {
    return await format.read(source, variable, guard);
  } catch (error) {
    if (error instanceof EarthAgentError) throw error;
    throw corruptFile(path, `its ${format.name} header cannot be read (${messageOf(error).split("\n")[0]})`, error);
  }
}

async function readHeader(
  source: ByteSource,
  variable: string | undefined,
  guard: Guard,
  trusted: boolean,
): Promise<Header> {
  const { path, size } = source;
  if (size === 0) throw new EarthAgentError("corrupt_file", `${path} is empty.`, "Download or export the file again.");
  const format = formatOf(source);
  try {
    return await readDirectly(source, format, variable, guard);
  } catch (error) {
    if (error instanceof UnsupportedFile && (onDisk(path) !== path || withoutGz(path) !== path))
      throw new EarthAgentError("unsupported_format", error.problem, "Unpack it, and it is read through GDAL.");
    const drivers = format ? format.drivers : SELF_CONTAINED;
    if (!(error instanceof UnsupportedFile) || !drivers) throw error;
    const conversion = { variable, guard, problem: error.problem, drivers: trusted ? undefined : drivers };
    const header = await withSource(await convertWithGdal(source, conversion), readTiffHeader).catch(
      (again: unknown) => {
        throw again instanceof UnsupportedFile ? error : again;
      },
    );
    return { ...withTrueOffsets(path, header), format: `${format?.name ?? "Converted"} (by GDAL)` };
  }
}

function notOneRaster(archive: string): EarthAgentError {
  const names = [...listArchive(archive).files.keys()].map((name) => `${basename(archive)}/${name}`);
  return badArgument(`${archive} is an archive.`, `Name a file in it: ${listSome(names, 10)}.`);
}

/**
 * Reads a raster's header and sidecars, with GDAL's order of precedence. `name` is a path, or `path:variable`.
 * Only a `trusted` file, one that the user named in their own shell, may refer to other files and addresses.
 */
export async function openRaster(name: string, allow: Guard = (sidecar) => sidecar, trusted = false): Promise<Raster> {
  const sidecars: string[] = [];
  const guard: Guard = (sidecar) => {
    sidecars.push(sidecar);
    return allow(sidecar);
  };
  const { file: path, variable } = splitVariable(name);
  if (isArchive(path) && !isZarrStore(path)) throw notOneRaster(path);
  const header = isZarrStore(path)
    ? await readZarrHeader(path, variable, trusted)
    : await withSource(path, (source) => readHeader(source, variable, guard, trusted));
  // Beside a file of variables, a sidecar describes GDAL's view of them, which may be another.
  const auxiliary = header.layout.slicing ? undefined : await readAuxiliary(path, guard);
  const { width, height } = header.layout;
  const declared = header.bands.map((band, index) => toBand(header.layout, band, auxiliary?.bands[index]));
  const invalid = header.layout.slicing
    ? header.layout.invalid
    : (aroundHugeNodata(declared, header.layout) ?? codesInMetadata(header, declared));
  const bands = invalid ? declared.map((band) => ({ ...band, nodata: invalid.nodata })) : declared;
  return {
    path: name,
    format: header.format,
    grid: {
      width,
      height,
      geotransform: auxiliary?.geotransform ?? header.geotransform ?? readWorldFile(path, guard) ?? null,
      crs: auxiliary?.crs ?? header.crs ?? null,
    },
    stated: header.stated,
    layout: { ...header.layout, invalid, sparseValue: bands[0]?.nodata ?? 0 },
    bands,
    mask: header.mask ?? (await readMaskFile(path, header.layout, guard)),
    alphaBand: header.alphaBand,
    sidecars,
    controlPoints: header.controlPoints ?? 0,
    metadata: { ...header.metadata, ...auxiliary?.metadata },
  };
}
