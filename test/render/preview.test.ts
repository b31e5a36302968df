import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { decode } from "fast-png";
import { describe, expect, test } from "vitest";
import { range } from "../../src/core/collections.ts";
import { Computation } from "../../src/engine/computation.ts";
import { inlineExecutor } from "../../src/engine/executors.ts";
import { POLICIES } from "../../src/engine/policy.ts";
import { openRaster } from "../../src/raster/open.ts";
import { COLORMAP_NAMES, colormap } from "../../src/render/colormaps.ts";
import { describePreview, previewRaster } from "../../src/render/preview.ts";
import { describeWithPython, makeRaster, scratch } from "../support/files.ts";

async function preview(bands, spec, options, windowSide) {
  const raster = await openRaster(await makeRaster(join(scratch(), spec.name ?? "a.tif"), bands, spec));
  const computation = new Computation({ executor: inlineExecutor, policy: POLICIES.standard, windowSide });
  const shown = await previewRaster(raster, computation, options);
  const { data, width, height } = decode(shown.png);
  expect([width, height]).toEqual([shown.width, shown.height]);
  return { ...shown, pixels: range(width * height).map((cell) => [...data.subarray(4 * cell, 4 * cell + 4)]) };
}

describe("colour maps", () => {
  test("are found in any case, and reversed by _r", () => {
    expect([...colormap("Viridis").subarray(0, 3)]).toEqual([68, 1, 84]);
    expect([...colormap("viridis_r").subarray(0, 3)]).toEqual([253, 231, 37]);
    expect([...colormap("gray")]).toEqual(range(256).flatMap((level) => [level, level, level]));
    expect(() => colormap("constructor")).toThrow(/no colour map.*viridis/);
  });
});

describeWithPython("colour maps against Matplotlib", (python) => {
  test("every entry is Matplotlib's, rounded to 8 bits", () => {
    const script =
      "import json, sys, matplotlib as m; print(json.dumps([m.colormaps[n](range(256))[:, :3].ravel().tolist() for n in sys.argv[1:]]))";
    const theirs = JSON.parse(execFileSync(python, ["-c", script, ...COLORMAP_NAMES]));
    for (const [index, name] of COLORMAP_NAMES.entries()) {
      const errors = [...colormap(name)].map((level, at) => Math.abs(level - 255 * theirs[index][at]));
      expect(Math.max(...errors), name).toBeLessThan(0.501);
    }
  });
});

describe("a preview", () => {
  test("stretches scaled values, ignores an outlier and leaves a product's fill transparent", async () => {
    const values = [0, ...range(99).map((step) => 15000 + 50 * step), 60000];
    const shown = await preview([values], { type: "uint16", name: "MOD11A1.A2020001.LST_Day_1km.tif" });
    expect(shown).toMatchObject({
      colormap: "viridis",
      ranges: [[expect.closeTo(301.98, 6), expect.closeTo(397.02, 6)]],
      unit: "K",
    });
    expect(shown.pixels[0][3]).toBe(0);
    expect([shown.pixels[1], shown.pixels[100]]).toEqual([
      [68, 1, 84, 255],
      [253, 231, 37, 255],
    ]);
    expect(describePreview(shown)).toContain("viridis colour map, scaled from 302 to 397 K");
  });

  test("keeps a photograph's colours, where one band equals the nodata too", async () => {
    const shown = await preview(
      [
        [10, 255, 255],
        [20, 7, 255],
        [30, 9, 255],
      ],
      { type: "uint8", nodata: 255 },
    );
    expect(shown.pixels.slice(0, 2)).toEqual([
      [10, 20, 30, 255],
      [255, 7, 9, 255],
    ]);
    expect([shown.pixels[2][3], shown.colormap]).toEqual([0, undefined]);
  });

  test("shows a sparse mask, an empty raster and a tiny one", async () => {
    expect((await preview([[1, ...Array(199).fill(0)]], { type: "uint8" })).ranges).toEqual([[0, 1]]);
    expect(describePreview(await preview([[Number.NaN]], {}))).toMatch(/No pixel is valid/);
    const { pixels } = await preview([[0, 1]], {}, { minSide: 4, colormap: "gray" });
    expect(pixels.map(([red]) => red)).toEqual([0, 0, 255, 255, 0, 0, 255, 255]);
  });

  test("averages valid pixels, but picks classes", async () => {
    const options = { maxSide: 2, colormap: "gray", range: [0, 256] };
    const levels = async (spec) =>
      (await preview([[10, 30, 99, 50]], { nodata: 99, ...spec }, options)).pixels.map(([red]) => red);
    expect(await levels({})).toEqual([20, 50]);
    expect(await levels({ bands: [{ metadata: { EARTH_AGENT_QUANTITY: "flags" } }] })).toEqual([30, 50]);
  });

  test("is bounded, has no holes, and does not depend on the windows", async () => {
    const side = fc.integer({ min: 1, max: 70 });
    await fc.assert(
      fc.asyncProperty(side, side, side, fc.boolean(), async (width, height, maxSide, classes) => {
        const values = [range(width * height).map((index) => (index * 37) % 101)];
        const spec = { width, bands: [{ metadata: classes ? { EARTH_AGENT_QUANTITY: "flags" } : {} }] };
        const whole = await preview(values, spec, { maxSide });
        expect(Math.max(whole.width, whole.height)).toBe(Math.min(maxSide, Math.max(width, height)));
        expect(whole.pixels.every((pixel) => pixel[3] === 255)).toBe(true);
        expect((await preview(values, spec, { maxSide }, 16)).png.equals(whole.png)).toBe(true);
      }),
      { seed: 1, numRuns: 25 },
    );
  });
});
