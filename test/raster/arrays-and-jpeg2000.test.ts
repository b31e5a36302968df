import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { Engine } from "../../src/engine/engine.ts";
import { decodeTimes } from "../../src/raster/arrays/times.ts";
import { openRaster } from "../../src/raster/open.ts";
import { readBand } from "../../src/raster/read.ts";
import { cli } from "../support/cli.ts";
import {
  describeShared,
  describeWithPython,
  makeRaster,
  ROOT,
  readRaster,
  SHARED,
  scratch,
  UTM,
} from "../support/files.ts";
import { axis, field, LAT_LON, makeHdf5 } from "../support/hdf5.ts";
import { expectClose, workbench } from "../support/tools.ts";

const count = (length) => Array.from({ length }, (_, index) => index);
const meanOf = (bench, name) => bench.toolbox.call("calc_batch_image_mean", { file_list: [name] });
const runPython = (python, script, ...args) =>
  JSON.parse(execFileSync(python, [join(ROOT, "test", "python", script), ...args], { maxBuffer: 1 << 26 }));

// The machine's own GDAL must not decide what these tests see.
beforeEach(() => {
  vi.stubEnv("PATH", scratch());
  vi.stubEnv("EARTH_AGENT_CACHE", scratch());
});
afterEach(() => vi.unstubAllEnvs());

