// The tools' declarations, for the scripts that generate files from them.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "tsdown";

/** Gives each tool the place of its `defineTool`, by which the type checker can find it. */
const notePlaces = {
  name: "note-places",
  transform: {
    order: "pre",
    filter: { id: /src.kits.*\.ts$/ },
    handler: (code, file) =>
      code.replace(/\bdefineTool\(\{/g, (call, offset) => `${call} place: ${JSON.stringify({ file, offset })},`),
  },
};

/** They are TypeScript and not all public, so they are bundled apart from dist/. */
export async function loadDeclarations() {
  mkdirSync("node_modules/.cache", { recursive: true });
  const outDir = mkdtempSync("node_modules/.cache/reference-");
  const entry = { kits: "src/kits/all.ts", schema: "src/toolbox/declare/schema.ts" };
  try {
    const plain = { config: false, platform: "node", dts: false, fixedExtension: true, logLevel: "error" };
    await build({ ...plain, entry, outDir, plugins: [notePlaces] });
    const modules = Object.keys(entry).map((name) => import(pathToFileURL(join(outDir, `${name}.mjs`)).href));
    return Object.assign({}, ...(await Promise.all(modules)));
  } finally {
    rmSync(outDir, { recursive: true });
  }
}

/** `npm run check` formats every file, so a generated one must already be as the formatter leaves it. */
export function formatted(path, input) {
  const command = ["node_modules/@biomejs/biome/bin/biome", "format", `--stdin-file-path=${path}`];
  return execFileSync(process.execPath, command, { input, encoding: "utf8" });
}
