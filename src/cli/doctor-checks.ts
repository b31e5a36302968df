import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type AskOptions, chooseModel } from "../agent/ask.ts";
import { DEFAULT_LOCAL_MODEL, isGguf, isHubId } from "../agent/embedded/weights.ts";
import { settingsFor } from "../agent/providers.ts";
import { packageFile, packageVersion } from "../core/assets.ts";
import { cacheFolder } from "../core/cache.ts";
import { configPath, loadConfig } from "../core/config.ts";
import { isFolder } from "../core/files.ts";
import { importOptional, isSetUp, OPTIONAL_PARTS, type OptionalPart } from "../core/optional.ts";
import { plural } from "../core/text.ts";
import { Workspace } from "../core/workspace.ts";
import { Engine } from "../engine/engine.ts";
import { openToolbox } from "../kits/open.ts";
import { findProgram } from "../raster/gdal.ts";
import { hasRasterExtension } from "../raster/open.ts";
import { writeGeoTiff } from "../raster/write.ts";
import { Models } from "../vision/models.ts";
import type { CommonOptions } from "./options.ts";
import { requireQueue } from "./queue.ts";

export type DoctorOptions = CommonOptions & Pick<AskOptions, "model" | "baseUrl">;

export interface Finding {
  /** What is `absent` is needed only for some work. */
  readonly status: "ok" | "absent" | "failed";
  /** What was found and, unless all is well, what to do. */
  readonly message: string;
}

/** One that throws has failed. */
export type Check = () => Finding | Promise<Finding>;

const ok = (message: string): Finding => ({ status: "ok", message });
const absent = (message: string): Finding => ({ status: "absent", message });
const failed = (message: string): Finding => ({ status: "failed", message });

const REINSTALL = 'Install the package again; in a clone, run "npm ci".';
const LEAST_FREE_BYTES = 100e6;
const DATA_DEPTH = 3;

function node(): Finding {
  const { engines } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { engines: { node: string } };
  const least = engines.node.replace(">=", "");
  const found = `earth-agent ${packageVersion()} on Node ${process.versions.node}, ${process.platform}-${process.arch}.`;
  const isNewEnough = process.versions.node.localeCompare(least, "en", { numeric: true }) >= 0;
  return isNewEnough ? ok(found) : failed(`${found} Install Node ${least} or later.`);
}

