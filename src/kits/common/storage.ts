import { present } from "../../core/errors.ts";
import { applyAffine, boundsOf, type Point, samplePlaces, shareCrs } from "../../core/grid.ts";
import {
  datumDoubt,
  longitudeNear,
  type PlacedGrid,
  type Projection,
  placedGrid,
  projectionOf,
  transformBetween,
} from "../../core/projection.ts";
import type { Expression } from "../../engine/job.ts";
import { locator, WARP_METHODS, type Warp } from "../../engine/warp.ts";
import { isInteger } from "../../raster/types.ts";
import { QUANTITIES } from "../../sensors/quantities.ts";
import { poolSummaries } from "../../stats/summary.ts";
import type { BandInput, ToolContext, WriteOptions } from "../../toolbox/call/context.ts";
import { choice, type Dataset } from "../../toolbox/declare/params.ts";

export const resamplingParam = choice("Classes and quality flags always use nearest.", WARP_METHODS, {
  default: "nearest",
});

export function allBands(raster: Dataset, context: ToolContext): BandInput[] {
  return raster.bands.map((_, index) => context.band(raster, { index }));
}

export function holdsCodes({ meaning: { quantity } }: BandInput): boolean {
  return quantity !== undefined && QUANTITIES[quantity].categorical === true;
}

/** One result for each band, as it is. */
export function asResults(bands: readonly BandInput[]): Expression {
  const inputs = Object.fromEntries(bands.map((band, index) => [`b${index}`, band]));
  return { inputs, formula: Object.keys(inputs).join(", ") };
}

/** Places spread over a raster, in the CRS of `other`. Longitudes run on across the antimeridian. */
export async function placesIn(raster: Dataset, other: Projection, nearLongitude?: number): Promise<Point[]> {
  const grid = placedGrid(raster);
  const own = await projectionOf(grid.crs, raster.path);
  const convert = await transformBetween(own, other);
  const sampled = samplePlaces(grid);
  const places = sampled.map(convert);
  if (!other.geographic) return places;
  const middle = present((own.geographic ? sampled : places)[places.length >> 1])[0] || 0;
  const turn = nearLongitude === undefined ? 0 : longitudeNear(middle, nearLongitude) - middle;
  return places.map(([x, y], index) => [
    longitudeNear(x, own.geographic ? present(sampled[index])[0] : middle) + turn,
    y,
  ]);
}

async function planWarp(
  raster: Dataset,
  target: PlacedGrid,
  owner: string,
  context: ToolContext,
): Promise<Omit<Warp, "method">> {
  const source = placedGrid(raster);
  const inMetres = boundsOf(samplePlaces(source, 1)).some((value) => Math.abs(value) > 720);
  const projections =
    inMetres && (await shareCrs(source, target))
      ? undefined
      : ([await projectionOf(target.crs, owner), await projectionOf(source.crs, raster.path)] as const);
  const doubt = projections && datumDoubt(...projections);
  if (doubt) context.findings.warn(doubt, { file: raster.path });
  const plan = { target: target.geotransform, source: source.geotransform, projections };
  const locate = await locator(plan, source);
  const spans = samplePlaces({ ...target, geotransform: null }, 4).map(([x, y]): Point => {
    const [[u, v], across, down] = [locate([x, y]), locate([x + 1, y]), locate([x, y + 1])];
    return [Math.hypot(across[0] - u, down[0] - u), Math.hypot(across[1] - v, down[1] - v)];
  });
  const typical = (axis: 0 | 1): number => {
    const sorted = Float64Array.from(spans, (span) => span[axis])
      .filter(Number.isFinite)
      .sort();
    return sorted[sorted.length >> 1] ?? 1;
  };
  return { ...plan, span: [typical(0), typical(1)] };
}

