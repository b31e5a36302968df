import { join } from "node:path";
import { expect, test } from "vitest";
import { toLonLat } from "../../src/core/crs.ts";
import { describeRaster, summarizeBands } from "../../src/data/describe.ts";
import { Engine } from "../../src/engine/engine.ts";
import { openRaster } from "../../src/raster/open.ts";
import { readBand } from "../../src/raster/read.ts";
import { describeShared, readJson, SHARED } from "../support/files.ts";

const engine = new Engine({ workers: 2 });

describeShared("real files read as GDAL reads them", () => {
  const files = ["formats", "samples"].flatMap((folder) =>
    Object.entries(readJson(SHARED, folder, "facts.json").files)
      .filter(([, { facts }]) => ["GTiff", "PNG", "JPEG", "JP2OpenJPEG", "netCDF", "HDF4"].includes(facts?.driver))
      .flatMap(([name, { facts }]) =>
        Object.entries(facts.subdatasets ?? { "": facts }).map(([variable, part]) => ({
          name: `${folder}/${name}${variable && `:${variable}`}`,
          facts: part,
        })),
      ),
  );

  test.each(files)("$name", async ({ name, facts }) => {
    const raster = await openRaster(join(SHARED, name));
    const info = await describeRaster(raster, await summarizeBands(raster, engine));
    expect(info).toMatchObject({ width: facts.width, height: facts.height, count: facts.count });
    expect(info.geotransform).toEqual(facts.geotransform?.map((term) => expect.closeTo(term, 7)) ?? null);
    expect(info.crs?.epsg).toBe(facts.crs ? facts.crs.epsg : undefined);
    if (facts.crs && !facts.crs.epsg) {
      const corner = [facts.geotransform[0], facts.geotransform[3]];
      const expected = await toLonLat({ epsg: null, wkt: facts.crs.proj4 }, corner);
      expect(await toLonLat(raster.grid.crs, corner)).toEqual(expected.map((degrees) => expect.closeTo(degrees, 6)));
    }
    // Lossy decoders differ by a few levels.
    const slack = /JPEG|WEBP/.test(facts.compression ?? facts.driver) ? 4 : 0;
    for (const [index, want] of facts.bands.entries()) {
      const got = info.bands[index];
      expect(got).toMatchObject({ dtype: want.dtype, nodata: want.nodata, valid: want.valid });
      if (/netCDF|HDF4/.test(facts.driver))
        expect([got.scale, got.offset].map(Math.fround)).toEqual([want.scale, want.offset].map(Math.fround));
      for (const key of ["min", "max", "mean"]) {
        if (want[key] === null || want[key] === undefined) expect(got[key]).toBeNull();
        else expect(Math.abs(got[key] - want[key]), key).toBeLessThanOrEqual(slack + 1e-8 * Math.abs(want[key]));
      }
      for (const [x, y, value] of want.pixels ?? []) {
        const [stored] = await readBand(raster.layout, index, { x, y, width: 1, height: 1 });
        if (value === "nan") expect(stored).toBeNaN();
        else expect(Math.abs(stored - value)).toBeLessThanOrEqual(slack + 1e-8 * Math.abs(value));
      }
    }
  });
});
