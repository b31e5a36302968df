import { groupBy, mapInOrder, mapValues } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Bounds, Grid, Point } from "../../core/grid.ts";
import { boundsOf, cropGrid, gridKey, pixelArea, pixelCount, sameGrid, samplePlaces } from "../../core/grid.ts";
import { groundSize } from "../../core/ground.ts";
import { requireWithin } from "../../core/limits.ts";
import type { PlacedGrid } from "../../core/projection.ts";
import { datumDoubt, placedGrid, projectionOf } from "../../core/projection.ts";
import type { Formula } from "../../engine/formula/parse.ts";
import { kernelNamed } from "../../engine/kernel.ts";
import { isByOverlap } from "../../engine/overlap.ts";
import type { Warp } from "../../engine/warp.ts";
import { locator } from "../../engine/warp.ts";
import type { Measure } from "../../sensors/meaning.ts";
import { isCodes, measureOfStatistic } from "../../sensors/meaning.ts";
import type { Reader } from "../reader.ts";
import { warnIfTotalChanges } from "./counts.ts";
import type { Owned } from "./extents.ts";
import { extentOn, ownerOf, shareCoordinates } from "./extents.ts";
import type { Field } from "./field.ts";
import { computed, formulaField, kernelFields } from "./field.ts";
import type mosaicKernel from "./mosaic.kernel.ts";
import type { Overlap } from "./mosaic.kernel.ts";

// Putting fields on one grid, which is done only where their pixels must meet.

type Method = Warp["method"];

/** Pixels whose areas are within this ratio are equally fine, as those of two UTM zones are. */
const EQUALLY_FINE = 0.98;
/** An edge this close to a pixel's does not add a row or a column. */
const SLACK = 0.01;
/** A union this many times the largest of its parts is a coarse world around a fine patch. */
const VAST = 16;

export function requireSaneSize({ width, height }: Grid, fix: string): void {
  requireWithin("rasterSide", Math.max(width, height), "The side of the output", fix);
  requireWithin("outputPixels", width * height, `The number of pixels in an output of ${width} x ${height}`, fix);
}

/** The source pixels that a typical pixel of the target spans. */
async function spanOf(plan: Omit<Warp, "method" | "span">, source: Grid, target: Grid): Promise<Point> {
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
  return [typical(0), typical(1)];
}

/** Metres across, from which a grid may hold a pole or a seam of another CRS. */
const WIDE = 3e6;

async function isWide(grid: Grid): Promise<boolean> {
  const [across, down] = (await groundSize(grid)) ?? [WIDE, WIDE];
  return Math.max(across * grid.width, down * grid.height) >= WIDE;
}

const ANYWHERE: Bounds = [-Infinity, -Infinity, Infinity, Infinity];

/** What a field's values are once they are resampled. */
export function measureUnder(method: Method, measure: Measure): Measure {
  if (method === "fraction") return { unit: "1" };
  return method === "sum" ? measureOfStatistic(measure, "sum") : measure;
}

/** A field as it is read on another grid. Classes and flags are never interpolated. */
export async function onGrid(
  field: Field,
  target: Owned,
  { findings }: Pick<Reader, "findings">,
  asked?: Method,
): Promise<Field> {
  const wanted = asked ?? "nearest";
  if (gridKey(field.grid) === gridKey(target.grid) || (await sameGrid(target.grid, field.grid)))
    return wanted === "fraction" ? formulaField("x != 0", { x: field }, measureUnder(wanted, {})) : field;
  const owner = ownerOf(field);
  const [source, grid] = [placedGrid(owner), placedGrid(target)];
  const projections = (await shareCoordinates(source, grid))
    ? undefined
    : ([await projectionOf(grid.crs, target.path), await projectionOf(source.crs, owner.path)] as const);
  const doubt = projections && datumDoubt(...projections);
  if (doubt) findings.warn(doubt, { file: owner.path });
  const method = isCodes(field.meaning) && !isByOverlap(wanted) ? "nearest" : wanted;
  if (method !== wanted) findings.note("holds classes or flags, so nearest was used.", owner.path);
  const plan = { target: grid.geotransform, source: source.geotransform, projections };
  const span = await spanOf(plan, source, grid);
  const [left, top, right, bottom] = await extentOn(owner, target);
  const margin = 2 + (projections ? 0.02 * Math.max(right - left, bottom - top) : 0);
  // The outline of a wide raster need not be sound in another CRS.
  const isSound = !projections || (!(await isWide(source)) && !(await isWide(grid)));
  const extent: Bounds = isSound ? [left - margin, top - margin, right + margin, bottom + margin] : ANYWHERE;
  const warp = { ...plan, span, method };
  if (asked) warnIfTotalChanges(field, warp, findings);
  const measure = measureUnder(method, field.meaning);
  const meaning = measure === field.meaning ? field.meaning : computed(measure);
  return { ...field, grid, meaning, node: { kind: "warped", field, warp, extent, isUnasked: !asked } };
}

