import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openRaster } from "../../src/raster/open.ts";
import { readBand } from "../../src/raster/read.ts";
import { describeWithPython, ROOT, scratch } from "../support/files.ts";

describeWithPython("chunked NetCDF", (python) => {
  test("every kind of chunk gives what the NetCDF library reads, and ordinary ones are read directly", async () => {
    const folder = scratch();
    const script = join(ROOT, "test", "python", "chunked_files.py");
    const wanted = JSON.parse(execFileSync(python, [script, folder], { maxBuffer: 1 << 26 }));
    const direct = [];
    for (const [name, steps] of Object.entries(wanted)) {
      const { layout } = await openRaster(join(folder, `chunks.nc:${name}`));
      if (layout.slicing.variable.deflated) direct.push(name);
      for (const step of [0, 19, 20, 63, 64, 94, 99, 128, 149]) {
        const read = async (window) => [...(await readBand(layout, step, window))];
        expect(await read({ x: 0, y: 0, width: 9, height: 7 }), `${name} ${step}`).toEqual(steps[step]);
        expect(await read({ x: 3, y: 5, width: 4, height: 1 })).toEqual(steps[step].slice(48, 52));
      }
    }
    expect(direct).toEqual(["floats", "small", "deep", "unshuffled", "bytes", "unfinished"]);
  });
});
