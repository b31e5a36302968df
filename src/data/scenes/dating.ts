import { basename, dirname, join, relative } from "node:path";
import { entryOf } from "../../core/collections.ts";
import { portable, stampOf } from "../../core/files.ts";
import { readText } from "../../core/text.ts";
import { splitVariable } from "../../core/variables.ts";
import type { Workspace } from "../../core/workspace.ts";
import { existing } from "../../raster/sidecars.ts";
import type { Raster } from "../../raster/types.ts";
import type { Dating } from "../../sensors/date-sets.ts";
import { datingsAmong, isDatedAlone } from "../../sensors/date-sets.ts";
import { dateInName, type IsoDate } from "../../sensors/dates.ts";
import { dateOf, isOwnOutput, RECORDED } from "../../sensors/meaning.ts";
import { terraTimes } from "../../sensors/stated-dates.ts";

// Dates that a file does not settle alone: its neighbours, its folders or a sidecar do.

type Datings = ReadonlyMap<string, Dating>;

const remembered = new WeakMap<Workspace, Map<string, { stamp?: string; datings: Datings }>>();

/** Works something out once for a folder, and again when the folder has changed. */
function ofFolder(workspace: Workspace, folder: string, what: string, find: () => Datings): Datings {
  const known = entryOf(remembered, workspace, () => new Map());
  const [key, stamp] = [`${what}|${folder}`, stampOf(folder)];
  if (!known.has(key) || known.get(key).stamp !== stamp) known.set(key, { stamp, datings: find() });
  return known.get(key).datings;
}

function amongNeighbours(file: string, workspace: Workspace): Dating | undefined {
  const [folder, name] = [dirname(file), basename(file)];
  if (isDatedAlone(name) || !/(19|20)\d\d/.test(name)) return undefined;
  const find = (): Datings => datingsAmong(workspace.filesUnder(folder, 0), basename(folder));
  return ofFolder(workspace, folder, "names", find).get(name);
}

/** One folder a date, or folders for the year, the month and the day. */
const DATED_FOLDERS = /[^/]*(?:19|20)\d\d[^/]*(?:\/\d{1,3}){0,2}$/;

/** A folder's date counts where others like it hold a file of the same name: `thesis_2024` dates nothing. */
function byFolders(file: string, workspace: Workspace): Dating | undefined {
  const folders = DATED_FOLDERS.exec(portable(dirname(file)))?.[0];
  if (!folders) return undefined;
  const depth = folders.split("/").length;
  const base = join(dirname(file), "../".repeat(depth));
  // The base is listed only where it is data. Elsewhere it could be a whole disk.
  if (!workspace.data.some((data) => !relative(data, base).startsWith(".."))) return undefined;
  const asName = (path: string): string => portable(dirname(path)).replaceAll("/", "-");
  const find = (): Datings => {
    const names = workspace
      .filesUnder(base, depth)
      .filter((path) => basename(path) === basename(file) && path !== basename(file))
      .map(asName);
    const together = datingsAmong(names);
    const dated = names.map((name) => [name, together.get(name) ?? { date: dateInName(name) }] as const);
    return new Map(new Set(dated.flatMap(([, { date }]) => date ?? [])).size > 1 ? dated : []);
  };
  return ofFolder(workspace, base, `${depth}|${basename(file)}`, find).get(asName(relative(base, file)));
}

function withBandDates(raster: Raster, dates: readonly (IsoDate | undefined)[]): Raster {
  const bands = raster.bands.map((band, at) => ({
    ...band,
    metadata: { ...band.metadata, [RECORDED.date]: dates[at] ?? "" },
  }));
  return { ...raster, bands };
}

function withTerraTimes(raster: Raster, workspace: Workspace): Raster {
  if (raster.bands.length === 1 && dateInName(raster.path)) return raster;
  const sidecar = existing(raster.path, [".aux.json"]);
  const times = sidecar ? terraTimes(readText(workspace.readable(sidecar))) : [];
  if (!sidecar || times.length !== raster.bands.length) return raster;
  return { ...withBandDates(raster, times), sidecars: [...raster.sidecars, sidecar] };
}

/** The descriptions of a file's bands are a series too. Years alone could be wavelengths. */
function withDescribedDates(raster: Raster): Raster {
  const names = raster.bands.map(({ description = "" }) => description.replaceAll("/", "-"));
  if (names.length < 2 || raster.layout.slicing) return raster;
  const together = datingsAmong(names);
  const dates = names.map((name) => together.get(name)?.date);
  return dates.every((date) => date && date.length > 4) ? withBandDates(raster, dates) : raster;
}

export function withDates(given: Raster, workspace: Workspace): Raster & { readonly dating?: Dating } {
  if (isOwnOutput(given) || given.metadata[RECORDED.date]) return given;
  const { file } = splitVariable(given.path);
  const raster = withTerraTimes(withDescribedDates(given), workspace);
  const dating = amongNeighbours(file, workspace) ?? (dateOf(raster) ? undefined : byFolders(file, workspace));
  return dating ? { ...raster, dating } : raster;
}
