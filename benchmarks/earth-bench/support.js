import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const BIN = fileURLToPath(new URL("../../bin/earth-agent.js", import.meta.url));

export const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), "utf8"));

export async function bench(...args) {
  const { stdout } = await promisify(execFile)(process.execPath, [BIN, "bench", ...args, "--json"], { maxBuffer: 1e8 });
  return JSON.parse(stdout);
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "earth-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The outcome of each call of one question of a run. */
export function outcomesOf(run, id) {
  const record = readFileSync(join(run, readJson(run, "results", `${id}.json`).run, "run.jsonl"), "utf8");
  const events = record.trim().split("\n").map(JSON.parse);
  return events.filter(({ type }) => type === "tool_finished").map(({ outcome }) => outcome);
}

/** Whether a result is what a trajectory recorded: numbers to a part in a thousand, and paths by their file's name. */
export function agrees(value, recorded) {
  if (typeof value === "number") return Math.abs(value - Number(recorded)) <= 1e-3 * Math.abs(value) + 1e-5;
  if (typeof value === "string") return value.split(/[/\\]/).at(-1) === String(recorded).split("/").at(-1);
  if (value === null || recorded === null || typeof recorded !== "object") return value === recorded;
  const keys = Object.keys(recorded);
  return keys.length === Object.keys(value).length && keys.every((key) => agrees(value[key] ?? null, recorded[key]));
}

export function printTable(header, rows) {
  for (const row of [header, header.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);
}
