import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { readJson, readRaster, UTM } from "../support/files.ts";
import { expectClose, randomNumbers, workbench } from "../support/tools.ts";

const N = Number.NaN;
const at = (x, y, side = 30) => ({ ...UTM, geotransform: [500000 + x, side, 0, 4400000 - y, 0, -side] });
const LANDSAT = "LC08_L2SP_008059_20191201_20200825_02_T1";

describe("grids", () => {
  test("a mismatch names align_raster, which keeps a product's unit and date and never blends flags", async () => {
    const { put, call, toolbox, bands } = workbench();
    await put(`${LANDSAT}_ST_B10.TIF`, [44000, 0], { type: "uint16" });
    await put(`${LANDSAT}_QA_PIXEL.TIF`, [21824, 22280], { type: "uint16" });
    await put("fine_2021-01-01.tif", [1, 1, 1, 1, 1], { place: at(0, 0, 15) });
    const inputs = { a: "*ST_B10.TIF", b: "fine_2021-01-01.tif" };
    expect((await toolbox.call("band_math", { expression: "a + b", inputs })).error.message).toMatch(/align_raster/);
    const onFine = { reference_path: inputs.b, resampling: "bilinear" };
    const aligned = await call("align_raster", { raster_path: inputs.a, ...onFine });
    const { values, metadata } = await readRaster(aligned.value);
    expectClose(values, [299.39288, 299.39288, N, N, N], 1e-6);
    expect([aligned.unit, metadata.EARTH_AGENT_DATE]).toEqual(["K", "2019-12-01"]);
    expect(await bands("align_raster", { raster_path: "*QA_PIXEL.TIF", ...onFine })).toEqual([
      [21824, 21824, 22280, 22280, 65535],
    ]);
    await put("far.tif", [1], { place: at(9000, 0) });
    expect((await toolbox.call("align_raster", { raster_path: "far.tif", ...onFine })).error.message).toMatch(
      /does not overlap/,
    );
  });

  test("clips to a box and to one polygon, without losing a byte's 255 to nodata", async () => {
    const { put, call, toolbox, data } = workbench();
    await put("a.tif", [1, 2, 3, 4, 255, 6, 7, 8, 9], { width: 3, type: "uint8" });
    const clip = async (args) => readRaster((await call("clip_raster", { raster_path: "a.tif", ...args })).value);
    expect(await clip({ bbox: [500030, 4399000, 501000, 4399970] })).toMatchObject({
      values: [[255, 6, 8, 9]],
      grid: at(30, 30),
      layout: { type: "uint8" },
    });
    const corner = [
      [500030, 4399970],
      [500090, 4399970],
      [500090, 4399920],
      [500030, 4399945],
    ];
    writeFileSync(join(data, "z.json"), JSON.stringify({ type: "Polygon", coordinates: [corner] }));
    expect((await clip({ zones_path: "z.json", zone: "1", crs: "EPSG:32633" })).values).toEqual([
      [255, 6, 65535, 65535],
    ]);
    expect((await toolbox.call("clip_raster", { raster_path: "a.tif", bbox: [0, 0, 1, 1] })).error.message).toMatch(
      /outside the raster/,
    );
  });

  test("a box across the seam of a world grid, or skewed on a sinusoidal one, keeps only its own pixels", async () => {
    const { put, bands } = workbench();
    const kept = async (raster_path, bbox) =>
      (await bands("clip_raster", { raster_path, bbox }))[0].filter((value) => !Number.isNaN(value));
    await put("world.tif", [1, 2, 3, 4], { place: { geotransform: [0, 90, 0, 45, 0, -90], crs: { epsg: 4326 } } });
    expect(await kept("world.tif", [-90, -45, 90, 45])).toEqual([1, 4]);
    const wkt =
      'PROJCS["s",GEOGCS["s",DATUM["s",SPHEROID["s",6371007.181,0]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],PROJECTION["Sinusoidal"],PARAMETER["longitude_of_center",0],PARAMETER["false_easting",0],PARAMETER["false_northing",0],UNIT["metre",1]]';
    const place = { geotransform: [9.9e6, 5000, 0, 4.6e6, 0, -5000], crs: { epsg: null, wkt } };
    await put("modis.tif", Array(100 * 40).fill(1), { width: 100, place });
    // One square degree at 40.5° N is 9,402 km², and a pixel is 25.
    expect((await kept("modis.tif", [120, 40, 121, 41])).length / (9402 / 25)).toBeCloseTo(1, 1);
  });

  test("a mosaic fills nodata from the next raster", async () => {
    const { put, bands } = workbench();
    await put("a.tif", [1, 2, N], { place: at(30, 0) });
    await put("b.tif", [5, 7], { place: at(60, 0) });
    await put("c.tif", [9], { place: at(0, 30) });
    const mosaic = (overlap) => bands("mosaic_rasters", { raster_paths: "*.tif", overlap });
    expect(await mosaic("first")).toEqual([[N, 1, 2, 7, 9, N, N, N]]);
    expect(await mosaic("mean")).toEqual([[N, 1, 3.5, 7, 9, N, N, N]]);
  });

  test("workers warp, clip and sieve as the calling thread does", async () => {
    const engine = new Engine({ workers: 2, inlinePixels: 0, windowSide: 16 });
    const random = randomNumbers(3);
    const inline = workbench();
    await inline.put(
      "a.tif",
      Array.from({ length: 1600 }, () => Math.round(random())),
      { width: 40, type: "uint8" },
    );
    const pooled = workbench({ data: inline.data, engine });
    const { value: zones_path } = await inline.call("polygonize", {
      raster_path: "a.tif",
      values: [1],
      output_path: "z.geojson",
    });
    writeFileSync(join(inline.data, "ones.geojson"), JSON.stringify(readJson(zones_path)));
    for (const [tool, args] of [
      ["reproject_raster", { crs: "EPSG:4326" }],
      ["clip_raster", { zones_path: "ones.geojson" }],
      ["sieve", { min_pixels: 5 }],
    ])
      expect(await pooled.bands(tool, { raster_path: "a.tif", ...args })).toEqual(
        await inline.bands(tool, { raster_path: "a.tif", ...args }),
      );
    await engine.close();
  });

  test("a resolution in the wrong unit is refused", async () => {
    const { put, toolbox } = workbench();
    await put("a.tif", [1, 2]);
    const { error } = await toolbox.call("reproject_raster", { raster_path: "a.tif", crs: "4326", resolution: 30 });
    expect(error.message).toMatch(/resolution is in degrees/);
  });
});

