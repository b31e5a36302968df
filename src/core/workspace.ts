import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { unique } from "./collections.ts";
import { badArgument, EarthAgentError } from "./errors.ts";
import { isFolder, isInside, portable, realPath, stampOf } from "./files.ts";
import { exists, holdsFiles, isArchive } from "./inputs.ts";
import { quote } from "./json.ts";
import { requireWithin } from "./limits.ts";
import { isPattern, matching, splitPattern } from "./patterns.ts";
import { byCodePoint, didYouMean } from "./text.ts";
import { splitVariable, withVariable } from "./variables.ts";
import { walkFiles } from "./walk.ts";

export interface WorkspaceOptions {
  /** The folders that inputs are looked for in. */
  readonly data: readonly string[];
  /** The folder that outputs go to. */
  readonly out: string;
  /** The folder that patterns and summaries skip, where that is more than `out`: the parent of all runs. */
  readonly outRoot?: string;
  /** Calls read only under `data` and `out`, and write only under `out`. For any caller but the user's own shell. */
  readonly confined: boolean;
}

/** Files that were written, each with the state that it was left in. */
export type Stamps = Map<string, string | undefined>;

export function replacedOutput(path: string): EarthAgentError {
  return new EarthAgentError(
    "bad_reference",
    `${path} has been replaced or removed since that call wrote it, by a later call or another run.`,
    "Repeat that call with another output name, or with none.",
  );
}

/** How the benchmark's trajectories address a file that they wrote. */
const OUTPUT_PREFIX = /^(benchmark\/)?out\//;

function requirePossible(path: string): void {
  requireWithin("pathLength", path.length, "The length of a path", "Give several files as a list or a pattern.");
  if (path.includes("\0")) throw badArgument(`The path ${quote(path)} holds a null character.`, "Remove it.");
}

/** A name under a data folder. The benchmark's prompts call the folder `question1` `benchmark/data/question1`. */
function inDataFolder(folder: string, name: string): string {
  const prefix = `benchmark/data/${basename(folder)}`;
  const path = join(folder, name);
  return `${name}/`.startsWith(`${prefix}/`) && !existsSync(path) ? join(folder, name.slice(prefix.length)) : path;
}

/** Turns the names and patterns of a call into files, within the folders that it may use. */
export class Workspace {
  readonly data: readonly string[];
  readonly out: string;
  private readonly outRoot: string;
  readonly confined: boolean;
  readonly written: Stamps = new Map();
  private readonly unwritten = new Set<string>();

  constructor({ data, out, outRoot = out, confined }: WorkspaceOptions) {
    for (const folder of data) {
      if (isFolder(folder) || holdsFiles(folder)) continue;
      const problem = `The data folder ${folder} ${existsSync(folder) ? "is a file" : "does not exist"}.`;
      throw new EarthAgentError("not_found", problem, "Give --data a folder that holds your rasters.");
    }
    const real = (folder: string): string => realPath(resolve(folder));
    [this.data, this.out, this.outRoot, this.confined] = [unique(data.map(real)), real(out), real(outRoot), confined];
  }

  noteWritten(path: string): void {
    this.written.set(path, stampOf(path));
  }

  /** Takes over the outputs of an earlier call. Where two calls left one file in different states, neither holds. */
  inherit(stamps: Stamps): void {
    for (const [path, stamp] of stamps)
      this.written.set(path, this.written.has(path) && this.written.get(path) !== stamp ? undefined : stamp);
  }

  wrote(path: string): boolean {
    return this.written.has(path);
  }

  writtenFiles(): string[] {
    return [...this.written.keys()];
  }

  /** Remembers an output of a call that failed, so that no data file of the same name is later taken for it. */
  noteUnwritten(name: string): void {
    this.unwritten.add(basename(name.replaceAll("\\", "/")));
  }

  awaits(fileName: string): boolean {
    return this.unwritten.has(fileName);
  }

  /** The shortest name by which a later call can refer to a file. */
  nameOf(path: string): string {
    const root = [this.out, ...this.data].find((folder) => isAbsolute(path) && isInside(folder, path));
    return root ? portable(relative(root, path)) || "." : path;
  }