/** A real call, since nothing less shows that WebAssembly SIMD and threads work. */
async function engine(): Promise<Finding> {
  const folder = mkdtempSync(join(tmpdir(), "earth-agent-"));
  const threaded = new Engine({ workers: 1, inlinePixels: 0 });
  try {
    const grid = { width: 3, height: 1, geotransform: null, crs: null };
    const spec = { grid, type: "float32", nodata: -1, bands: [{}], compressed: true } as const;
    await writeGeoTiff(join(folder, "a.tif"), spec, [Float32Array.of(1, -1, 4)]);
    const toolbox = openToolbox({ data: [folder], out: join(folder, "out"), engine: threaded });
    const outcome = await toolbox.call("calc_batch_image_mean_mean", { file_list: "a.tif" });
    if (outcome.ok && outcome.value === 2.5)
      return ok(`WebAssembly and threads work, on ${plural(availableParallelism(), "core")}.`);
    return failed(`A trial call gave: ${outcome.ok ? outcome.value : outcome.error.message} ${REINSTALL}`);
  } finally {
    await threaded.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The only native library of the default install. */
function pictures(): Promise<Finding> {
  return import("sharp").then(
    () => ok("sharp loads, for JPEG, WebP and figures."),
    () => failed(`sharp cannot be loaded for this system. ${REINSTALL} Do not omit optional dependencies.`),
  );
}

function configuration(): Finding {
  const path = configPath();
  loadConfig();
  new Models();
  return ok(existsSync(path) ? `${path} is valid.` : `There is no ${path}, so the defaults apply.`);
}

async function localModel(source: string): Promise<Finding> {
  if (!isSetUp("local-model")) return failed('A local model needs its runtime. Run "earth-agent setup local-model".');
  const fix = "Give local:FILE.gguf, or a Hugging Face id as local:OWNER/NAME.";
  if (existsSync(source) && !isFolder(source))
    return (await isGguf(source)) ? ok(`${source} is a GGUF file.`) : failed(`${source} is not a GGUF file. ${fix}`);
  if (!isHubId(source)) return failed(`There is no model file ${source}. ${fix}`);
  return ok(`${source}, which is downloaded on first use unless it is in the cache.`);
}

async function model(options: DoctorOptions): Promise<Finding> {
  const { spec, baseUrl } = chooseModel(options, loadConfig(), undefined);
  if (spec === "none")
    return absent("The planner answers only common questions. For others, give --model or set EARTH_AGENT_MODEL.");
  if (/^local(:|$)/.test(spec)) return localModel(spec.slice("local:".length) || DEFAULT_LOCAL_MODEL);
  settingsFor(spec, baseUrl);
  return ok(`${spec} has the settings that it needs. Nothing was sent to it.`);
}

async function optionalPart(part: OptionalPart): Promise<Finding> {
  const { purpose, package: name, version } = OPTIONAL_PARTS[part];
  if (!isSetUp(part)) return absent(`${purpose} needs ${name}. Run "earth-agent setup ${part}".`);
  await importOptional(part);
  return ok(`${name} ${version} loads.`);
}

function gdal(): Finding {
  const program = findProgram("gdal_translate");
  return program ? ok(program) : absent("Only HDF4 and other rare formats need it. Put gdal_translate on the path.");
}

function dataFolder(folder: string, out: string): Finding {
  const workspace = new Workspace({ data: [folder], out, confined: true });
  const [path = folder] = workspace.data;
  // A walk passes over what it may not read.
  readdirSync(path);
  const count = workspace.filesUnder(path, DATA_DEPTH).filter(hasRasterExtension).length;
  const found = `${path} holds ${plural(count, "raster")} within ${DATA_DEPTH} levels of folders.`;
  return count > 0 ? ok(found) : absent(`${found} Give --data a folder of rasters, or try "earth-agent demo".`);
}

/** A folder that does not exist yet is judged by the one that it would be made in. */
function writableFolder(folder: string, fix: string): Finding {
  let nearest = resolve(folder);
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    rmSync(mkdtempSync(join(nearest, ".doctor-")), { recursive: true });
  } catch (error) {
    const reason = isFolder(nearest) ? (error as NodeJS.ErrnoException).code : `${nearest} is a file`;
    return failed(`${resolve(folder)} cannot be written to (${reason}). ${fix}`);
  }
  const { bavail, bsize } = statfsSync(nearest);
  const found = `${resolve(folder)} can be written to, with ${((bavail * bsize) / 1e9).toFixed(1)} GB free.`;
  return bavail * bsize < LEAST_FREE_BYTES ? failed(`${found} Free some space. ${fix}`) : ok(found);
}

async function workers(options: DoctorOptions): Promise<Finding> {
  return ok(`The queue has ${plural((await requireQueue(options)) ?? 0, "worker thread")} of this build.`);
}

export function checksFor(options: DoctorOptions): (readonly [name: string, Check])[] {
  const { data = ["."], out, queue } = options;
  const parts = Object.keys(OPTIONAL_PARTS) as OptionalPart[];
  return [
    ["node", node],
    ["engine", engine],
    ["pictures", pictures],
    ["configuration", configuration],
    ["model", () => model(options)],
    ...parts.map((part) => [part, () => optionalPart(part)] as const),
    ...(queue === undefined ? [] : [["workers", () => workers(options)] as const]),
    ["gdal", gdal],
    ...data.map((folder) => ["data", () => dataFolder(folder, out)] as const),
    ["out", () => writableFolder(out, "Choose another folder with --out.")],
    ["cache", () => writableFolder(cacheFolder(), "Choose another folder with EARTH_AGENT_CACHE.")],
  ];
}
