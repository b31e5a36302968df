import { join } from "node:path";
import { expect, test } from "vitest";
import { describeShared, SHARED } from "../../support/files.ts";
import { expectClose, workbench } from "../../support/tools.ts";

describeShared("land_surface_temperature", () => {
  const on = (folder) => workbench({ data: join(SHARED, "samples", folder) });

  test("radiative transfer reproduces USGS's temperature on a humid scene, where the mono-window warns", async () => {
    const { call } = on("landsat8-c2l2-colombia");
    await call("land_surface_temperature", { scene_path: "." });
    expect((await call("query", { expression: "sqrt((($r1 - lst) ^ 2).mean(space))" })).value).toBeLessThan(0.3);
    const { warnings } = await call("land_surface_temperature", {
      scene_path: ".",
      method: "mono_window",
      water_vapour: 6.35,
    });
    expect(warnings.join()).toMatch(/too cold/);
  });

  test("asks for water vapour rather than guess it, and a query's lst is the tool's", async () => {
    const { call, toolbox } = on("landsat5-l1-amazon");
    const refusal = async (args) =>
      (await toolbox.call("land_surface_temperature", { scene_path: ".", ...args })).error.message;
    expect(await refusal({})).toMatch(/Give water_vapour/);
    expect(await refusal({ water_vapour: 35 })).toMatch(/millimetres.*3.5/);
    expect(await refusal({ transmittance: 0.7 })).toMatch(/all three/);
    expect(await refusal({ method: "split_window" })).toMatch(/bands 10 and 11/);
    const { id } = await call("land_surface_temperature", { scene_path: ".", water_vapour: 3.5 });
    const gap = await call("query", { expression: `abs($${id} - lst(water_vapour=3.5)).max(space)` });
    expectClose(gap.value, 0, 1e-4);
    expect((await call("query", { expression: "lst.mean(space)" })).cautions).toContain("atmosphere");
  });
});
