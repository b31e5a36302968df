import { EarthAgentError, messageOf } from "../core/errors.ts";
import { toBand } from "./declared.ts";
import type { Header } from "./header.ts";
import { readPhotoHeader, readPngHeader } from "./pictures.ts";
import { type Guard, readAuxiliary, readMaskFile, readWorldFile } from "./sidecars.ts";
import { type ByteSource, corruptFile, unsupportedFile, withSource } from "./source.ts";
import { readTiffHeader } from "./tiff/header.ts";
import type { Raster } from "./types.ts";

interface Format {
  readonly name: string;
  /** Tested on the first bytes, in hexadecimal: extensions are often wrong. */
  readonly magic: RegExp;
  readonly read?: (source: ByteSource) => Promise<Header>;
}

const FORMATS: readonly Format[] = [
  { name: "TIFF", magic: /^(49492[ab]00|4d4d002[ab])/, read: readTiffHeader },
  { name: "PNG", magic: /^89504e47/, read: readPngHeader },
  { name: "JPEG", magic: /^ffd8ff/, read: (source) => readPhotoHeader(source, "jpeg") },
  { name: "WebP", magic: /^52494646.{8}57454250/, read: (source) => readPhotoHeader(source, "webp") },
  { name: "JPEG 2000", magic: /^(0000000c6a502020|ff4fff51)/ },
  { name: "NetCDF", magic: /^434446/ },
  { name: "HDF5 or NetCDF 4", magic: /^89484446/ },
  { name: "HDF4", magic: /^0e031301/ },
];

/** Whether the name is that of a raster, as opposed to a sidecar, a table or a vector file. */
export function hasRasterExtension(path: string): boolean {
  return /\.(g?tiff?|geotiff?|png|jpe?g|webp|jp2|nc4?|hdf[45]?|h5|he5|img)$/i.test(path);
}

async function readHeader(source: ByteSource): Promise<Header> {
  const { path, size } = source;
  if (size === 0) throw new EarthAgentError("corrupt_file", `${path} is empty.`, "Download or export the file again.");
  const start = Buffer.from(source.read(0, Math.min(size, 12))).toString("hex");
  const format = FORMATS.find(({ magic }) => magic.test(start));
  if (!format) {
    const fix = "Give a GeoTIFF, PNG or JPEG; if it should be one, download or export it again.";
    throw new EarthAgentError("unsupported_format", `${path} is not a raster.`, fix);
  }
  if (!format.read) throw unsupportedFile(path, `is a ${format.name} file`);
  try {
    return await format.read(source);
  } catch (error) {
    if (error instanceof EarthAgentError) throw error;
    throw corruptFile(path, `its ${format.name} header cannot be read (${messageOf(error).split("\n")[0]})`, error);
  }
}

/** Reads a raster's header and sidecars, with GDAL's order of precedence. No pixel is read. */
export async function openRaster(path: string, guard: Guard = (sidecar) => sidecar): Promise<Raster> {
  const header = await withSource(path, readHeader);
  const auxiliary = await readAuxiliary(path, guard);
  const { width, height } = header.layout;
  const bands = header.bands.map((band, index) => toBand(header.layout, band, auxiliary?.bands[index]));
  return {
    path,
    format: header.format,
    grid: {
      width,
      height,
      geotransform: auxiliary?.geotransform ?? header.geotransform ?? readWorldFile(path, guard) ?? null,
      crs: auxiliary?.crs ?? header.crs ?? null,
    },
    layout: { ...header.layout, sparseValue: bands[0]?.nodata ?? 0 },
    bands,
    mask: header.mask ?? (await readMaskFile(path, header.layout, guard)),
    alphaBand: header.alphaBand,
    controlPoints: header.controlPoints ?? 0,
    metadata: { ...header.metadata, ...auxiliary?.metadata },
  };
}
