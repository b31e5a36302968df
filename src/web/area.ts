import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { EarthAgentError, present, throwIfCancelled } from "../core/errors.ts";
import { onDisk } from "../core/files.ts";
import { coveringWindow, cropGrid, type Grid, sameGrid, type Window } from "../core/grid.ts";
import { sizeOf } from "../core/inputs.ts";
import { isRecord, tryParseJson } from "../core/json.ts";
import { release, temporaryIn } from "../core/leftovers.ts";
import { readText, readWhole } from "../core/text.ts";
import { splitVariable } from "../core/variables.ts";
import { Collection, isOtherFile } from "../data/collection.ts";
import { inventoryOf } from "../data/inventory.ts";
import { openRaster } from "../raster/open.ts";
import { readWindow } from "../raster/read.ts";
import { bytesPerSample, type Layout, type Raster } from "../raster/types.ts";
import { createGeoTiff, defaultTiling } from "../raster/write.ts";
import { writeTiles } from "../raster/write-tiles.ts";
import type { RasterSpec } from "../raster/write-types.ts";
import { dateOf, meaningOf } from "../sensors/meaning.ts";
import type { Area, Scope } from "./api.ts";
import { digest, placementOf, toPixel } from "./frames.ts";
import type { Library } from "./library.ts";

const NOTE_NAME = ".area.json";
const NOTE_FORMAT = { format: "earth-agent-area", version: 1 };
/** Scene metadata and zones go with the clipped rasters. */
const COMPANION = /\.(txt|xml|json|geojson|csv|gpkg(-wal)?|shp|zip|km[lz])$/i;
const SHAPEFILE_PART = /\.(shx|dbf|prj|cpg)$/i;
const LARGEST_COMPANION = 200 << 20;

export interface AreaNote extends Scope {
  readonly leftOut: readonly string[];
}

/** What a folder of clipped copies was cut from; undefined for any other folder. */
export function readAreaNote(folder: string): AreaNote | undefined {
  const path = join(folder, NOTE_NAME);
  const note = existsSync(path) ? tryParseJson(readText(path)) : undefined;
  const isKnown = isRecord(note) && note.format === NOTE_FORMAT.format && note.version === NOTE_FORMAT.version;
  return isKnown ? (note as unknown as AreaNote) : undefined;
}

/** The pixels whose centres lie in the area, or why there are none. */
async function windowIn(grid: Grid, { frame, extent: [west, south, east, north] }: Area): Promise<Window | string> {
  const placement = await placementOf(grid);
  if (placement.frame.id !== frame) return "is in other coordinates than the area";
  const nearestCorner = (x: number, y: number): [number, number] =>
    toPixel(placement, [x, y]).map(Math.round) as [number, number];
  const window = coveringWindow([nearestCorner(west, north), nearestCorner(east, south)], grid);
  return window.width > 0 && window.height > 0 ? window : "has no pixel in the area";
}

function copyPixels(
  path: string,
  spec: RasterSpec,
  layout: Layout,
  bands: readonly number[],
  window: Window,
  signal: AbortSignal,
): Promise<void> {
  const tiling = defaultTiling(window);
  return createGeoTiff(path, spec, tiling, async (sink, append) => {
    for (let y = 0; y < window.height; y += tiling.height) {
      await setImmediate();
      throwIfCancelled(signal);
      const rows = { x: 0, y, width: window.width, height: Math.min(tiling.height, window.height - y) };
      const planes = bands.map((band) => ({
        band,
        bytes: new Uint8Array(rows.width * rows.height * bytesPerSample(layout.type)),
      }));
      await readWindow(layout, { ...rows, x: window.x, y: window.y + y }, planes);
      append(
        writeTiles(
          sink,
          rows,
          planes.map(({ bytes }) => bytes),
        ),
      );
    }
  });
}

