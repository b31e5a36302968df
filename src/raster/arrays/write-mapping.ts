import type { Crs } from "../../core/crs.ts";
import { loadProj4 } from "../../core/proj4.ts";
import { projectionOf } from "../../core/projection.ts";

export type Attributes = Readonly<Record<string, string | number | readonly number[] | undefined>>;

const CENTRE = { longitude_of_projection_origin: "lon_0", latitude_of_projection_origin: "lat_0" };
const MERIDIAN = { longitude_of_central_meridian: "lon_0", latitude_of_projection_origin: "lat_0" };
const CONIC = { ...MERIDIAN, standard_parallel: "lat_1 lat_2" };

/** For a PROJ name: CF's, and the PROJ parameters of each CF attribute. Other projections have their WKT alone. */
const MAPPINGS: Readonly<Record<string, readonly [string, Record<string, string>]>> = {
  tmerc: ["transverse_mercator", { ...MERIDIAN, scale_factor_at_central_meridian: "k_0 k" }],
  sinu: ["sinusoidal", { longitude_of_projection_origin: "lon_0" }],
  laea: ["lambert_azimuthal_equal_area", CENTRE],
  aea: ["albers_conical_equal_area", CONIC],
};

function withoutZone(definition: string): string {
  const zone = Number(/\+proj=utm .*\+zone=(\d+)/.exec(definition)?.[1]);
  const north = definition.includes("+south") ? 1e7 : 0;
  return zone ? `+proj=tmerc +lon_0=${6 * zone - 183} +k=0.9996 +x_0=500000 +y_0=${north}` : definition;
}

function cfParameters(definition: string): Attributes {
  const terms = new Map(
    [...withoutZone(definition).matchAll(/\+(\w+)=(\S+)/g)].map(([, name, value]) => [name, value]),
  );
  const [kind, sources] = MAPPINGS[terms.get("proj") ?? ""] ?? [];
  if (!sources) return {};
  const numbers = Object.entries({ ...sources, false_easting: "x_0", false_northing: "y_0" }).map(([name, from]) => {
    const found = from.split(" ").flatMap((term) => (terms.has(term) ? Number(terms.get(term)) : []));
    return [name, found.length > 0 ? found : name.startsWith("scale") ? 1 : 0];
  });
  return { grid_mapping_name: kind, ...Object.fromEntries(numbers) };
}

/** The attributes of a CF grid mapping, and the units of its axes. */
export async function mappingFor(
  crs: Crs,
  owner: string,
): Promise<{ mapping: Attributes; geographic: boolean; units: string }> {
  const { definition, geographic } = await projectionOf(crs, owner);
  const {
    a,
    b,
    to_meter: metres = 1,
  } = loadProj4().Proj(definition) as unknown as { a: number; b: number; to_meter?: number };
  const flattening = a === b ? 0 : Number((a / (a - b)).toPrecision(12));
  const isWgs84 = crs.epsg === 4326 || /\+(datum|ellps)=WGS84/.test(definition);
  const [name, datum] = isWgs84 ? ["WGS 84", "WGS_1984"] : ["unknown", "unknown"];
  const earth = `"${name}",DATUM["${datum}",SPHEROID["${name}",${a},${flattening}]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]`;
  const code = crs.epsg ? `,AUTHORITY["EPSG","${crs.epsg}"]` : "";
  // A GeoTIFF gives no WKT. GDAL and PROJ read a definition that stands in one as an extension.
  const projected = `PROJCS["unknown",GEOGCS[${earth}],PROJECTION["custom_proj4"],UNIT["unknown",${metres}],EXTENSION["PROJ4","${definition}"]${code}]`;
  const mapping = {
    ...(geographic ? { grid_mapping_name: "latitude_longitude" } : metres === 1 && cfParameters(definition)),
    ...(flattening ? { semi_major_axis: a, inverse_flattening: flattening } : { earth_radius: a }),
    crs_wkt: crs.wkt ?? (geographic ? `GEOGCS[${earth}${code}]` : projected),
  };
  return { mapping, geographic, units: metres === 1 ? "m" : `${metres} m` };
}
