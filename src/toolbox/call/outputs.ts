import { existsSync, rmSync } from "node:fs";
import { extname } from "node:path";
import { unique } from "../../core/collections.ts";
import { badArgument, EarthAgentError } from "../../core/errors.ts";
import { isFolder, realPath, stem } from "../../core/files.ts";
import { claim, claimOn, release } from "../../core/leftovers.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Workspace } from "../../core/workspace.ts";
import { openRaster } from "../../raster/open.ts";
import { clockInName, dateInName, type IsoDate } from "../../sensors/dates.ts";
import { isOwnOutput } from "../../sensors/meaning.ts";
import type { OutputRules } from "../declare/params.ts";
import type { Item } from "./selection.ts";

const LONGEST_STEM = 120;
/** File systems allow a name 255 bytes, of which a Chinese character takes three. */
const LONGEST_STEM_BYTES = 160;
/** A server goes on for ever, with a new folder for each run. */
const NAMES_REMEMBERED = 1000;
const PLACEHOLDER = /\{date\}|\{name\}|\*/;

/** The one date that all dated inputs share. */
export function sharedDate(inputs: readonly Item[]): IsoDate | undefined {
  const dates = unique(inputs.flatMap(({ date }) => date ?? []));
  return dates.length === 1 ? dates[0] : undefined;
}

/** With the time of day that tells an invocation from others of its day. */
function tagOf(inputs: readonly Item[], withTime: boolean): string | undefined {
  const clock = withTime ? inputs[0]?.clock?.replaceAll(":", "") : undefined;
  return clock ? `${inputs[0]?.date}_${clock}` : sharedDate(inputs);
}

function shortened(name: string, keeps: "start" | "end"): string {
  const letters = keeps === "start" ? [...name].slice(0, LONGEST_STEM) : [...name].slice(-LONGEST_STEM);
  while (Buffer.byteLength(letters.join("")) > LONGEST_STEM_BYTES) letters.splice(keeps === "start" ? -1 : 0, 1);
  return letters.join("");
}

/** What the inputs' names have in common, with their date and no other. */
function sceneName(inputs: readonly Item[], keepsName: boolean | undefined, withTime: boolean): string {
  const [first = [], ...others] = inputs.map(({ path, name }) => (name ?? stem(path)).split("_"));
  const shared = first.filter((word) => keepsName || others.every((other) => other.includes(word)));
  const [name, date] = [shortened(shared.join("_"), "start"), sharedDate(inputs)];
  if (dateInName(name) === date && (!withTime || clockInName(name) === inputs[0]?.clock)) return name;
  return shortened(
    [...shared.filter((word) => !/^A?[\d-]+$/.test(word)), tagOf(inputs, withTime)].filter(Boolean).join("_"),
    "end",
  );
}

/** The last copy given out of each default name. All toolboxes share it, since several may write to one folder. */
const copies = new Map<string, number>();

/** Names the outputs of one call, and refuses those that would destroy something. */
export class Outputs {
  private readonly claimed: string[] = [];
  /** Names that no file had when the call began. */
  private readonly vacant = new Set<string>();

  constructor(private readonly workspace: Workspace) {}

  /** `given` may be absent, a folder, a template with `{date}`, `{name}` or `*`, or one name for `several` scenes. */
  name(
    given: string | undefined,
    rules: OutputRules,
    inputs: readonly Item[],
    several: boolean,
    withTime = false,
  ): string {
    const scene = sceneName(inputs, rules.keepsName, withTime);
    const tag = tagOf(inputs, withTime) ?? (scene || stem(inputs[0]?.path ?? ""));
    if (given === undefined || /[/\\]$/.test(given) || isFolder(this.workspace.outputPath(given))) {
      const folder = given ? `${given}/` : "";
      return this.unused(`${folder}${[scene, rules.suffix].filter(Boolean).join("_")}`, rules.extension ?? ".tif");
    }
    if (PLACEHOLDER.test(given)) {
      return this.workspace.outputPath(given.replaceAll("{name}", () => scene).replace(/\{date\}|\*/g, () => tag));
    }
    const extension = extname(given.replaceAll("\\", "/"));
    return this.workspace.outputPath(
      several ? `${given.slice(0, given.length - extension.length)}_${tag}${extension}` : given,
    );
  }

  async check(outputs: readonly string[], inputs: readonly string[]): Promise<void> {
    const seen = new Set<string>();
    const existing = outputs.filter((path) => existsSync(path));
    const read = new Set(existing.length > 0 ? inputs.map((path) => realPath(splitVariable(path).file)) : []);
    for (const path of outputs) {
      if (seen.has(path))
        throw badArgument(
          `Two scenes would be written to ${path}.`,
          "Leave the output names out, or put {name} in them.",
        );
      seen.add(path);
      this.vacant.add(path);
    }
    for (const path of existing) {
      this.vacant.delete(path);
      const real = realPath(path);
      const isInput = read.has(real);
      if (isInput || (this.workspace.isData(real) && !(await this.isEarlierOutput(path)))) {
        const problem = `The output ${path} is ${isInput ? "an input of this call" : "one of the data files"}, and would be overwritten.`;
        throw new EarthAgentError("forbidden_path", problem, "Choose another name, or leave the name out.");
      }
    }
  }

  /** Takes back what a cancelled call has written. A file that replaced another stays, or both would be lost. */
  removeNew(): void {
    for (const path of this.vacant) if (this.workspace.wrote(path) && !isFolder(path)) rmSync(path, { force: true });
  }

  /** Frees the default names for other processes, once the call has ended. */
  close(): void {
    for (const path of this.claimed.splice(0)) release(claimOn(path));
  }

  private async isEarlierOutput(path: string): Promise<boolean> {
    return this.workspace.wrote(path) || openRaster(path).then(isOwnOutput, () => false);
  }

  /** A name that the caller did not choose must never replace anything, nor be replaced by a run beside this one. */
  private unused(base: string, extension: string): string {
    const key = this.workspace.outputPath(`${base}${extension}`);
    for (let copy = (copies.get(key) ?? 0) + 1; ; copy++) {
      const path = this.workspace.outputPath(`${base}${copy > 1 ? `_v${copy}` : ""}${extension}`);
      if (existsSync(path) || !claim(path)) continue;
      this.claimed.push(path);
      // Another process may have written it, and let go, in between.
      if (existsSync(path)) continue;
      if (copies.size >= NAMES_REMEMBERED) copies.clear();
      copies.set(key, copy);
      this.vacant.add(path);
      return path;
    }
  }
}