/** Stored values are copied as they are, so that every tool treats the copy as it would the whole. */
async function crop(raster: Raster, window: Window, path: string, signal: AbortSignal): Promise<void> {
  const { layout, bands, mask, alphaBand, metadata } = raster;
  const grid = cropGrid(raster.grid, window);
  // GDAL's stored statistics are those of the whole scene.
  const described = bands.map((band) => ({
    ...band,
    metadata: Object.fromEntries(Object.entries(band.metadata).filter(([key]) => !key.startsWith("STATISTICS_"))),
  }));
  const spec = {
    grid,
    type: layout.type,
    bands: described,
    nodata: bands[0]?.nodata ?? null,
    colour: alphaBand === 3,
    metadata,
  };
  await copyPixels(path, spec, layout, [...bands.keys()], window, signal);
  const [maskLayout, maskBand] = mask ? [mask, 0] : [layout, spec.colour ? undefined : alphaBand];
  if (maskBand !== undefined) {
    const maskSpec = { grid, type: maskLayout.type, bands: [{}], nodata: null };
    await copyPixels(`${path}.msk`, maskSpec, maskLayout, [maskBand], window, signal);
  }
  if (bands.every(({ scale, offset, nodata }) => scale === 1 && offset === 0 && Object.is(nodata, spec.nodata))) return;
  const entries = bands.map(({ scale, offset, nodata }, index) => {
    const fill = nodata === null ? "" : `<NoDataValue>${nodata}</NoDataValue>`;
    return `<PAMRasterBand band="${index + 1}">${fill}<Scale>${scale}</Scale><Offset>${offset}</Offset></PAMRasterBand>`;
  });
  writeFileSync(`${path}.aux.xml`, `<PAMDataset>${entries.join("")}</PAMDataset>`);
}

/** Products are recognised by name, so a copy keeps as much of it as it can. */
function tiffName(name: string): string {
  const { file, variable } = splitVariable(name);
  if (!variable && /\.g?tiff?$/i.test(file)) return name;
  return `${file.replace(/\.\w+$/, "")}${variable ? `_${variable.replace(/\W/g, "_")}` : ""}.tif`;
}

async function requireFaithful(raster: Raster, window: Window, path: string): Promise<void> {
  const copy = await openRaster(path);
  const sense = (each: Raster): unknown => [
    dateOf(each),
    each.bands.map(({ nodata }, band) => [nodata, meaningOf(each, band)]),
  ];
  if (isDeepStrictEqual(sense(raster), sense(copy)) && (await sameGrid(cropGrid(raster.grid, window), copy.grid)))
    return;
  const problem = `A clipped copy of ${raster.path} would lose its calibration, date or place.`;
  throw new EarthAgentError("unsupported_format", problem, "Remove the area, or convert the file to GeoTIFF.");
}

/**
 * The folder that a run may read. With an area it holds clipped copies and nothing else, so no tool, model or recipe
 * can reach a pixel outside it.
 */
export async function dataFor(library: Library, { folder, area }: Scope, signal: AbortSignal): Promise<string> {
  const workspace = library.within(folder);
  const source = present(workspace.data[0]);
  if (!area) return source;
  const names = workspace.filesUnder(source);
  const stats = names.map((name) => statSync(onDisk(join(source, name))));
  const target = join(
    library.out,
    "areas",
    digest([source, area, names, stats.map(({ size, mtimeMs }) => [size, mtimeMs])]),
  );
  if (readAreaNote(target)) return target;

  const { groups, unreadable } = inventoryOf(await Collection.open(workspace));
  const leftOut = unreadable.map(({ name }) => `${name} cannot be read`);
  const making = temporaryIn(dirname(target));
  try {
    mkdirSync(making);
    for (const name of names) {
      const belongs = (COMPANION.test(name) && isOtherFile(name)) || SHAPEFILE_PART.test(name);
      // An archive of rasters becomes a folder of its name.
      if (
        !belongs ||
        sizeOf(join(source, name)) > LARGEST_COMPANION ||
        names.some((other) => other.startsWith(`${name}/`))
      )
        continue;
      mkdirSync(dirname(join(making, name)), { recursive: true });
      writeFileSync(join(making, name), readWhole(join(source, name)));
    }
    let clipped = 0;
    for (const { name, raster } of groups.flatMap(({ files }) => files)) {
      const window = await windowIn(raster.grid, area);
      if (typeof window === "string") {
        leftOut.push(`${name} ${window}`);
        continue;
      }
      const asTiff = tiffName(name);
      const isTaken = asTiff !== name && (names.includes(asTiff) || existsSync(join(making, asTiff)));
      const path = join(making, isTaken ? `${name.replaceAll(":", "_")}.tif` : asTiff);
      await crop(raster, window, path, signal);
      await requireFaithful(raster, window, path);
      clipped++;
    }
    if (clipped === 0)
      throw new EarthAgentError(
        "no_data",
        "No raster of this folder has a pixel in the area.",
        "Draw it over the data, or remove it.",
      );
    writeFileSync(join(making, NOTE_NAME), JSON.stringify({ ...NOTE_FORMAT, folder: source, area, leftOut }));
    if (!readAreaNote(target)) renameSync(making, target);
    return target;
  } finally {
    release(making);
  }
}
