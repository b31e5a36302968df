import { basename, dirname } from "node:path";
import { lazy, unique } from "../core/collections.ts";
import { portable, stem } from "../core/files.ts";
import { splitVariable } from "../core/variables.ts";
import { dateInName, type IsoDate } from "./dates.ts";
import { ANY_LEVEL_2 } from "./landsat.ts";
import { type Baseline, baselineInName, metadataBeside, type SceneMetadata } from "./metadata.ts";
import { PRODUCTS } from "./product-list.ts";
import type { Product, ProductBand } from "./products.ts";
import { SENTINEL_1, SENTINEL_2 } from "./sentinel.ts";
import { MADE_FROM, variableIn } from "./variables.ts";

export interface Recognition {
  readonly product: Product;
  readonly band: ProductBand;
  /** The scene's name: from its metadata or folder, or else the part of the file's name before the band. */
  readonly scene: string;
  readonly date?: IsoDate;
  readonly baseline?: Baseline;
  /** The metadata file that had a say. */
  readonly metadataPath?: string;
  /** Nothing but the band's name tells the product. */
  readonly byBandAlone?: boolean;
}

/** Names that tell the band and leave the scene to the folder or its metadata. */
const BARE_BAND =
  /^(T\d\d[A-Z]{3}_\d{8}T\d{6}_)?(B\d\d?|B8A|B6_VCID_\d|BQA|SCL|Fmask|[VH]{2}|coastal|blue|green|red|rededge\d|nir(0\d)?|swir\d\d)(_\d\dm)?$/i;
const LANDSAT_LEVEL_2_BAND = /(?<![a-z\d])(S[RT]_B\d|QA_PIXEL)/i;
/** The collection from whose pixels Earth Search has mostly removed the offset. */
const EARTH_SEARCH_SCENE = /S2[A-D]_\d\d?[A-Z]{3}_\d{8}_\d+_L2A/;

/** As in LST_Day_err and NDVI_std_dev, which are not their band. */
const UNCERTAINTY = "(?:[-_. ](?:day|night))?[-_. ](?:err|error|std|sd|stddev|uncertainty)(?![a-z])";
/** What NASA puts before the names of a file's layers, though not before all alike. */
const LAYER_PREFIX =
  /[-_. ]+(?:sur_refl|SurfReflect|SDS|CGF|ET|Psn|Npp|BRDF_Albedo_Band|NDSI_Snow_Cover|Burn_Date|(?:CMG_0.05_Deg|\d+_?k?m)_(?:16_days|monthly)(?:_composite)?)$/i;
/** Beside a product that needs no band's name, these say that the file holds something made from it. */
const NOT_ITSELF =
  /(?<![a-z])(?:spi|spei|days|normal|percent|percentage|pct|fraction|share|binary|reclass\w*|remap\w*|prob\w*|distance|index|ratio|rank|aspect|hillshade|twi|tpi|curvature|roughness)(?![a-z])/i;
/** Beside a class map's name, these say that the file is a mask or a share of one class. */
const ONE_CLASS =
  /(?<![a-z])(?:water|trees?|forest|grass\w*|crops?|cropland|shrub\w*|built|urban|bare|snow|wetlands?|mangroves?|flooded)(?![a-z])/i;
/** Earth Engine writes B4 for B04. */
const EARTH_ENGINE_BAND = /(?<![a-z\d])B[1-9](?![a-z\d])/;
/** Earth Engine's name for a Sentinel-2 scene, none of which had an offset before this day. */
const EARTH_ENGINE_SCENE = /(?<!\d)(\d{8})T\d{6}_\d{8}T\d{6}_T\d\d[A-Z]{3}/;
const FIRST_DAY_WITH_OFFSET = "20220125";

const patterns = new Map<ProductBand, RegExp>();

export function bandPattern(band: ProductBand): RegExp {
  let pattern = patterns.get(band);
  if (!pattern) {
    const spellings = [band.id.replaceAll("_", "[-_. ]?"), ...(band.alias ? [band.alias] : [])];
    const ending = band.quantity === "flags" ? "" : `(?!${UNCERTAINTY})`;
    pattern = new RegExp(`(?<![a-z\\d])(?:${spellings.join("|")})(?![a-z\\d])${ending}`, "i");
    patterns.set(band, pattern);
  }
  return pattern;
}

