import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { describeShared, ROOT, SHARED, scratch } from "../support/files.ts";

const page = readFileSync(join(ROOT, "docs", "tutorial.md"), "utf8");
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);
const linesOf = (language) => blocks(language).flatMap((text) => text.split("\n").filter(Boolean));
const rounded = (text) => text.replace(/(\.\d{6})\d+/g, "$1");

describeShared("the tutorial", () => {
  test("its commands give what it shows", async () => {
    const cwd = scratch();
    mkdirSync(join(cwd, "scene"));
    execFileSync("tar", ["cf", "scene/bundle.tar", "-C", join(SHARED, "samples", "landsat8-c2l2-colombia"), "."], {
      cwd,
    });
    writeFileSync(join(cwd, "scene", "zones.geojson"), blocks("json")[0]);
    let printed = "";
    for (const line of linesOf("sh")) {
      const words = line.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^(['"])(.*)\1$/, "$2"));
      const { code, stdout, stderr } = await cli(words.slice(1), { cwd });
      expect([code, /Warning/.test(stdout + stderr)], stderr).toEqual([0, false]);
      printed += stdout + stderr;
    }
    printed += readFileSync(join(cwd, "earth-agent-out", "heat.csv"), "utf8");
    for (const line of linesOf("text")) expect(rounded(printed)).toContain(rounded(line));
    expect(existsSync(join(cwd, "earth-agent-out", "heat.png"))).toBe(true);
  });
});
