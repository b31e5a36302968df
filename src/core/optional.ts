import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { inCache } from "./cache.ts";
import { EarthAgentError, messageOf, throwIfCancelled } from "./errors.ts";

interface Part {
  readonly purpose: string;
  readonly package: string;
  readonly version: string;
  /** Packages that it needs and does not install, by version. Each is exported beside it, under its name. */
  readonly peers?: Readonly<Record<string, string>>;
  /** The one package of binaries that a machine needs, by platform and processor, where they are published apart. */
  readonly binaries?: Readonly<Record<string, string>>;
  /** The platforms and processors that it has builds for, where the package holds them all. */
  readonly machines?: readonly string[];
}

const MACHINE = `${process.platform}-${process.arch}`;

/** What is too large, or too rarely needed, for the default install. */
export const OPTIONAL_PARTS = {
  vision: {
    purpose: "Running vision models",
    package: "onnxruntime-node",
    // The later ones have no build for an Intel Mac.
    version: MACHINE === "darwin-x64" ? "1.23.2" : "1.31.1",
    machines: ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64", "win32-arm64"],
  },
  "local-model": {
    purpose: "Running a language model on this machine",
    package: "node-llama-cpp",
    version: "3.21.1",
    binaries: {
      "linux-x64": "@node-llama-cpp/linux-x64",
      "linux-arm64": "@node-llama-cpp/linux-arm64",
      "darwin-x64": "@node-llama-cpp/mac-x64",
      "darwin-arm64": "@node-llama-cpp/mac-arm64-metal",
      "win32-x64": "@node-llama-cpp/win-x64",
      "win32-arm64": "@node-llama-cpp/win-arm64",
    },
  },
  queue: { purpose: "Working with a queue", package: "bullmq", version: "6.9.0", peers: { ioredis: "6.2.0" } },
} as const satisfies Record<string, Part>;

export type OptionalPart = keyof typeof OPTIONAL_PARTS;

const ENTRY = "entry.mjs";

export function optionalFolder(name: OptionalPart): string {
  const part = OPTIONAL_PARTS[name];
  return inCache("runtimes", `${part.package}-${part.version}-${MACHINE}`);
}

export function isSetUp(name: OptionalPart): boolean {
  return existsSync(join(optionalFolder(name), ENTRY));
}

function requireBuild(part: Part): void {
  const machines = part.binaries ? Object.keys(part.binaries) : part.machines;
  if (!machines || machines.includes(MACHINE)) return;
  const fix = `It has them for ${machines.join(", ")}.`;
  throw new EarthAgentError("no_model", `${part.package} has no binaries for ${MACHINE}.`, fix);
}

let offer: ((name: OptionalPart) => Promise<void>) | undefined;

/** For a door that can ask its user: `setUp` gets the chance to install a part that is needed and absent. */
export function offerOnNeed(setUp: typeof offer): void {
  offer = setUp;
}

/** Imports the part's package from the cache. The caller declares the little that it uses of it as `Module`. */
export async function importOptional<Module>(name: OptionalPart): Promise<Module> {
  const { purpose, package: packageName } = OPTIONAL_PARTS[name];
  const command = `"earth-agent setup ${name}"`;
  const code = name === "queue" ? "remote_error" : "no_model";
  requireBuild(OPTIONAL_PARTS[name]);
  if (!isSetUp(name)) await offer?.(name);
  if (!isSetUp(name))
    throw new EarthAgentError(code, `${purpose} needs ${packageName}, which is not set up.`, `Run ${command}.`);
  try {
    return (await import(pathToFileURL(join(optionalFolder(name), ENTRY)).href)).default as Module;
  } catch (error) {
    const fix = `Delete ${optionalFolder(name)} and run ${command} again.`;
    throw new EarthAgentError(code, `${packageName} could not be loaded: ${messageOf(error)}.`, fix);
  }
}

function npmInstall(folder: string, signal: AbortSignal | undefined): Promise<void> {
  // Install scripts would download from outside the registry, and the optional packages are GPU builds.
  const args = ["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  // `npm run` hands its project's place, and `npm -g` its mode, to child processes.
  const inherited = Object.entries(process.env).filter(([key]) => !/^npm_config_(local_prefix|global)$/i.test(key));
  const options = { cwd: folder, env: Object.fromEntries(inherited), signal };
  // On Windows npm is a batch file, which only a shell can start.
  const child =
    process.platform === "win32"
      ? spawn(`npm ${args.join(" ")}`, { ...options, shell: true })
      : spawn("npm", args, options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  return new Promise((resolve, reject) => {
    let failure = "";
    child.on("error", (error) => {
      failure = messageOf(error);
    });
    child.on("close", (code) => {
      if (code === 0) return resolve();
      const problem = `npm failed: ${failure || output.trim().split("\n").slice(0, 4).join(" ")}.`;
      reject(new EarthAgentError("io_error", problem, "Check that npm is on the PATH and can reach its registry."));
    });
  });
}

function entrySource({ package: name, peers }: Part): string {
  const load = "const load = (all) => all.default ?? all;";
  const source = (each: string): string => `load(await import("${each}"))`;
  const beside = Object.keys(peers ?? {}).map((peer) => `"${peer}": ${source(peer)}`);
  return `${load}\nexport default ${peers ? `{ ...${source(name)}, ${beside.join(", ")} }` : source(name)};\n`;
}

/** Installs the pinned version into the cache. The folder takes its final name only once it is whole. */
export async function setUpOptional(name: OptionalPart, signal?: AbortSignal): Promise<void> {
  if (isSetUp(name)) return;
  const part: Part = OPTIONAL_PARTS[name];
  const binaries = part.binaries?.[MACHINE];
  requireBuild(part);
  const folder = optionalFolder(name);
  mkdirSync(dirname(folder), { recursive: true });
  const staging = mkdtempSync(`${folder}.partial-`);
  try {
    const dependencies = { [part.package]: part.version, ...part.peers, ...(binaries && { [binaries]: part.version }) };
    writeFileSync(join(staging, "package.json"), JSON.stringify({ private: true, dependencies }));
    writeFileSync(join(staging, ENTRY), entrySource(part));
    await npmInstall(staging, signal);
    if (isSetUp(name)) return;
    rmSync(folder, { recursive: true, force: true });
    renameSync(staging, folder);
  } catch (error) {
    throwIfCancelled(signal);
    throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
