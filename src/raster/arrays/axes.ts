import type { Crs } from "../../core/crs.ts";
import { EarthAgentError } from "../../core/errors.ts";
import type { Affine } from "../../core/grid.ts";
import { requireWithin } from "../../core/limits.ts";
import { longitudeNear } from "../../core/projection.ts";
import type { Raster, Slicing } from "../types.ts";
import { eosGrid } from "./eos.ts";
import { crsOfMapping, LONGITUDE_LATITUDE, satelliteHeight } from "./projection.ts";
import { type Container, inScope, leafOf, numberAttributes, textAttribute, type Variable } from "./variable.ts";

/** How a variable lies on the ground. */
export interface Placed extends Pick<Slicing, "xAxis" | "yAxis" | "bottomUp" | "firstColumn">, Pick<Raster, "stated"> {
  readonly geotransform: Affine | null;
  readonly crs: Crs | null;
}

/** How far a coordinate may lie from an even spacing, in cells. Gaussian grids stay within it. */
const UNEVENNESS = 0.05;

function isGeographic(variable: Variable, kind: "lon" | "lat"): boolean {
  const [units, names] = kind === "lon" ? [/^degrees?_?e/i, /^lon(gitude)?$/i] : [/^degrees?_?n/i, /^lat(itude)?$/i];
  return units.test(textAttribute(variable, "units")) || names.test(leafOf(variable.name));
}

export function isLonOrLat(variable: Variable): boolean {
  return isGeographic(variable, "lon") || isGeographic(variable, "lat");
}

function runsAlong(coordinate: Variable | undefined, axis: "x" | "y"): boolean {
  if (!coordinate) return false;
  const words = [
    leafOf(coordinate.name),
    textAttribute(coordinate, "axis"),
    textAttribute(coordinate, "standard_name"),
  ];
  const names =
    axis === "x"
      ? /^(x|xc|xdim|easting|projection_x_\w+|rlon|grid_longitude)$/i
      : /^(y|yc|ydim|northing|projection_y_\w+|rlat|grid_latitude)$/i;
  return isGeographic(coordinate, axis === "x" ? "lon" : "lat") || words.some((word) => names.test(word));
}

/** For each dimension, the variable that holds its coordinates. Plain HDF5 links none, so there sizes decide. */
export function coordinatesOf(container: Container, variable: Variable): (Variable | undefined)[] {
  const lists = inScope(container, variable).filter(({ shape }) => shape.length === 1);
  const { shape, dimensions } = variable;
  return dimensions.map((dimension, axis) => {
    const fitting = lists.filter((list) => list.shape[0] === shape[axis]);
    if (dimension) {
      const along = fitting.filter((list) => list.dimensions[0] === dimension && (isLonOrLat(list) || isTime(list)));
      return container.variables.find((one) => one.name === dimension && one.shape.length === 1) ?? along[0];
    }
    const byPosition = axis === shape.length - 1 ? "x" : axis === shape.length - 2 ? "y" : undefined;
    const usual = fitting.find((list) => (byPosition ? runsAlong(list, byPosition) : isTime(list)));
    return usual ?? fitting.find((list) => runsAlong(list, "x") || runsAlong(list, "y") || isTime(list));
  });
}

export function isTime(variable: Variable): boolean {
  return / since /i.test(textAttribute(variable, "units"));
}

/** The dimensions that run east and north, or -1. */
export function spatialAxes(coordinates: readonly (Variable | undefined)[]): [x: number, y: number] {
  return [
    coordinates.findLastIndex((one) => runsAlong(one, "x")),
    coordinates.findLastIndex((one) => runsAlong(one, "y")),
  ];
}

export function coordinateValues(container: Container, coordinate: Variable): number[] {
  const count = coordinate.shape.reduce((total, size) => total * size, 1);
  requireWithin("rasterSide", count, `The number of values of ${coordinate.name}`, "Cut the file into parts.");
  const [[scale = 1], [offset = 0]] = [
    numberAttributes(coordinate, "scale_factor"),
    numberAttributes(coordinate, "add_offset"),
  ];
  return container.values(coordinate).map((value) => value * scale + offset);
}

function noGrid(problem: string): EarthAgentError {
  const fix = "Resample it onto a regular grid first, for example with gdalwarp -geoloc or cdo remapnn.";
  return new EarthAgentError("unsupported_format", problem, fix);
}

/** A swath or a curvilinear grid gives each pixel its own latitude and longitude. */
export function refuseSwath(path: string, { variables }: Container, candidates: readonly Variable[]): void {
  const places = variables.filter((one) => one.shape.length >= 2 && isLonOrLat(one));
  const covers = ({ shape }: Variable): boolean =>
    places.some((place) => `,${shape},`.includes(`,${place.shape.slice(-2)},`));
  if (candidates.some(covers))
    throw noGrid(
      `${path} is a swath or a curvilinear grid: each pixel has its own latitude and longitude, and there is no regular grid.`,
    );
}

