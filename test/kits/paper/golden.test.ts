import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { sameGrid, sameSize } from "../../../src/core/grid.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { openToolbox } from "../../../src/kits/open.ts";
import { describeShared, ROOT, readJson, readRaster, SHARED, scratch } from "../../support/files.ts";

const GOLDEN = join(ROOT, "test", "golden");
const listed = readJson(GOLDEN, "cases.json");
const cases = listed.flatMap((each) =>
  (each.profile === "both" ? ["standard", "earthbench"] : [each.profile]).map((profile) => ({ ...each, profile })),
);

const close = (got, want, { atol, rtol }) => Math.abs(got - want) <= atol + rtol * Math.abs(want);

/** `got`, with whatever is within tolerance replaced by what is wanted, so that a failure shows only real differences. */
function snapped(got, want, tolerance) {
  if (want === "<path>" && typeof got === "string") return want;
  if (typeof got === "number" && typeof want === "number") return close(got, want, tolerance) ? want : got;
  if (Array.isArray(got)) return got.map((item, index) => snapped(item, want?.[index], tolerance));
  if (got === null || typeof got !== "object") return got;
  return Object.fromEntries(Object.entries(got).map(([key, item]) => [key, snapped(item, want?.[key], tolerance)]));
}

async function expectSameRaster(path, file, profile, tolerance) {
  const [got, want] = [await readRaster(path), await readRaster(join(GOLDEN, file))];
  expect(got.format === "GeoTIFF" ? await sameGrid(got.grid, want.grid) : sameSize(got.grid, want.grid), "grid").toBe(
    true,
  );
  expect(got.bands.length).toBe(want.bands.length);
  if (profile === "earthbench") expect(got.bands[0].nodata).toBe(want.bands[0].nodata);
  const pixels = ({ values, bands }) =>
    values.map((band) =>
      band.map((value) =>
        Number.isFinite(value) && value !== bands[0].nodata ? value : profile === "earthbench" ? `${value}` : null,
      ),
    );
  const [actual, expected] = [pixels(got), pixels(want)];
  const differences = snapped(actual, expected, tolerance).flatMap((band, index) =>
    band.flatMap((value, pixel) =>
      value === expected[index][pixel] ? [] : [{ band: index, pixel, value, want: expected[index][pixel] }],
    ),
  );
  expect(differences.slice(0, 3), `${differences.length} pixels differ`).toEqual([]);
}

test("all 538 golden cases run", () => {
  expect(new Set(cases.map(({ id }) => id)).size).toBe(538);
});

describe.each([
  ["whole images on the calling thread", new Engine({ workers: 0 })],
  ["16-pixel windows on two workers", new Engine({ workers: 2, inlinePixels: 0, windowSide: 16 })],
])("golden cases, %s", (_, engine) => {
  afterAll(() => engine.close());
  test.each(cases)("$id as $profile", async ({ tool, args, profile, expect: want }) => {
    const outcome = await openToolbox({ data: [GOLDEN], out: scratch(), profile, engine }).call(tool, args);
    if (want.error) {
      expect(outcome.ok).toBe(false);
      expect(["internal", "unknown_tool", "bad_formula"]).not.toContain(outcome.error.code);
      return;
    }
    expect(outcome.error).toBeUndefined();
    if ("value" in want) expect(snapped(outcome.value, want.value, want)).toEqual(want.value);
    expect(outcome.outputs).toHaveLength(want.rasters?.length ?? 0);
    for (const [index, { file }] of (want.rasters ?? []).entries())
      await expectSameRaster(outcome.outputs[index], file, profile, want);
  });
});

describeShared("the numeric steps of Earth-Bench", () => {
  test.each(["standard", "earthbench"])("all 170 give the recorded output as %s", async (profile) => {
    const steps = readJson(SHARED, "earth-bench", "numeric-steps.json");
    const toolbox = openToolbox({ out: scratch(), profile });
    const wrong = [];
    for (const { question, tool, args, output, tolerance } of steps) {
      const { value, error } = await toolbox.call(tool, args);
      if (!isDeepStrictEqual(snapped(value, output, { atol: tolerance, rtol: 0 }), output))
        wrong.push({ question, tool, output, value, error });
    }
    expect(steps).toHaveLength(170);
    expect(wrong).toEqual([]);
  });
});
