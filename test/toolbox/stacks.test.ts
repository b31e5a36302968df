import { expect, test } from "vitest";
import { workbench } from "../support/tools.ts";

test("one file of several bands cannot stand for two of them, and the refusal names the way that works", async () => {
  const { put, toolbox, bands } = workbench();
  await put("stack.tif", [[0.1], [0.3]]);
  const { error } = await toolbox.call("calculate_batch_ndvi", {
    input_nir_paths: ["stack.tif"],
    input_red_paths: ["stack.tif"],
  });
  expect(error.message).toMatch(/stack\.tif has 2 bands.*spectral_index.*band_numbers/);
  const args = { scene_path: "stack.tif", index: "ndvi", band_numbers: { red: 1, nir: 2 } };
  expect((await bands("spectral_index", args))[0][0]).toBeCloseTo(0.5, 6);
});
