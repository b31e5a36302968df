import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { crsFromWkt, LON_LAT } from "../../src/core/crs.ts";
import { projectionOf, transformBetween } from "../../src/core/projection.ts";
import { Engine } from "../../src/engine/engine.ts";
import { describeWithPython, ROOT, readJson, readRaster, scratch } from "../support/files.ts";
import { expectClose, workbench } from "../support/tools.ts";

const withNaN = (values) => values.map((value) => value ?? Number.NaN);

describeWithPython("zones and grids against GDAL and SciPy", (python) => {
  let [bench, oracle] = [];
  beforeAll(() => {
    const data = scratch();
    oracle = JSON.parse(execFileSync(python, [join(ROOT, "test/oracles/zones.py"), data], { maxBuffer: 1 << 26 }));
    bench = workbench({ data, engine: new Engine({ workers: 0, windowSide: 32 }) });
  }, 60_000);

  test("zonal statistics of overlapping multipolygons with holes, in three systems", async () => {
    for (const { zones, all_touched, rows } of oracle.zonal) {
      const { value } = await bench.call("zonal_statistics", {
        raster_path: "image.tif",
        zones_path: zones,
        all_touched,
      });
      const got = value.map(({ count, mean, min, max, std }) => [count, mean, min, max, std]);
      expectClose(got, rows, 1e-10, `${zones} ${all_touched}`);
    }
  });

  test("warping", async () => {
    for (const { reference, resampling, values } of oracle.warps) {
      const [got] = await bench.bands("align_raster", {
        raster_path: "image.tif",
        reference_path: reference,
        resampling,
      });
      // Positions are interpolated to 0.002 pixels, which can move a centre across an edge.
      const differing = withNaN(values).filter(
        (want, at) => !(Object.is(want, got[at]) || Math.abs(want - got[at]) < 0.03),
      );
      expect(got.length).toBe(values.length);
      expect(differing.length / values.length, `${reference} ${resampling}`).toBeLessThan(0.002);
    }
  });

  test("the default grid of a reprojection", async () => {
    const { grid } = await readRaster(
      (await bench.call("reproject_raster", { raster_path: "image.tif", crs: "EPSG:4326" })).value,
    );
    expectClose([grid.width, grid.height, ...grid.geotransform], oracle.default_grid, 1e-9);
  });

  test("national datums, feet and polar systems, by code and by a shapefile's WKT", async () => {
    const lonLat = await projectionOf(LON_LAT, "");
    const far = [];
    for (const { code, esri, place, projected } of oracle.systems) {
      for (const crs of [{ epsg: code }, crsFromWkt(esri)]) {
        const [x, y] = (await transformBetween(lonLat, await projectionOf(crs, "")))(place);
        const metres = Math.hypot(x - projected[0], y - projected[1]);
        if (!(metres < 10)) far.push(`${crs.name ?? code}: ${metres}`);
      }
    }
    expect(far).toEqual([]);
  });

  test("sieve, components and polygons", async () => {
    const { sieved, labels, rings } = oracle.regions;
    for (const [index, diagonal] of [false, true].entries()) {
      expect(await bench.bands("sieve", { raster_path: "mask.tif", min_pixels: 12, diagonal })).toEqual([
        sieved[index],
      ]);
      expect(await bench.bands("connected_components", { raster_path: "mask.tif", diagonal })).toEqual([labels[index]]);
    }
    const { features } = readJson((await bench.call("polygonize", { raster_path: "mask.tif" })).value);
    expect(features.map(({ geometry }) => geometry.coordinates.length).sort((a, b) => a - b)).toEqual(rings);
  });

  test("focal filters", async () => {
    for (const [statistic, values] of Object.entries(oracle.focal))
      expectClose(
        await bench.bands("focal_filter", { raster_path: "small.tif", statistic }),
        withNaN(values),
        1e-7,
        statistic,
      );
  });
});
