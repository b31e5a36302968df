import { extname, join } from "node:path";
import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import { describeCrs } from "../core/crs.ts";
import { present, toFailure } from "../core/errors.ts";
import { brief, listSome, plural } from "../core/text.ts";
import type { Workspace } from "../core/workspace.ts";
import { hasRasterExtension } from "../raster/open.ts";
import type { Raster } from "../raster/types.ts";
import { SeveralVariables } from "../raster/variables.ts";
import type { IsoDate } from "../sensors/dates.ts";
import { dateOf, type Meaning, meaningOf } from "../sensors/meaning.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import { openWithin } from "../toolbox/call/selection.ts";

export interface InventoryFile {
  /** Relative to its data folder. */
  readonly name: string;
  readonly raster: Raster;
  readonly date?: IsoDate;
  readonly meaning: Meaning;
}

/** Rasters whose names differ only in their dates and serial numbers: as a rule, one variable over time. */
export interface FileGroup {
  /** Matches the group's files. */
  readonly pattern: string;
  /** In date order. */
  readonly files: readonly InventoryFile[];
}

export interface Inventory {
  readonly groups: readonly FileGroup[];
  readonly unreadable: readonly { readonly name: string; readonly reason: string }[];
  /** Files that are not rasters. */
  readonly others: readonly string[];
}

export const DATE_OR_SERIAL =
  /(?:19|20)\d\d(?:[-_.]\d{1,4}(?![a-z\d])){1,4}|(?<![a-z]{2}|\d)\d{4,}(?:T\d{6})?|(?<=[a-z]{2})\d{4,}/gi;
const SIDECAR = /\.(aux\.xml|ovr|msk|[a-z]{2}w|wld|shx|dbf|prj|cpg)$/i;

function escapeGlob(name: string): string {
  return name.replace(/[[\]{}()!*?]/g, "?");
}

/** A pattern for the names, which agree outside their dates and serials. The parts that never vary stay. */
export function patternFor(names: readonly string[], varying = DATE_OR_SERIAL): string {
  const parts = names.map((name) => escapeGlob(name).match(varying) ?? []);
  let index = 0;
  const kept = escapeGlob(present(names[0])).replace(varying, (part) => {
    const position = index++;
    return parts.every((other) => other[position] === part) ? part : "*";
  });
  return kept.replace(/\*(?:[-_.]\*)+/g, "*");
}

export async function openFile(workspace: Workspace, name: string, path: string): Promise<InventoryFile> {
  const raster = await openWithin(workspace, path);
  return { name, raster, date: dateOf(raster), meaning: meaningOf(raster, 0) };
}

export function isOtherFile(name: string): boolean {
  return !hasRasterExtension(name) && !SIDECAR.test(name);
}

/** Opens the header of every raster in the data folders, and groups them. */
export async function takeInventory(workspace: Workspace): Promise<Inventory> {
  const entries = workspace.data.flatMap((folder) =>
    workspace.filesUnder(folder).map((name) => ({ name, path: join(folder, name) })),
  );
  const [files, unreadable]: [InventoryFile[], { name: string; reason: string }[]] = [[], []];
  const rasters = entries.filter(({ name }) => hasRasterExtension(name));
  const add = async ({ name, path }: { name: string; path: string }): Promise<void> => {
    try {
      files.push(await openFile(workspace, name, path));
    } catch (error) {
      if (!(error instanceof SeveralVariables) || error.costly)
        unreadable.push({ name, reason: toFailure(error).message });
      else for (const part of error.variables) await add({ name: `${name}:${part}`, path: `${path}:${part}` });
    }
  };
  await mapInOrder(rasters, 1, add);
  const groups = [...groupBy(files, ({ name }) => name.replace(DATE_OR_SERIAL, "*")).values()].map((members) => ({
    pattern: patternFor(members.map(({ name }) => name)),
    files: members.toSorted((a, b) => (a.date ?? "").localeCompare(b.date ?? "", "en")),
  }));
  const others = entries.map(({ name }) => name).filter(isOtherFile);
  return { groups, unreadable, others };
}

export function describeContent({ meaning, raster }: InventoryFile): string {
  const { product, quantity, unit, scaledBy } = meaning;
  const what = product ?? (quantity && QUANTITIES[quantity].label);
  const bands = raster.bands.length > 1 ? `${raster.bands.length} bands of ` : "";
  const facts = [
    what,
    unit && unit !== "1" && `in ${unit}`,
    `${bands}${raster.layout.type}`,
    scaledBy === "unknown" && "no known scale",
  ];
  return facts.filter(Boolean).join(", ");
}

export function describeSize({ raster: { grid } }: InventoryFile): string {
  const pixel = grid.geotransform ? `, pixel ${brief(Math.hypot(grid.geotransform[1], grid.geotransform[4]), 4)}` : "";
  return `${grid.width} x ${grid.height}, ${describeCrs(grid.crs)}${pixel}`;
}

export function describeOthers(others: readonly string[]): string[] {
  const kinds = [...groupBy(others, (name) => extname(name) || name)].map(([kind, names]) =>
    names.length > 1 ? `${names.length} ${kind}` : present(names[0]),
  );
  return kinds.length > 0 ? [`Other files: ${listSome(kinds, 6)}`] : [];
}

export function describeGroup({ pattern, files }: FileGroup): string {
  const dates = unique(files.flatMap(({ date }) => date ?? []));
  const span = dates.length > 1 ? `${dates[0]} to ${dates.at(-1)}` : dates[0];
  const grids = files.map(describeSize);
  const contents = [...groupBy(files, describeContent)].map(([content, some], _, all) =>
    all.length > 1 ? `${some.length} ${content}` : content,
  );
  return `${pattern}: ${[plural(files.length, "file"), span, contents.join(" and "), listSome(unique(grids), 1)].filter(Boolean).join("; ")}`;
}

export function describeInventory({ groups, unreadable, others }: Inventory): string {
  const lines = groups.map(describeGroup);
  if (groups.length === 0) lines.push("No readable rasters.");
  if (unreadable.length > 0) lines.push(`Unreadable: ${listSome(unreadable.map(({ name }) => name))}`);
  return [...lines, ...describeOthers(others)].join("\n");
}
