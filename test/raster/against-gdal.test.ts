import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { Computation } from "../../src/engine/computation.ts";
import { inlineExecutor } from "../../src/engine/executors.ts";
import { storedInput } from "../../src/engine/input.ts";
import { POLICIES } from "../../src/engine/policy.ts";
import { openRaster } from "../../src/raster/open.ts";
import { describeWithPython, makeRaster, ROOT, scratch } from "../support/files.ts";

describeWithPython("GDAL as an independent writer and reader", (python) => {
  const gdal = (...args) =>
    JSON.parse(execFileSync(python, [join(ROOT, "test", "python", "gdal_cases.py"), ...args], { encoding: "utf8" }));
  const cases = [];
  beforeAll(() => void cases.push(...gdal("write", scratch())));

  test("what GDAL writes, in any type, codec and layout, survives reading and rewriting", async () => {
    const copies = [];
    for (const [index, { path }] of cases.entries()) {
      const raster = await openRaster(path);
      const inputs = Object.fromEntries(raster.bands.map((_, band) => [`b${band}`, storedInput(raster, band, "gdal")]));
      const output = {
        type: "float32",
        nodata: Number.NaN,
        bands: raster.bands.map(() => ({})),
        bigTiff: index % 2 === 1,
        compressed: index % 3 === 1,
      };
      const windowSide = raster.grid.width < 100 ? 32 : undefined;
      await new Computation({ executor: inlineExecutor, policy: POLICIES.standard, windowSide }).write(
        { inputs, formula: Object.keys(inputs).join() },
        `${path}.tif`,
        output,
      );
      copies.push(`${path}.tif`);
    }
    expect(cases.length).toBeGreaterThan(80);
    for (const [index, copy] of gdal("read", ...copies).entries()) {
      const { case: name, crs, geotransform, valid, checksums } = cases[index];
      const lossy = /jpeg/i.test(name);
      expect.soft(copy, name).toMatchObject({ crs, geotransform, valid, nodata: "nan", tiled: true });
      expect
        .soft(copy.checksums, name)
        .toEqual(checksums.map((sum) => (lossy ? expect.toSatisfy((got) => Math.abs(got / sum - 1) < 0.002) : sum)));
    }
  });

  test("places agree, in feet and in user-defined systems too", async () => {
    for (const { case: name, path, geotransform, corner } of cases.filter((each) => each.case.includes("crs"))) {
      const place = await toLonLat((await openRaster(path)).grid.crs, [geotransform[0], geotransform[3]]);
      expect.soft(place, name).toEqual(corner.map((degrees) => expect.closeTo(degrees, 4)));
    }
  });

  test("BigTIFF, nodata and a unit with markup in it read back", async () => {
    const path = await makeRaster(join(scratch(), "a.tif"), [[1, 127]], {
      type: "uint8",
      nodata: 127,
      bigTiff: true,
      bands: [{ unit: '°C <&"' }],
    });
    expect(readFileSync(path).toString("hex", 0, 4)).toBe("49492b00");
    expect(gdal("read", path)[0]).toMatchObject({ nodata: "127.0", valid: [1], units: ['°C <&"'] });
    expect((await openRaster(path)).bands[0].unit).toBe('°C <&"');
  });
});
