import { renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { mapInOrder } from "../core/collections.ts";
import { LON_LAT } from "../core/crs.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { stem, writeFileAtomically } from "../core/files.ts";
import {
  applyAffine,
  type Bounds,
  corners,
  coveringWindow,
  cropGrid,
  type Point,
  pixelArea,
  pixelMapping,
  shareCrs,
  type Window,
  wholeWindow,
} from "../core/grid.ts";
import { release, temporaryIn } from "../core/leftovers.ts";
import { placedGrid } from "../core/projection.ts";
import { redact } from "../core/secrets.ts";
import { storedInput } from "../engine/input.ts";
import { copyOf } from "../raster/copy.ts";
import { bytesOf, type Raster } from "../raster/types.ts";
import { createGeoTiff, defaultTiling } from "../raster/write.ts";
import { writeTiles } from "../raster/write-tiles.ts";
import type { BandSpec } from "../raster/write-types.ts";
import { meaningOf, RECORDED } from "../sensors/meaning.ts";
import { verticesOf } from "../vector/geometry.ts";
import { placer } from "../vector/place.ts";
import type { Client } from "./client.ts";
import { type Asset, assetsFor, bandOf, dateOfItem, type Item, outlineOf } from "./items.ts";
import { RemoteTiff } from "./remote-tiff.ts";

/** The part of one asset that covers the area. */
export interface Cutout {
  readonly asset: Asset;
  readonly key: string;
  /** The provider's own name for the file, by which its product and band are recognised. */
  readonly name: string;
  readonly remote: RemoteTiff;
  readonly window: Window;
}

type Warn = (text: string, file: string) => void;

const OPEN_AT_ONCE = 4;

export function safeName(text: string): string {
  return text
    .replace(/[^\w.-]+/g, "_")
    .replace(/^\.+/, "_")
    .slice(-180);
}

function addressOf(item: Item, { href }: Asset): string {
  if (/^https?:/i.test(href) && URL.canParse(href)) return href;
  const problem = `The files of ${item.id} are at ${redact(href.slice(0, 200))}, which is not a web address.`;
  throw new EarthAgentError(
    "remote_error",
    problem,
    "Choose a catalogue that serves them over HTTPS, such as planetary-computer.",
  );
}

async function windowOver(raster: Raster, area: Bounds, warn: Warn): Promise<Window> {
  const box = outlineOf(area);
  const names = { vector: "the area", raster: raster.path };
  const toPixels = await placer(LON_LAT, placedGrid(raster), names, (text) => warn(text, raster.path));
  return coveringWindow(verticesOf(toPixels({ polygons: [[box]], paths: [] })), raster.grid);
}

/** Opens the headers of a scene's bands. The list is empty where the scene lies outside the area. */
export async function planScene(
  client: Client,
  item: Item,
  bands: readonly string[],
  area: Bounds | undefined,
  warn: Warn,
): Promise<Cutout[]> {
  const opened = await mapInOrder([...assetsFor(item, bands)], OPEN_AT_ONCE, async ([key, asset]) => {
    const url = addressOf(item, asset);
    return { key, asset, name: safeName(stem(new URL(url).pathname)), remote: await RemoteTiff.open(client, url) };
  });
  // Windows follow the coarsest band's pixels, so that all bands and the mask cover the same ground.
  const [coarsest] = opened.map(({ remote }) => remote.header).sort((a, b) => pixelArea(b.grid) - pixelArea(a.grid));
  const windowOf = async (raster: Raster): Promise<Window> => {
    if (!area) return wholeWindow(raster.grid);
    if (!coarsest || !(await shareCrs(coarsest.grid, raster.grid))) return windowOver(raster, area, warn);
    const mapping = pixelMapping(coarsest.grid, raster.grid);
    const exact = ([x, y]: Point): Point => [Number(x.toFixed(6)), Number(y.toFixed(6))];
    const coarse = await windowOver(coarsest, area, warn);
    return coveringWindow(
      corners(coarse).map((corner) => exact(applyAffine(mapping, corner))),
      raster.grid,
    );
  };
  const cutouts = await mapInOrder(opened, 1, async (one) => {
    const clashes = opened.some((other) => other !== one && other.name.toLowerCase() === one.name.toLowerCase());
    const name = `${clashes ? safeName(`${one.name}_${one.key}`) : one.name}.tif`;
    return { ...one, name, window: await windowOf(one.remote.header) };
  });
  return cutouts.some(({ window }) => window.width * window.height === 0) ? [] : cutouts;
}

/** A band's scaling goes into the file, so that other programs, and ours once it is moved, read it rightly. */
function tagsOf(item: Item, asset: Asset, raster: Raster, index: number, warn: Warn): BandSpec {
  const [band, stated, meaning] = [present(raster.bands[index]), bandOf(asset, index), meaningOf(raster, index)];
  const named = raster.bands.length > 1 ? (stated.common_name ?? stated.name) : undefined;
  const tags = {
    description: band.description ?? named,
    unit: meaning.unit ?? (meaning.product ? undefined : stated.unit),
  };
  if (meaning.product && meaning.scaledBy === "unknown")
    warn("the catalogue does not settle its offset, so it holds raw numbers.", raster.path);
  if (meaning.product) return { ...tags, scale: meaning.scale, offset: meaning.offset };
  const { scale, offset } = meaning.scaledBy === "file" ? meaning : stated;
  // Earth Search declares Sentinel-2's offset even on pixels from which it has removed it.
  return { ...tags, scale, offset: item.properties["earthsearch:boa_offset_applied"] === true ? 0 : offset };
}

async function writeCutout(item: Item, { asset, remote, window }: Cutout, path: string, warn: Warn): Promise<void> {
  await remote.withWindow(window, async (fetched) => {
    const bands = fetched.bands.map((band, index) => ({
      ...band,
      nodata: band.nodata ?? bandOf(asset, index).nodata ?? null,
    }));
    const raster = { ...fetched, path, bands };
    const copy = copyOf(
      raster,
      bands.map((_, index) => storedInput(raster, index, "all").reading),
    );
    const { width, height } = window;
    const grid = cropGrid(raster.grid, window);
    const spec = {
      ...copy,
      grid,
      compressed: true,
      bands: bands.map((_, index) => tagsOf(item, asset, raster, index, warn)),
      metadata: { [RECORDED.date]: dateOfItem(item), STAC_ITEM: item.id },
    };
    const tiling = defaultTiling(grid);
    await createGeoTiff(path, spec, tiling, async (sink, append) => {
      for (let top = 0; top < height; top += 4 * tiling.height) {
        const rows = { x: 0, y: top, width, height: Math.min(4 * tiling.height, height - top) };
        const planes = await copy.read({ ...rows, x: window.x, y: window.y + top });
        append(writeTiles(sink, rows, planes.map(bytesOf)));
      }
    });
  });
}

/** Writes fetched cutouts into a scene's folder, beside the item, which tells the product. Returns the files. */
export async function writeScene(
  item: Item,
  cutouts: readonly Cutout[],
  folder: string,
  warn: Warn,
): Promise<string[]> {
  const assets = cutouts.map(({ key, name, asset: { type, roles } }) => [key, { href: name, type, roles }]);
  const described = `${safeName(item.id)}.json`;
  // A scene that was cut short before its cloud mask would pass for one that has none.
  const hidden = temporaryIn(dirname(folder));
  // The folder's name also tells the product.
  const draft = join(hidden, basename(folder));
  try {
    const text = redact(JSON.stringify({ ...item, assets: Object.fromEntries(assets) }));
    await writeFileAtomically(join(draft, described), text);
    const warnOf: Warn = (problem, path) =>
      warn(
        problem,
        path.replace(draft, () => folder),
      );
    for (const cutout of cutouts) await writeCutout(item, cutout, join(draft, cutout.name), warnOf);
    renameSync(draft, folder);
  } finally {
    release(hidden);
  }
  return [...cutouts.map(({ name }) => name), described].map((name) => join(folder, name));
}
