import { existsSync } from "node:fs";
import { extname } from "node:path";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { decodeText, readWhole, requireSmall } from "../core/text.ts";
import { parseGeoJson } from "./geojson.ts";
import { parseGeoPackage } from "./geopackage.ts";
import { parseShapefile } from "./shapefile.ts";
import { parseTable, pointsOf } from "./table.ts";
import { chooseLayer, damaged, type VectorLayer, type VectorOptions } from "./types.ts";

const withoutExtension = (path: string): string => path.slice(0, path.length - extname(path).length);

async function parseArchive(path: string, bytes: Buffer, layer: string | undefined): Promise<VectorLayer> {
  const { unzipSync } = await import("fflate");
  let total = 0;
  const entries = Object.entries(
    unzipSync(bytes, {
      filter({ name, originalSize }) {
        // macOS adds a hidden twin of each file.
        if (!/\.(shp|dbf|prj|cpg)$/i.test(name) || /(^|\/)(__MACOSX\/|\._)/.test(name)) return false;
        total += originalSize;
        requireSmall(`the content of ${path}`, total);
        return true;
      },
    }),
  );
  const bases = entries.filter(([name]) => /\.shp$/i.test(name)).map(([name]) => withoutExtension(name));
  const base = chooseLayer(path, bases, bases.find((name) => name.endsWith(`/${layer}`)) ?? layer);
  return parseShapefile(path, (extension) => {
    const found = entries.find(([name]) => name.toLowerCase() === `${base}.${extension}`.toLowerCase());
    return found && Buffer.from(found[1]);
  });
}

async function parse(path: string, { guard = (sidecar) => sidecar, layer }: VectorOptions): Promise<VectorLayer> {
  if (/\.(shp|shx|dbf)$/i.test(path)) {
    return parseShapefile(path, (extension) => {
      const names = [extension, extension.toUpperCase()].map((ending) => `${withoutExtension(path)}.${ending}`);
      const found = names.find((name) => existsSync(name));
      return found === undefined ? undefined : readWhole(guard(found));
    });
  }
  const bytes = readWhole(path);
  const start = bytes.toString("latin1", 0, 15);
  if (start.startsWith("PK\x03\x04")) return parseArchive(path, bytes, layer);
  if (start === "SQLite format 3") return parseGeoPackage(path, bytes, layer);
  const text = decodeText(bytes);
  if (/\.(csv|tsv|txt)$/i.test(path)) return pointsOf(path, await parseTable(path, text));
  if (/json[ls]?$/i.test(path) || /^\s*[{[]/.test(text)) return parseGeoJson(path, text);
  const fix = "Give GeoJSON, a shapefile (zipped or not), a GeoPackage or a CSV of points.";
  throw new EarthAgentError("unsupported_format", `${path} is not a vector file that can be read.`, fix);
}

/** Reads GeoJSON, a shapefile (zipped too), a GeoPackage or a CSV of points, in the file's own CRS. */
export function readVector(path: string, options: VectorOptions = {}): Promise<VectorLayer> {
  return parse(path, options).catch((error: unknown) => {
    throw error instanceof EarthAgentError || (error as { syscall?: string }).syscall
      ? error
      : damaged(path, messageOf(error));
  });
}
