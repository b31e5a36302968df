import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { deflateSync } from "node:zlib";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { hashFile } from "../../src/core/hash.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { zipOf } from "../support/archives.ts";
import { describeShared, readRaster, SHARED, scratch } from "../support/files.ts";
import { axis, field, LAT_LON, makeHdf5 } from "../support/hdf5.ts";
import { workbench } from "../support/tools.ts";

beforeEach(() => {
  vi.stubEnv("PATH", scratch());
  vi.stubEnv("EARTH_AGENT_CACHE", scratch());
});
afterEach(() => vi.unstubAllEnvs());

const meanOf = (toolbox, name) => toolbox.call("calc_batch_image_mean", { file_list: [name] });

function benchWith(files) {
  const bench = workbench();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(bench.data, name)), { recursive: true });
    writeFileSync(join(bench.data, name), content);
  }
  return { ...bench, mean: (name) => meanOf(bench.toolbox, name) };
}

async function meanOfHdf5(datasets) {
  const path = await makeHdf5(datasets);
  return (await meanOf(workbench({ data: dirname(path) }).toolbox, basename(path))).value[0];
}

describe("values that are no measurement", () => {
  test.each([
    [-3.4e38, -3.4028234663852886e38],
    [-3.40282306e38, -3.4028234663852886e38],
    [-3.4028234663852886e38, -3.4e38],
    [3.4e38, 3.4028234663852886e38],
  ])("nodata of %d also stands for %d", async (nodata, stored) => {
    const { put, toolbox } = workbench();
    await put("a.tif", [1, 3, stored], { nodata });
    expect(await meanOf(toolbox, "a.tif")).toMatchObject({ value: [2], warnings: [] });
  });

  test("flags are left out of a measurement, and are the classes of a map", async () => {
    const flags = { flag_values: Int16Array.of(251, 254), flag_meanings: "pole land" };
    const values = [0, 50, 100, 251, 254, 50];
    expect(await meanOfHdf5({ ...LAT_LON, ice: field(values, { ...flags, units: "%" }) })).toBeCloseTo(50, 0);
    expect(await meanOfHdf5({ ...LAT_LON, cover: field(values, flags) })).toBeCloseTo(117.5, 0);
  });

  test("a GeoTIFF keeps the valid range that it was converted with", async () => {
    const { put, toolbox } = workbench();
    await put("a.tif", [10, 30, 250], { type: "uint8", nodata: 255, metadata: { valid_range: "0, 100" } });
    expect((await meanOf(toolbox, "a.tif")).value).toEqual([20]);
  });

  // github.com/Unidata/thredds/issues/628 and github.com/Unidata/netcdf4-python/issues/794
  test("a valid range may be in kelvin beside packed values, or signed beside unsigned ones", async () => {
    const kelvin = { units: "K", scale_factor: 0.01, valid_range: Int16Array.of(220, 320) };
    expect(await meanOfHdf5({ ...LAT_LON, t: field([28000, 28000, 100, 28000, 28000, 100], kelvin) })).toBeCloseTo(280);
    const unsigned = { _Unsigned: "true", _FillValue: Int16Array.of(-1), valid_range: Int16Array.of(0, -6) };
    expect(await meanOfHdf5({ ...LAT_LON, rate: field([-7, -1, -2, -7, -1, -3], unsigned) })).toBeCloseTo(65529);
  });

  test("a border of zeros draws a warning, but the sea round an island does not", async () => {
    const { put, toolbox } = workbench();
    const disc = (shore) =>
      Array.from({ length: 3600 }, (_, at) => {
        const inland = 28 - Math.hypot((at % 60) - 29.7, Math.floor(at / 60) - 29.2);
        return inland > 0 ? shore + 20 * inland : 0;
      });
    await put("basin.tif", disc(900), { width: 60, type: "int16" });
    await put("island.tif", disc(0), { width: 60, type: "int16" });
    expect((await meanOf(toolbox, "basin.tif")).warnings).toEqual([expect.stringContaining("border of zeros")]);
    expect((await meanOf(toolbox, "island.tif")).warnings).toEqual([]);
  });
});

test("a scale that is stored as a float32 leaves a value on a round threshold", async () => {
  const path = await makeHdf5({
    ...LAT_LON,
    v: field([14, 15, 15, 16, 57, 58], { scale_factor: Float32Array.of(0.01) }),
  });
  const { call } = workbench({ data: dirname(path) });
  expect((await call("query", { expression: "(v >= 0.15 and v <= 0.57).sum(space)" })).value).toBe(4);
});