/** A raster's bands as read on another grid, which `owner` names. */
export async function warpedBands(
  raster: Dataset,
  target: PlacedGrid,
  owner: string,
  wanted: Warp["method"],
  context: ToolContext,
): Promise<BandInput[]> {
  const plan = await planWarp(raster, target, owner, context);
  return allBands(raster, context).map((band) => {
    const method = holdsCodes(band) ? "nearest" : wanted;
    if (method !== wanted) context.findings.note("holds classes or flags, so nearest was used.", raster.path);
    return { ...band, reading: { ...band.reading, warp: { ...plan, method } } };
  });
}

/** A raster's bands from the pixel `corner` on. */
export function shiftedBands(raster: Dataset, [x, y]: Point, context: ToolContext): BandInput[] {
  const warp: Warp = { method: "nearest", target: [x, 1, 0, y, 0, 1], source: [0, 1, 0, 0, 0, 1], span: [1, 1] };
  return allBands(raster, context).map((band) => ({ ...band, reading: { ...band.reading, warp } }));
}

/** The same grid, from another corner pixel and with another size. */
export function reframed(grid: PlacedGrid, corner: Point, width: number, height: number): PlacedGrid {
  const [t, [x, y]] = [grid.geotransform, applyAffine(grid.geotransform, corner)];
  return { crs: grid.crs, width, height, geotransform: [x, t[1], t[2], y, t[4], t[5]] };
}

const INTEGER_TYPES = [
  { type: "uint8", lowest: 0, highest: 255 },
  { type: "uint16", lowest: 0, highest: 65535 },
  { type: "int32", lowest: -2147483647, highest: 2147483647 },
] as const;

/** The narrowest integer type that holds a range of values and, beyond it, nodata. */
export function integerStorage(min: number, max: number): Pick<WriteOptions, "type" | "nodata"> {
  const fit = INTEGER_TYPES.find(({ lowest, highest }) => min >= lowest && max < highest);
  return fit ? { type: fit.type, nodata: fit.highest } : { type: "float64" };
}

async function storageOf(
  bands: readonly BandInput[],
  exact: boolean,
  gapless: boolean,
  context: ToolContext,
): Promise<WriteOptions> {
  const whole = bands.every(({ raster, scale, offset }) => isInteger(raster.layout) && scale === 1 && offset === 0);
  if (!whole || !exact)
    return { type: bands.some(({ raster }) => raster.layout.type === "float64") ? "float64" : "float32" };
  const { reading } = present(bands[0]);
  const same = INTEGER_TYPES.find(({ type }) => bands.every((band) => band.raster.layout.type === type));
  const nodata = reading.fills.find((fill) => bands.every((band) => band.reading.fills.includes(fill)));
  if (same && nodata !== undefined && nodata >= same.lowest && nodata <= same.highest)
    return { type: same.type, nodata };
  if (same && gapless && bands.every((band) => band.reading.fills.length + band.reading.masks.length === 0))
    return { type: same.type };
  // No value is free to mean nodata until the data says so.
  const ranges = await context.engine.each(bands, (band) =>
    context.engine.summarize(asResults([{ ...band, reading: { ...band.reading, warp: undefined } }])),
  );
  const { min, max } = poolSummaries(ranges.flat());
  return integerStorage(min, max);
}

/**
 * How to write a copy of the first raster among `bands` so that it means the same. With `exact`, values were only
 * moved, so integers stay integers. With `gapless`, no pixel became invalid.
 */
export async function likeSource(
  bands: readonly BandInput[],
  { exact, gapless = false }: { readonly exact: boolean; readonly gapless?: boolean },
  context: ToolContext,
): Promise<WriteOptions> {
  const { raster } = present(bands[0]);
  const described = bands
    .filter((band) => band.raster === raster)
    .map(({ meaning: { quantity, unit, bandName }, reading }) => ({
      quantity,
      unit,
      bandName,
      description: raster.bands[reading.band]?.description,
    }));
  return { ...(await storageOf(bands, exact, gapless, context)), bands: described };
}
