import { join } from "node:path";
import { range, unique } from "../core/collections.ts";
import { LON_LAT } from "../core/crs.ts";
import { EarthAgentError, present } from "../core/errors.ts";
import { stem } from "../core/files.ts";
import type { Grid } from "../core/grid.ts";
import { quote } from "../core/json.ts";
import { listSome } from "../core/text.ts";
import type { SceneBand } from "../data/scenes/bands.ts";
import { groupScenes } from "../data/scenes/grouping.ts";
import { gradingBands, qualityBands } from "../data/scenes/masking.ts";
import { BAND_SYNONYMS } from "../data/scenes/scene.ts";
import type { Raster } from "../raster/types.ts";
import { RECORDED } from "../sensors/meaning.ts";
import type { SceneMetadata } from "../sensors/metadata.ts";
import { stacMetadata } from "../sensors/metadata.ts";
import type { Asset, Item } from "./items.ts";
import { bandCount, bandOf, boxOfItem, dateOfItem, imagesOf } from "./items.ts";

// An item's images as the files that they will become, so that the product tables can tell what each holds.

export interface Image {
  readonly key: string;
  readonly asset: Asset;
  /** The provider's own name for the file, by which its product and band are recognised. */
  readonly name: string;
}

/** Landsat's only near-infrared band is called nir08, and older catalogues call the thermal one lwir. */
const STAC_NAMES: Readonly<Record<string, readonly string[]>> = { nir: ["nir08"], thermal: ["lwir"] };
const MASK_ASSET = /^(scl|qa_pixel|fmask)$/i;

export function safeName(text: string): string {
  return text
    .replace(/[^\w.-]+/g, "_")
    .replace(/^\.+/, "_")
    .slice(-180);
}

export function namedImages(item: Item): Image[] {
  const images = imagesOf(item).map(([key, asset]) => ({
    key,
    asset,
    name: safeName(stem(asset.href.replace(/[?#].*/s, ""))),
  }));
  return images.map((one) => {
    const clashes = images.some((other) => other !== one && other.name.toLowerCase() === one.name.toLowerCase());
    return { ...one, name: `${clashes ? safeName(`${one.name}_${one.key}`) : one.name}.tif` };
  });
}

/** What a catalogue calls a band. One that is alone in its file also goes by its key. */
export function statedName(item: Item, { key, asset }: Image, index: number): string | undefined {
  const { common_name, name } = bandOf(item, asset, index);
  return bandCount(asset) > 1 ? (common_name ?? name) : (BAND_SYNONYMS.get(common_name ?? "") ?? common_name ?? key);
}

function gridOver(item: Item): Grid {
  const box = boxOfItem(item);
  if (!box) return { width: 1, height: 1, geotransform: null, crs: null };
  const [west, south, east, north] = box;
  return { width: 1, height: 1, geotransform: [west, east - west, 0, north, 0, south - north], crs: LON_LAT };
}

/** All that the catalogue says of an image. It has no pixels: a fetched file takes its place before any are read. */
export function statedHeader(item: Item, image: Image, folder: string): Raster {
  const [path, grid] = [join(folder, image.name), gridOver(item)];
  const isFloat = /float/.test(bandOf(item, image.asset, 0).data_type ?? "");
  const sample = isFloat
    ? ({ format: "float", bits: 32, type: "float32" } as const)
    : ({ format: "int", bits: 16, type: "int16" } as const);
  const none = new Float64Array();
  return {
    path,
    format: "GeoTIFF",
    grid,
    layout: {
      ...sample,
      path,
      stamp: "",
      width: 1,
      height: 1,
      blockWidth: 1,
      blockHeight: 1,
      tiled: false,
      interleave: 1,
      bigEndian: false,
      codec: "none",
      predictor: 1,
      offsets: none,
      byteCounts: none,
      sparseValue: 0,
    },
    bands: range(bandCount(image.asset)).map((index) => {
      const { scale = 1, offset = 0, unit } = bandOf(item, image.asset, index);
      return { nodata: null, scale, offset, unit, description: statedName(item, image, index), metadata: {} };
    }),
    controlPoints: 0,
    sidecars: [],
    metadata: { [RECORDED.date]: dateOfItem(item) ?? "" },
  };
}

export const itemFile = (item: Item): string => `${safeName(item.id)}.json`;

export function metadataOfItem(item: Item, folder: string): SceneMetadata[] {
  return [stacMetadata(item, join(folder, itemFile(item))) ?? []].flat();
}

/** An image of several bands is a picture of the others, unless the item has nothing else. */
export function measuredImages(item: Item): Image[] {
  const images = namedImages(item);
  const single = images.filter(({ asset }) => bandCount(asset) === 1);
  return single.some(({ asset }) => bandOf(item, asset, 0).common_name) ? single : images;
}

/** The images for some bands, by key, by the product's names or by the catalogue's, and then their quality bands. */
export function imagesFor(item: Item, wanted: readonly string[], folder: string): Image[] {
  const images = namedImages(item);
  const single = images.filter(({ asset }) => bandCount(asset) === 1);
  const byHeader = new Map(single.map((image) => [statedHeader(item, image, folder), image]));
  const scenes = groupScenes([...byHeader.keys()], () => metadataOfItem(item, folder));
  const imageOf = ({ raster }: SceneBand): Image => present(byHeader.get(raster));
  const bands = scenes.flatMap((scene) => scene.bands);
  const ways: ((name: string) => Image[])[] = [
    (name) => images.filter(({ key }) => key.toLowerCase() === name),
    (name) => bands.filter(({ found, variables }) => found && variables.includes(name)).map(imageOf),
    (name) =>
      single
        .filter(({ asset }) => {
          const band = bandOf(item, asset, 0);
          return [band.common_name, band.name].some((word) => word?.toLowerCase() === name);
        })
        .slice(0, 1),
  ];
  const chosen = wanted.flatMap((band) => {
    const given = band.trim().toLowerCase();
    const synonyms = [...BAND_SYNONYMS].filter((pair) => pair.includes(given)).flat();
    const names = [given, ...synonyms, ...(Object.hasOwn(STAC_NAMES, given) ? present(STAC_NAMES[given]) : [])];
    const found = names.flatMap((name) => ways.map((way) => way(name))).find(({ length }) => length > 0);
    if (found) return found;
    const keys = images.map(({ key }) => key);
    const fix =
      keys.length > 0
        ? `It has ${listSome(keys, 30)}.`
        : "None of its files is a GeoTIFF; choose a collection of COGs.";
    throw new EarthAgentError("missing_band", `The scene ${quote(item.id, 120)} has no band ${quote(band)}.`, fix);
  });
  const quality = scenes.flatMap((scene) => [
    ...qualityBands(scene),
    ...scene.bands.flatMap((band) => (chosen.includes(imageOf(band)) ? gradingBands(band, scene) : [])),
  ]);
  return unique([...chosen, ...quality.map(imageOf), ...images.filter(({ key }) => MASK_ASSET.test(key))]);
}
