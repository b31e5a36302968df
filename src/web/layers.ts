import { basename } from "node:path";
import { groupBy, mapInOrder, unique } from "../core/collections.ts";
import { present } from "../core/errors.ts";
import { centreLonLat } from "../core/grid.ts";
import { plural } from "../core/text.ts";
import { describeContent, describeSize, type InventoryFile } from "../data/inventory.ts";
import type { Raster } from "../raster/types.ts";
import { dateInName, type IsoDate } from "../sensors/dates.ts";
import { QUANTITIES } from "../sensors/quantities.ts";
import type { Layer, MapFile } from "./api.ts";
import { placementOf } from "./frames.ts";

/** The date of each band, where the bands are one variable over time. */
export function bandDates({ bands }: Raster): IsoDate[] | undefined {
  const dates = bands.flatMap(({ description = "" }) => dateInName(`${description}.tif`) ?? []);
  return bands.length > 1 && unique(dates).length === bands.length ? dates : undefined;
}

async function toMapFiles({ name, raster, date }: InventoryFile): Promise<MapFile[]> {
  const { path, grid, layout } = raster;
  const { frame, extent } = await placementOf(grid);
  const file = {
    id: path,
    path,
    name,
    stamp: layout.stamp,
    date,
    frame,
    extent,
    width: grid.width,
    height: grid.height,
  };
  return bandDates(raster)?.map((own, band) => ({ ...file, id: `${path}:${band}`, band, date: own })) ?? [file];
}

function titleOf({ meaning: { quantity, bandName, product } }: InventoryFile): string | undefined {
  const label = quantity === "digital_number" ? undefined : quantity && QUANTITIES[quantity].label;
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
  const dates = unique(files.flatMap(({ date }) => date ?? []));
  const centre = await centreLonLat(first.raster.grid);
  const span = dates.length > 1 ? [`${dates[0]} to ${dates.at(-1)}`] : dates;
  const facts = [
    [plural(members.length, "file"), ...span].join(", "),
    describeContent(first),
    describeSize(first),
    ...(centre ? [`Centred on ${degrees(centre[1], "NS")}, ${degrees(centre[0], "EW")}`] : []),
  ];
  const bands = first.raster.bands.map(({ description }, index) => description ?? `Band ${index + 1}`);
  return {
    id: `${owner}:${first.raster.path}`,
    origin,
    title: titleOf(first) ?? basename(members.length > 1 && origin.includes("*") ? origin : first.name),
    facts,
    bands: bandDates(first.raster) ? [] : bands,
    files,
  };
}

/** A layer has one legend, so files of different units or kinds make different layers. */
export function toLayers(owner: string, origin: string, files: readonly InventoryFile[]): Promise<Layer[]> {
  const kinds = groupBy(files, ({ meaning: { unit, quantity, scaledBy }, raster }) =>
    String([unit, quantity, scaledBy === "unknown", bandDates(raster) ? "dates" : raster.bands.length]),
  );
  return mapInOrder([...kinds.values()], 1, (members) => toLayer(owner, origin, members));
}
