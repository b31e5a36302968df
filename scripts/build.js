// Compiles the WebAssembly modules, bundles the sources and writes the type declarations into dist/.
// With --if-stale it does nothing when dist/ is newer than every source.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const STAMP = "dist/.built";
const sources = readdirSync("src", { recursive: true }).map((name) => join("src", name));

function isFresh() {
  const inputs = [...sources, "package.json", "scripts/build.js"];
  return existsSync(STAMP) && inputs.every((path) => statSync(path).mtimeMs <= statSync(STAMP).mtimeMs);
}

async function compileWasm(source, name) {
  // The compiler is most of the build's time, and its inputs rarely change.
  const folder = dirname(source);
  const hash = createHash("sha256");
  for (const path of ["package.json", "scripts/build.js", ...sources.filter((path) => dirname(path) === join(folder))])
    hash.update(readFileSync(path));
  const cached = `node_modules/.cache/earth-agent/${name}-${hash.digest("hex")}.wasm`;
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
    // Less text to parse at start-up. Names stay, for stack traces.
    minify: { mangle: false },
  };
  // Loading these file by file would cost more than the rest of start-up.
  const deps = {
    alwaysBundle: [/^zod/, "commander", "@cogeotiff/core", "picomatch", "fastest-levenshtein", "fast-xml-parser"],
    onlyBundle: false,
  };
  await build({ ...shared, deps, entry: { index: "src/index.ts", cli: "src/cli/main.ts" } });
  // A worker is one file of its own, so that it starts quickly.
  await build({ ...shared, deps, entry: { worker: "src/engine/worker.ts" } });
  const kernels = sources.filter((path) => path.endsWith(".kernel.ts"));
  await build({ ...shared, deps, entry: Object.fromEntries(kernels.map((path) => [basename(path, ".ts"), path])) });
}

if (!(process.argv.includes("--if-stale") && isFresh())) {
  rmSync("dist", { recursive: true, force: true });
  await compileWasm("src/raster/wasm/codecs.ts", "codecs");
  await compileWasm("src/engine/wasm/index.ts", "operations");
  await bundle();
  if (!process.argv.includes("--if-stale")) {
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
  }
  writeFileSync(STAMP, "");
}