function isBare(name: string): boolean {
  return BARE_BAND.test(name) || (LANDSAT_LEVEL_2_BAND.test(name) && !/L[CEOT]0\d_/i.test(name));
}

type Found = Pick<Recognition, "product" | "band" | "byBandAlone">;

/** The band that `text` names, of the first product that `scene` identifies and that has such a band. */
function lookUp(scene: string, text: string, products = PRODUCTS): Found | undefined {
  for (const product of products) {
    if (products === PRODUCTS && !product.identifier.test(scene)) continue;
    const band = product.bands.find((candidate) => bandPattern(candidate).test(text));
    if (band) return { product, band };
  }
  return undefined;
}

function byBandAlone(text: string): Found | undefined {
  for (const product of PRODUCTS) {
    const told = product.telltale?.exec(text)?.[0];
    const found = told && !MADE_FROM.test(text.replace(told, "")) && lookUp("", told, [product]);
    if (found) return { ...found, byBandAlone: true };
  }
  return undefined;
}

/** Of a product that has one band, which its files need not name. */
function soleBand(name: string): Found | undefined {
  const product = PRODUCTS.find(({ sole, identifier }) => sole && identifier.test(name));
  const band = product?.bands.find(({ id }) => id === product.sole);
  const other = variableIn(name)?.known.measure.quantity ?? band?.quantity;
  return product && band && other === band.quantity ? { product, band } : undefined;
}

function isMadeFrom({ product, band }: Found, name: string): boolean {
  if (product.series || band.quantity === "flags") return false;
  const rest = name.replace(product.identifier, " ").replace(bandPattern(band), " ");
  return MADE_FROM.test(rest) || NOT_ITSELF.test(rest) || (band.classes !== undefined && ONE_CLASS.test(rest));
}

/** What the files of one scene share. A provider's own names start with it. */
function sceneIn(name: string, { product, band, byBandAlone }: Found): string {
  const pattern = bandPattern(band);
  if (byBandAlone)
    return name
      .replace(product.telltale ?? pattern, " ")
      .replace(pattern, " ")
      .trim();
  if (!product.series) return name.replace(pattern, " ").trim();
  return name
    .slice(0, name.search(pattern))
    .replace(/[-_. ]+$/, "")
    .replace(LAYER_PREFIX, "");
}

/** The metadata of a file's scene, unless several scenes could be its own. */
function metadataFor(path: string, candidates = metadataBeside(path)): SceneMetadata | undefined {
  const day = dateInName(path);
  const fitting = candidates.filter(({ date }) => day?.length !== 10 || date === day);
  if (unique(fitting.map(({ id }) => id)).length !== 1) return undefined;
  // ESA's own file, which Earth Search also serves, does not know what was done to the pixels since.
  return fitting.find(({ baseline }) => baseline?.removed || baseline?.doubtful) ?? fitting[0];
}

/** `spelled` holds the band's name. Earth Search and Earth Engine take the offset out and keep the product's name. */
function baselineOf(path: string, scene: string, spelled: string, metadata?: SceneMetadata): Baseline | undefined {
  const day = EARTH_ENGINE_SCENE.exec(scene)?.[1];
  if (/harmoni[sz]ed/i.test(scene) || (day && day < FIRST_DAY_WITH_OFFSET)) return { offset: 0 };
  const baseline = metadata?.baseline ?? baselineInName(scene);
  if (day && !baseline) return { offset: 0, doubtful: true };
  const isRepacked = EARTH_SEARCH_SCENE.test(path) || (!metadata && EARTH_ENGINE_BAND.test(spelled));
  return baseline?.offset && isRepacked ? { ...baseline, doubtful: true } : baseline;
}

/** A SAFE product keeps its images some folders down. */
function sceneFolderName(path: string): string {
  const safe = /([^/]+)\/GRANULE\/[^/]+\/IMG_DATA\//.exec(portable(path));
  return safe?.[1]?.replace(/\.SAFE$/, "") ?? basename(dirname(path).replace(/[/\\]R\d\dm$/, ""));
}

/** The date of a file such as B04.tif, from the metadata beside it or from its folder's name. */
export function dateOfScene(path: string): IsoDate | undefined {
  if (!isBare(stem(path))) return undefined;
  const ofFolder = dateInName(sceneFolderName(path));
  return metadataFor(path)?.date ?? (ofFolder?.length === 10 ? ofFolder : undefined);
}

