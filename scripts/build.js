// Compiles the WebAssembly modules, bundles the sources and writes the type declarations into dist/.
// With --if-stale it does nothing when dist/ is newer than every source.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { quickStart } from "./quick-start.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const STAMP = "dist/.built";
const sources = readdirSync("src", { recursive: true }).map((name) => join("src", name));

function isFresh() {
  const inputs = [...sources, "package.json", "scripts/build.js", "scripts/quick-start.js"];
  return existsSync(STAMP) && inputs.every((path) => statSync(path).mtimeMs <= statSync(STAMP).mtimeMs);
}

/** Where the result of a slow step is kept for as long as the files in its folder stay the same. */
function cachePath(name, folder, ...others) {
  const hash = createHash("sha256");
  const own = sources.filter((path) => dirname(path) === join(folder));
  for (const path of ["package.json", "scripts/build.js", ...others, ...own]) hash.update(readFileSync(path));
  return `node_modules/.cache/earth-agent/${name}-${hash.digest("hex")}`;
}

async function compileWasm(source, name) {
  const cached = `${cachePath(name, dirname(source))}.wasm`;
  if (!existsSync(cached)) await runCompiler(source, cached);
  cpSync(cached, `dist/${name}.wasm`);
}

async function runCompiler(source, target) {
  const { default: asc } = await import("assemblyscript/asc");
  const options = ["-O3", "--runtime", "stub", "--noAssert", "--enable", "simd", "--use", "abort="];
  const { error, stderr } = await asc.main([source, "-o", target, ...options]);
  if (error) throw new Error(stderr.toString());
}

async function bundle() {
  const { build } = await import("tsdown");
  const shared = {
    config: false,
    platform: "node",
    target: "node20",
    clean: false,
    dts: false,
    fixedExtension: false,
    logLevel: "warn",
    // Names and lines stay, since Node prints the line on which an uncaught error was made.
    minify: { mangle: false, codegen: { removeWhitespace: false } },
    // Comments with the sources' paths would make builds in two places differ.
    inputOptions: { experimental: { attachDebugInfo: "none" } },
  };
  // Loading these file by file would cost more than the rest of start-up.
  const deps = {
    alwaysBundle: [
      /^zod/,
      /^d3-/,
      "internmap",
      /^@stdlib/,
      "commander",
      "@cogeotiff/core",
      "picomatch",
      "fastest-levenshtein",
      "fast-xml-parser",
    ],
    onlyBundle: false,
  };
  await build({ ...shared, ...quickStart, deps, entry: { index: "src/index.ts", cli: "src/cli/main.ts" } });
  // A worker is one CommonJS file of its own, so that it starts quickly.
  await build({
    ...shared,
    deps,
    format: "cjs",
    entry: { worker: "src/engine/worker.ts" },
    checks: { legacyCjs: false },
  });
  const kernels = sources.filter((path) => path.endsWith(".kernel.ts"));
  await build({ ...shared, deps, entry: Object.fromEntries(kernels.map((path) => [basename(path, ".ts"), path])) });
}

/** The web app's page, script and styles, with their libraries. Of the other rooms it may use only types. */
async function bundleClient() {
  const folder = "src/web/client";
  const cached = cachePath("client", folder, "package-lock.json");
  if (!existsSync(`${cached}/index.html`)) {
    const { build } = await import("tsdown");
    await build({
      config: false,
      platform: "browser",
      target: "es2022",
      entry: { app: `${folder}/main.tsx` },
      outDir: cached,
      clean: false,
      dts: false,
      minify: true,
      logLevel: "warn",
      deps: { alwaysBundle: [/./], onlyBundle: false },
      outputOptions: { codeSplitting: false },
    });
    const styles = [
      "node_modules/ol/ol.css",
      ...sources.filter((path) => dirname(path) === join(folder) && path.endsWith(".css")).sort(),
    ];
    writeFileSync(`${cached}/app.css`, styles.map((path) => readFileSync(path, "utf8")).join("\n"));
    const licences = [
      "ol/LICENSE.md",
      "preact/LICENSE",
      "rbush/LICENSE",
      "quickselect/LICENSE",
      "marked/LICENSE",
      "proj4/LICENSE.md",
      "mgrs/license.md",
      "wkt-parser/LICENSE.md",
    ];
    writeFileSync(
      `${cached}/licences.txt`,
      licences.map((path) => `${dirname(path)}\n\n${readFileSync(`node_modules/${path}`, "utf8")}`).join("\n\n"),
    );
    for (const name of ["icon.svg", "index.html"]) cpSync(`${folder}/${name}`, `${cached}/${name}`);
  }
  cpSync(cached, "dist/web", { recursive: true });
}

if (!(process.argv.includes("--if-stale") && isFresh())) {
  rmSync("dist", { recursive: true, force: true });
  await compileWasm("src/raster/wasm/codecs.ts", "codecs");
  await compileWasm("src/engine/wasm/index.ts", "operations");
  await compileWasm("src/data/reduce/wasm/pairs.ts", "pairs");
  await compileWasm("src/stats/series/wasm/whittaker.ts", "whittaker");
  await compileWasm("src/stats/series/wasm/seasons.ts", "seasons");
  await compileWasm("src/stats/classes/wasm/forest.ts", "forest");
  await bundle();
  await bundleClient();
  if (!process.argv.includes("--if-stale")) {
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
  }
  writeFileSync(STAMP, "");
}
