// `npm run bench`: finds or makes a Python with the peers installed, then hands over to speed/compare.py.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "tsdown";

const windows = process.platform === "win32";

function run(command, args) {
  const { status, error } = spawnSync(command, args, { stdio: "inherit" });
  if (error) console.error(`${command} could not be started. The benchmark's peers need Python 3.11 or later.`);
  if (status !== 0) process.exit(status ?? 1);
}

function ownPython() {
  const python = join(".bench", "venv", windows ? "Scripts" : "bin", "python");
  const wanted = readFileSync("benchmarks/requirements.txt", "utf8");
  if (!existsSync(".bench/venv/ready") || readFileSync(".bench/venv/ready", "utf8") !== wanted) {
    run(windows ? "python" : "python3", ["-m", "venv", ".bench/venv"]);
    run(python, ["-m", "pip", "install", "--quiet", "-r", "benchmarks/requirements.txt"]);
    writeFileSync(".bench/venv/ready", wanted);
  }
  return python;
}

await build({
  config: false,
  entry: "benchmarks/speed/floor.js",
  outDir: ".bench/floor",
  platform: "node",
  dts: false,
  fixedExtension: false,
  logLevel: "error",
  deps: { alwaysBundle: ["@cogeotiff/core"], onlyBundle: false },
});
cpSync("dist/codecs.wasm", ".bench/floor/codecs.wasm");

run(process.env.EARTH_AGENT_PYTHON || ownPython(), [
  "benchmarks/speed/compare.py",
  "--node",
  process.execPath,
  ...process.argv.slice(2),
]);