describe("NetCDF 4 and HDF5", () => {
  test("any window of any order of dimensions holds the pixels of that place and date", async () => {
    const sizes = { time: 3, lat: 4, lon: 6 };
    const axes = {
      time: axis("days since 2020-02-28", 0, 1, 2),
      lat: axis("degrees_north", -45, -15, 15, 45),
      lon: axis("degrees_east", 30, 90, 150, 210, 270, 330),
    };
    const orders = fc.shuffledSubarray(Object.keys(sizes), { minLength: 3 });
    const property = fc.asyncProperty(orders, fc.nat(5), fc.nat(3), fc.nat(2), async (dims, x, y, band) => {
      const cells = dims.reduce(
        (all, dim) => all.flatMap((cell) => count(sizes[dim]).map((at) => ({ ...cell, [dim]: at }))),
        [{}],
      );
      const data = Float32Array.from(cells, ({ time, lat, lon }) => 100 * time + 10 * lat + lon);
      const raster = await openRaster(
        await makeHdf5({ ...axes, rain: { data, shape: dims.map((dim) => sizes[dim]), dims } }),
      );
      expect(raster.grid).toMatchObject({ crs: { epsg: 4326 }, geotransform: [-180, 60, 0, 60, 0, -30] });
      expect(raster.bands.map(({ description }) => description)).toEqual(["2020-02-28", "2020-02-29", "2020-03-01"]);
      const expected = count(4 - y).flatMap((row) =>
        count(6 - x).map((column) => 100 * band + 10 * (3 - y - row) + ((x + column + 3) % 6)),
      );
      expect([...(await readBand(raster.layout, band, { x, y, width: 6 - x, height: 4 - y }))]).toEqual(expected);
    });
    await fc.assert(property, { seed: 7, numRuns: 12 });
  });

  test("packing, fill, missing values and the valid range all reach a tool", async () => {
    const packed = {
      scale_factor: 0.5,
      add_offset: 100,
      _FillValue: Int16Array.of(-9),
      missing_value: Int16Array.of(8),
    };
    const path = await makeHdf5({
      ...LAT_LON,
      stored: field([2, 4, -9, 8, 60, 6], { ...packed, valid_range: Int16Array.of(0, 50) }),
      unpacked: field([2, 4, -9, 8, 60, 6], { ...packed, valid_range: Float32Array.of(100, 125) }),
      unsigned: field([-2, -2, -1, -1, -2, -2], { _Unsigned: "true", _FillValue: Int16Array.of(-1) }),
    });
    const bench = workbench({ data: dirname(path) });
    for (const [name, mean] of Object.entries({ stored: 102, unpacked: 102, unsigned: 65534 }))
      expect((await meanOf(bench, `made.h5:${name}`)).value, name).toEqual([mean]);
    expect((await meanOf(bench, "*.h5:stored")).value).toEqual([102]);
    expect((await meanOf(bench, "made.h5")).error.message).toMatch(
      /3 variables: stored, unpacked, unsigned.*"made.h5:stored"/,
    );
    expect((await meanOf(bench, "made.h5:rain")).error.message).toMatch(/no variable "rain". It holds: stored/);
  });

  test("of time and level, the level must be chosen", async () => {
    const wind = field(count(24), { shape: [2, 2, 2, 3], dims: ["time", "level", "lat", "lon"] });
    const path = await makeHdf5({
      ...LAT_LON,
      time: axis("hours since 2020-01-01", 0, 6),
      level: axis("hPa", 850, 500),
      wind,
    });
    await expect(openRaster(path)).rejects.toThrow(/level \(850, 500\) by adding ":level=850"/);
    await expect(openRaster(`${path}:wind:level=1`)).rejects.toThrow(/has no level=1/);
    const { bands, values } = await readRaster(`${path}:wind:level=500`);
    expect(bands.map(({ description }) => description)).toEqual(["2020-01-01T00:00:00Z", "2020-01-01T06:00:00Z"]);
    expect(values).toEqual([
      [9, 10, 11, 6, 7, 8],
      [21, 22, 23, 18, 19, 20],
    ]);
    expect((await readRaster(`${path}:wind:level=500:time=2020-01-01T06:00:00Z`)).values).toEqual([values[1]]);
  });

  test("plain HDF5 finds its axes by size, and HDF-EOS its grid in the structural metadata", async () => {
    const plain = await makeHdf5({
      "Grid/lat": LAT_LON.lat,
      "Grid/lon": LAT_LON.lon,
      "Grid/rain": field(count(6), { shape: [3, 2], dims: [] }),
    });
    expect(await readRaster(`${plain}:Grid/rain`)).toMatchObject({
      grid: { geotransform: [19.5, 1, 0, 11.5, 0, -1] },
      values: [[1, 3, 5, 0, 2, 4]],
    });
    const structure =
      'GridName="G"\nXDim=3\nYDim=2\nUpperLeftPointMtrs=(-10030000.0,50000000.0)\nLowerRightMtrs=(-9000000.0,49000000.0)\nProjection=HE5_GCTP_GEO\n';
    const eos = await makeHdf5({
      "HDFEOS/GRIDS/G/Data Fields/light": field(count(6), { dims: [] }),
      "HDFEOS INFORMATION/StructMetadata.0": { data: structure },
    });
    expect((await openRaster(eos)).grid).toMatchObject({
      crs: { epsg: 4326 },
      geotransform: [-10.5, 0.5, 0, 50, 0, -0.5],
    });
  });

  test("a grid mapping given by its parameters, in kilometres, places the grid", async () => {
    const crs = {
      data: Int16Array.of(0),
      grid_mapping_name: "transverse_mercator",
      longitude_of_central_meridian: 15,
      latitude_of_projection_origin: 0,
      scale_factor_at_central_meridian: 0.9996,
      false_easting: 500,
    };
    const path = await makeHdf5({
      y: axis("km", 4400, 4399),
      x: axis("km", 600, 601, 602),
      crs,
      snow: field(count(6), { dims: ["y", "x"], grid_mapping: "crs" }),
    });
    const { grid } = await openRaster(path);
    expect(grid.geotransform).toEqual([599500, 1000, 0, 4400500, 0, -1000]);
    expectClose(await toLonLat(grid.crs, [600000, 4400000]), await toLonLat(UTM.crs, [600000, 4400000]), 1e-9);
  });

  test("uneven axes, a cut file and a link to another file are refused", async () => {
    const uneven = await makeHdf5({ ...LAT_LON, lon: axis("degrees_east", 20, 21, 25), rain: field(count(6)) });
    await expect(openRaster(uneven)).rejects.toThrow(/lon of .* not evenly spaced/);
    const whole = await makeHdf5({ ...LAT_LON, rain: field(count(6)) });
    const linking = await makeHdf5(LAT_LON, (file) => file.create_external_link(whole, "/rain", "rain"));
    await expect(openRaster(linking)).rejects.toThrow(/no variable on a grid/);
    writeFileSync(whole, readFileSync(whole).subarray(0, 2000));
    await expect(openRaster(whole)).rejects.toMatchObject({ code: "corrupt_file" });
  });

  test.each([
    [17067072, "hours since 1-1-1 00:00:0.0", "", "1948-01-01"],
    [59, "days since 2000-01-01", "noleap", "2000-03-01"],
    [375, "days since 2000-01-01", "360_day", "2001-01-16"],
    [13.5, "months since 1960-01-01", "standard", "1961-02-16"],
    [2, "hours since 2000-01-01 00:00:00 +05:00", "gregorian", "1999-12-31"],
    [1e9, "seconds since 1970-01-01T00:00:00Z", "proleptic_gregorian", "2001-09-09"],
    [1, "fortnights since 2000-01-01", "", undefined],
  ])("%d %s in the calendar '%s' is %s", (value, units, calendar, date) => {
    expect(decodeTimes([value], units, calendar)?.[0]).toBe(date);
  });
});

