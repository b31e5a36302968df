import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeReport } from "../../src/report/report.ts";
import { askScript } from "../support/ask.ts";
import { makeRaster, scratch } from "../support/files.ts";
import { call } from "../support/model-server.ts";
import { randomNumbers } from "../support/tools.ts";

const [COLUMNS, ROWS, SIDE] = [250, 200, 0.01];

test.each([
  ["zonal_statistics", { raster_path: "a.tif", zones_path: "z.geojson" }],
  ["query", { expression: 'files("a.tif").mean(zones("z.geojson"))' }],
])("a report of %s on 50,000 zones has its map and stays under 3 MB", { timeout: 300_000 }, async (tool, args) => {
  const [data, random] = [scratch(), randomNumbers(1)];
  const place = { geotransform: [0, SIDE, 0, 0, 0, -SIDE], crs: { epsg: 4326 } };
  await makeRaster(join(data, "a.tif"), [Array.from({ length: COLUMNS * ROWS }, random)], { width: COLUMNS, place });
  const features = Array.from({ length: COLUMNS * ROWS }, (_, cell) => {
    const [x, y] = [cell % COLUMNS, Math.floor(cell / COLUMNS)];
    const ring = [0, 1, 1, 0, 0].map((right, corner) => [
      (x + right) * SIDE,
      -(y + Number(corner > 1 && corner < 4)) * SIDE,
    ]);
    return {
      type: "Feature",
      properties: { name: `Parcel ${cell}` },
      geometry: { type: "Polygon", coordinates: [ring] },
    };
  });
  writeFileSync(join(data, "z.geojson"), JSON.stringify({ type: "FeatureCollection", features }));
  const { run } = await askScript([call(tool, args), { text: "Done." }], { data: [data] });
  const report = await writeReport(run);
  expect(readFileSync(report, "utf8")).toMatch(/<img [^>]*alt="[^"]*by zone: z.geojson"/);
  expect(statSync(report).size).toBeLessThan(3e6);
});
