// Imports, those of types too, point down this list only. Rooms in one row do not import each other, and nor do kits.
// Biome checks for cycles.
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
  ["data", "networks"],
  ["engine"],
  ["sensors"],
  ["raster", "vector", "stats"],
  ["core"],
];

const root = process.argv[2] ?? "src";
const roomOf = (path) => relative(root, path).split(sep)[0];
const rowOf = (room) => ROWS.findIndex((row) => row.includes(room));
/** Such as `time` or `paper/index`. Undefined outside the kits, and for the files that gather them. */
function kitOf(path) {
  const [room, ...rest] = relative(root, dirname(path)).split(sep);
  return room === "kits" && rest.length > 0 ? rest.slice(0, rest[0] === "paper" ? 2 : 1).join("/") : undefined;
}

function faultOf(file, target) {
  const [room, other] = [file, target].map(roomOf);
  if (room !== other) return rowOf(other) <= rowOf(room) && `${room} may not use ${other}`;
  const [kit, used] = [file, target].map(kitOf);
  if (kit) {
    const mayUse = [kit, "common", ...(kit.startsWith("paper/") ? ["paper/common"] : [])];
    return (
      !mayUse.includes(used) &&
      !(kit === "paper" && used?.startsWith("paper/")) &&
      `the kit ${kit} may not use ${used ?? "the list of kits"}`
    );
  }
  const [part, wanted] = [file, target].map((path) => relative(root, path).split(sep)[1]);
  return room === "toolbox" && part === "declare" && wanted !== "declare" && `a declaration may not use ${wanted}`;
}

const problems = [];

for (const name of readdirSync(root, { recursive: true }).filter((entry) => /\.tsx?$/.test(entry))) {
  const file = join(root, name);
  const room = roomOf(file);
  if (rowOf(room) < 0) problems.push(`${file} is in no known room`);
  for (const [, specifier] of readFileSync(file, "utf8").matchAll(/(?:from |import ?\(?)"(\.[^"]*)"/g)) {
    const fault = faultOf(file, join(dirname(file), specifier));
    if (fault) problems.push(`${file} imports ${specifier}: ${fault}`);
  }
}

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