describeShared("real files of several variables", () => {
  const sample = (...parts) => join(SHARED, "samples", ...parts);

  test("info lists every variable, with dated bands", async () => {
    const { subdatasets } = (await cli(["info", sample("netcdf", "bcsd_obs_1999.nc"), "--json"])).json();
    expect(Object.keys(subdatasets)).toEqual(["pr", "tas"]);
    expect(subdatasets.tas.bands[11]).toMatchObject({ description: "1999-12-31", unit: "°C" });
  });

  test("workers read what the calling thread reads", async () => {
    const engine = new Engine({ workers: 1, inlinePixels: 0 });
    for (const name of ["netcdf/reduced.nc:sst", "netcdf/tmmx_20190121.nc", "modis-ndvi-sinop-jp2/*2013-09-14.jp2"]) {
      const [pooled, inline] = [
        await meanOf(workbench({ data: sample(), engine }), name),
        await meanOf(workbench({ data: sample() }), name),
      ];
      expect(inline.ok).toBe(true);
      expectClose(pooled.value, inline.value, 1e-12, name);
    }
    await engine.close();
  });

  test("a swath, and a truncated file of each format, are refused", async () => {
    await expect(openRaster(sample("gpm-hdf5", readdirSync(sample("gpm-hdf5"))[0]))).rejects.toThrow(/is a swath/);
    for (const name of [
      "netcdf/reduced.nc",
      "sentinel2-jp2/B04.jp2",
      "sentinel2-l2a-austria/S2B_33TWM_20230813_0_L2A/SCL.tif",
    ]) {
      const path = join(scratch(), "cut.nc");
      writeFileSync(path, readFileSync(sample(name)).subarray(0, -1000));
      await expect(openRaster(path), name).rejects.toMatchObject({ code: "corrupt_file" });
    }
  });
});

describe.skipIf(process.platform === "win32")("other formats", () => {
  const HDF4 = Buffer.from("0e031301000000000000", "hex");

  /** Stands in for GDAL: it logs how it was run, lists two parts, and converts to a known file. */
  async function installGdal(tags) {
    const [log, result] = [join(scratch(), "log"), await makeRaster(join(scratch(), "result.tif"), [[1, 3]], tags)];
    const SUBDATASETS = {
      SUBDATASET_1_NAME: 'HDF4_EOS:EOS_GRID:"./a.hdf":Grid:Day',
      SUBDATASET_2_NAME: 'HDF4_EOS:EOS_GRID:"./a.hdf":Grid:Night',
    };
    const script = (body) => `#!${process.execPath}\nconst fs = require("fs"), args = process.argv.slice(2);\n${body}`;
    const translate = `fs.appendFileSync(${JSON.stringify(log)}, JSON.stringify({ args, sees: fs.readdirSync(".") })); fs.copyFileSync(${JSON.stringify(result)}, args.at(-1));`;
    writeFileSync(join(process.env.PATH, "gdal_translate"), script(translate), { mode: 0o755 });
    writeFileSync(
      join(process.env.PATH, "gdalinfo"),
      script(`console.log(JSON.stringify(${JSON.stringify({ metadata: { SUBDATASETS } })}))`),
      { mode: 0o755 },
    );
    return () => JSON.parse(readFileSync(log, "utf8"));
  }

  test("without GDAL, the message names it", async () => {
    const bench = workbench();
    writeFileSync(join(bench.data, "a.hdf"), HDF4);
    expect((await meanOf(bench, "a.hdf")).error.message).toMatch(
      /is an HDF4 file.*gdal_translate, which is not on the path/,
    );
  });

  test("a confined call converts once, with GDAL held to the file's own drivers and no sidecar", async () => {
    const [bench, onlyRun] = [workbench(), await installGdal()];
    writeFileSync(join(bench.data, "a $(b).hdf"), HDF4);
    writeFileSync(join(bench.data, "a $(b).hdf.ovr"), "<VRTDataset/>");
    expect((await meanOf(bench, "a $(b).hdf")).error.message).toMatch(/2 variables: Day, Night/);
    for (const _ of count(2)) expect((await meanOf(bench, "a $(b).hdf:Night")).value).toEqual([2]);
    const { args, sees } = onlyRun();
    expect([args.slice(0, 4), args.at(-2), sees]).toEqual([
      ["-if", "HDF4", "-if", "HDF4Image"],
      expect.stringMatching(/Night$/),
      ["a___b_.hdf"],
    ]);
  });

  test("MODIS's atmosphere products subtract their offset, and its land products add it", async () => {
    const bench = workbench();
    await installGdal({ bands: [{ scale: 0.01, offset: -15000 }], metadata: { add_offset: "-15000" } });
    for (const name of ["MOD08_M3.hdf", "MOD11C3.hdf"]) writeFileSync(join(bench.data, name), HDF4);
    expectClose((await meanOf(bench, "MOD08_M3.hdf:Day")).value, [150.02], 1e-12);
    expectClose((await meanOf(bench, "MOD11C3.hdf:Day")).value, [-14999.98], 1e-12);
  });

  test("a confined call refuses HDF4 that keeps its pixels in another file", async () => {
    const [bench] = [workbench(), await installGdal()];
    writeFileSync(
      join(bench.data, "a.hdf"),
      Buffer.from("0e03130100010000000042be0001000000160000000200020000", "hex"),
    );
    expect((await meanOf(bench, "a.hdf:Day")).error.message).toMatch(/keeps its pixels in another file/);
  });
});

