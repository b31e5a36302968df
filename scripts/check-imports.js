// Imports point down this list only, and rooms in one row do not import each other. Biome checks for cycles.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

const ROWS = [
  ["index.ts"],
  ["cli"],
  ["library"],
  ["web", "mcp"],
  ["bench"],
  ["report", "agent"],
  ["run"],
  ["kits"],
  ["toolbox"],
  ["query", "vision", "render", "catalog", "synthetic"],
  ["data"],
  ["engine"],
  ["sensors"],
  ["raster", "vector", "stats"],
  ["core"],
];

const root = process.argv[2] ?? "src";
const roomOf = (path) => relative(root, path).split(sep)[0];
const rowOf = (room) => ROWS.findIndex((row) => row.includes(room));
const problems = [];

for (const name of readdirSync(root, { recursive: true }).filter((entry) => /\.tsx?$/.test(entry))) {
  const file = join(root, name);
  const room = roomOf(file);
  if (rowOf(room) < 0) problems.push(`${file} is in no known room`);
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]*)"/g)) {
    const target = roomOf(join(dirname(file), specifier));
    if (target !== room && rowOf(target) <= rowOf(room))
      problems.push(`${file} imports ${specifier}: ${room} may not use ${target}`);
  }
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
