import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { datumDoubt, projectionOf } from "../../src/core/projection.ts";
import { Engine } from "../../src/engine/engine.ts";
import { describeShared, readJson, SHARED, scratch } from "../support/files.ts";
import { expectClose, workbench } from "../support/tools.ts";

const DEGREES = { geotransform: [10, 1, 0, 54, 0, -1], crs: { epsg: 4326 } };
const box = (west, south, east, north) => ({
  type: "Polygon",
  coordinates: [
    [
      [west, south],
      [east, south],
      [east, north],
      [west, north],
      [west, south],
    ],
  ],
});
const collection = (geometries, properties = [], rest = {}) =>
  JSON.stringify({
    type: "FeatureCollection",
    ...rest,
    features: geometries.map((geometry, index) => ({ type: "Feature", geometry, properties: properties[index] })),
  });

/** The numbers 1 to 16 on a grid from 10° to 14° east and 50° to 54° north, with 16 as nodata. */
async function numbered(place = DEGREES) {
  const bench = workbench();
  await bench.put(
    "map.tif",
    Array.from({ length: 16 }, (_, index) => index + 1),
    { width: 4, place, nodata: 16 },
  );
  const save = (name, content) => writeFileSync(join(bench.data, name), content);
  const zonal = (content, args = {}) => {
    save("zones.geojson", content);
    return bench.toolbox.call("zonal_statistics", {
      raster_path: "map.tif",
      zones_path: "zones.geojson",
      weights: "none",
      ...args,
    });
  };
  return { ...bench, save, zonal };
}

