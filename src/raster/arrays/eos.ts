import type { Crs } from "../../core/crs.ts";
import type { Affine } from "../../core/grid.ts";
import { crsOfMapping, LONGITUDE_LATITUDE } from "./projection.ts";
import { leafOf, type Variable } from "./variable.ts";

// HDF-EOS describes its grids in a text, the structural metadata, with the projections of USGS's GCTP.

export interface EosGrid {
  readonly geotransform: Affine;
  readonly crs: Crs;
  readonly xAxis: number;
  readonly yAxis: number;
  readonly bottomUp: boolean;
}

const WGS84_SPHERE_CODE = 12;
const MODIS_RADIUS = 6371007.181;
/** The sphere of EASE-Grid. */
const EASE_RADIUS = 6371228;

/** For a GCTP projection: its CF name, and the places of its angles in the list of parameters. */
const PROJECTIONS: Record<string, readonly [string, Record<string, number[]>]> = {
  SNSOID: ["sinusoidal", { longitude_of_central_meridian: [4] }],
  LAMAZ: ["lambert_azimuthal_equal_area", { longitude_of_projection_origin: [4], latitude_of_projection_origin: [5] }],
  PS: ["polar_stereographic", { straight_vertical_longitude_from_pole: [4], standard_parallel: [5] }],
  CEA: ["lambert_cylindrical_equal_area", { longitude_of_central_meridian: [4], standard_parallel: [5] }],
  ALBERS: [
    "albers_conical_equal_area",
    { standard_parallel: [2, 3], longitude_of_central_meridian: [4], latitude_of_projection_origin: [5] },
  ],
};

/** HDF-EOS writes angles as DDDMMMSSS.SS. */
function packedDegrees(packed: number): number {
  const size = Math.abs(packed);
  return Math.sign(packed) * (Math.floor(size / 1e6) + (Math.floor(size / 1e3) % 1e3) / 60 + (size % 1e3) / 3600);
}

function gridsIn(structure: string): Map<string, string> {
  const [, ...parts] = structure.split('GridName="');
  return new Map(parts.map((part) => [part.slice(0, part.indexOf('"')), part]));
}

/** The name of the grid that has a field. Several may have one of that name, and then `likely` decides. */
export function gridHolding(structure: string, field: string, likely: string | undefined): string | undefined {
  const names = [...gridsIn(structure)].flatMap(([name, text]) => (text.includes(`FieldName="${field}"`) ? name : []));
  return names.find((name) => name === likely) ?? (names.length === 1 ? names[0] : undefined);
}

function crsOf(projection: string, numbers: (key: string) => number[]): Crs | null {
  if (projection === "GEO") return LONGITUDE_LATITUDE;
  const [[sphere], [zone], parameters] = [numbers("SphereCode"), numbers("ZoneCode"), numbers("ProjParams")];
  if (projection === "UTM")
    return zone && sphere === WGS84_SPHERE_CODE ? { epsg: (zone > 0 ? 32600 : 32700) + Math.abs(zone) } : null;
  const [kind, angles] = PROJECTIONS[projection] ?? [];
  const [stated, second = 0, , , , , east = 0, north = 0] = parameters;
  const major = stated || { SNSOID: MODIS_RADIUS, LAMAZ: EASE_RADIUS }[projection];
  if (!kind || !angles || !(major || sphere === WGS84_SPHERE_CODE)) return null;
  // The second parameter is the minor axis or, below 1, the square of the eccentricity.
  const minor = major && (Math.abs(second) > 1 ? Math.abs(second) : major * Math.sqrt(1 - Math.abs(second)));
  const inDegrees = Object.entries(angles).map(([name, places]) => [
    name,
    places.map((place) => packedDegrees(parameters[place] ?? 0)),
  ]);
  const attributes = {
    ...Object.fromEntries(inDegrees),
    ...(major && { semi_major_axis: [major], semi_minor_axis: [minor] }),
    grid_mapping_name: kind,
    false_easting: [east],
    false_northing: [north],
  };
  return crsOfMapping({ attributes }, 1);
}

/** The grid of a field, which is named `…GRIDS/grid/…field`. */
export function eosGrid(structure: string, { name, shape }: Variable): EosGrid | undefined {
  const text = gridsIn(structure).get(/GRIDS\/([^/]+)\//.exec(name)?.[1] ?? "") ?? "";
  const listed = (key: string, within = text): string[] =>
    new RegExp(`\\b${key}=\\(?([^)\\n]+)`).exec(within)?.[1]?.split(",") ?? [];
  const numbers = (key: string): number[] => listed(key).map(Number);
  const dimensions = listed("DimList", text.split(`FieldName="${leafOf(name)}"`)[1] ?? "");
  const isListed = dimensions.length === shape.length && dimensions.includes('"XDim"');
  const [xAxis, yAxis] = isListed
    ? [dimensions.indexOf('"XDim"'), dimensions.indexOf('"YDim"')]
    : [shape.length - 1, shape.length - 2];
  const [width = 0, height = 0] = [shape[xAxis], shape[yAxis]];
  const projection = /Projection=\w*GCTP_(\w+)/.exec(text)?.[1] ?? "";
  const corners = [...numbers("UpperLeftPointMtrs"), ...numbers("LowerRightMtrs")];
  if (numbers("XDim")[0] !== width || numbers("YDim")[0] !== height) return undefined;
  if (corners.length !== 4 || !corners.every(Number.isFinite) || /GridOrigin=\w*_(L[LR]|UR)/.test(text))
    return undefined;
  const isPacked = projection === "GEO" && corners.some((corner) => Math.abs(corner) > 360);
  const [left = 0, top = 0, right = 0, bottom = 0] = isPacked ? corners.map(packedDegrees) : corners;
  // The "upper left" is the first row, and for OMI that is the south.
  const geotransform: Affine = [
    left,
    (right - left) / width,
    0,
    Math.max(top, bottom),
    0,
    -Math.abs(bottom - top) / height,
  ];
  const crs = crsOf(projection, numbers);
  return crs ? { geotransform, crs, xAxis, yAxis, bottomUp: top < bottom } : undefined;
}
