import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { EarthAgentError } from "../core/errors.ts";
import { isInside, onDisk, realPath } from "../core/files.ts";
import { hashFile } from "../core/hash.ts";
import { exists } from "../core/inputs.ts";
import { Workspace } from "../core/workspace.ts";
import { isGood, type Story, shortName } from "./story.ts";

/** The files that a run read and wrote, as they lie now. A record cannot make it read outside the run's folders. */
export class RecordedFiles {
  private readonly written: ReadonlySet<string>;

  constructor(private readonly story: Story) {
    const outputs = story.steps.filter(isGood).flatMap(({ finished }) => finished.outcome.outputs);
    this.written = new Set(outputs.map((path) => shortName(story, path)));
  }

  /** Whether a recorded name or path is that of an output or an input. */
  has(file: string): boolean {
    const name = shortName(this.story, file);
    return this.written.has(name) || this.story.inputs.some((input) => input.name === name);
  }

  /** The run's data, to be read again. */
  workspace(): Workspace {
    const { folder, started } = this.story;
    return new Workspace({ data: started.data, out: folder, outRoot: dirname(folder), confined: true });
  }

  /** Returns `path`, unless it leads out of the run's folder and its data. */
  readonly guard = (path: string): string => {
    const { folder, started } = this.story;
    if ([folder, ...started.data].some((root) => isInside(root, realPath(path)))) return path;
    throw new EarthAgentError("forbidden_path", `${path} lies outside the run's folders.`);
  };

  /** Throws where the file is gone, or is no longer what the run saw. */
  async locate(file: string): Promise<string> {
    const { folder, started, inputs } = this.story;
    const name = shortName(this.story, file);
    const isOutput = this.written.has(name) && (name === file || isInside(started.folder, file));
    const candidates = (isOutput ? [folder] : started.data).map((root) => join(root, name));
    // Two data folders may hold a file of one name.
    const path = (candidates.includes(file) ? [file] : candidates).find(exists);
    if (!path) throw new EarthAgentError("not_found", `${name} is no longer there.`);
    const seen = isOutput ? [] : inputs.filter((input) => input.name === name);
    const isUntouched = statSync(onDisk(this.guard(path))).ctimeMs < Date.parse(started.time);
    const now = seen.length > 0 && !isUntouched ? await hashFile(path) : undefined;
    if (now && !seen.some(({ sha256 }) => sha256 === now.sha256))
      throw new EarthAgentError("no_data", `${name} has changed since the run.`);
    return path;
  }
}