/**
 * The product and band that a file's name identifies, with its metadata or its folder's name where that is too little.
 * `candidates` take the place of the metadata files beside it.
 */
export function recognise(path: string, candidates?: SceneMetadata[]): Recognition | undefined {
  const name = stem(path);
  const bare = isBare(name);
  const scenes = bare ? [metadataFor(path, candidates)?.id ?? "", sceneFolderName(path), name] : [name];
  for (const scene of scenes) {
    const found = lookUp(scene, name) ?? (scene === name ? (byBandAlone(name) ?? soleBand(name)) : undefined);
    if (!found || isMadeFrom(found, name)) continue;
    const metadata = bare || found.product.hasBaseline ? metadataFor(path, candidates) : undefined;
    return {
      ...found,
      scene: scene === name ? sceneIn(name, found) : scene,
      date: dateInName(name) ?? metadata?.date ?? dateInName(scene),
      baseline: baselineOf(path, scene, name, metadata),
      metadataPath: metadata?.path,
    };
  }
  return undefined;
}

interface Banded {
  readonly path: string;
  readonly metadata?: Readonly<Record<string, string>>;
  readonly layout?: { readonly slicing?: { readonly variable: { readonly name: string } } };
  readonly bands: readonly { readonly description?: string }[];
}

/** By the name that a band has inside its file. A file that was renamed may still state its product. */
function byOwnName({ path, bands, metadata = {} }: Banded, own: string): Recognition | undefined {
  const scene = stem(splitVariable(path).file);
  // No other sensor has a band 8A.
  const isSentinel2 = bands.some((band) => band.description === "B8A");
  const found =
    lookUp(scene, own) ??
    // Earth Engine's toBands() puts each scene's name before its bands'.
    (dateInName(own) ? lookUp(own, own) : undefined) ??
    lookUp(metadata.SHORTNAME ?? metadata.ShortName ?? "", own) ??
    (isSentinel2 ? lookUp(scene, own, [SENTINEL_2]) : undefined) ??
    (/^[VH]{2}$/.test(own) ? lookUp(scene, own, [SENTINEL_1]) : undefined) ??
    byBandAlone(own);
  if (!found || isMadeFrom(found, `${scene} ${own}`)) return undefined;
  const spelled = bands.map(({ description }) => description).join();
  return { ...found, scene, date: dateInName(scene), baseline: baselineOf(path, `${scene} ${own}`, spelled) };
}

/**
 * A variable goes by its own name, and a file's only band or its dates by the file's. Any other band goes by its
 * description. `byName` is what the file's name identifies, where that is known already.
 */
export function recogniseBand(
  raster: Banded,
  index: number,
  byName = lazy(() => recognise(raster.path)),
): Recognition | undefined {
  const { path, bands, layout, metadata } = raster;
  const variable = layout?.slicing?.variable.name.split("/").at(-1);
  // GDAL names the variable Band1 when it converts a GeoTIFF.
  if (variable && !/^Band\d+$/.test(variable)) return byOwnName(raster, variable);
  const given = bands[index]?.description;
  const named = bands.length === 1 || dateInName(given?.replace(/^X(?=\d)/, "") ?? "") ? byName() : undefined;
  if (named) return named;
  const scene = stem(path);
  const stacked = PRODUCTS.find(({ stacks, identifier }) => stacks?.[bands.length] && identifier.test(scene));
  const description = stacked?.stacks?.[bands.length]?.[index] ?? given;
  const isName = description && (/^[\w-]+$/.test(description) || metadata?.SHORTNAME);
  const found = isName ? byOwnName(raster, description) : undefined;
  return found && stacked ? { ...found, scene: scene.replace(/_[A-Z]{3}_\d\d$/, "") } : found;
}

/** A band such as `SR_B4` that only the rest of its scene can give a sensor, and so a colour. */
export function recogniseExport({ path, bands }: Banded, index: number): Recognition | undefined {
  const name = stem(path);
  const found = lookUp("", bands.length === 1 ? name : (bands[index]?.description ?? ""), [ANY_LEVEL_2]);
  return found && !MADE_FROM.test(name) ? { ...found, scene: name, byBandAlone: true } : undefined;
}
