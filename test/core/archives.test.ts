import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { hashFile } from "../../src/core/hash.ts";
import { LIMITS } from "../../src/core/limits.ts";
import { readWhole } from "../../src/core/text.ts";
import { openToolbox } from "../../src/kits/open.ts";
import { tarOf, zipOf } from "../support/archives.ts";
import { describeShared, makeRaster, SHARED, scratch } from "../support/files.ts";
import { workbench } from "../support/tools.ts";

const PACKERS = {
  "stored.zip": (files) => zipOf(files, 0),
  "deflated.zip": zipOf,
  "plain.tar": tarOf,
  "packed.tar.gz": (files) => gzipSync(tarOf(files)),
};
const tiff = async (...values) => readFileSync(await makeRaster(join(scratch(), "a.tif"), [values]));
const large = async () =>
  readFileSync(await makeRaster(join(scratch(), "a.tif"), [new Float32Array(1100 ** 2).fill(3)], { width: 1100 }));

function benchWith(files) {
  const bench = workbench();
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(bench.data, name)), { recursive: true });
    writeFileSync(join(bench.data, name), bytes);
  }
  const mean = (file_list) => bench.toolbox.call("calc_batch_image_mean", { file_list });
  return { ...bench, mean, query: (expression) => bench.toolbox.call("query", { expression }) };
}

const { unpackedBytes } = LIMITS;
beforeEach(() => vi.stubEnv("EARTH_AGENT_CACHE", scratch()));
afterEach(() => {
  vi.unstubAllEnvs();
  Object.assign(LIMITS, { unpackedBytes });
});

