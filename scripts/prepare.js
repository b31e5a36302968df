// npm runs this after a plain install in a clone, before packing, and twice for an install from git.
// It makes dist/ whole, type declarations included, and repeats no step that is up to date.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// Standard output is npm's, and with --json must hold nothing else.
const run = (...args) => execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });

if (!existsSync("node_modules/tsdown")) {
  console.error('Building earth-agent needs its development dependencies. Run "npm ci" first.');
  process.exit(1);
}
run("scripts/build.js", "--if-stale");
if (!existsSync("dist/types/index.d.ts")) run("node_modules/typescript/bin/tsc");
