import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT, scratch } from "./files.ts";

/** Runs a seeded round of test/fuzz/run.js on some files, or on its built-in texts. */
export function expectCleanFuzz(rounds, ...files) {
  const env = { ...process.env, TMPDIR: scratch(), EARTH_AGENT_CACHE: scratch(), FUZZ_SECONDS: "40" };
  const { stdout } = spawnSync(process.execPath, [join(ROOT, "test", "fuzz", "run.js"), "1", rounds, ...files], {
    env,
  });
  const { faults, results, errors } = JSON.parse(stdout);
  expect(faults).toEqual([]);
  // Mutations that all failed, or all passed, would reach little of a parser.
  expect(Math.min(results, errors)).toBeGreaterThan((results + errors) / 10);
}
