import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { ROOT, scratch } from "../support/files.ts";
import { geoPackageOf, shapefileOf } from "../support/written-by-hand.ts";

function expectClean(rounds, ...files) {
  const env = { ...process.env, TMPDIR: scratch(), FUZZ_SECONDS: "40" };
  const { stdout } = spawnSync(process.execPath, [join(ROOT, "test", "fuzz", "run.js"), "1", rounds, ...files], {
    env,
  });
  const { faults, results, errors } = JSON.parse(stdout);
  expect(faults).toEqual([]);
  // Mutations that all failed, or all passed, would reach little of a parser.
  expect(Math.min(results, errors)).toBeGreaterThan((results + errors) / 10);
}

test("formulas, queries, references, dates, patterns, MTL, WKT, GeoJSON and CSV give a result or a clean error", () => {
  expectClean(30);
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
    "a.zip": zipSync({ "a.shp": shapes }),
    "a.gpkg": await geoPackageOf(around(-119, 34, -118, 35)),
  };
  const folder = scratch();
  for (const [name, bytes] of Object.entries(vectors)) writeFileSync(join(folder, name), bytes);
  const rasters = ["landsat_swir.tif", "stack_a_holes.tif", "qa.tif", "mod09_green.tif", "blobs.png"];
  expectClean(
    80,
    ...Object.keys(vectors).map((name) => join(folder, name)),
    ...rasters.map((name) => join(ROOT, "test", "golden", "inputs", name)),
  );
});