describe("zonal_statistics", () => {
  test("returns every zone in file order, and says why one is empty", async () => {
    const { zonal } = await numbered();
    const zones = [box(10, 52, 12, 54), box(40, 0, 41, 1), box(10.1, 50.1, 10.2, 50.2), box(13, 50, 14, 51), null];
    const { value, warnings } = await zonal(collection(zones));
    expect(value[0]).toEqual({
      zone: 1,
      count: 4,
      mean: 3.5,
      min: 1,
      max: 6,
      std: Math.sqrt(4.25),
      sum: 14,
      missing: 0,
    });
    expect(value.slice(1).map(({ count, mean, reason }) => [count, mean, reason])).toEqual([
      [0, null, "outside the raster"],
      [0, null, "covers no pixel centre; try all_touched"],
      [0, null, "all its pixels are nodata or masked"],
      [0, null, "has no geometry"],
    ]);
    expect(warnings.join()).toMatch(/4 of 5 zones have no valid pixel/);
  });

  test("counts a pixel once in a group, and in each of two zones that overlap", async () => {
    const { zonal } = await numbered();
    const zones = collection([box(10, 53, 12, 54), box(11, 53, 13, 54)], [{ kind: "a" }, { kind: "a" }]);
    expect((await zonal(zones, { sort_by: "sum" })).value.map(({ zone, sum }) => [zone, sum])).toEqual([
      [2, 5],
      [1, 3],
    ]);
    expect((await zonal(zones, { group_by: "KIND" })).value).toMatchObject([{ zone: "a", count: 3, sum: 6 }]);
    expect((await zonal(zones, { group_by: "sort" })).error.message).toMatch(/no field "sort". Use one of: kind/);
  });

  test("explains zones outside the raster, swapped axes, an unknown CRS and a broken file", async () => {
    const { zonal } = await numbered();
    const swapped = await zonal(collection([box(51, 11, 53, 13)]));
    expect(swapped).toMatchObject({ value: [{ count: 0, reason: "outside the raster" }], cautions: ["no_data"] });
    expect(swapped.warnings.join()).toMatch(/wholly outside the raster.*axes seem swapped/);
    const crs = { type: "name", properties: { name: "urn:ogc:def:crs:EPSG::99999" } };
    expect((await zonal(collection([box(0, 0, 1, 1)], [], { crs }))).error.message).toMatch(
      /unknown coordinate system, EPSG:99999/,
    );
    expect((await zonal(collection([box(5e5, 5e6, 6e5, 6e6)]))).error.message).toMatch(/names no coordinate system/);
    expect((await zonal(collection([box(0, 0, 1, 1)]).slice(0, -9))).error.code).toBe("corrupt_file");
    expect((await zonal("\n")).error.message).toMatch(/is empty/);
    const fromPython = collection([box(10, 53, 12, 54)], [{ yield: null }]).replace("null", "NaN");
    expect((await zonal(fromPython)).value).toMatchObject([{ mean: 1.5 }]);
  });

  test.each([29701, 3375, 22275, 5513, 9311, 24370])("refuses EPSG:%i, which would be misplaced", async (code) => {
    const { zonal } = await numbered();
    const { error } = await zonal(collection([box(0, 0, 1, 1)]), { crs: `EPSG:${code}` });
    expect(error.message).toMatch(/unknown coordinate system/);
  });

  test.each([2426, 3295, 5588, 26703])("warns that the datum shift of EPSG:%i is not sure", async (code) => {
    const [from, to] = await Promise.all([code, 4326].map((epsg) => projectionOf({ epsg }, "")));
    expect(datumDoubt(from, to)).toMatch(/may be off/);
  });

  test("takes projected coordinates to be the raster's, with a warning", async () => {
    const { zonal } = await numbered({ geotransform: [5e5, 30, 0, 44e5, 0, -30], crs: { epsg: 32633 } });
    const { value, warnings } = await zonal(collection([box(5e5, 44e5 - 30, 5e5 + 60, 44e5)]));
    expect([value[0].sum, warnings.join()]).toEqual([3, expect.stringMatching(/EPSG:32633 was assumed/)]);
    // The parallel lies 56 m south of the top edge, if it is followed and not cut across.
    const far = await zonal(collection([box(-180, -90, 180, 90), box(-170, 30, -100, 50), box(-20, 39.7494, 50, 60)]));
    expect(far.value.map(({ count }) => count)).toEqual([15, 0, 8]);
  });

  test("loses no digits where a zone's first pixel is its only outlier", async () => {
    const { put, save, call } = await numbered();
    const values = Array.from({ length: 40000 }, (_, at) => (at === 0 ? 0.1 : 0));
    await put("sparse.tif", values, {
      width: 200,
      type: "float64",
      place: { ...DEGREES, geotransform: [10, 0.01, 0, 54, 0, -0.01] },
    });
    save("all.geojson", collection([box(10, 52, 12, 54)]));
    const [{ sum, std }] = (
      await call("zonal_statistics", { raster_path: "sparse.tif", zones_path: "all.geojson", weights: "none" })
    ).value;
    expect(sum).toBe(0.1);
    expect(std).toBeCloseTo((0.1 * Math.sqrt(39999)) / 40000, 16);
  });

  test("finds western zones on a grid whose longitudes run to 360", async () => {
    const { zonal } = await numbered({ ...DEGREES, geotransform: [0, 90, 0, 60, 0, -30] });
    expect((await zonal(collection([box(-90, 30, 90, 60)]))).value[0]).toMatchObject({ count: 2, sum: 5 });
  });

  test.each([
    [90, [-180, 30, 180, 60], false],
    [90, [0, 30, 180, 60], false],
    [90, [-180, -90, 180, 60], true],
    [60, [-180, 30, 180, 60], true],
  ])("on four pixels of %d° from 0°, %j reaches beyond the raster: %s", async (size, bounds, reaches) => {
    const { zonal } = await numbered({ ...DEGREES, geotransform: [0, size, 0, 60, 0, -10] });
    expect(/reach beyond/.test((await zonal(collection([box(...bounds)]))).warnings)).toBe(reaches);
  });

  test("gives back exactly the pixels that polygonize outlined", async () => {
    const { put, call } = workbench({ engine: new Engine({ workers: 0, windowSide: 16 }) });
    const classes = fc.array(fc.nat(2), { minLength: 360, maxLength: 360 });
    const property = fc.asyncProperty(classes, async (values) => {
      await put("classes.tif", values, { width: 20, type: "uint8" });
      const { value: zones_path } = await call("polygonize", { raster_path: "classes.tif" });
      const { value } = await call("zonal_statistics", { raster_path: "classes.tif", zones_path, all_touched: true });
      const regions = readJson(zones_path).features.map(({ properties }) => properties);
      expect(value.map(({ count, min, max }) => [count, min, max])).toEqual(
        regions.map(({ pixels, value }) => [pixels, value, value]),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 3, endOnFailure: true });
  });
});

describe("areas, points and tables", () => {
  test("the classes of a world map add up to the ellipsoid, and Mercator's stretch is undone", async () => {
    const { put, call } = workbench();
    const world = { ...DEGREES, geotransform: [-180, 180, 0, 90, 0, -0.25] };
    await put(
      "world.tif",
      Array.from({ length: 1440 }, (_, at) => Number(at < 720)),
      { width: 2, place: world },
    );
    const { value } = await call("class_areas", { raster_path: "world.tif" });
    expectClose(
      value.map(({ area_km2 }) => area_km2),
      [510065621.7 / 2, 510065621.7 / 2],
      1e-5,
    );
    await put("web.tif", [1], { place: { geotransform: [0, 1000, 0, 8400238, 0, -1000], crs: { epsg: 3857 } } });
    expectClose((await call("class_areas", { raster_path: "web.tif" })).value[0].area_km2, 0.25084, 1e-5);
  });

  test("sample_points reads a CSV from a spreadsheet", async () => {
    const { save, call } = await numbered();
    save("sites.csv", "\ufeffField sites;;\r\nName;Latitude;Longitude\r\nKöln;53,5;11,25\r\nFar;1;1\r\nNone;;\r\n");
    const { value } = await call("sample_points", { raster_path: "map.tif", points_path: "sites.csv" });
    expect(value.map(({ point, value, reason }) => [point, value, reason])).toEqual([
      ["Köln", 2, undefined],
      ["Far", null, "outside the raster"],
      ["None", null, "has no geometry"],
    ]);
  });

  test("count_in_zones counts an object on a border once, and export_table keeps text as text", async () => {
    const { save, call } = await numbered();
    save(
      "zones.geojson",
      collection([box(10, 50, 12, 54), box(12, 50, 14, 54)], [{ name: "=1+1" }, { name: 'a "b", c' }]),
    );
    save(
      "objects.geojson",
      collection([box(11, 51, 13, 52), box(10, 50, 11, 51), box(13, 50, 14, 51), box(0, 0, 1, 1)]),
    );
    const { id, warnings } = await call("count_in_zones", {
      objects_path: "objects.geojson",
      zones_path: "zones.geojson",
    });
    expect(warnings.join()).toMatch(/1 of 4 objects lie in no zone/);
    save("wide.geojson", collection([box(12, 50, 20, 54), box(30, 50, 31, 54)]));
    const searched = { objects_path: "objects.geojson", zones_path: "wide.geojson", image_path: "map.tif" };
    expect((await call("count_in_zones", searched)).value).toEqual([
      { zone: 1, count: 2, reason: "only partly on the image" },
      { zone: 2, count: null, reason: "outside the raster" },
    ]);
    const csv = await call("export_table", { rows: `$${id}` });
    expect(readFileSync(csv.value, "utf8")).toBe(`\ufeffzone,count\r\n'=1+1,1\r\n"a ""b"", c",2\r\n`);
    const map = await call("export_table", {
      rows: `$${id}`,
      zones_path: "zones.geojson",
      output_path: "counts.geojson",
    });
    expect(readJson(map.value).features[0]).toMatchObject({
      properties: { zone: "=1+1", count: 1 },
      geometry: box(10, 50, 12, 54),
    });
  });

  test.each([
    ["clean", "date,rain\n2020-04-03,1234.5\n2020-04-13,\n"],
    ["German", "Rain at the station\r\n\r\ndate;rain\r\n03.04.2020;1.234,5\r\n13.04.2020;NA\r\n;\r\n"],
    ["summed", "date,rain\n[day],[mm]\n43924,1234.5\n43934,#DIV/0!\nTotal,1234.5\n"],
    ["American", 'date,rain\n4/3/2020 0:00,"1,234.5"\n4/13/2020 0:00,\n'],
    ["UTF-16", Buffer.from("\ufeffdate\train\n3 Apr 2020\t1234.5\nApril 13, 2020\t\n", "utf16le")],
  ])("read_table reads a %s file", async (_, content) => {
    const { save, call } = await numbered();
    save("rain.csv", content);
    expect((await call("read_table", { table_path: "rain.csv" })).value).toEqual([
      { date: "2020-04-03", rain: 1234.5 },
      { date: "2020-04-13", rain: null },
    ]);
  });

  test("read_table names what is ambiguous", async () => {
    const { save, toolbox } = await numbered();
    save("a.csv", "date;rain\n03/04/2020;1,234\n");
    const read = (args) => toolbox.call("read_table", { table_path: "a.csv", ...args });
    expect((await read({})).error.message).toMatch(/"03\/04\/2020" may be 2020-03-04 or 2020-04-03 \(day_first\)/);
    expect((await read({ day_first: true })).error.message).toMatch(/"1,234" may be 1234 or 1.234/);
    expect((await read({ day_first: true, decimal_comma: true })).value).toEqual([{ date: "2020-04-03", rain: 1.234 }]);
  });
});

describeShared("real zones", () => {
  const sample = (...parts) => join(SHARED, "samples", ...parts);
  const olinda = (name) => sample("landsat7-olinda-zones", name);

  test("NDVI of Olinda by district, from a shapefile and from its zip", async () => {
    const { call, data } = workbench();
    for (const name of ["L7_ETMs.tif", "olinda1.shp", "olinda1.dbf", "olinda1.prj"])
      copyFileSync(olinda(name), join(data, name));
    const parts = ["shp", "dbf", "prj"].map((ending) => [
      `tracts/A.${ending.toUpperCase()}`,
      readFileSync(olinda(`olinda1.${ending}`)),
    ]);
    writeFileSync(
      join(data, "tracts.zip"),
      zipSync({ ...Object.fromEntries(parts), "__MACOSX/tracts/._A.SHP": new Uint8Array(4) }),
    );
    const inputs = { nir: { path: "L7_ETMs.tif", band: 4 }, red: { path: "L7_ETMs.tif", band: 3 } };
    await call("band_math", { expression: "(nir - red) / (nir + red)", inputs, output_path: "ndvi.tif" });
    for (const zones_path of ["olinda1.shp", "tracts.zip"]) {
      const { value } = await call("zonal_statistics", {
        raster_path: "ndvi.tif",
        zones_path,
        group_by: "NM_BAIR",
        sort_by: "mean",
      });
      const named = value.filter(({ zone }) => zone !== null);
      expect([value.length, named.length, value.reduce((sum, { count }) => sum + count, 0)]).toEqual([32, 31, 51292]);
      expect(named[0]).toMatchObject({ zone: "Alto da Conquista", mean: expect.closeTo(0.1617, 4), count: 1113 });
      expect(named.at(-1)).toMatchObject({ zone: "Bairro Novo", mean: expect.closeTo(-0.1649, 4) });
      expect(named.map(({ zone }) => zone)).toContain("Caixa D'Água");
    }
  });

  test("a shapefile's sidecar may not lead out of the data", async () => {
    const { toolbox, data } = workbench();
    for (const name of ["L7_ETMs.tif", "olinda1.shp"]) copyFileSync(olinda(name), join(data, name));
    const outside = join(scratch(), "other.dbf");
    copyFileSync(olinda("olinda1.dbf"), outside);
    symlinkSync(outside, join(data, "olinda1.dbf"));
    const { error } = await toolbox.call("zonal_statistics", { raster_path: "L7_ETMs.tif", zones_path: "olinda1.shp" });
    expect(error.code).toBe("forbidden_path");
  });

  test("MODIS on its sphere, a GeoPackage, and GeoJSON in UTM", async () => {
    const { call } = workbench({ data: sample() });
    const rows = async (raster_path, zones_path, args) =>
      (await call("zonal_statistics", { raster_path, zones_path, ...args })).value;
    const modis = await rows("modis-ndvi-2016/MOD13A1_NDVI_2016_193.tif", "modis-ndvi-2016/extract_polys.shp");
    expect([modis.length, modis.filter(({ count, max }) => count > 0 && max <= 1).length]).toEqual([10, 8]);
    const districts = await rows("landsat8-l1-newyork/*013032_20180710_B4.TIF", "landsat8-l1-newyork/nycd.gpkg", {
      all_touched: true,
    });
    expect([districts.length, districts.every(({ count }) => count > 0)]).toEqual([71, true]);
    const buildings = await rows("spacenet-buildings/*.tif", "spacenet-buildings/*.geojson");
    expect([buildings.length, buildings.reduce((sum, { count }) => sum + count, 0)]).toEqual([43, 33818]);
  });

  test("Otsu finds the flood, and a scene with only control points is refused", async () => {
    const { call, toolbox } = workbench({ data: sample() });
    const { value, warnings } = await call("otsu_threshold", {
      raster_path: "sentinel1-flood-spain/Spain_7370579_S1Hand.tif",
      band: 1,
    });
    expect(value.threshold).toBeCloseTo(-13.8, 1);
    expect([Math.abs(value.below - 69300) < 200, warnings]).toEqual([true, []]);
    const { error } = await toolbox.call("reproject_raster", {
      raster_path: "sentinel1-grd-gcps/iw-vv.tiff",
      crs: "4326",
    });
    expect(error.message).toMatch(/210 ground control points.*gdalwarp/);
  });
});
