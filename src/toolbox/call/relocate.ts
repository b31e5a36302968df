import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { groupBy, lazy } from "../../core/collections.ts";
import { portable } from "../../core/files.ts";
import { isPattern } from "../../core/patterns.ts";
import type { Workspace } from "../../core/workspace.ts";
import { dateInName } from "../../sensors/dates.ts";

const endsWith = (path: string, ending: string): boolean => path === ending || path.endsWith(`/${ending}`);

/** `scenes/2021/*.tif` where the data folder is `/home/me/scenes/2021`. */
function withoutDataFolder(name: string, { data }: Workspace): string | undefined {
  const parts = name.replace(/\/$/, "").split("/");
  const [folder, ...more] = data;
  const length = parts.findLastIndex((_, end) => endsWith(portable(folder ?? ""), parts.slice(0, end + 1).join("/")));
  return folder && more.length === 0 && length >= 0 ? parts.slice(length + 1).join("/") || folder : undefined;
}

/**
 * Makes a function that finds what a name with a wrong or missing folder prefix stands for. The file must have exactly
 * that name, and be the only one that has it. Where the prefix could have told two files apart, it gives nothing.
 */
export function relocator(workspace: Workspace): (given: string) => string | undefined {
  const byName = lazy(() => {
    const data = workspace.data.flatMap((folder) => workspace.filesUnder(folder).map((name) => join(folder, name)));
    return groupBy(new Set([...data, ...workspace.writtenFiles()]), (path) => basename(path));
  });
  return (given) => {
    const name = isAbsolute(given)
      ? workspace.nameOf(resolve(given))
      : given.replaceAll("\\", "/").replace(/^\.\//, "");
    const inner = isAbsolute(given) ? undefined : withoutDataFolder(name, workspace);
    if (inner && (isPattern(inner) || workspace.find(inner))) return inner;
    const [path, rival] = byName().get(basename(name)) ?? [];
    if (!path || rival || (workspace.awaits(basename(name)) && !workspace.wrote(path))) return undefined;
    const real = workspace.nameOf(path);
    if (endsWith(real, name)) return path;
    if (!endsWith(name, real)) return undefined;
    const prefix = name.slice(0, -real.length);
    // A folder that exists simply lacks the file, and one named for a date means another scene.
    const isDated = prefix.split("/").some((part) => dateInName(part));
    return !isDated && (workspace.wrote(path) || !workspace.find(dirname(name))) ? path : undefined;
  };
}
