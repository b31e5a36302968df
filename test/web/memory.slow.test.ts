import { join } from "node:path";
import { queryObjects } from "node:v8";
import { expect, onTestFinished, test } from "vitest";
import { Engine } from "../../src/engine/engine.ts";
import { Run } from "../../src/run/run.ts";
import { Toolbox } from "../../src/toolbox/call/toolbox.ts";
import { Library } from "../../src/web/library.ts";
import { Runs } from "../../src/web/runs.ts";
import { makeRaster, scratch } from "../support/files.ts";

test("the web server holds nothing of a run that has ended", async () => {
  const folder = scratch();
  await makeRaster(join(folder, "a.tif"), [[1, 2]]);
  const runs = new Runs(new Library([folder], scratch()), new Engine({ workers: 0 }), { model: "none" });
  onTestFinished(() => runs.close());
  async function aliveAfter(count) {
    for (let made = 0; made < count; made++) {
      const id = await runs.call("query", { expression: 'files("a.tif") + 1' }, { folder });
      while (runs.view(id).status === "running") await runs.changed(id);
      expect(runs.view(id).status).toBe("answered");
    }
    // Each count collects the garbage first.
    return [Run, Toolbox, AbortController].map((kind) => queryObjects(kind, { format: "count" }));
  }
  const few = await aliveAfter(2);
  const grown = (await aliveAfter(12)).map((count, at) => count - few[at]);
  expect(Math.max(...grown)).toBeLessThan(3);
});
