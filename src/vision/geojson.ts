import { projDefinition } from "../core/crs.ts";
import { applyAffine, boundsOf, corners, type Grid, type Point } from "../core/grid.ts";
import { loadProj4 } from "../core/proj4.ts";
import { writeVector } from "../vector/write.ts";
import { cornersOf, type Detection } from "./boxes.ts";

const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));

/** A detection as results give it. The upright box is cut to the picture. */
export function describeDetection(
  detection: Detection,
  { width, height, geotransform }: Grid,
): { label: string; score: number; box: number[]; corners?: number[]; map_box?: number[] } {
  const points = cornersOf(detection);
  const box = boundsOf(points).map((value, i) => rounded(Math.min(i % 2 ? height : width, Math.max(0, value)), 1));
  const [left = 0, top = 0, right = 0, bottom = 0] = box;
  const upright = corners({ x: left, y: top, width: right - left, height: bottom - top });
  const onMap = geotransform && boundsOf(upright.map((point) => applyAffine(geotransform, point)));
  return {
    label: detection.label,
    score: rounded(detection.score, 3),
    box,
    corners: detection.angle === 0 ? undefined : points.flat().map((value) => rounded(value, 1)),
    map_box: onMap?.map((value) => Number(value.toPrecision(11))),
  };
}

/** Writes polygons in longitude and latitude where the picture has a CRS, and else in its own units. */
export async function writeDetections(
  path: string,
  detections: readonly Detection[],
  grid: Grid,
  model: string,
): Promise<void> {
  const { crs, geotransform } = grid;
  const definition = crs && geotransform && (await projDefinition(crs));
  const projection = definition ? loadProj4()(definition, "WGS84") : undefined;
  const place = (point: Point): Point => {
    const [x, y] = geotransform ? applyAffine(geotransform, point) : point;
    const [east, north] = projection?.forward<[number, number]>([x, y]) ?? [x, y];
    return [rounded(east, 8), rounded(north, 8)];
  };
  // RFC 7946 wants rings anticlockwise, and a north-up geotransform mirrors them.
  const mirrors = geotransform && geotransform[1] * geotransform[5] < geotransform[2] * geotransform[4];
  const features = detections.map((detection) => {
    const ring = cornersOf(detection).map(place);
    if (mirrors) ring.reverse();
    const { label, score, box } = describeDetection(detection, grid);
    const geometry = { type: "Polygon", coordinates: [[...ring, ring[0]]] };
    return { type: "Feature", properties: { label, score, pixel_box: box, model }, geometry };
  });
  const units = projection ? "degrees" : geotransform ? "map units" : "pixels";
  const collection = { type: "FeatureCollection", earth_agent: { version: 1, units }, features };
  await writeVector(path, `${JSON.stringify(collection)}\n`);
}
