import { withDatumShift } from "./datums.ts";
import { loadProj4 } from "./proj4.ts";

/** GeoTIFF keys by their names in the specification, such as `ProjectedCRSGeoKey`. */
export type GeoKeys = Readonly<Record<string, number | string | readonly number[]>>;

/** A coordinate system, kept as the file gave it so that an output can repeat it exactly. */
export interface Crs {
  readonly epsg: number | null;
  readonly name?: string;
  readonly geoKeys?: GeoKeys;
  readonly wkt?: string;
}

type Pair = readonly [number, number];

/** Longitude and latitude on WGS 84, in that order. */
export const LON_LAT: Crs = { epsg: 4326 };

const SAME_PLACE_DEGREES = 1e-7;

export function describeCrs(crs: Crs | null): string {
  if (!crs) return "no CRS";
  return crs.epsg ? `EPSG:${crs.epsg}` : `user-defined CRS${crs.name ? ` "${crs.name}"` : ""}`;
}

export function crsFromWkt(wkt: string): Crs {
  const code = /(?:AUTHORITY|ID)\["EPSG",\s*"?(\d+)"?\]\s*\]\s*$/.exec(wkt)?.[1];
  return { epsg: code ? Number(code) : null, name: /"([^"]*)"/.exec(wkt)?.[1], wkt };
}

/** Reads `EPSG:32633`, `32633`, an OGC name or address, or WKT. */
export function parseCrs(text: string): Crs | undefined {
  const name = text.trim();
  if (/^[A-Z_]+\s*\[/.test(name)) return crsFromWkt(name);
  if (/(CRS:?84|^WGS ?84)$/i.test(name)) return LON_LAT;
  const code = /^(?:.*EPSG(?:.*[:/#])?\s*)?(\d+)$/i.exec(name)?.[1];
  return code ? { epsg: Number(code) } : undefined;
}

/** Most data is in one of these, and the table of all systems is slow to load. */
function commonDefinition(epsg: number | null): string | undefined {
  if (epsg === LON_LAT.epsg) return "+proj=longlat +datum=WGS84";
  const [, hemisphere, zone] = /^32([67])(0[1-9]|[1-5]\d|60)$/.exec(String(epsg)) ?? [];
  return zone && `+proj=utm +zone=${Number(zone)}${hemisphere === "7" ? " +south" : ""} +datum=WGS84`;
}

/** Definitions that proj4 accepts but places kilometres from where GDAL does. They are refused as unknown. */
const MISPLACED = [
  /\+proj=(labrd|eqc .*\+ellps)/,
  // The table of codes does not tell the two origins of an oblique Mercator apart.
  /\+proj=omerc(?!.*\+alpha=90 )/,
  /\+proj=poly(?!.*\+ellps=(GRS|aust))/,
  /\+axis=[sw]{2}/,
  // The US National Atlas grid is spherical on an ellipsoid, and the table has Indian yards as feet.
  /\+proj=laea .*\+ellps=clrk66|"Clarke_1866".*"Lambert_Azimuthal_Equal_Area"|\+a=6377299\.36/s,
  /South_Orientated|"Equidistant_Cylindrical"/,
  /"Krovak"(?!.*"XY_Plane_Rotation",\s*90)/s,
  /"Mercator"\].*"Standard_Parallel_1",\s*-?(0\.0*)?[1-9]/s,
  /PRIMEM\["Ferro".*"Cassini"/s,
];

const isSound = (definition: string): boolean => !MISPLACED.some((pattern) => pattern.test(definition));

async function definitionFromKeys(keys: GeoKeys): Promise<string | undefined> {
  const { toProj4 } = await import("geotiff-geokeys-to-proj4");
  const { proj4, errors, isGCS, conversionParameters } = toProj4(keys as Parameters<typeof toProj4>[0]);
  // A user-defined projection names its geographic system too, and that is no fault.
  if (Object.keys(errors).some((error) => error !== "bothGCSAndPCSAreSet")) return undefined;
  const inOtherUnit = Math.abs(conversionParameters.x - 1) > 1e-9;
  if ((isGCS && inOtherUnit) || !isSound(proj4)) return undefined;
  // GeoTIFF coordinates are always east then north, whatever axis order the registry gives.
  const eastNorth = proj4.replace(/\+axis=\S+ ?/, "").trim();
  // The table gives a Mercator's standard parallel under another name.
  const named = eastNorth.replace(/\+lat_1=(\S+) \+lat_ts /, "+lat_ts=$1 ");
  // It also gives some modern systems the shift of the old datum that they replaced.
  const isModern = /\+a=6378137 /.test(named) && !keys.GeogTOWGS84GeoKey;
  const plain = isModern ? named.replace(/\+towgs84=\S+ ?/, "") : named;
  return inOtherUnit ? `${plain.replace(/\+(units|to_meter)=\S+ ?/g, "")} +to_meter=${conversionParameters.x}` : plain;
}

/** proj4 misreads these ESRI spellings without an error. */
function inOgcTerms(wkt: string): string {
  const centred = wkt.replace(/"Longitude_Of_Origin"/, '"Central_Meridian"');
  const polar = centred.replace(/PROJECTION\["Stereographic_(North|South)_Pole"/, 'PROJECTION["Polar_Stereographic"');
  return polar === centred ? centred : polar.replace('"Standard_Parallel_1"', '"Latitude_Of_Origin"');
}

/** A definition that proj4 reads, or undefined where the keys do not amount to one. */
export async function projDefinition({ epsg, geoKeys, wkt }: Crs): Promise<string | undefined> {
  const common = commonDefinition(epsg);
  if (common) return common;
  // proj4 has a rotated pole's coordinates in degrees already.
  const rotated = /"(\+proj=ob_tran [^"]*)"/.exec(wkt ?? "")?.[1];
  if (rotated) return rotated.replace(/\+to_meter=\S+ ?/, "");
  const keys = wkt || !geoKeys ? epsg && { GTModelTypeGeoKey: 1, ProjectedCRSGeoKey: epsg } : geoKeys;
  const definition = (keys && (await definitionFromKeys(keys))) || (wkt && isSound(wkt) ? inOgcTerms(wkt) : undefined);
  return definition && withDatumShift(definition, epsg ?? Number(geoKeys?.GeodeticCRSGeoKey));
}

export async function toLonLat(crs: Crs, point: Pair): Promise<Pair | undefined> {
  const definition = await projDefinition(crs);
  const proj4 = loadProj4();
  if (!definition) return undefined;
  try {
    const place = proj4(definition, "WGS84", [point[0], point[1]] as [number, number]);
    return place.every(Number.isFinite) ? place : undefined;
  } catch {
    return undefined; // proj4 throws on a projection that it does not implement.
  }
}

/** Two spellings of one system count as the same when they put `near`, and a point beside it, in the same place. */
export async function sameCrs(a: Crs | null, b: Crs | null, near: Pair): Promise<boolean> {
  if (!a || !b) return a === b;
  if (a.epsg && b.epsg) return a.epsg === b.epsg;
  if (JSON.stringify(a) === JSON.stringify(b)) return true;
  for (const point of [near, [near[0] * 0.99 + 0.01, near[1] * 0.99 + 0.01] as const]) {
    const [p, q] = [await toLonLat(a, point), await toLonLat(b, point)];
    if (!p || !q || Math.hypot(p[0] - q[0], p[1] - q[1]) > SAME_PLACE_DEGREES) return false;
  }
  return true;
}