/** The first centre and the step of an axis. */
function spacing(path: string, name: string, values: readonly number[]): [first: number, step: number] {
  const [first = 0, last = 0] = [values[0], values.at(-1)];
  const step = (last - first) / (values.length - 1);
  const isEven = values.every((value, index) => Math.abs(value - first - index * step) <= UNEVENNESS * Math.abs(step));
  if (values.length > 1 && !(isEven && step)) throw noGrid(`The coordinates ${name} of ${path} are not evenly spaced.`);
  return [first, step];
}

/** Longitudes of 0 to 360 are moved to -180 to 180, where zones, points and other rasters are. */
function recentre(t: Affine, width: number): { geotransform: Affine; firstColumn: number } {
  const isGlobal = Math.abs(t[1] * width - 360) < t[1] / 2;
  const eastern = Math.max(0, Math.ceil((180 - t[0]) / t[1] - 0.501));
  const moves = t[1] > 0 && (eastern === 0 || (isGlobal && eastern < width - 1));
  if (!moves) return { geotransform: t, firstColumn: 0 };
  return { geotransform: [t[0] + eastern * t[1] - 360, t[1], 0, t[3], 0, t[5]], firstColumn: eastern };
}

/** Some tools drop `grid_mapping` from a variable and keep what it named. GDAL's Zarr has the CRS in the variable. */
function mappingOf(container: Container, variable: Variable): Variable | undefined {
  const name = textAttribute(variable, "grid_mapping").split(/[:\s]/)[0];
  const scope = inScope(container, variable);
  const named = scope.find((one) => leafOf(one.name) === name);
  const [only, another] = scope.filter(
    ({ attributes, shape }) => shape.length < 2 && ("grid_mapping_name" in attributes || "crs_wkt" in attributes),
  );
  return named ?? ("crs_wkt" in variable.attributes ? variable : another ? undefined : only);
}

function metresIn(unit: string, mapping: Variable | undefined): number {
  if (/^(km|kilomet)/i.test(unit)) return 1000;
  return /^rad/i.test(unit) ? (satelliteHeight(mapping) ?? 1) : 1;
}

/** Longitudes that pass through 360 to 0, or 180 to -180, run on. */
function unwrapped(longitudes: readonly number[]): number[] {
  const jumps = longitudes.length > 2 && longitudes.every((longitude) => Math.abs(longitude) <= 360);
  let last = longitudes[0] ?? 0;
  return longitudes.map((longitude) => {
    last = jumps ? longitudeNear(longitude, last) : longitude;
    return last;
  });
}

export function place(path: string, container: Container, variable: Variable): Placed {
  const coordinates = coordinatesOf(container, variable);
  const [xAxis, yAxis] = spatialAxes(coordinates);
  const [x, y, rank] = [coordinates[xAxis], coordinates[yAxis], variable.shape.length];
  const plain = { xAxis: rank - 1, yAxis: rank - 2, bottomUp: false, firstColumn: 0 };
  const eos = container.structure ? eosGrid(container.structure, variable) : undefined;
  if (eos && !(x && y && isLonOrLat(x))) return { ...plain, ...eos };
  if (!x || !y) {
    refuseSwath(path, container, [variable]);
    return { ...plain, geotransform: null, crs: null };
  }
  const mapping = mappingOf(container, variable);
  const unit = metresIn(textAttribute(x, "units"), mapping);
  const mapped = mapping ? crsOfMapping(mapping, unit) : null;
  const isRotated = /rotated/.test(textAttribute(mapping, "grid_mapping_name"));
  const namesMapping = textAttribute(variable, "grid_mapping") !== "";
  // A variable that was regridded to degrees often lies beside the mapping that it once had.
  const inDegrees = isGeographic(x, "lon") && !(isRotated && (namesMapping || /^(rlon|x)$/.test(leafOf(x.name))));
  const statedCrs = inDegrees && /^PROJ/.test(mapped?.wkt ?? "") && !namesMapping ? null : mapped;
  const metres = /UNIT\["kilomet/i.test(statedCrs?.wkt ?? "") ? 1 : unit;
  const along = (one: Variable): number[] => coordinateValues(container, one).map((value) => value * metres);
  const [left, dx] = spacing(path, leafOf(x.name), inDegrees ? unwrapped(along(x)) : along(x));
  const [start, dy] = spacing(path, leafOf(y.name), along(y));
  // A single row or column has no spacing of its own.
  const [across, down] = [dx || Math.abs(dy), Math.abs(dy || dx)];
  const top = Math.max(start, start + (dy || 0) * ((y.shape[0] ?? 1) - 1));
  const stated: Affine | null = across ? [left - across / 2, across, 0, top + down / 2, 0, -down] : null;
  const axes = { xAxis, yAxis, bottomUp: dy > 0, firstColumn: 0 };
  if (!inDegrees || !stated || Math.abs(left) > 360) return { ...axes, geotransform: stated, crs: statedCrs };
  const moved = recentre(stated, x.shape[0] ?? 1);
  const differs = !statedCrs || moved.firstColumn > 0;
  return {
    ...axes,
    ...moved,
    crs: statedCrs ?? LONGITUDE_LATITUDE,
    stated: differs ? { geotransform: moved.firstColumn > 0 ? stated : moved.geotransform, crs: statedCrs } : undefined,
  };
}
