import { groupBy, range, unique } from "../../core/collections.ts";
import { present } from "../../core/errors.ts";
import type { Point, Size } from "../../core/grid.ts";
import { boundsOf, pixelCount, sharedWindow, wholeWindow } from "../../core/grid.ts";
import { quote } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import { fromSummary, fromValues, STATISTICS } from "../../stats/statistics.ts";
import { EMPTY_SUMMARY, meanOf, poolSummaries } from "../../stats/summary.ts";
import { clipRing, signedArea, verticesOf } from "../../vector/geometry.ts";
import { packZones, pixelsIn } from "../../vector/rasterize.ts";
import type { Ring, Shape } from "../../vector/types.ts";
import type { Reader } from "../reader.ts";
import type { PlacedZones } from "../zones.ts";
import type { Measured, SpaceRequest } from "./requests.ts";
import { sumZones } from "./zone-passes.ts";

interface Touched {
  readonly zone: number;
  readonly pixel: Point;
  /** The share of the pixel that the zone covers. */
  readonly cover: number;
}

/** A shape with more pixels around it than this has missed every centre by lying off the grid. */
const MOST_TOUCHED = 10_000;

function touchedBy(shape: Shape, zone: number, grid: Size): Touched[] {
  const [left, top, right, bottom] = boundsOf(verticesOf(shape));
  const around = {
    x: Math.floor(left),
    y: Math.floor(top),
    width: Math.ceil(right - left) + 1,
    height: Math.ceil(bottom - top) + 1,
  };
  // A large zone that only grazes the grid's edge is outside it, not small.
  if (!(pixelCount(around) <= MOST_TOUCHED) || pixelsIn(packZones([shape], false), around) > 0) return [];
  const { x, y, width, height } = sharedWindow(around, wholeWindow(grid));
  return range(width * height).flatMap((at) => {
    const column = x + (at % width);
    const row = y + Math.floor(at / width);
    const areaIn = (ring: Ring): number => Math.abs(signedArea(clipRing(ring, [column, row, column + 1, row + 1])));
    const cover = shape.polygons
      .flatMap((rings) => rings.map((ring, index) => (index === 0 ? 1 : -1) * areaIn(ring)))
      .reduce((a, b) => a + b, 0);
    return cover > 1e-12 ? [{ zone, pixel: [column + 0.5, row + 0.5] as const, cover }] : [];
  });
}

function byCover(samples: readonly { value: number; cover: number }[], request: SpaceRequest): number {
  const { statistic } = request;
  if (!STATISTICS[statistic].weighs && statistic !== "sum")
    return fromValues(
      Float64Array.from(samples, ({ value }) => value),
      samples.length,
      request,
    );
  const weighted = samples.map(({ value, cover }) => ({
    ...EMPTY_SUMMARY,
    count: cover,
    sum: cover * value,
    min: value,
    max: value,
  }));
  return fromSummary(poolSummaries(weighted), request);
}

/** Measures those of the `empty` zones that are too small for a pixel's centre, by the pixels that they touch. */
export async function measureSmallZones(
  requests: readonly SpaceRequest[],
  { shapes, names }: PlacedZones,
  empty: readonly number[],
  { engine, findings }: Reader,
): Promise<{ zone: number; request: SpaceRequest; measured: Measured }[]> {
  const fields = unique(requests.map(({ field }) => field));
  const touched = empty.flatMap((zone) => touchedBy(present(shapes[zone]), zone, present(fields[0]).grid));
  if (touched.length === 0) return [];
  const points = touched.map(({ pixel }) => ({ polygons: [], paths: [[pixel]] }));
  const totals = await sumZones(fields, { shapes: points, packed: packZones(points, false) }, {}, engine);
  const byZone = groupBy(touched.entries(), ([, { zone }]) => zone);
  const small = listSome([...byZone.keys()].map((zone) => quote(names[zone], 40)));
  findings.warn(
    `${byZone.size > 1 ? "The zones" : "The zone"} ${small} ${byZone.size > 1 ? "hold" : "holds"} no pixel's centre, so the pixels touched were used, weighted by cover.`,
  );
  return [...byZone].flatMap(([zone, pixels]) =>
    requests.map((request) => {
      const samples = pixels
        .map(([at, { cover }]) => ({
          value: meanOf(present(totals[at]?.[fields.indexOf(request.field)]).plain),
          cover,
        }))
        .filter(({ value }) => !Number.isNaN(value));
      return {
        zone,
        request,
        measured: { value: byCover(samples, request), valid: samples.length, total: pixels.length },
      };
    }),
  );
}
