import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { zipOf } from "../support/archives.ts";
import { ROOT, scratch } from "../support/files.ts";
import { expectCleanFuzz } from "../support/fuzz.ts";
import { geoPackageOf, shapefileOf } from "../support/written-by-hand.ts";

test("formulas, queries, references, dates, patterns, MTL, WKT, GeoJSON and CSV give a result or a clean error", () => {
  expectCleanFuzz(30);
});

test("so do shapefiles, GeoPackages and TIFFs", async () => {
  const around = (west, south, east, north) => [
    [west, south],
    [west, north],
    [east, north],
    [east, south],
    [west, south],
  ];
  const shapes = shapefileOf(around(368_200, 3_780_700, 368_700, 3_781_100));
  const vectors = {
    "a.shp": shapes,
    "a.zip": zipOf({ "a.shp": shapes }),
    "a.gpkg": await geoPackageOf(around(-119, 34, -118, 35)),
  };
  const folder = scratch();
  for (const [name, bytes] of Object.entries(vectors)) writeFileSync(join(folder, name), bytes);
  const rasters = ["landsat_swir.tif", "stack_a_holes.tif", "qa.tif", "mod09_green.tif", "blobs.png"];
  expectCleanFuzz(
    80,
    ...Object.keys(vectors).map((name) => join(folder, name)),
    ...rasters.map((name) => join(ROOT, "test", "golden", "inputs", name)),
  );
});