describeWithPython("against GDAL", (python) => {
  test("JPEG 2000 and NetCDF as GDAL and SciPy write them", async () => {
    vi.unstubAllEnvs();
    const folder = scratch();
    for (const [name, { geotransform, epsg, values }] of Object.entries(
      runPython(python, "write_formats.py", folder),
    )) {
      const raster = await readRaster(join(folder, name));
      expect(raster.format, name).not.toMatch(/GDAL/);
      expectClose(raster.grid.geotransform, geotransform, 1e-12, name);
      expect((raster.stated ?? raster.grid).crs?.epsg ?? null, name).toBe(epsg);
      expectClose(raster.values, values, 0, name);
    }
  });

  test("an export is a COG with the same values and their meaning", async () => {
    vi.unstubAllEnvs();
    const [bench, width, height] = [workbench(), 1101, 531];
    const numbers = count(width * height).map((at) => (at === 1 ? 0 : 8000 + ((at * 4) % 5000)));
    const valid = numbers.filter(Boolean);
    const total = valid.reduce((sum, value) => sum + value);
    await bench.put("LC08_L2SP_008059_20191201_SR_B4.tif", numbers, { width, type: "uint16" });
    await bench.put("two.tif", [numbers, numbers.map((value) => -value)], { width, nodata: 0 });
    await bench.put("classes.tif", numbers, { width, type: "int16", nodata: 0 });
    const paths = [];
    for (const [index, raster_path] of ["LC08*.tif", "two.tif", "classes.tif"].entries())
      paths.push((await bench.call("export_cog", { raster_path, output_path: `${index}.tif` })).outputs[0]);
    const [product, floats, classes] = runPython(python, "read_cog.py", ...paths);
    for (const { structure, epsg, geotransform, levels } of [product, floats, classes]) {
      expect([structure.LAYOUT, structure.COMPRESSION, epsg, geotransform]).toEqual([
        "COG",
        "DEFLATE",
        32633,
        UTM.geotransform,
      ]);
      const places = [
        ...levels.map(({ directory }) => directory),
        ...levels.toReversed().flatMap(({ blocks }) => blocks),
      ];
      expect(places).toEqual(places.toSorted((a, b) => a - b));
      expect(levels.map((level) => level.valid)).toEqual([valid.length, 551 * 266, 276 * 133]);
      expect(levels[0].sums[0]).toBe(total);
    }
    expect(product.scaling).toEqual([0.0000275, -0.2]);
    expect(floats.levels[0].sums[1]).toBe(-total);
    expect(floats.levels[1].corner[0]).toBeCloseTo((numbers[0] + numbers[width] + numbers[width + 1]) / 3, 2);
    expect(floats.levels[2].sums[0] / (276 * 133) / (total / valid.length)).toBeCloseTo(1, 3);
    expect(classes.levels[2].corner).toEqual([numbers[0], numbers[4]]);
    expect((await meanOf(bench, "0.tif")).value[0]).toBeCloseTo((total / valid.length) * 0.0000275 - 0.2, 9);
  });
});

describeShared("exports of real files keep which pixels are valid", () => {
  test.each([
    "formats/rio-tiler/cog_uint8_rgb_mask.tif",
    "formats/rasterio/RGBA.uint16.tif",
    "samples/netcdf/reduced.nc:sst",
  ])("%s", async (name) => {
    const bench = workbench({ data: SHARED });
    const { outputs } = await bench.call("export_cog", { raster_path: name });
    const [before, after] = [await meanOf(bench, name), await meanOf(bench, outputs[0])];
    expect(after.pixels).toEqual(before.pixels);
    expectClose(after.value, before.value, 1e-12);
  });
});