describe("algebra", () => {
  test("band_math scales products, and names a unit only where it follows", async () => {
    const { put, call } = workbench();
    await put(`${LANDSAT}_ST_B10.TIF`, [44000, 45000, 0], { type: "uint16" });
    const math = async (expression, args) => {
      const { value, unit, quantity } = await call("band_math", { expression, inputs: { t: "*.TIF" }, ...args });
      return { unit, quantity, values: (await readRaster(value)).values[0] };
    };
    expect(await math("t > limit", { constants: { limit: 300 } })).toEqual({ quantity: "mask", values: [0, 1, 255] });
    expect(await math("keep(t, t > 300)")).toMatchObject({ unit: "K", values: [N, expect.closeTo(302.811, 3), N] });
    expect((await math("t - t")).quantity).toBe("temperature_difference");
    expect((await math("t - 273.15")).unit).toBeUndefined();
    expect((await math("t - 273.15", { unit: "°C" })).unit).toBe("°C");
  });

  test("reclassify puts a value at a break in the class above", async () => {
    const { put, bands } = workbench();
    await put("a.tif", [-1, 0.1, 0.27, 5, N]);
    expect(await bands("reclassify", { raster_path: "a.tif", breaks: [0.1, 0.27] })).toEqual([[1, 2, 3, 3, 255]]);
    expect(await bands("reclassify", { raster_path: "a.tif", old_values: [5, -1], new_values: [300, 0] })).toEqual([
      [0, 65535, 65535, 300, 65535],
    ]);
  });

  test("Otsu splits two groups in the gap, and doubts one group", async () => {
    const { put, call } = workbench();
    const random = randomNumbers(5);
    await put("two.tif", [0, 1, 0, 9, 10]);
    await put(
      "one.tif",
      Array.from({ length: 4000 }, () => random() + random() + random() + random() + random()),
    );
    expect((await call("otsu_threshold", { raster_path: "two.tif" })).value).toMatchObject({
      threshold: expect.closeTo(5, 1),
      below: 3,
      above: 2,
    });
    expect((await call("otsu_threshold", { raster_path: "one.tif" })).warnings.join()).toMatch(/two clear groups/);
  });

  test("the Lee filter averages power in a calm area and keeps a bright target", async () => {
    const { put, bands } = workbench();
    await put(
      "calm.tif",
      [0.09, 0.12, 0.09].map((power) => 10 * Math.log10(power)),
    );
    await put("ship.tif", [1, 10, 1]);
    expectClose((await bands("speckle_filter", { raster_path: "calm.tif", size: 3 }))[0][1], -10, 1e-6);
    expectClose(
      (await bands("speckle_filter", { raster_path: "ship.tif", size: 3, looks: 4 }))[0][1],
      4 + 6 * (1 - 4 / 18),
      1e-6,
    );
  });

  test("slope on a grid in degrees uses the metres of its latitude", async () => {
    const { put, bands } = workbench();
    const place = { geotransform: [0, 0.001, 0, 60.0015, 0, -0.001], crs: { epsg: 4326 } };
    // A thousandth of a degree of longitude is 55.8 m at 60°.
    await put("dem.tif", [0, 55.8, 111.6, 0, 55.8, 111.6, 0, 55.8, 111.6], { width: 3, place });
    expectClose(await bands("terrain_slope", { dem_path: "dem.tif" }), [N, N, N, N, 45, N, N, N, N], 1e-5);
  });

  test("confusion_matrix", async () => {
    const { put, call } = workbench();
    await put("truth.tif", [0, 0, 0, 0, 1, 1, N]);
    await put("map.tif", [0, 0, 0, 1, 1, 1, 1]);
    const { value } = await call("confusion_matrix", { predicted_path: "map.tif", reference_path: "truth.tif" });
    expect(value).toMatchObject({
      classes: [0, 1],
      matrix: [
        [3, 1],
        [0, 2],
      ],
      accuracy: 5 / 6,
      kappa: expect.closeTo(2 / 3, 9),
    });
    expect(value.by_class[1]).toEqual({ class: 1, precision: 2 / 3, recall: 1, f1: 0.8, iou: 2 / 3 });
  });
});
