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

const SAME_PLACE_DEGREES = 1e-7;

export function describeCrs(crs: Crs | null): string {
  if (!crs) return "no CRS";
  return crs.epsg ? `EPSG:${crs.epsg}` : `user-defined CRS${crs.name ? ` "${crs.name}"` : ""}`;
}

export function crsFromWkt(wkt: string): Crs {
  const code = /(?:AUTHORITY|ID)\["EPSG",\s*"?(\d+)"?\]\s*\]\s*$/.exec(wkt)?.[1];
  return { epsg: code ? Number(code) : null, name: /"([^"]*)"/.exec(wkt)?.[1], wkt };
}

/** A definition that proj4 reads, or undefined where the keys do not amount to one. */
export async function projDefinition(crs: Crs): Promise<string | undefined> {
  if (crs.wkt) return crs.wkt;
  const { toProj4 } = await import("geotiff-geokeys-to-proj4");
  const keys = crs.geoKeys ?? { GTModelTypeGeoKey: 1, ProjectedCRSGeoKey: crs.epsg };
  const { proj4, errors, isGCS, conversionParameters } = toProj4(keys as Parameters<typeof toProj4>[0]);
  // A user-defined projection names its geographic system too, and that is no fault.
  if (Object.keys(errors).some((error) => error !== "bothGCSAndPCSAreSet")) return undefined;
  const unit = isGCS || conversionParameters.x === 1 ? "" : ` +to_meter=${conversionParameters.x}`;
  // GeoTIFF coordinates are always east then north, whatever axis order the registry gives.
  return `${proj4.replace(/\+(axis|units|to_meter)=\S+ ?/g, "").trim()}${unit}`;
}

export async function toLonLat(crs: Crs, point: Pair): Promise<Pair | undefined> {
  const [definition, { default: proj4 }] = await Promise.all([projDefinition(crs), import("proj4")]);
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
