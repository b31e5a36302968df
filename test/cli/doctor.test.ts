import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { optionalFolder } from "../../src/core/optional.ts";
import { cli } from "../support/cli.ts";
import { makeRaster, scratch } from "../support/files.ts";

async function doctor(flags, env) {
  const result = await cli(["doctor", "--json", ...flags], { env: { EARTH_AGENT_CACHE: scratch(), ...env } });
  const { ok, checks } = result.json();
  const said = Object.fromEntries(checks.map(({ name, status, message }) => [name, `${status}: ${message}`]));
  return { ...result, ok, said };
}

test.concurrent("a fresh install passes, says how to add each optional part, and leaves nothing", async () => {
  const { code, stdout, cwd } = await cli(["doctor"], { env: { EARTH_AGENT_CACHE: scratch() } });
  expect([code, readdirSync(cwd)]).toEqual([0, []]);
  for (const name of ["node", "engine", "pictures", "out", "cache"]) expect(stdout).toMatch(RegExp(`ok +${name} `));
  for (const part of ["vision", "local-model", "queue"])
    expect(stdout).toMatch(RegExp(`absent +${part} .*earth-agent setup ${part}`));
});

test.concurrent("it counts the data and accepts a model that has its key, which it does not show", async () => {
  const data = scratch();
  await makeRaster(join(data, "2020", "a.TIF"), [[1]]);
  const { ok, said, stdout } = await doctor(["--data", data, "--model", "openai:gpt-5"], { OPENAI_API_KEY: "sk-abc" });
  expect([ok, said.data, said.model]).toEqual([
    true,
    expect.stringMatching(/^ok.* 1 raster /),
    expect.stringMatching(/^ok/),
  ]);
  expect(stdout).not.toContain("sk-abc");
});

test.concurrent("each fault is named with its fix, and none hides another", async () => {
  const [folder, cache] = [scratch(), scratch()];
  const [file, vision] = [join(folder, "file"), join(cache, "runtimes", basename(optionalFolder("vision")))];
  writeFileSync(file, "");
  writeFileSync(join(folder, "config.json"), "{}");
  writeFileSync(join(folder, "models.json"), '{"version": 2}');
  mkdirSync(vision, { recursive: true });
  writeFileSync(join(vision, "entry.mjs"), 'import "gone";');
  const flags = ["--data", join(folder, "none"), "--out", join(file, "out"), "--model", "anthropic:claude"];
  const env = { EARTH_AGENT_CONFIG: join(folder, "config.json"), EARTH_AGENT_CACHE: cache };
  const { code, ok, said } = await doctor([...flags, "--queue", "redis://localhost"], env);
  expect([code, ok]).toEqual([1, false]);
  for (const [name, pattern] of Object.entries({
    engine: /^ok/,
    configuration: /^failed.*models\.json is not valid: version/,
    model: /^failed.*Set ANTHROPIC_API_KEY/,
    vision: /^failed.*could not be loaded.*Delete /,
    workers: /^failed.*setup queue/,
    data: /^failed.*does not exist.*--data/,
    out: /^failed.*is a file.*--out/,
  }))
    expect(said[name], name).toMatch(pattern);
});

test.concurrent("a local model needs its runtime and a real file", async () => {
  const cache = scratch();
  const runtime = join(cache, "runtimes", basename(optionalFolder("local-model")));
  expect((await doctor(["--model", "local"])).said.model).toMatch(/^failed.*setup local-model/);
  mkdirSync(runtime, { recursive: true });
  writeFileSync(join(runtime, "entry.mjs"), "");
  const { said } = await doctor(["--model", `local:${join(runtime, "entry.mjs")}`], { EARTH_AGENT_CACHE: cache });
  expect(said.model).toMatch(/^failed.*not a GGUF file/);
});
