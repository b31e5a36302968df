import { spawn } from "node:child_process";
import { join } from "node:path";
import { ROOT, scratch } from "./files.ts";

export const BIN = join(ROOT, "bin", "earth-agent.js");

/** The environment without the developer's own keys, model and configuration. */
export function cleanEnv(extra = {}) {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^EARTH_AGENT_(MODEL|CONFIG)$|_API_KEY$|_BASE_URL$/.test(name),
  );
  return { ...Object.fromEntries(kept), XDG_CONFIG_HOME: scratch(), ...extra };
}

/** Runs the executable. `onStart` gets the process, for tests that interrupt it. */
export function cli(args, { cwd = scratch(), env, input, onStart } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(process.execPath, [BIN, ...args], { cwd, env: cleanEnv(env) });
    const text = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        text[name] += chunk;
      });
    }
    child.stdin.end(input);
    child
      .on("error", reject)
      .on("close", (code) => resolve({ code, cwd, ...text, json: () => JSON.parse(text.stdout) }));
    onStart?.(child);
  });
}
