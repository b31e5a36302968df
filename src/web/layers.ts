import { basename } from "node:path";
import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { centreLonLat, type Grid } from "../core/grid.ts";
import { plural } from "../core/text.ts";
import { describeContent, describeSize, type InventoryFile } from "../data/inventory.ts";
import type { Raster } from "../raster/types.ts";
import { dateInName, type IsoDate } from "../sensors/dates.ts";
import type { Meaning } from "../sensors/meaning.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import type { Layer, MapFile } from "./api.ts";
import { placementOf } from "./frames.ts";

/** The date of each band, where the bands are one variable over time. */
export function bandDates({ bands }: Raster): IsoDate[] | undefined {
  const dates = bands.flatMap(({ description = "" }) => dateInName(`${description}.tif`) ?? []);
  return bands.length > 1 && unique(dates).length === bands.length ? dates : undefined;
}

export async function placeOnMap(grid: Grid): Promise<Pick<MapFile, "frame" | "extent" | "width" | "height">> {
  const { frame, extent } = await placementOf(grid);
  return { frame, extent, width: grid.width, height: grid.height };
}

export function bandNames({ bands }: Raster): string[] {
  return bands.map(({ description }, index) => description ?? `Band ${index + 1}`);
}

export function spanOf(files: readonly MapFile[]): string[] {
  const dates = unique(files.flatMap(({ date }) => date ?? []));
  return dates.length > 1 ? [`${dates[0]} to ${dates.at(-1)}`] : dates;
}

async function toMapFiles({ name, raster, date }: InventoryFile): Promise<MapFile[]> {
  const { path, grid, layout } = raster;
  const file = {
    id: path,
    path,
    name,
    stamp: layout.stamp,
    date,
    ...(await placeOnMap(grid)),
  };
  return bandDates(raster)?.map((own, band) => ({ ...file, id: `${path}:${band}`, band, date: own })) ?? [file];
}

/** Undefined where its name says more. */
export function titleOf({ quantity, bandName, product }: Meaning): string | undefined {
  const label = /^(digital_number|mask|spectral_index)$/.test(quantity ?? "")
    ? undefined
    : quantity && QUANTITIES[quantity].label;
  const band = bandName && quantity === "reflectance" ? bandName.replace(/^(nir|swir)/, (s) => s.toUpperCase()) : "";
  return (label && `${band} ${label}`.trim().replace(/^./, (letter) => letter.toUpperCase())) ?? product;
}

function degrees(value: number, sides: string): string {
  return `${Math.abs(value).toFixed(3)}° ${sides[Number(value < 0)]}`;
}

async function toLayer(owner: string, origin: string, members: readonly InventoryFile[]): Promise<Layer> {
  const first = present(members[0]);
  const files = (await mapInOrder(members, 1, toMapFiles))
    .flat()
    .sort((a, b) => (a.date ?? "").localeCompare(b.date ?? "", "en"));
  const centre = await centreLonLat(first.raster.grid);
  const facts = [
    [plural(members.length, "file"), ...spanOf(files)].join(", "),
    describeContent(first),
    describeSize(first),
    ...(centre ? [`Centred on ${degrees(centre[1], "NS")}, ${degrees(centre[0], "EW")}`] : []),
  ];
  return {
    id: `${owner}:${first.raster.path}`,
    origin,
    title: titleOf(first.meaning) ?? basename(members.length > 1 && origin.includes("*") ? origin : first.name),
    facts,
    bands: bandDates(first.raster) ? [] : bandNames(first.raster),
    files,
  };
}

/** One file alone. Where the folder has a layer that starts with it, this has that one's id. */
export async function imageLayers(file: InventoryFile): Promise<Layer[]> {
  return (await toLayers("data", file.name, [file])).map((layer) => ({ ...layer, about: layer.files[0]?.id }));
}

/** A layer has one legend, so files of different units or kinds make different layers. */
export function toLayers(owner: string, origin: string, files: readonly InventoryFile[]): Promise<Layer[]> {
  const kinds = groupBy(files, ({ meaning: { unit, quantity, scaledBy }, raster }) =>
    String([unit, quantity, scaledBy === "unknown", bandDates(raster) ? "dates" : raster.bands.length]),
  );
  return mapInOrder([...kinds.values()], 1, (members) => toLayer(owner, origin, members));
}
