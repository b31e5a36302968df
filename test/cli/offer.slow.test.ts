import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, cleanEnv } from "../support/cli.ts";
import { describeWithPython, makeRaster, scratch } from "../support/files.ts";

/** Python's standard library can give a program a terminal, and Node's cannot. */
const ON_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

describeWithPython("a runtime that is needed and absent", (python) => {
  async function answering(input) {
    const [cwd, cache] = [scratch(), scratch()];
    for (const name of ["a.tif", "b.tif"])
      await makeRaster(join(cwd, name), [[1, 2, 3, 4]], { width: 2, type: "uint8" });
    const call = [
      "tool",
      "segment_objects",
      "--image_path",
      "*.tif",
      "--boxes",
      "[[0,0,2,2]]",
      "--model",
      "dinov2-small",
    ];
    const env = cleanEnv({ EARTH_AGENT_CACHE: cache, HF_HUB_OFFLINE: "1" });
    const { stdout } = spawnSync(python, ["-c", ON_TERMINAL, process.execPath, BIN, ...call], {
      cwd,
      env,
      input,
      encoding: "utf8",
    });
    expect(stdout.match(/Install it with npm/g)).toHaveLength(1);
    return { stdout, cache };
  }

  test("is offered once, and a refusal installs nothing", async () => {
    const { stdout, cache } = await answering("\n");
    expect(stdout).toMatch(/earth-agent setup vision/);
    expect(readdirSync(cache)).toEqual([]);
  });

  test("is installed on a yes, and the call goes on to the weights", { timeout: 300_000 }, async () => {
    expect((await answering("y\n")).stdout).toMatch(/HF_HUB_OFFLINE is set/);
  });
});
