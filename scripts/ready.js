// Installs the dependencies if they are missing or out of date, then builds if a source has changed.
// It lets `npm start` and `npm test` work alone in a fresh clone. Standard output is left for what follows.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  run("npm ci --include=dev --ignore-scripts --no-audit --no-fund");
}
run(`"${process.execPath}" scripts/build.js --if-stale`);
