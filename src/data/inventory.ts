import { extname } from "node:path";
import { groupBy, unique } from "../core/collections.ts";
import { describeCrs } from "../core/crs.ts";
import { present, toFailure } from "../core/errors.ts";
import { brief, listSome, plural } from "../core/text.ts";
import type { Workspace } from "../core/workspace.ts";
import type { Raster } from "../raster/types.ts";
import type { IsoDate } from "../sensors/dates.ts";
import { dateOf, type Meaning, meaningOf } from "../sensors/meaning.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import type { Collection } from "./collection.ts";
import { DATE_OR_SERIAL, patternFor } from "./file-names.ts";
import { openWithin } from "./scenes/scene-index.ts";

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

function fileOf(name: string, raster: Raster): InventoryFile {
  return { name, raster, date: dateOf(raster), meaning: meaningOf(raster, 0) };
}

export async function openFile(workspace: Workspace, name: string, path: string): Promise<InventoryFile> {
  return fileOf(name, await openWithin(workspace, path));
}

/** A collection as files, grouped by their names. */
export function inventoryOf({ rasters, unreadable, others }: Collection): Inventory {
  const files = [...rasters].map(([raster, name]) => fileOf(name, raster));
  const groups = [...groupBy(files, ({ name }) => name.replace(DATE_OR_SERIAL, "*")).values()].map((members) => ({
    pattern: patternFor(members.map(({ name }) => name)),
    files: members.toSorted((a, b) => (a.date ?? "").localeCompare(b.date ?? "", "en")),
  }));
  return {
    groups,
    unreadable: unreadable.map(({ name, error }) => ({ name, reason: toFailure(error).message })),
    others,
  };
}

export function describeContent({ meaning, raster }: Pick<InventoryFile, "meaning" | "raster">): string {
  const { product, quantity, unit, scaledBy } = meaning;
  // A product's name ends in that of the band.
  const isStack = raster.bands.length > 1 && meaningOf(raster, 1).product !== product;
  const what = isStack ? product?.replace(/ \S+$/, "") : (product ?? (quantity && QUANTITIES[quantity].label));
  const bands = raster.bands.length > 1 ? `${raster.bands.length} bands of ` : "";
  const facts = [
    what,
    unit && unit !== "1" && `in ${unit}`,
    `${bands}${raster.layout.type}`,
    scaledBy === "unknown" && "no known scale",
  ];
  return facts.filter(Boolean).join(", ");
}

export function describeSize({ raster: { grid } }: Pick<InventoryFile, "raster">): string {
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