  /** Whether a file lies in the user's data, rather than among earlier outputs. */
  isData(path: string): boolean {
    return this.data.some(
      (folder) => isInside(folder, path) && (isInside(this.out, folder) || !isInside(this.out, path)),
    );
  }

  /** The file or folder of exactly this name, if there is one. */
  find(given: string): string | undefined {
    const { file, variable } = splitVariable(given);
    if (variable) {
      const path = this.find(file);
      return path && withVariable(path, variable);
    }
    const name = this.spelling(given);
    const inStore = this.data
      .map((folder) => join(folder, name))
      .find((path) => name.includes(":") && splitVariable(path).variable);
    if (inStore) return this.find(inStore);
    if (isAbsolute(name)) {
      const path = this.readable(resolve(name), given);
      if (!exists(path)) return undefined;
      // The user's own code may change an output on purpose, and then names it in full.
      return this.confined ? this.unchanged(path) : path;
    }
    const asOutput = [join(this.out, name), join(this.out, name.replace(OUTPUT_PREFIX, ""))];
    const own = asOutput.find((path) => this.written.has(path));
    if (own) return this.unchanged(own);
    const inData = this.data.map((folder) => inDataFolder(folder, name));
    const existing = (paths: string[]): string[] => paths.filter((path) => this.mayRead(path) && exists(path));
    // The output folder mirrors the data's folders, so only a file there can rival one in the data.
    const rivals =
      existing(inData).length > 0
        ? existing(asOutput.slice(0, 1)).filter((path) => !isFolder(path))
        : existing(asOutput).slice(0, 1);
    const found = [...new Map([...existing(inData), ...rivals].map((path) => [realPath(path), path])).values()];
    if (found.length > 1) {
      throw badArgument(`${quote(given)} could mean ${found.join(" or ")}.`, "Give the full path of the one you mean.");
    }
    const fromHere = found[0] ?? existing([resolve(name)])[0];
    if (!fromHere && inData[0] && !inData.some((path) => this.mayRead(path))) this.readable(inData[0], given);
    const linkOut = inData.find((path, index) => isInside(this.data[index] ?? "", path) && !this.mayRead(path));
    return fromHere ?? (linkOut && this.readable(linkOut, given));
  }

  /**
   * The files that a pattern matches: in the data, else among this session's outputs, else among earlier ones.
   * `passedOver` learns of this session's outputs that matched but lost to the data.
   */
  match(given: string, accepts: (path: string) => boolean, passedOver?: (paths: string[]) => void): string[] {
    const { file, variable } = splitVariable(given);
    if (variable) return this.match(file, accepts, passedOver).map((path) => withVariable(path, variable));
    const { base, glob } = splitPattern(this.spelling(given), (folder) =>
      [...this.data, this.out, "."].some((root) => this.isFolderOrArchive(resolve(root, folder))),
    );
    const depth = glob.includes("**") ? Number.POSITIVE_INFINITY : glob.split("/").length - 1;
    const under = (folder: string): string[] =>
      matching(
        this.filesUnder(folder, depth).filter((name) => accepts(join(folder, name)) || isArchive(join(folder, name))),
        glob,
      ).flatMap((name) => this.acceptedIn(join(folder, name), accepts, glob));
    if (isAbsolute(base))
      return under(this.readable(resolve(base), given)).map((path) => (this.confined ? this.unchanged(path) : path));
    const bases = unique([base, `${base}/`.replace(OUTPUT_PREFIX, "")].map((name) => resolve(join(this.out, name))));
    const outputs = bases.flatMap(under);
    const own = outputs.filter((path) => this.written.has(path));
    const inData = this.data.flatMap((folder) =>
      under(this.readable(inDataFolder(folder, base), given)).map((path) => {
        const replacement = join(this.out, relative(folder, path));
        return this.written.has(replacement) ? replacement : path;
      }),
    );
    const used = new Set(inData);
    if (used.size > 0 && own.some((path) => !used.has(path))) passedOver?.(own.filter((path) => !used.has(path)));
    const found = [inData, own, outputs].find((files) => files.length > 0) ?? (base ? under(resolve(base)) : []);
    return found.map((path) => this.unchanged(path));
  }

