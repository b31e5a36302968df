import { writeFileSync } from "node:fs";
import { join } from "node:path";

const place = (column, row) => [500000 + 30 * column, 4400000 - 30 * row];

/** Geometries in the columns and rows of the rasters that `put` writes. */
export const pixelPoint = (column, row) => ({ type: "Point", coordinates: place(column + 0.5, row + 0.5) });
export function pixelBox(left, top, right, bottom) {
  const ring = [place(left, top), place(left, bottom), place(right, bottom), place(right, top), place(left, top)];
  return { type: "Polygon", coordinates: [ring] };
}

/** Writes GeoJSON from pairs of a geometry and its fields. */
export function writeFeatures(folder, name, rows, epsg = 32633) {
  const features = rows.map(([geometry, properties = {}]) => ({ type: "Feature", properties, geometry }));
  const crs = { type: "name", properties: { name: `EPSG:${epsg}` } };
  writeFileSync(join(folder, name), JSON.stringify({ type: "FeatureCollection", crs, features }));
  return name;
}
