import { type Crs, crsFromWkt } from "../../core/crs.ts";
import type { Affine } from "../../core/grid.ts";
import { numberAttributes, textAttribute, type Variable } from "./variable.ts";

export const LONGITUDE_LATITUDE: Crs = { epsg: 4326 };

const WGS84 = [6378137, 298.257223563] as const;
const MERIDIAN = "longitude_of_central_meridian longitude_of_projection_origin";
const ORIGIN = "latitude_of_projection_origin";
const CONIC = { standard_parallel_1: "standard_parallel", standard_parallel_2: "standard_parallel" };

/** For a CF grid mapping: its name in WKT, and for each WKT parameter the attributes that may give it. */
const PROJECTIONS: Record<string, readonly [string, Record<string, string>]> = {
  albers_conical_equal_area: [
    "Albers_Conic_Equal_Area",
    { ...CONIC, latitude_of_center: ORIGIN, longitude_of_center: MERIDIAN },
  ],
  lambert_azimuthal_equal_area: [
    "Lambert_Azimuthal_Equal_Area",
    { latitude_of_center: ORIGIN, longitude_of_center: MERIDIAN },
  ],
  lambert_conformal_conic: [
    "Lambert_Conformal_Conic_2SP",
    { ...CONIC, latitude_of_origin: ORIGIN, central_meridian: MERIDIAN },
  ],
  polar_stereographic: [
    "Polar_Stereographic",
    { latitude_of_origin: "standard_parallel", central_meridian: "straight_vertical_longitude_from_pole" },
  ],
  sinusoidal: ["Sinusoidal", { central_meridian: MERIDIAN }],
  transverse_mercator: [
    "Transverse_Mercator",
    { latitude_of_origin: ORIGIN, central_meridian: MERIDIAN, scale_factor: "scale_factor_at_central_meridian" },
  ],
};

function projected(method: string, [radius, flattening]: readonly number[], parameters: Record<string, number>): Crs {
  const earth = `DATUM["unknown",SPHEROID["unknown",${radius},${flattening}]]`;
  const base = `GEOGCS["unknown",${earth},PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]]`;
  const listed = Object.entries(parameters).map(([name, value]) => `PARAMETER["${name}",${value}]`);
  return crsFromWkt(`PROJCS["${method}",${base},PROJECTION["${method}"],${listed.join()},UNIT["metre",1]]`);
}

/** The CRS of a CF grid mapping, or null where it is not one of the known kinds. `metres` is the unit of the axes. */
export function crsOfMapping(mapping: Variable, metres: number): Crs | null {
  const wkt = textAttribute(mapping, "crs_wkt") || textAttribute(mapping, "spatial_ref");
  if (wkt.includes("[")) return crsFromWkt(wkt);
  const number = (name: string): number | undefined => numberAttributes(mapping, name)[0];
  const code = /^(?:EPSG:)?(\d+)$/i.exec(String(mapping.attributes.epsg_code ?? mapping.attributes.epsg))?.[1];
  if (code) return { epsg: Number(code) };
  const kind = textAttribute(mapping, "grid_mapping_name");
  if (kind === "latitude_longitude") return LONGITUDE_LATITUDE;
  const [method, sources] = PROJECTIONS[kind] ?? [];
  if (!method || !sources) return null;
  const parameters: Record<string, number> = {};
  for (const [name, attributes] of Object.entries(sources)) {
    const value = attributes
      .split(" ")
      .flatMap((one) => numberAttributes(mapping, one))
      .at(name.endsWith("_2") ? -1 : 0);
    if (value === undefined) return null;
    parameters[name] = value;
  }
  for (const name of ["false_easting", "false_northing"]) parameters[name] = (number(name) ?? 0) * metres;
  const [major, minor] = [number("semi_major_axis") ?? number("earth_radius"), number("semi_minor_axis")];
  const flattening = number("inverse_flattening") ?? (major && minor && minor < major ? major / (major - minor) : 0);
  return projected(method, major ? [major, flattening] : WGS84, parameters);
}

/** HDF-EOS writes angles as DDDMMMSSS.SS. */
function packedDegrees(packed: number): number {
  const size = Math.abs(packed);
  return Math.sign(packed) * (Math.floor(size / 1e6) + (Math.floor(size / 1e3) % 1e3) / 60 + (size % 1e3) / 3600);
}

/** The grid of a field of an HDF-EOS5 file, from the file's structural metadata. Rows and columns come last. */
export function eosGrid(structure: string, { name, shape }: Variable): { geotransform: Affine; crs: Crs } | undefined {
  const gridName = /GRIDS\/([^/]+)\//.exec(name)?.[1];
  const text = structure.split("GridName=").find((part) => part.startsWith(`"${gridName}"`)) ?? "";
  const numbers = (key: string): number[] =>
    new RegExp(`\\b${key}=\\(?([^)\\n]+)`).exec(text)?.[1]?.split(",").map(Number) ?? [];
  const [height = 0, width = 0] = shape.slice(-2);
  const projection = /Projection=\w*GCTP_(GEO|SNSOID)\b/.exec(text)?.[1];
  if (!projection || numbers("XDim")[0] !== width || numbers("YDim")[0] !== height) return undefined;
  const corners = [...numbers("UpperLeftPointMtrs"), ...numbers("LowerRightMtrs")];
  if (corners.length !== 4 || !corners.every(Number.isFinite) || /GridOrigin=\w*_(L[LR]|UR)/.test(text))
    return undefined;
  const isPacked = projection === "GEO" && corners.some((corner) => Math.abs(corner) > 360);
  const [left = 0, top = 0, right = 0, bottom = 0] = isPacked ? corners.map(packedDegrees) : corners;
  const [radius, , , , meridian = 0, , east = 0, north = 0] = numbers("ProjParams");
  const parameters = { central_meridian: packedDegrees(meridian), false_easting: east, false_northing: north };
  return {
    geotransform: [left, (right - left) / width, 0, top, 0, (bottom - top) / height],
    crs: projection === "GEO" ? LONGITUDE_LATITUDE : projected("Sinusoidal", [radius || 6371007.181, 0], parameters),
  };
}
