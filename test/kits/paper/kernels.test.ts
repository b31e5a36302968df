import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { range } from "../../../src/core/collections.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { describeWithPython, ROOT, readRaster } from "../../support/files.ts";
import { expectClose, workbench } from "../../support/tools.ts";

describeWithPython("kernels against NumPy and SciPy", (python) => {
  test("Gi*, composites, percentiles and object counts agree across windows", async () => {
    const { data, call, bands } = workbench({ engine: new Engine({ workers: 0, windowSide: 16 }) });
    const cases = JSON.parse(
      execFileSync(python, ["-W", "ignore", join(ROOT, "test", "oracles", "kernels.py"), data], { encoding: "utf8" }),
    );
    expect(cases).toHaveLength(72);
    for (const { tool, args, value, raster } of cases) {
      const got = raster ? await bands(tool, args) : (await call(tool, args)).value;
      expectClose(got, raster?.map((pixel) => pixel ?? Number.NaN) ?? value, 1e-6, JSON.stringify(args));
    }
  });
});

test("an object inside another's hole is not counted until the ring opens", async () => {
  const { put, call } = workbench();
  const count = async (name, gap) => {
    const pixels = range(23 * 23).map((pixel) => {
      const [x, y] = [(pixel % 23) - 11, Math.floor(pixel / 23) - 11];
      const ring = Math.max(Math.abs(x), Math.abs(y));
      return Number(ring < 3 || (ring > 5 && ring < 10 && !(gap && x === 0 && y > 0)));
    });
    return (
      await call("count_skeleton_contours", { image_path: await put(name, pixels, { width: 23, type: "uint8" }) })
    ).value;
  };
  expect([await count("closed.tif", false), await count("open.tif", true)]).toEqual([1, 2]);
});

test("a composite of 1,500 files is their mean", async () => {
  const { put, bands } = workbench();
  for (const index of range(1500)) await put(`image_${index}.tif`, [index, index % 2 ? Number.NaN : index, Number.NaN]);
  expect(await bands("calculate_tif_average", { file_list: "image_*.tif" })).toEqual([[749.5, 749, Number.NaN]]);
});

test("a mask named .png is a PNG that keeps its invalid pixels", async () => {
  const { put, call } = workbench();
  const mask = await call("threshold_segmentation", {
    input_image_path: await put("a.tif", [1, 5, Number.NaN, 7]),
    threshold: 2,
    output_path: "mask.png",
  });
  expect(await readRaster(mask.value)).toMatchObject({
    format: "PNG",
    values: [[0, 255, 127, 255]],
    bands: [{ nodata: 127 }],
  });
  expect(mask.warnings).toEqual([expect.stringContaining("not georeferenced")]);
  expect((await call("calculate_area", { input_image_path: "mask.png" })).value).toBe(2);
  const floats = await call("subtract", { img1_path: "a.tif", img2_path: "a.tif", output_path: "zero.png" });
  expect(floats.warnings).toEqual([expect.stringContaining("GeoTIFF despite its name")]);
});

test.each([
  ["a.jpg", false, "a.jpg", "JPEG", 3],
  ["a.webp", false, "a.webp", "WebP", 4],
  ["a.tif", false, "a.tif", "GeoTIFF", 4],
  ["a.png", "true", "a.tif", "GeoTIFF", 4],
])("a colour picture named %s with preserve_geo %s is %s", async (save_name, preserve_geo, name, format, bands) => {
  const { put, call } = workbench();
  const { value } = await call("grayscale_to_colormap", {
    image_path: await put("grey.tif", [1, 2, Number.NaN]),
    save_name,
    preserve_geo,
  });
  const picture = await readRaster(value);
  expect([value.endsWith(name), picture.format, picture.bands.length]).toEqual([true, format, bands]);
  expect(picture.grid.geotransform !== null).toBe(Boolean(preserve_geo));
});
