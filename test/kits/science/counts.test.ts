import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Engine } from "../../../src/engine/engine.ts";
import { expectClose, randomNumbers, workbench } from "../../support/tools.ts";

const utm = (side, x = 500000, y = 4400000) => ({ geotransform: [x, side, 0, y, 0, -side], crs: { epsg: 32633 } });
const totalOf = (values) => values.filter(Number.isFinite).reduce((a, b) => a + b, 0);
const filled = (length, value) => Array.from({ length }, (_, at) => (typeof value === "number" ? value : value(at)));

describe("resampling by area", () => {
  test("sum keeps the total on any grid that holds the source", async () => {
    const { put, bands } = workbench({ engine: new Engine({ workers: 0, windowSide: 16 }) });
    const random = randomNumbers(1);
    const people = filled(400, (at) => (at % 37 ? Math.floor(100 * random()) : Number.NaN));
    await put("people.tif", people, { width: 20, place: utm(100) });
    const grids = fc.record({ side: fc.integer({ min: 60, max: 900 }), degrees: fc.integer({ min: 0, max: 359 }) });
    let count = 0;
    await fc.assert(
      fc.asyncProperty(grids, async ({ side, degrees }) => {
        const width = Math.ceil(3000 / side);
        const [c, s] = [Math.cos, Math.sin].map((of) => side * of((degrees * Math.PI) / 180));
        const geotransform = [501000 - ((c + s) * width) / 2, c, s, 4399000 - ((s - c) * width) / 2, s, -c];
        const reference_path = `grid${count++}.tif`;
        await put(reference_path, filled(width ** 2, 0), { width, place: { geotransform, crs: { epsg: 32633 } } });
        const [moved] = await bands("align_raster", { raster_path: "people.tif", reference_path, resampling: "sum" });
        expectClose(totalOf(moved), totalOf(people), 1e-6);
      }),
      { seed: 1, numRuns: 12 },
    );
    const args = { raster_path: "people.tif", crs: "EPSG:4326", resolution: 0.0003, resampling: "sum" };
    expectClose(totalOf((await bands("reproject_raster", args))[0]), totalOf(people), 1e-5);
  });

  test("a pixel across the seam of a world map takes both its sides, and nothing between", async () => {
    const { put, bands } = workbench();
    const world = (west, side) => ({ geotransform: [west, side, 0, 90, 0, -side], crs: { epsg: 4326 } });
    await put("a.tif", filled(36 * 18, 1), { width: 36, place: world(0, 10) });
    await put("b.tif", filled(12 * 6, 0), { width: 12, place: world(-195, 30) });
    const [moved] = await bands("align_raster", { raster_path: "a.tif", reference_path: "b.tif", resampling: "sum" });
    expectClose(moved, filled(72, 9), 1e-6);
  });

  test("mode breaks ties downwards, and fraction is of the valid area", async () => {
    const { put, bands, toolbox } = workbench();
    await put("cover.tif", [7, 3, 7, 7, 9, 9, 3, 7, 3, 9, 9, 9], { width: 6, type: "uint8", nodata: 9 });
    await put("grid.tif", [0, 0, 0], { place: utm(60) });
    const args = { raster_path: "cover.tif", reference_path: "grid.tif" };
    expect(await bands("align_raster", { ...args, resampling: "mode" })).toEqual([[3, 7, 9]]);
    const shares = await bands("align_raster", { ...args, resampling: "fraction", values: [7] });
    expectClose(shares, [0.5, 2 / 3, Number.NaN], 1e-6);
    expect((await toolbox.call("align_raster", { ...args, values: [7] })).error.message).toMatch(/fraction/);
  });
});

describe("a grid of counts under a finer mask", async () => {
  const { put, call } = workbench();
  for (const name of ["people.tif", "exposure.tif", "pop_density.tif"])
    await put(name, [100, 200, 300, 400], { width: 2, place: utm(300) });
  await put(
    "flood.tif",
    filled(400, (at) => Number(at % 20 < 5)),
    { width: 20, type: "uint8" },
  );
  for (const day of [1, 2])
    await put(
      `water_2020-01-0${day}.tif`,
      filled(400, (at) => Number(at % 20 < 5 && at % 2 === day - 1)),
      { width: 20, type: "uint8" },
    );
  const ask = (expression) => call("query", { expression });

  test.each([
    "people.where(flood == 1).sum(space)",
    "(people * flood).sum(space)",
    "people.where(water > 0).max(time).sum(space)",
    "where(flood > 0, people, 0).sum(space)",
    '(exposure.on(flood, "sum") * flood).sum(space)',
    '(people * flood.on(people, "fraction")).sum(space)',
  ])("%s counts each person once", async (expression) => {
    const { value, warnings } = await ask(expression);
    expectClose(value, 200, 1e-6);
    expect(warnings).toEqual([]);
  });

  test("a map of those exposed keeps their total, and other statistics see the values as they are", async () => {
    const { id } = await ask("people.where(flood == 1)");
    expectClose((await ask(`$${id}.sum(space)`)).value, 200, 1e-6);
    expect((await ask("people.where(flood == 1).max(space)")).value).toBe(300);
  });

  test("a changed total draws a warning", async () => {
    const align = (raster_path) => call("align_raster", { raster_path, reference_path: "flood.tif" });
    expect((await align("people.tif")).warnings.join()).toMatch(/100 times too high/);
    expect((await align("pop_density.tif")).warnings).toEqual([]);
    expect((await ask('people.on(flood, "bilinear").sum(space)')).warnings.join()).toMatch(/100 times too high/);
    expect((await ask("(exposure * flood).sum(space)")).warnings.join()).toMatch(/If it holds counts.*100 times/);
  });
});
