import { type Crs, crsFromWkt } from "../../core/crs.ts";

/** The EPSG code of a datum's longitude and latitude, and those that its UTM zones are counted from. */
const DATUMS: readonly { name: RegExp; degrees: number; north: number; south?: number; lastZone: number }[] = [
  { name: /WGS.?(19)?84/i, degrees: 4326, north: 32600, south: 32700, lastZone: 60 },
  { name: /NAD.?83|North America 1983/i, degrees: 4269, north: 26900, lastZone: 23 },
  { name: /NAD.?27|North America 1927/i, degrees: 4267, north: 26700, lastZone: 22 },
];

/** Longitude and latitude or a UTM zone, which is negative in the south, on the datum that a text names. */
export function crsOnDatum(text: string, zone?: number): Crs | undefined {
  const datum = DATUMS.find(({ name }) => name.test(text));
  if (!datum || zone === undefined) return datum && { epsg: datum.degrees };
  const first = zone > 0 ? datum.north : datum.south;
  return first && Math.abs(zone) >= 1 && Math.abs(zone) <= datum.lastZone
    ? { epsg: first + Math.abs(zone) }
    : undefined;
}

/** A `.prj` file holds WKT or, from ArcInfo, lines such as `Projection UTM` and `Zone 33`. */
export function crsOfProjectionText(text: string): Crs | undefined {
  if (text.includes("[")) return crsFromWkt(text);
  const item = (name: string): string => new RegExp(`^${name}[ \\t]+(\\S+)`, "im").exec(text)?.[1] ?? "";
  if (/^geographic$/i.test(item("projection")) && /^(dd)?$/i.test(item("units"))) return crsOnDatum(item("datum"));
  if (!/^utm$/i.test(item("projection")) || !/^(met.*)?$/i.test(item("units"))) return undefined;
  const zone = Number(item("zone"));
  return crsOnDatum(item("datum"), Number(item("yshift")) > 0 ? -Math.abs(zone) : zone);
}
