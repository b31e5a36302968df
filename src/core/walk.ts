import { type Dirent, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "./files.ts";

export interface WalkRules {
  /** Levels of folders to enter below the first. */
  readonly depth: number;
  /** Whether to leave out a folder, or the target of a link; it is given a path with links resolved. */
  skips(real: string): boolean;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // A folder that cannot be listed holds nothing that a call could read.
  }
}

/** The files under a folder, as relative paths with forward slashes. Hidden entries are left out. */
export function walkFiles(root: string, { depth, skips }: WalkRules): string[] {
  const files: string[] = [];
  const visit = (folder: string, prefix: string, ancestors: readonly string[]): void => {
    for (const entry of entriesOf(folder)) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const linked = entry.isSymbolicLink();
      const path = linked ? realPath(join(folder, entry.name)) : join(folder, entry.name);
      const stats = linked ? statSync(path, { throwIfNoEntry: false }) : entry;
      if ((linked || stats?.isDirectory()) && skips(path)) continue;
      if (stats?.isFile()) files.push(prefix + entry.name);
      else if (stats?.isDirectory() && ancestors.length <= depth && !ancestors.includes(path)) {
        visit(path, `${prefix}${entry.name}/`, [...ancestors, path]);
      }
    }
  };
  const start = realPath(root);
  visit(start, "", [start]);
  return files;
}
