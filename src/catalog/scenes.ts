import { existsSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { mapInOrder } from "../core/collections.ts";
import { LON_LAT } from "../core/crs.ts";
import { EarthAgentError } from "../core/errors.ts";
import { writeFileAtomically } from "../core/files.ts";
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
import { type Image, itemFile, statedName } from "./assets.ts";
import type { Client } from "./client.ts";
import { type Asset, bandOf, dateOfItem, type Item, outlineOf } from "./items.ts";
import { RemoteTiff } from "./remote-tiff.ts";

/** The part of one image that covers the area. */
export interface Cutout extends Image {
  readonly remote: RemoteTiff;
  readonly window: Window;
}

export interface Destination {
  readonly folder: string;
  /** Its name stands for what it holds, so another call may have written the same. */
  readonly isShared?: boolean;
}

export type Warn = (text: string, file: string) => void;

const OPEN_AT_ONCE = 4;

function addressOf(item: Item, { href }: Asset): string {
  if (/^https?:/i.test(href) && URL.canParse(href)) return href;
  const problem = `The files of ${item.id} are at ${redact(href.slice(0, 200))}, which is not a web address.`;
  throw new EarthAgentError(
    "remote_error",
    problem,
    "Choose a catalogue that serves them over HTTPS, such as planetary-computer.",
  );
}

async function windowOver(raster: Raster, area: Bounds, margin: number, warn: Warn): Promise<Window> {
  const box = outlineOf(area);
  const names = { vector: "the area", raster: raster.path };
  const toPixels = await placer(LON_LAT, placedGrid(raster), names, (text) => warn(text, raster.path));
  const vertices = verticesOf(toPixels({ polygons: [[box]], paths: [] }));
  const grown = vertices.flatMap(([x, y]) => [-margin, margin].map((step): Point => [x + step, y + step]));
  return coveringWindow(grown, raster.grid);
}

/** Opens the headers of a scene's images. The list is empty where the scene lies outside the area. */
export async function planScene(
  client: Client,
  item: Item,
  images: readonly Image[],
  { area, margin = 0 }: { readonly area?: Bounds; readonly margin?: number },
  warn: Warn,
): Promise<Cutout[]> {
  const opened = await mapInOrder(images, OPEN_AT_ONCE, async (image) => ({
    ...image,
    remote: await RemoteTiff.open(client, addressOf(item, image.asset)),
  }));
  // Windows follow the coarsest band's pixels, so that all bands and the mask cover the same ground.
  const [coarsest] = opened.map(({ remote }) => remote.header).sort((a, b) => pixelArea(b.grid) - pixelArea(a.grid));
  const windowOf = async (raster: Raster): Promise<Window> => {
    if (!area) return wholeWindow(raster.grid);
    if (!coarsest || !(await shareCrs(coarsest.grid, raster.grid))) return windowOver(raster, area, margin, warn);
    const mapping = pixelMapping(coarsest.grid, raster.grid);
    const exact = ([x, y]: Point): Point => [Number(x.toFixed(6)), Number(y.toFixed(6))];
    const coarse = await windowOver(coarsest, area, margin, warn);
    return coveringWindow(
      corners(coarse).map((corner) => exact(applyAffine(mapping, corner))),
      raster.grid,
    );
  };
  const cutouts = await mapInOrder(opened, 1, async (one) => ({ ...one, window: await windowOf(one.remote.header) }));
  return cutouts.some(({ window }) => window.width * window.height === 0) ? [] : cutouts;
}

/** A band's scaling goes into the file, so that other programs, and ours once it is moved, read it rightly. */
function tagsOf(item: Item, image: Image, raster: Raster, index: number, warn: Warn): BandSpec {
  const [stated, meaning] = [bandOf(item, image.asset, index), meaningOf(raster, index)];
  const named = meaning.product && raster.bands.length === 1 ? undefined : statedName(item, image, index);
  const tags = {
    description: named ?? raster.bands[index]?.description,
    unit: meaning.unit ?? (meaning.product ? undefined : stated.unit),
  };
  if (meaning.product && meaning.scaledBy === "unknown")
    warn("the catalogue does not settle its offset, so it holds raw numbers.", raster.path);
  if (meaning.product) return { ...tags, scale: meaning.scale, offset: meaning.offset };
  const { scale, offset } = meaning.scaledBy === "file" ? meaning : stated;
  // Earth Search declares Sentinel-2's offset even on pixels from which it has removed it.
  return { ...tags, scale, offset: item.properties["earthsearch:boa_offset_applied"] === true ? 0 : offset };
}

async function writeCutout(item: Item, cutout: Cutout, path: string, warn: Warn): Promise<void> {
  const { asset, remote, window } = cutout;
  await remote.withWindow(window, async (fetched) => {
    const bands = fetched.bands.map((band, index) => ({
      ...band,
      nodata: band.nodata ?? bandOf(item, asset, index).nodata ?? null,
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
      bands: bands.map((_, index) => tagsOf(item, cutout, raster, index, warn)),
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
  { folder, isShared }: Destination,
  warn: Warn,
): Promise<string[]> {
  const assets = cutouts.map(({ key, name, asset: { type, roles } }) => [key, { href: name, type, roles }]);
  const described = itemFile(item);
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
    if (!(isShared && existsSync(folder))) renameSync(draft, folder);
  } finally {
    release(hidden);
  }
  return [...cutouts.map(({ name }) => name), described].map((name) => join(folder, name));
}
