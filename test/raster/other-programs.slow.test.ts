import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { applyAffine } from "../../src/core/grid.ts";
import { Engine } from "../../src/engine/engine.ts";
import { readBand } from "../../src/raster/read.ts";
import { describeShared, describeWithPython, ROOT, readRaster, SHARED, scratch, UTM } from "../support/files.ts";
import { expectCleanFuzz } from "../support/fuzz.ts";
import { expectClose, workbench } from "../support/tools.ts";

describeWithPython("files that other programs write and read", (python) => {
  const run = (script, ...args) =>
    JSON.parse(execFileSync(python, [join(ROOT, "test", "python", script), ...args], { maxBuffer: 1 << 27 }));
  const data = scratch();
  let facts = {};
  beforeAll(() => {
    facts = run("write_downloads.py", data);
    vi.stubEnv("PATH", scratch());
    vi.stubEnv("EARTH_AGENT_CACHE", scratch());
    return () => vi.unstubAllEnvs();
  }, 240_000);

  async function expectAsWritten(name, { values, geotransform, place, dates }) {
    const { grid, bands, layout, values: stored } = await readRaster(join(data, name));
    const physical = bands.map(({ nodata, scale, offset }, band) =>
      stored[band].map((value) => (value === nodata || Number.isNaN(value) ? null : value * scale + offset)),
    );
    expectClose(physical, values, 1e-6);
    if (geotransform) expectClose([...grid.geotransform], geotransform, 1e-9);
    if (place) expectClose(await toLonLat(grid.crs, applyAffine(grid.geotransform, [5.5, 3.5])), place, 1e-6);
    if (dates) expect(bands.map(({ description }) => description)).toEqual(dates);
    const corner = { x: grid.width - 2, y: grid.height - 1, width: 2, height: 1 };
    expect([...(await readBand(layout, bands.length - 1, corner))]).toEqual(stored.at(-1).slice(-2));
  }

  test("ENVI, ESRI grids, Zarr, HDF4, grid mappings and calendars read as their writers have them", async () => {
    const faults = [];
    for (const [name, fact] of Object.entries(facts))
      await expectAsWritten(name, fact).catch((error) => faults.push(`${name}: ${error.message.slice(0, 200)}`));
    expect(faults).toEqual([]);
    expect(Object.keys(facts).length).toBeGreaterThan(50);
  });

  test("workers read the same", async () => {
    const engine = new Engine({ workers: 2, inlinePixels: 0 });
    const file_list = ["three-sharded.zarr", "two.zarr.zip", "envi-bip.dat", "real.asc", "deflated.hdf:int16"];
    const [alone, pooled] = [workbench({ data }), workbench({ data, engine })];
    const means = async (bench) => (await bench.call("calc_batch_image_mean", { file_list })).value;
    expect(await means(pooled)).toEqual(await means(alone));
  });

  test("mutations of them give a result or a clean error", () => {
    const names = ["envi-bil.dat", "envi-bil.hdr", "esri.hdr", "wrapped.asc", "deflated.hdf:int16", "grown.hdf:b"];
    const inStores = ["two.zarr/tas/.zarray", "two.zarr/tas/0.1.1", "three.zarr/tas/c/0/1/1", "two.zarr.zip"];
    const sharded = ["zarr.json", "c/0/0/0"].map((name) => `three-sharded.zarr/tas/${name}`);
    expectCleanFuzz(150, ...[...names, ...inStores, ...sharded].map((name) => join(data, name)));
  });

  const SINUSOIDAL = {
    epsg: null,
    geoKeys: {
      GTModelTypeGeoKey: 1,
      ProjectedCRSGeoKey: 32767,
      GeodeticCRSGeoKey: 32767,
      GeodeticDatumGeoKey: 32767,
      EllipsoidGeoKey: 32767,
      EllipsoidSemiMajorAxisGeoKey: 6371007.181,
      EllipsoidSemiMinorAxisGeoKey: 6371007.181,
      ProjectionGeoKey: 32767,
      ProjMethodGeoKey: 24,
      ProjLinearUnitsGeoKey: 9001,
      ProjCenterLongGeoKey: 0,
    },
  };
  const PLACES = [
    UTM,
    { ...UTM, crs: { epsg: 32733 } },
    { ...UTM, crs: { epsg: 3035 } },
    { geotransform: [1e6, 30, 0, 2e5, 0, -30], crs: { epsg: 2263 } },
    { ...UTM, crs: SINUSOIDAL },
    { geotransform: [10, 0.5, 0, 50, 0, -0.25], crs: { epsg: 4326 } },
  ];

  test("GDAL and xarray find the values, dates and place of an exported stack", async () => {
    const paths = [];
    for (const place of PLACES) {
      const bench = workbench();
      const options = { width: 3, place, type: "int16", nodata: -1 };
      const stored = { ...options, bands: [{ scale: 0.5, unit: "°C" }] };
      await bench.put("t_2020-02-29.tif", [1, 2, 3, 4, 5, -1], stored);
      await bench.put("t_2021-07-01.tif", [7, 8, 9, 10, 11, 12], stored);
      paths.push((await bench.call("export_netcdf", { stack: "t_*.tif", name: "air" })).value);
    }
    for (const [at, read] of run("read_outputs.py", ...paths).entries()) {
      const { geotransform, crs } = PLACES[at];
      expect(read).toMatchObject({
        name: "air",
        units: "°C",
        dates: ["2020-02-29T00:00:00", "2021-07-01T00:00:00"],
        values: [0.5, 1, 1.5, 2, 2.5, null, 3.5, 4, 4.5, 5, 5.5, 6],
        geotransform,
        epsg: crs.epsg,
      });
      const centre = applyAffine(geotransform, [0.5, 0.5]);
      const own = await toLonLat((await readRaster(paths[at])).grid.crs, centre);
      for (const place of [...read.places, own]) expectClose(place, await toLonLat(crs, centre), 1e-6, `${at}`);
    }
  });

  test("GDAL finds the shapes and fields of a GeoPackage", async () => {
    const bench = workbench();
    await bench.put("map.tif", [1, 1, 1, 1, 2, 1, 1, 1, 1], { width: 3, type: "uint8", place: PLACES.at(-1) });
    const { value: outlines } = await bench.call("polygonize", { raster_path: "map.tif", output_path: "a.gpkg" });
    const rows = [
      { zone: 1, Zone: 'Côte "d\'Or"', fid: 0.5, wet: true },
      { zone: 2, Zone: null, fid: 2, wet: false },
    ];
    const { value: table } = await bench.call("export_table", { rows, zones_path: outlines, output_path: "b.gpkg" });
    const shapes = { crs: "EPSG:4326", type: "Polygon", areas: [1, 0.125] };
    expect(run("read_outputs.py", outlines, table)).toMatchObject([
      { ...shapes, columns: { value: [1, 2], pixels: [8, 1] } },
      { ...shapes, columns: { zone: [1, 2], Zone_: ['Côte "d\'Or"', null], fid: [0.5, 2], wet: [true, false] } },
    ]);
  });
});

describeShared("mutations of real files", () => {
  test("of HDF-EOS2 and of a GeoPackage's log give a result or a clean error", () => {
    const modis = [
      "MOD09A1.A2017193.h18v04.006.2017202035302.hdf:sur_refl_b01",
      "MOD11B2.A2017001.h14v04.006.2017013155631.hdf:QC_Day",
    ];
    expectCleanFuzz(
      150,
      join(SHARED, "faults", "s43", "z.gpkg-wal"),
      ...modis.map((name) => join(SHARED, "samples", "modis-hdf4", name)),
    );
  });
});