test("a mean that is stamped with the end of its month is dated by that month", async () => {
  const path = await makeHdf5({
    ...LAT_LON,
    time: { ...axis("days since 2000-01-01", 31, 59), calendar: "noleap", bounds: "edges" },
    edges: { data: Float64Array.of(0, 31, 31, 59), shape: [2, 2] },
    t: { data: Int16Array.of(1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2), shape: [2, 2, 3], dims: ["time", "lat", "lon"] },
  });
  const series = await workbench({ data: dirname(path) }).call("time_series", { stack: "*.h5", start: "2000-02" });
  expect(series).toMatchObject({ value: [2], warnings: [] });
});

// github.com/Unidata/thredds/issues/1194
test("an HDF-EOS grid whose first row is the south is read north up", async () => {
  const text = `GridName="G"\nXDim=3\nYDim=2\nUpperLeftPointMtrs=(-180000000.0,-90000000.0)\nLowerRightMtrs=(180000000.0,90000000.0)\nProjection=HE5_GCTP_GEO\n`;
  const path = await makeHdf5({
    "HDFEOS INFORMATION/StructMetadata.0": { data: text },
    "HDFEOS/GRIDS/G/Data Fields/ozone": { data: Int16Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] },
  });
  const { grid, values } = await readRaster(path);
  expect([grid.geotransform, values]).toEqual([[-180, 120, 0, 90, 0, -90], [[4, 5, 6, 1, 2, 3]]]);
});

describe("bare grids", () => {
  const GRID = "ncols 2\nnrows 2\nxllcorner 10\nyllcorner 50\ncellsize 0.5\nNODATA_value -9999\n1.5 -9999\n2.5 5\n";

  test("an ASCII grid reads the same however it was saved", async () => {
    const forms = [
      GRID,
      `\ufeff${GRID.replaceAll("\n", "\r\n")}`,
      GRID.toUpperCase().replaceAll(" ", "\t").trim(),
      GRID.replaceAll(".", ","),
      `${GRID}\n\n\x1a`,
    ];
    for (const form of forms) {
      const { data, mean } = benchWith({ "a.asc": form });
      expect((await mean("a.asc")).value, form).toEqual([3]);
      expect((await readRaster(join(data, "a.asc"))).grid.geotransform).toEqual([10, 0.5, 0, 51, 0, -0.5]);
    }
  });

  test("missing values, a missing header and a false size are errors", async () => {
    const header = (lines) => `ENVI\nsamples = 2\nlines = ${lines}\nbands = 1\ndata type = 1\n`;
    const bytes = Buffer.alloc(4);
    const { mean } = benchWith({
      "a.asc": GRID.slice(0, -3),
      "b.bil": bytes,
      "c.dat": bytes,
      "c.hdr": header(3),
      "d.dat": bytes,
      "d.hdr": header(1e9),
    });
    expect((await mean("a.asc")).error.message).toMatch(/holds 3 values/);
    const unordered = benchWith({ "e.bil": bytes, "e.hdr": "NROWS 1\nNCOLS 2\nNBITS 16\n" });
    expect((await unordered.mean("e.bil")).error.message).toMatch(/BYTEORDER/);
    expect((await mean("b.bil")).error.message).toMatch(/no \.hdr/);
    expect((await mean("c.dat")).error.code).toBe("corrupt_file");
    expect((await mean("d.dat")).error.code).toBe("too_large");
  });

  test("a zipped tile of heights is placed by its name", async () => {
    const heights = Buffer.alloc(2 * 1201 ** 2);
    heights.writeInt16BE(-12, 2 * (1201 * 600 + 300));
    const { call } = benchWith({ "S03W061.hgt.zip": zipOf({ "S03W061.hgt": heights }, 0) });
    expect((await call("query", { expression: 'files("*.zip").at(-60.75, -2.5)' })).value).toBe(-12);
  });
});

