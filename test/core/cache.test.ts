import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { inCache } from "../../src/core/cache.ts";
import { cli } from "../support/cli.ts";
import { scratch } from "../support/files.ts";
import { workbench } from "../support/tools.ts";

/** Files of 1,000 bytes, with the hours since each was used. */
function filledCache() {
  const folder = scratch();
  const ages = {
    "blocks/v1/old/0-10": 9,
    "blocks/v1/old/10-20": 8,
    "converted/v1/older.tif": 20,
    "converted/v1/recent.tif": 2,
    "unpacked/v1/in-use": 0,
    "hub/model": 99,
    "thesis.txt": 99,
  };
  for (const [name, hours] of Object.entries(ages)) {
    const [path, time] = [join(folder, name), Date.now() / 1000 - 3600 * hours];
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "x".repeat(1000));
    for (const each of [path, dirname(path)]) utimesSync(each, time, time);
  }
  const left = () =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name }) => name)
      .sort();
  return { folder, left };
}

test.for([
  [2.5e-6, 1, ["in-use", "model", "recent.tif", "thesis.txt"]],
  [0, 2, ["in-use", "model", "thesis.txt"]],
])("a call that used a cache over its limit of %d GB drops the stalest entries", async ([gigabytes, turn, kept]) => {
  const { folder, left } = filledCache();
  vi.stubEnv("EARTH_AGENT_CACHE", folder).stubEnv("EARTH_AGENT_CACHE_GB", String(gigabytes));
  // The cache is trimmed at most once a minute.
  vi.setSystemTime(Date.now() + turn * 70_000);
  onTestFinished(() => vi.unstubAllEnvs().useRealTimers());
  inCache("blocks");
  await workbench().call("mean", { x: [1] });
  expect(left()).toEqual(kept);
});

test("cache clear keeps the models unless told, and never touches other files", async () => {
  const { folder, left } = filledCache();
  const run = async (...args) =>
    (await cli(["cache", ...args, "--json"], { env: { EARTH_AGENT_CACHE: folder } })).json();
  expect((await run()).parts).toContainEqual({ part: "blocks", bytes: 2000 });
  expect([(await run("clear")).freed, left()]).toEqual([5000, ["model", "thesis.txt"]]);
  expect([(await run("clear", "--all")).freed, left()]).toEqual([1000, ["thesis.txt"]]);
});