  private isFolderOrArchive(path: string): boolean {
    return isFolder(path) || (this.mayRead(path) && holdsFiles(path));
  }

  /** The file itself, or the members of an archive that a pattern matches. A pattern for everything matches those too. */
  private acceptedIn(path: string, accepts: (path: string) => boolean, glob: string): string[] {
    if (accepts(path)) return [path];
    const members = glob.endsWith("*") && glob.includes("**") ? [] : this.filesUnder(path);
    return members.map((name) => join(path, name)).filter(accepts);
  }

  /** The files under a folder, as relative paths in order. It skips the output folder and whatever is out of bounds. */
  filesUnder(folder: string, depth = Number.POSITIVE_INFINITY): string[] {
    if (!this.mayRead(folder)) return [];
    const skips = (real: string): boolean => real === this.outRoot || real === this.out || !this.mayRead(real);
    return walkFiles(folder, { depth, skips }).sort(byCodePoint);
  }

  /** The error for a name or pattern that nothing answers to, with the nearest that something does. */
  notFound(given: string, what = "file"): EarthAgentError {
    const name = this.spelling(given);
    const folders = isAbsolute(name) ? [dirname(name)] : [...this.data, this.out];
    const names = folders.flatMap((folder) => this.filesUnder(folder, isAbsolute(name) ? 0 : 4)).slice(0, 50_000);
    const pattern = isPattern(name);
    const deeper =
      pattern &&
      !name.includes("/") &&
      matching(
        names.map((other) => basename(other)),
        name,
      ).length > 0;
    const candidates = what === "folder" ? unique(names.map((other) => dirname(other))) : names;
    const hint = deeper
      ? `Files in sub-folders do: try ${quote(`**/${name}`)}. `
      : didYouMean(isAbsolute(name) ? basename(name) : name, candidates);
    const cause = this.awaits(basename(name)) ? "The call that was to write it failed: mend that first. " : hint;
    const problem = `${pattern ? `No ${what} matches` : `There is no ${what}`} ${quote(given, 300)}`;
    const place = isAbsolute(name) ? "" : ` in ${this.data.join(" or ")}`;
    return new EarthAgentError(
      "not_found",
      `${problem}${place}.`,
      `${cause}Check the name, or see what is there with find_files.`,
    );
  }

  /** Where an output of this name goes. */
  outputPath(given: string): string {
    requirePossible(given);
    const name = given.replaceAll("\\", "/");
    const path = resolve(this.out, name);
    const free = isAbsolute(name) && !this.confined;
    if (!free && !isInside(this.out, realPath(path))) {
      const problem = `The output ${quote(given, 300)} lies outside the output folder, ${this.out}.`;
      throw new EarthAgentError("forbidden_path", problem, 'Give a relative name without "..".');
    }
    return path;
  }

  /** Runs and clients may share the output folder. One that reads back its own output must not get another's. */
  private unchanged(path: string): string {
    if (this.written.has(path) && this.written.get(path) !== stampOf(path)) throw replacedOutput(path);
    return path;
  }

  private spelling(given: string): string {
    requirePossible(given);
    return existsSync(given) ? portable(given) : given.replaceAll("\\", "/").replace(/^\.\/(?=.)/, "");
  }

  mayRead(path: string): boolean {
    if (!this.confined) return true;
    // A link may bear a name that only looks like a variable's, so both readings must be in bounds.
    const reals = unique([path, splitVariable(path).file]).map(realPath);
    return reals.every((real) => [...this.data, this.out].some((folder) => isInside(folder, real)));
  }

  /** Returns `path`, unless the caller may not read it. */
  readable(path: string, given = path): string {
    if (this.mayRead(path)) return path;
    const problem = `${quote(given, 300)} lies outside the data and output folders.`;
    throw new EarthAgentError(
      "forbidden_path",
      problem,
      `Use a file under ${this.data.join(" or ")}, or add its folder with --data.`,
    );
  }
}
