import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openToolbox } from "../../dist/index.js";
import { ROOT, readJson, scratch } from "../support/files.ts";

test("the real value of every golden call fits the type that its arguments give", async () => {
  const data = join(ROOT, "test", "golden");
  const listed = new Set(
    openToolbox()
      .tools()
      .map(({ name }) => name),
  );
  const lines = [`import type { ToolValue } from ${JSON.stringify(join(ROOT, "src", "library", "typed.ts"))};`];
  for (const [at, { tool, args, profile }] of readJson(data, "cases.json").entries()) {
    const options = { data, out: scratch(), workers: 0, profile: profile === "both" ? "standard" : profile };
    const { ok, value } = await openToolbox(options).call(tool, args);
    if (ok && listed.has(tool))
      lines.push(`export const v${at}: ToolValue<"${tool}", ${JSON.stringify(args)}> = ${JSON.stringify(value)};`);
  }
  expect(lines.length).toBeGreaterThan(400);
  const file = join(scratch(), "values.ts");
  writeFileSync(file, lines.join("\n"));
  const flags = "--noEmit --strict --skipLibCheck --module preserve --target es2023 --allowImportingTsExtensions".split(
    " ",
  );
  const compiler = join(ROOT, "node_modules", "typescript", "bin", "tsc");
  const { stdout, status } = spawnSync(process.execPath, [compiler, ...flags, file], { cwd: ROOT, encoding: "utf8" });
  const named = stdout.replace(/^.*values\.ts\((\d+),\d+\)/gm, (_, line) => lines[line - 1].slice(0, 160));
  expect([named, status]).toEqual(["", 0]);
}, 240_000);