describe.each(Object.entries(PACKERS))("%s", (name, pack) => {
  test("is a folder: by its name, a member's, a pattern or a variable", async () => {
    const { mean, query, call } = benchWith({
      [name]: pack({
        "in/ndvi_2020-06-01.tif": await tiff(0.25),
        "in/ndvi_2020-07-01.tif": await tiff(0.5),
        "__MACOSX/in/._a.tif": Buffer.of(1),
      }),
    });
    for (const given of [name, `${name}/in`, `${name}/in/*.tif`, "**/*.tif", "*", "**/*", `*${name.slice(-4)}`])
      expect((await mean(given)).value, given).toEqual([0.25, 0.5]);
    expect((await mean([`${name}/in/ndvi_2020-07-01.tif`])).value).toEqual([0.5]);
    expect((await mean([`${name}/in/none.tif`])).error.code).toBe("not_found");
    expect((await query("ndvi.mean(space)")).value).toEqual([0.25, 0.5]);
    expect((await call("get_filelist", { dir_path: name })).value).toEqual(["in"]);
  });

  test("gives back any bytes, and their own fingerprint", async () => {
    const property = fc.asyncProperty(
      fc.array(fc.uint8Array({ maxLength: 1500, size: "max" }), { maxLength: 4 }),
      async (contents) => {
        const files = Object.fromEntries(contents.map((bytes, at) => [`é/${at}.bin`, bytes]));
        const { data } = benchWith({ [name]: pack(files), ...files });
        for (const [member, bytes] of Object.entries(files)) {
          expect(readWhole(join(data, name, member)).equals(bytes)).toBe(true);
          expect(await hashFile(join(data, name, member))).toEqual(await hashFile(join(data, member)));
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  test("unpacks a large member only if it is compressed", async () => {
    const { mean } = benchWith({ [name]: pack({ "a.tif": await large() }) });
    expect((await mean(name)).value).toEqual([3]);
    expect(existsSync(join(process.env.EARTH_AGENT_CACHE, "unpacked"))).toBe(/deflated|packed/.test(name));
  });

  test.each(["../a.tif", "in/../../a.tif", "/a.tif", "..\\a.tif", "C:/a.tif"])(
    "with a member %s is refused",
    async (member) => {
      const { mean } = benchWith({ [name]: pack({ "b.tif": await tiff(1), [member]: await tiff(1) }) });
      expect((await mean(name)).error).toMatchObject({
        code: "forbidden_path",
        message: expect.stringContaining("points outside the archive"),
      });
    },
  );

  test("that is cut short fails its date of a series", async () => {
    const of = async (date) => pack({ [`ndvi_${date}.tif`]: await tiff(0.5) });
    const cut = await of("2020-07-01");
    const { mean, query } = benchWith({
      [`2020-06-01_${name}`]: await of("2020-06-01"),
      [`2020-07-01_${name}`]: cut.subarray(0, cut.length >> 1),
    });
    for (const { error } of [await mean(`2020-07-01_${name}`), await mean(`*${name}`), await query("ndvi.mean(space)")])
      expect(error).toMatchObject({ code: "corrupt_file", message: expect.stringContaining(`2020-07-01_${name}`) });
    expect((await query('ndvi.during("2020-06").mean(space).max(time)')).value).toBe(0.5);
  });
});

test("a link in a tar is followed within it, and refused where it leads out", async () => {
  const { mean } = benchWith({
    "in.tar": tarOf({ "a.tif": await tiff(1), "x/b.tif": "../a.tif" }),
    "out.tar": tarOf({ "b.tif": "../a.tif" }),
  });
  expect((await mean("in.tar")).value).toEqual([1, 1]);
  expect((await mean("out.tar")).error.code).toBe("forbidden_path");
});

test("a confined call does not look into an archive that is linked from elsewhere", async () => {
  const [elsewhere, data] = [benchWith({ "a.zip": zipOf({ "a.tif": await tiff(1) }) }).data, scratch()];
  symlinkSync(join(elsewhere, "a.zip"), join(data, "a.zip"));
  const toolbox = openToolbox({ data: [data], out: scratch(), confined: true, workers: 0 });
  for (const file_list of ["a.zip", "a.zip/a.tif", "a.zip/*.tif"])
    expect((await toolbox.call("calc_batch_image_mean", { file_list })).error.code).toBe("forbidden_path");
});

test("what has been unpacked beside its archive counts once, and namesakes all count", async () => {
  const [one, two] = [await tiff(1), await tiff(2)];
  const { mean } = benchWith({
    "a.zip": zipOf({ "B4.tif": one }),
    "a/B4.tif": one,
    "b.zip": zipOf({ "B4.tif": two }),
    "downloads/c.tar": tarOf({ "c_2020.tif": one }),
    "c_2020.tif": one,
    "d.tif.gz": gzipSync(one),
    "d.tif": one,
  });
  const { labels } = await mean("**/*");
  expect(labels.map(({ file }) => file.replace(/.*t-\w+\//, "")).sort()).toEqual([
    "a/B4.tif",
    "b.zip/B4.tif",
    "c_2020.tif",
    "d.tif",
  ]);
});

test("a .gz file is what it holds: small, large, in several streams, or already unpacked", async () => {
  const whole = await large();
  const streams = Buffer.concat([gzipSync(whole.subarray(0, 3e6)), gzipSync(whole.subarray(3e6))]);
  const { mean } = benchWith({ "a.tif.gz": gzipSync(await tiff(1)), "b.tif.gz": streams, "c.tif.gz": await tiff(5) });
  expect((await mean("*.gz")).value).toEqual([1, 3, 5]);
});

test("a changed byte, a password and too much content get their own errors, and leave nothing behind", async () => {
  const changed = (bytes, at, mask = 1) => bytes.map((byte, place) => (place === at ? byte ^ mask : byte));
  const [stored, packed] = [zipOf({ "a.tif": await tiff(1) }, 0), gzipSync(await large())];
  const { mean } = benchWith({
    "changed.zip": changed(stored, 60),
    "changed.tif.gz": changed(packed, packed.length - 6),
    "locked.zip": changed(stored, stored.indexOf("PK\x01\x02") + 8),
    "large.tif.gz": packed,
    "large.zip": zipOf({ "a.tif": await large() }),
  });
  for (const name of ["changed.zip", "changed.tif.gz"]) expect((await mean(name)).error.message).toMatch(/checksum/);
  expect((await mean("locked.zip")).error.message).toMatch(/password/);
  Object.assign(LIMITS, { unpackedBytes: 4_500_000 });
  for (const name of ["large.zip", "large.tif.gz"]) expect((await mean(name)).error.code).toBe("too_large");
  expect(readdirSync(join(process.env.EARTH_AGENT_CACHE, "unpacked", "v1"))).toEqual([]);
});

describeShared("real downloads", () => {
  const filesOf = (folder) =>
    Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

  test("a Landsat scene in a tar has the calibration and mask of its folder", async () => {
    const folder = join(SHARED, "samples", "landsat5-l1-amazon");
    const [packed, plain] = [benchWith({ "scene.tar": tarOf(filesOf(folder)) }), workbench({ data: folder })];
    const ndvi = (bench, scene_path) => bench.bands("spectral_index", { scene_path, index: "NDVI" });
    expect(await ndvi(packed, "scene.tar")).toEqual(await ndvi(plain, "."));
  });

  // github.com/PyPSA/atlite/issues/413 and github.com/ecmwf/cdsapi/issues/8
  test("a zip that is named .nc, and NetCDF that is named .zip, are read as what they are", async () => {
    const bytes = readFileSync(join(SHARED, "samples", "netcdf", "tmmx_20190121.nc"));
    const { mean, query } = benchWith({ "era5.nc": zipOf({ "data_0.nc": bytes }), "b.zip": bytes });
    const { value } = await workbench({ data: join(SHARED, "samples", "netcdf") }).call("calc_batch_image_mean", {
      file_list: "tmmx*.nc",
    });
    for (const given of ["era5.nc", "*.nc", "era5.nc/data_0.nc", "b.zip"])
      expect([(await mean(given)).value].flat(), given).toEqual(value);
    expect((await mean("era5.nc:t2m")).error.message).toContain("era5.nc/data_0.nc");
    expect((await query("air_temperature.mean(space)")).error).toBeUndefined();
  });
});
