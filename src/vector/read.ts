import { extname } from "node:path";
import { listArchive, openMember } from "../core/archives/archive.ts";
import { bufferAt, magicOf, using } from "../core/bytes.ts";
import { EarthAgentError, messageOf } from "../core/errors.ts";
import { withoutGz } from "../core/files.ts";
import { exists, isArchive, openStored, ZIP_MAGIC } from "../core/inputs.ts";
import { decodeText, readWhole, requireSmall } from "../core/text.ts";
import { parseGeoJson } from "./geojson.ts";
import { parseGeoPackage } from "./geopackage.ts";
import { parseKml } from "./kml.ts";
import { parseShapefile } from "./shapefile.ts";
import { parseTable, pointsOf } from "./table.ts";
import { chooseLayer, damaged, type VectorLayer, type VectorOptions } from "./types.ts";
import { withLogApplied } from "./wal.ts";

/** The bytes of the file of a name, if there is one. */
type Files = (name: string) => Buffer | undefined;

const withoutExtension = (path: string): string => path.slice(0, path.length - extname(path).length);

/** What an archive is searched for, in this order. */
const LAYER_FILES = [/\.shp$/i, /\.gpkg$/i, /^doc\.kml$/i, /\.kml$/i, /\.geojson$/i, /\.json$/i, /\.csv$/i];

/** `path` is what errors call the layer, and `name` is its file among `files`. */
async function parseFile(path: string, name: string, files: Files, layer: string | undefined): Promise<VectorLayer> {
  if (/\.(shp|shx|dbf)$/i.test(name)) {
    const part = (extension: string): Buffer | undefined => files(`${withoutExtension(name)}.${extension}`);
    return parseShapefile(path, (extension) => part(extension) ?? part(extension.toUpperCase()));
  }
  const bytes = files(name) ?? Buffer.of();
  if (bytes.toString("latin1", 0, 15) === "SQLite format 3") {
    // A program that has the file open keeps its saved edits in the log.
    const log = files(`${name}-wal`);
    return parseGeoPackage(path, log ? withLogApplied(bytes, log) : bytes, layer);
  }
  const [text, plainName] = [decodeText(bytes), withoutGz(name)];
  if (/\.(csv|tsv|txt)$/i.test(plainName)) return pointsOf(path, await parseTable(path, text));
  if (/json[ls]?$/i.test(plainName) || /^\s*[{[]/.test(text)) return parseGeoJson(path, text);
  if (/<(\w+:)?kml[\s>]/.test(text.slice(0, 4096))) return parseKml(path, text, layer);
  const fix = "Give GeoJSON, a shapefile (zipped or not), a GeoPackage, KML, KMZ or a CSV of points.";
  throw new EarthAgentError("unsupported_format", `${path} is not a vector file that can be read.`, fix);
}

function parseArchive(path: string, layer: string | undefined): Promise<VectorLayer> {
  const members = new Map([...listArchive(path).files].map(([name, member]) => [name.toLowerCase(), member]));
  const all = [...listArchive(path).files.keys()];
  const names = LAYER_FILES.map((kind) => all.filter((name) => kind.test(name))).find(({ length }) => length > 0) ?? [];
  const bases = names.map(withoutExtension);
  // The one GeoPackage or KML of an archive has layers of its own.
  const isInner = names.length === 1 && /\.(gpkg|kml)$/i.test(names[0] ?? "");
  const base = chooseLayer(
    path,
    bases,
    isInner ? undefined : (bases.find((one) => one.endsWith(`/${layer}`)) ?? layer),
  );
  let total = 0;
  const files: Files = (name) => {
    const member = members.get(name.toLowerCase());
    total += member?.size ?? 0;
    requireSmall(`the content of ${path}`, total);
    return member && using(openMember(path, member, `${path}/${name}`), (source) => bufferAt(source, 0, source.size));
  };
  return parseFile(path, names[bases.indexOf(base)] ?? "", files, isInner ? layer : undefined);
}

async function parse(path: string, { guard = (sidecar) => sidecar, layer }: VectorOptions): Promise<VectorLayer> {
  if (isArchive(path) || using(openStored(path), (source) => magicOf(source, 4)) === ZIP_MAGIC)
    return parseArchive(path, layer);
  return parseFile(path, path, (name) => (exists(name) ? readWhole(guard(name)) : undefined), layer);
}

/** Reads GeoJSON, a shapefile, a GeoPackage, KML or a CSV of points, packed or not, in the file's own CRS. */
export function readVector(path: string, options: VectorOptions = {}): Promise<VectorLayer> {
  return parse(path, options).catch((error: unknown) => {
    throw error instanceof EarthAgentError || (error as { syscall?: string }).syscall
      ? error
      : damaged(path, messageOf(error));
  });
}