/** The pixels of `base`, carried on over the union of some rasters. */
export async function gridAround(base: Owned, rasters: readonly Owned[], snap = SLACK): Promise<PlacedGrid> {
  const extents = await mapInOrder(rasters, 1, (raster) => extentOn(raster, base));
  const [left, top, right, bottom] = boundsOf(
    extents.flatMap(([a, b, c, d]): Point[] => [
      [a, b],
      [c, d],
    ]),
  );
  const x = Math.floor(left + snap);
  const y = Math.floor(top + snap);
  return cropGrid(placedGrid(base), { x, y, width: Math.ceil(right - snap) - x, height: Math.ceil(bottom - snap) - y });
}

async function finestOf(rasters: readonly Owned[]): Promise<Owned> {
  const areas = await mapInOrder(rasters, 1, async (raster) => {
    const [across, down] = (await groundSize(placedGrid(raster))) ?? [pixelArea(raster.grid), 1];
    return across * down;
  });
  const least = areas.reduce((a, b) => Math.min(a, b));
  return present(rasters[areas.findIndex((area) => area * EQUALLY_FINE <= least)]);
}

/**
 * The finest of the fields' grids, over the union of their footprints; the first among equals. Where a result
 * `needsAll` of them, it has no value beyond the finest, so a vast union is not taken.
 */
async function commonGrid(fields: readonly Field[], needsAll: boolean): Promise<Owned> {
  const distinct = [...groupBy(fields, ({ grid }) => gridKey(grid)).values()].map(([field]) => ownerOf(present(field)));
  const first = present(distinct[0]);
  if ((await mapInOrder(distinct.slice(1), 1, ({ grid }) => sameGrid(first.grid, grid))).every(Boolean)) return first;
  const base = await finestOf(distinct);
  const grid = await gridAround(base, distinct);
  if (needsAll && !(pixelCount(grid) <= VAST * pixelCount(base.grid))) return base;
  requireSaneSize(grid, "Select the files of one place.");
  return { ...base, grid };
}

export async function onOneGrid(
  fields: readonly Field[],
  reader: Pick<Reader, "findings">,
  needsAll = false,
): Promise<Field[]> {
  const target = await commonGrid(fields, needsAll);
  return mapInOrder(fields, 1, async (field) => {
    const moved = await onGrid(field, target, reader);
    return gridKey(moved.grid) === gridKey(target.grid) ? moved : { ...moved, grid: target.grid };
  });
}

/** A formula over fields of any grids. */
export async function combine(
  formula: string | Formula,
  inputs: Readonly<Record<string, Field | number>>,
  measure: Measure,
  reader: Pick<Reader, "findings">,
): Promise<Field> {
  const fields = Object.values(inputs).filter((input) => typeof input !== "number");
  const moved = await onOneGrid(fields, reader, true);
  return formulaField(
    formula,
    mapValues(inputs, (input) => (typeof input === "number" ? input : present(moved[fields.indexOf(input)]))),
    measure,
  );
}

/** Joins rasters that are on one grid, each given as its bands. Where they overlap, a pixel counts once. */
export function mosaic(rasters: readonly (readonly Field[])[], overlap: Overlap): Field[] {
  const first = present(rasters[0]);
  const extents = rasters.map(([field]) => (field?.node.kind === "warped" ? field.node.extent : ANYWHERE));
  const run = {
    kernel: kernelNamed<typeof mosaicKernel>("mosaic"),
    params: { overlap, bands: first.length, extents },
    inputs: rasters.flat(),
    perLayer: first.length,
    planes: 2 * first.length,
    picksValues: overlap !== "mean",
  };
  return kernelFields(
    present(first[0]).grid,
    run,
    first.map(({ meaning }) => meaning),
  );
}

/** The pieces of one acquisition, as one field. */
export async function joinPieces(pieces: readonly Field[], reader: Pick<Reader, "findings">): Promise<Field> {
  if (pieces.length === 1) return present(pieces[0]);
  const joined = present(
    mosaic(
      (await onOneGrid(pieces, reader)).map((piece) => [piece]),
      "first",
    )[0],
  );
  return { ...joined, meaning: present(pieces[0]).meaning };
}
