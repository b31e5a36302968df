import { join } from "node:path";
import { expect, test } from "vitest";
import { openToolbox } from "../../src/kits/open.ts";
import { makeRaster, scratch } from "../support/files.ts";

async function queryOn(place) {
  const data = scratch();
  const values = [3, 1, 9, 1, Number.NaN, 7];
  await makeRaster(join(data, "pr_2020-01-01.tif"), [values], { width: 3, bands: [{ unit: "mm" }], ...place });
  const toolbox = openToolbox({ data: [data], out: scratch() });
  return (expression) => toolbox.call("query", { expression });
}

test("the highest and lowest pixels are found by their centres, also within an area", async () => {
  const query = await queryOn({ place: { geotransform: [260, 1, 0, 1, 0, -1], crs: { epsg: 4326 } } });
  expect(await query("pr.argmax(space)")).toMatchObject({
    value: { label: "0.50000° N, 97.50000° W", value: 9 },
    pixels: { valid: 5, total: 6 },
    warnings: [],
  });
  const south = await query("pr.within(box(-100, -1, -97, 0)).argmax(space)");
  expect(south.value).toEqual({ label: "0.50000° S, 97.50000° W", value: 7 });
  expect(await query("pr.argmin(space)")).toMatchObject({
    value: { label: "0.50000° N, 98.50000° W", value: 1 },
    warnings: [expect.stringContaining("2 pixels hold that value")],
  });
  expect((await query("pr.where(pr > 10).argmax(space)")).value).toEqual({ label: null, value: null });
});

test("a mean weighted by areas has the unit of its values", async () => {
  const query = await queryOn({});
  const { value, unit } = await query("a = (pr > 5).area(space); (pr.max(space) * a + pr.min(space) * a) / (a + a)");
  expect([value, unit]).toEqual([expect.closeTo(5), "mm"]);
});