describe("Zarr", () => {
  const array = (more) =>
    JSON.stringify({
      zarr_format: 2,
      shape: [2, 2],
      chunks: [1, 2],
      dtype: "|u1",
      order: "C",
      fill_value: 9,
      compressor: null,
      filters: null,
      ...more,
    });
  const store = (name, chunk, more) => ({ [`${name}/.zarray`]: array(more), [`${name}/0.0`]: chunk });

  test("a store is one raster, whose unwritten chunks are missing and whose chunks are in its fingerprint", async () => {
    const { mean, call, data } = benchWith({ ...store("a.zarr", Buffer.of(1, 3)), ...store("b", Buffer.of(1, 5)) });
    expect((await mean("*")).value).toEqual([2, 3]);
    expect((await call("find_files", {})).value.map((path) => basename(path))).toEqual(["a.zarr", "b"]);
    const [a, b] = [await hashFile(join(data, "a.zarr")), await hashFile(join(data, "b"))];
    expect(a.sha256).not.toBe(b.sha256);
    writeFileSync(join(data, "a.zarr", "0.0"), Buffer.of(7, 7));
    expect((await mean("a.zarr")).value).toEqual([7]);
  });

  test("the variables of a store are named after a colon, whatever the store's name", async () => {
    const arrays = { ...store("cube/rain", Buffer.of(1, 3)), ...store("cube/snow", Buffer.of(4, 6)) };
    const { mean, call } = benchWith({ "cube/.zgroup": '{"zarr_format": 2}', ...arrays });
    expect((await mean("cube")).error.message).toContain('"cube:rain"');
    expect((await mean("cube:snow")).value).toEqual([5]);
    expect((await call("query", { expression: "rain.mean(space)" })).value).toBe(2);
  });

  test("a short chunk, a swollen one, an unknown codec and a link out of the store are errors", async () => {
    const { mean, data } = benchWith({
      ...store("short.zarr", Buffer.of(1)),
      ...store("swollen.zarr", deflateSync(Buffer.alloc(1e6)), { compressor: { id: "zlib" } }),
      ...store("odd.zarr", Buffer.of(1), { compressor: { id: "lzma" } }),
      ...store("linked.zarr", Buffer.of(1, 2)),
    });
    for (const name of ["short.zarr", "swollen.zarr"]) expect((await mean(name)).error.code).toBe("corrupt_file");
    expect((await mean("odd.zarr")).error.code).toBe("unsupported_format");
    symlinkSync(join(benchWith({ secret: "ab" }).data, "secret"), join(data, "linked.zarr", "1.0"));
    const confined = openToolbox({ data: [data], out: scratch(), confined: true, workers: 0 });
    expect((await meanOf(confined, "linked.zarr")).error.code).toBe("forbidden_path");
  });
});

describe("outputs", () => {
  test("a name in .nc gets NetCDF, which later calls read with its date and meaning", async () => {
    const { put, call } = workbench();
    await put("nir_2020-06-01.tif", [0.6, 0.3, Number.NaN, 0.4], { width: 2 });
    await put("red_2020-06-01.tif", [0.2, 0.1, 0.1, 0.4], { width: 2 });
    const written = [];
    for (const output_path of ["a.nc", "a.tif"]) {
      const { outputs } = await call("calculate_ndvi", { input_nir_path: "nir*", input_red_path: "red*", output_path });
      const { value, quantity, labels } = await call("calc_batch_image_mean", { file_list: outputs });
      const { format, grid, values } = await readRaster(outputs[0]);
      written.push({
        format,
        value,
        quantity,
        date: labels[0].date,
        place: grid.geotransform,
        epsg: grid.crs.epsg,
        values,
      });
    }
    expect(written[0]).toEqual({ ...written[1], format: "NetCDF" });
  });

  test.each([
    ["export_cog", "lst.nc"],
    ["export_cog", "lst.png"],
    ["focal_filter", "lst.jp2"],
    ["focal_filter", "lst.csv"],
    ["polygonize", "lst.shp"],
  ])("%s refuses to write %s", async (tool, output_path) => {
    const { put, toolbox, out } = workbench();
    await put("a.tif", [1, 2]);
    const { error } = await toolbox.call(tool, { raster_path: "a.tif", output_path });
    expect(error).toMatchObject({ code: "bad_argument", message: expect.stringContaining("End the name in") });
    expect(readdirSync(out)).toEqual([]);
  });
});

describeShared("MODIS as NASA ships it", () => {
  test("is calibrated, masked and queried without GDAL", async () => {
    const { call } = workbench({ data: join(SHARED, "samples", "modis-hdf4") });
    const query = async (expression) => (await call("query", { expression })).value;
    expect(await query('lst_day.quality("best").count(space)')).toBe(782);
    expect(await query('lst_day.quality("best").mean(space)')).toBeCloseTo(267.08, 1);
    const { outputs } = await call("spectral_index", { scene_path: "MOD09A1*", index: "NDVI" });
    expect(await query(`files("${basename(outputs[0])}").mean(space)`)).toBeCloseTo(await query("ndvi.mean(space)"), 6);
    const calibrated = await call("calibrate_scene", { scene_path: "MOD09A1*", bands: ["red"], mask: false });
    const mean = async (file_list) => (await call("calc_batch_image_mean", { file_list })).value[0];
    expect(await mean(calibrated.outputs)).toBeCloseTo(await mean("MOD09A1*:sur_refl_b01"), 6);
  });
});
