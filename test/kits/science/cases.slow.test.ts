import { join } from "node:path";
import { expect, test } from "vitest";
import { describeShared, HAS_SHARED, readJson, readRaster, SHARED } from "../../support/files.ts";
import { workbench } from "../../support/tools.ts";

const FOLDER = join(SHARED, "science");

function expectValue(got, want, tolerance, label) {
  const { rtol = 0, atol = 0 } = tolerance;
  if (typeof want === "number") expect(Math.abs(got - want), label).toBeLessThanOrEqual(atol + rtol * Math.abs(want));
  else for (const [key, part] of Object.entries(want)) expectValue(got[key], part, tolerance, `${label}.${key}`);
  if (Array.isArray(want)) expect(got, label).toHaveLength(want.length);
}

async function expectRaster(path, { file, band, atol = 0, share, agreement, empty = 0 }) {
  const [got, want] = [await readRaster(path), await readRaster(join(FOLDER, file))];
  expect([got.grid.width, got.grid.height, got.bands.length]).toEqual([
    want.grid.width,
    want.grid.height,
    want.bands.length,
  ]);
  const [ours, theirs] = [got, want].map(({ values, bands }) =>
    values[band - 1].map((value) => (value === bands[band - 1].nodata ? Number.NaN : value)),
  );
  const shareOf = (isValid, passes) => {
    const pixels = [...theirs.keys()].filter((at) => Number.isNaN(theirs[at]) !== isValid);
    return pixels.length === 0 ? 1 : pixels.filter(passes).length / pixels.length;
  };
  expect(shareOf(true, (at) => Math.abs(ours[at] - theirs[at]) <= atol)).toBeGreaterThanOrEqual(share ?? agreement);
  expect(shareOf(false, (at) => Number.isNaN(ours[at]))).toBeGreaterThanOrEqual(empty);
}

describeShared("the science tools, against independent implementations", () => {
  test.each(HAS_SHARED ? readJson(FOLDER, "cases.json") : [])("$id", async ({ id, tool, args, expect: wanted }) => {
    const placed = JSON.parse(JSON.stringify(args).replaceAll('"inputs/', '"science/inputs/'));
    const { value, outputs } = await workbench({ data: SHARED }).call(tool, placed);
    if (wanted.raster) await expectRaster(outputs[0], wanted.raster);
    else expectValue(value, wanted.value, wanted, id);
  });
});
